"""One pass over the store, for all that the site shows beyond the ratings.

Places, times and faults are counted over every game. Style needs the moves, which are too slow to
replay in full, so it comes from a sample: the first deals of each lineup.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from arena.palace.rules import Rules
from arena.publish.site.bots import Bot, PublicBots
from arena.publish.site.summaries import GameSummary, SideSummary, glimpse, replaying
from arena.store import Lineup, Results, StoredBatch
from arena.store.model import game_id
from arena.store.seeds import seating

SAMPLE_MOVES = 500_000  # about two seconds of the engine
LEAST_SAMPLE = 50  # games for each bot, however large the field
LISTED_GAMES = 600  # for each pair of bots

_MOVES_A_SEAT_A_ROUND = 55
_POINTS_A_ROUND = 2
_UNPLAYED, _LOST, _TIED, _WON = b"-ltw"
_LETTERS = np.array([_LOST, _TIED, _WON], np.uint8)


@dataclass
class Style:
    """Totals over the sampled games that nobody forfeited."""

    games: int = 0
    pickups: int = 0
    voluntary_pickups: int = 0
    burns: int = 0

    def add(self, side: SideSummary) -> None:
        self.games += 1
        self.pickups += side.pickups
        self.voluntary_pickups += side.voluntary_pickups
        self.burns += side.burns


@dataclass
class Profile:
    """Of one bot. A seat is a side: with teams, two opposite seats."""

    games_by_seat: NDArray[np.int64]
    wins_by_seat: NDArray[np.int64]
    slowest_move: float = 0.0
    faults: Counter[str] = field(default_factory=Counter)
    style: Style = field(default_factory=Style)
    sampled: int = 0
    fault_games: dict[str, GameSummary] = field(default_factory=dict)  # a game for each kind
    # By opponent's slug and lineup: a letter for each of the first games, by deal, then rotation.
    outcomes: defaultdict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))


class SiteStats:
    """Only finished deals are glimpsed: a replay would give away one that is still in play."""

    def __init__(self, results: Results, roster: PublicBots, least_glimpses: int) -> None:
        self._results, self._roster = results, roster
        self._rules = results.config.rules
        sides = self._rules.sides
        self.profiles = {
            bot.slug: Profile(np.zeros(sides, np.int64), np.zeros(sides, np.int64))
            for bot in roster.playing
        }
        self.field_style = Style()
        self.sampled_games = 0
        self.glimpses: list[GameSummary] = []
        lineups = list(results.lineups())
        sample = SAMPLE_MOVES // _typical_moves(self._rules)
        games_a_deal = max(len(lineups), 1) * sides
        self.sample_deals = max(sample // games_a_deal, 1)
        self.every_lineup_sampled = True
        watched_deals = max(self.sample_deals, math.ceil(least_glimpses / games_a_deal))
        # A lineup's id is a hash, so the first of them are as good as a random choice.
        for number, lineup in enumerate(lineups):
            sampled = number * sides < sample or any(
                self.profiles[bot.slug].sampled < LEAST_SAMPLE for bot in self._bots(lineup)
            )
            self.every_lineup_sampled &= sampled
            watched = sampled or number * sides < least_glimpses
            with replaying(f"lineup {lineup.id}"):
                self._read(lineup, self.sample_deals * sampled, watched_deals * watched)

    def _bots(self, lineup: Lineup) -> list[Bot]:
        return [self._roster.by_stored_name[name] for name in lineup.bots]

    def _read(self, lineup: Lineup, sampled_deals: int, watched_deals: int) -> None:
        bots, sides = self._bots(lineup), self._rules.sides
        profiles = [self.profiles[bot.slug] for bot in bots]
        finished = _finished_deals(self._results.stored_deals(lineup.id), sides)
        watched = np.flatnonzero(finished)[:watched_deals].tolist()
        sampled = set(watched[:sampled_deals])
        listed = np.zeros((min(len(finished), LISTED_GAMES // sides), sides, sides), np.int8)

        for batch in self._results.batches_of(lineup):
            start, stop = batch.first_deal, batch.first_deal + batch.deals
            places = np.frombuffer(batch.places, np.int8).reshape(-1, sides)
            listed[start:stop, batch.rotation] = places[: len(listed[start:stop])]
            _count_seats(profiles, batch, places)
            for profile, spent in zip(profiles, batch.spending(), strict=True):
                profile.slowest_move = max(profile.slowest_move, spent.slowest_move)
            for incident in batch.incidents():
                profile, kind = profiles[incident.bot], incident.fault.kind
                profile.faults[kind] += 1
                if kind not in (*profile.fault_games, "benched") and finished[incident.deal]:
                    profile.fault_games[kind] = self._glimpse(batch, [incident.deal])[0]
            deals = [deal for deal in watched if start <= deal < stop]
            for deal, seen in zip(deals, self._glimpse(batch, deals), strict=True):
                self.glimpses.append(seen)
                if deal in sampled:
                    self._count_style(seen)

        for mine, theirs in permutations(range(sides), 2):
            outcomes = profiles[mine].outcomes[bots[theirs].slug]
            room = (LISTED_GAMES - sum(map(len, outcomes.values()))) // sides
            if room:
                outcomes[lineup.id] = _letters(listed[:room, :, mine], listed[:room, :, theirs])

    def _glimpse(self, batch: StoredBatch, deals: list[int]) -> list[GameSummary]:
        if not deals:
            return []
        records, bots = batch.records(), self._bots(batch.lineup)
        return [
            glimpse(
                self._rules,
                game_id(batch.lineup.id, deal, batch.rotation),
                records[deal - batch.first_deal],
                bots,
            )
            for deal in deals
        ]

    def _count_style(self, seen: GameSummary) -> None:
        self.sampled_games += 1
        for side in seen.sides:
            profile = self.profiles[side.bot.slug]
            profile.sampled += 1
            if not seen.faulted:
                profile.style.add(side)
                self.field_style.add(side)


def _typical_moves(rules: Rules) -> int:
    return _MOVES_A_SEAT_A_ROUND * rules.seats * max(rules.lose_at // _POINTS_A_ROUND, 1)


def _finished_deals(stored: Iterable[tuple[int, range]], sides: int) -> NDArray[np.bool_]:
    spans = [deals for _, deals in stored]
    rotations = np.zeros(max((deals.stop for deals in spans), default=0), np.int8)
    for deals in spans:
        rotations[deals.start : deals.stop] += 1
    return np.equal(rotations, sides)


def _count_seats(profiles: list[Profile], batch: StoredBatch, places: NDArray[np.int8]) -> None:
    seated = _seated(len(profiles), batch.first_deal, batch.deals, batch.rotation)
    first = places == 1
    won = first & (first.sum(axis=1, keepdims=True) == 1)
    for profile, games, wins in zip(
        profiles, seated.sum(axis=0), (seated & won[:, :, None]).sum(axis=0), strict=True
    ):
        profile.games_by_seat += games
        profile.wins_by_seat += wins


@lru_cache(maxsize=256)
def _seated(sides: int, first_deal: int, deals: int, rotation: int) -> NDArray[np.bool_]:
    """Deal x bot x seat: whether the bot sits there."""
    seatings = np.array([seating(sides, first_deal + deal, rotation) for deal in range(deals)])
    by_seat: NDArray[np.bool_] = np.eye(sides, dtype=np.bool_)[seatings]
    return by_seat.swapaxes(1, 2)


def _letters(mine: NDArray[np.int8], theirs: NDArray[np.int8]) -> str:
    letters = np.where(mine, _LETTERS[np.sign(theirs - mine) + 1], np.uint8(_UNPLAYED))
    return letters.tobytes().decode()
