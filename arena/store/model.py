"""What goes into the store and comes out of it."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from arena.games import Ruleset
from arena.limits import Limits
from arena.records import Difference, Fault, FaultDiagnostics, GameRecord, RoundRecord, UsageTotals
from arena.store.repeats import Repeats
from arena.text import name_key


@dataclass(frozen=True)
class TournamentConfig:
    """What every game in one results folder is played under."""

    rules: Ruleset
    limits: Limits
    sandbox: str  # auto or off
    seed: str  # secret
    commitment: str  # to the seed, and safe to publish


class Stage(NamedTuple):
    """A contest with deals, bots and standings of its own."""

    name: str
    kind: str  # league, final, grade or compare
    settings: dict[str, Any]  # what its kind needs to go on with it


LEAGUE = Stage("league", "league", {})
# What `arena compare` keeps stands in the league's place, so that every command finds it there.
COMPARED = Stage(LEAGUE.name, "compare", {})
GRADE = "grade"  # the kind of a grading stage, and the name that it has unless given another
FINAL = "final"  # likewise


class Baseline(NamedTuple):
    """A bot that a grading stage plays the others against. It is no entrant."""

    name: str
    version: str
    shipped: bool


EXCLUDED, DISQUALIFIED, REINSTATED = "excluded", "disqualified", "reinstated"


class Ruling(NamedTuple):
    """What the organiser decided about a bot, whichever version it hands in."""

    made: str  # UTC, ISO 8601
    stage: str | None  # None for every stage, later ones too
    name: str
    action: str  # one of the three above. The first two become the bot's status
    reason: str | None


def barred_by(rulings: Iterable[Ruling], stage: str) -> dict[str, Ruling]:
    """Those that keep bots out of the stage, by the `name_key` of each bot. The last one holds."""
    last = {name_key(r.name): r for r in rulings if r.stage in (None, stage)}
    return {key: ruling for key, ruling in last.items() if ruling.action != REINSTATED}


class Run(NamedTuple):
    """One command that played in a stage."""

    id: int  # from 1
    stage: str
    started: str  # UTC, ISO 8601
    arena_version: str
    deals: int
    lineups: int
    planned_games: int


class Placing(Struct):
    """Where a bot stood after a run. One that could not play has no rank or rating."""

    name: str
    version: str
    status: str
    games: int
    rank: int | None = None
    mu: float | None = None
    low: float | None = None
    high: float | None = None


class RunStandings(NamedTuple):
    finished: str | None  # None if the run was cut short
    games: int
    bots: list[Placing]  # best first


class Entrant(NamedTuple):
    """One version of a bot."""

    name: str
    version: str
    author: str | None  # as the bot's own bot.toml says
    status: str
    reason: str | None
    language: str | None
    entry: str | None = None  # the file that starts it
    owner: str | None = None  # who handed it in, as the organiser knows them
    added: str | None = None  # when it was first entered, unless that was in format 1


class Lineup(NamedTuple):
    id: str
    bots: tuple[str, ...]
    versions: tuple[str, ...]


class Tally(NamedTuple):
    """A batch's outcomes. `usage`, and the columns of `places` and `faulted`, follow `bots`."""

    lineup: str
    bots: tuple[str, ...]
    rotation: int
    first_deal: int
    deals: int
    places: bytes  # deals x sides
    stalled: bytes  # one a deal
    faulted: bytes  # deals x sides
    usage: Sequence[UsageTotals]
    checksums: Sequence[int] = ()  # one a deal, in a game without chance
    known: int = 0  # of a final's games, those that the league had played already


class LineupTally(Struct, array_like=True, gc=False):
    """A lineup's batches in one. `faults`, `usage` and the columns of `places` follow `bots`."""

    lineup: str
    bots: tuple[str, ...]
    games: int
    spans: tuple[tuple[int, int], ...]  # the first deal and length of each batch
    places: list[bytes]  # by rotation: deals x sides, with zeros for a game that is not played
    stalls: int
    faults: list[int]
    usage: list[UsageTotals]
    weight: float = 1.0  # of each game as evidence: less if there are repeats


def by_lineup(tallies: Iterable[Tally]) -> Iterator[LineupTally]:
    """Those of one lineup must come together."""
    for (lineup, bots), group in groupby(tallies, attrgetter("lineup", "bots")):
        batches, sides = list(group), len(bots)
        spans = tuple([(batch.first_deal, batch.deals) for batch in batches])
        rotations = [bytearray(max(map(sum, spans)) * sides) for _ in bots]
        total = LineupTally(lineup, bots, 0, spans, [], 0, [0] * sides, [])
        total.usage = [UsageTotals() for _ in bots]
        for _, _, rotation, first_deal, deals, places, stalled, faulted, usage, _, _ in batches:
            at = first_deal * sides
            rotations[rotation][at : at + len(places)] = places
            total.games += deals
            total.stalls += stalled.count(1)
            for side, used in enumerate(usage):
                total.usage[side].add(used)
            if 1 in faulted:
                for side in range(sides):
                    total.faults[side] += faulted[side::sides].count(1)
        total.places = list(map(bytes, rotations))
        if batches[0].checksums:
            total.weight = _weight(batches)
        yield total


def _weight(batches: Sequence[Tally]) -> float:
    repeats = Repeats()
    for batch in batches:
        repeats.add(batch.rotation, batch.checksums)
    return repeats.weight * (1 - sum(b.known for b in batches) / sum(b.deals for b in batches))


class Incident(Struct, array_like=True):
    """A fault with its private diagnostics."""

    deal: int
    bot: int  # index into the lineup
    fault: Fault
    diagnostics: FaultDiagnostics


class StoredGame(NamedTuple):
    """`bots`, `versions` and `places` are by seat."""

    id: str
    lineup: Lineup
    deal: int
    rotation: int
    bots: list[str]
    versions: list[str]
    places: list[int]
    faults: list[Fault]
    rounds: list[RoundRecord]
    record: GameRecord


def game_id(lineup: str, deal: int, rotation: int) -> str:
    return f"{lineup}-{deal}-{rotation}"


def outcomes(records: Sequence[GameRecord]) -> tuple[bytes, bytes, bytes]:
    """The `places`, `stalled` and `faulted` of a `Tally`."""
    places, faulted = bytearray(), bytearray()
    for record in records:
        sides = len(record.seating)
        at_fault = {fault.seat % sides for fault in record.faults}
        for side in map(record.seating.index, range(sides)):
            places.append(record.places[side])
            faulted.append(side in at_fault)
    return bytes(places), bytes(record.stalled for record in records), bytes(faulted)


class StoredBatch(NamedTuple):
    """A played batch, packed by the worker so that the one writer has little to do."""

    lineup: Lineup
    rotation: int
    first_deal: int
    deals: int
    sandbox: str  # the back end that was used
    places: bytes
    stalled: bytes
    faulted: bytes
    packed_usage: bytes
    packed_incidents: bytes
    packed_games: bytes
    differences: Sequence[Sequence[Difference]] = ()  # by deal, if a bot had a coach. Not stored

    @staticmethod
    def pack(
        lineup: Lineup,
        rotation: int,
        first_deal: int,
        sandbox: str,
        records: Sequence[GameRecord],
        usage: Sequence[UsageTotals],
        incidents: Sequence[Incident],
    ) -> "StoredBatch":
        encode = msgspec.msgpack.encode
        return StoredBatch(
            lineup,
            rotation,
            first_deal,
            len(records),
            sandbox,
            *outcomes(records),
            encode(usage),
            zlib.compress(encode(incidents)) if incidents else b"",
            zlib.compress(encode(records), 3),
        )

    def only(self, deals: range) -> "StoredBatch":
        """The games of those deals. What the bots used is still that of the whole batch."""
        own = range(self.first_deal, self.first_deal + self.deals)
        kept = range(max(deals.start, own.start), min(deals.stop, own.stop))
        if kept == own:
            return self
        records = [record for deal, record in zip(own, self.records(), strict=True) if deal in kept]
        incidents = [incident for incident in self.incidents() if incident.deal in kept]
        header = self.lineup, self.rotation, kept.start, self.sandbox
        return StoredBatch.pack(*header, records, self.spending(), incidents)

    def records(self) -> list[GameRecord]:
        return _unpack_games(self.packed_games)

    def spending(self) -> list[UsageTotals]:
        return unpack_usage(self.packed_usage)

    def incidents(self) -> list[Incident]:
        if not self.packed_incidents:
            return []
        return msgspec.msgpack.decode(zlib.decompress(self.packed_incidents), type=list[Incident])

    def games(self) -> list[StoredGame]:
        lineup, games = self.lineup, []
        for deal, record in enumerate(self.records(), start=self.first_deal):
            seated = record.seating * (len(record.places) // len(record.seating))
            games.append(
                StoredGame(
                    game_id(lineup.id, deal, self.rotation),
                    lineup,
                    deal,
                    self.rotation,
                    [lineup.bots[bot] for bot in seated],
                    [lineup.versions[bot] for bot in seated],
                    record.places,
                    record.faults,
                    record.rounds,
                    record,
                )
            )
        return games


def _unpack_games(packed: bytes) -> list[GameRecord]:
    return msgspec.msgpack.decode(zlib.decompress(packed), type=list[GameRecord])


def checksums_of(packed_games: bytes) -> list[int]:
    return [sum(one.checksum for one in game.rounds) for game in _unpack_games(packed_games)]


unpack_usage = msgspec.msgpack.Decoder(list[UsageTotals]).decode
