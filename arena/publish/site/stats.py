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
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.palace.moves import PICKUP
from arena.palace.rules import Rules
from arena.publish.site.bots import Bot, PublicBots
from arena.records import replay
from arena.store import Lineup, Results, StoredBatch, StoredGame
from arena.store.seeds import seating

SAMPLE_MOVES = 500_000  # about two seconds of the engine
LEAST_SAMPLE = 50  # games for each bot, however large the field
LISTED_GAMES = 600  # for each pair of bots

_MOVES_A_SEAT_A_ROUND = 55
_POINTS_A_ROUND = 2
_UNPLAYED, _LOST, _TIED, _WON = b"-ltw"
_LETTERS = np.array([_LOST, _TIED, _WON], np.uint8)


@dataclass(slots=True)
class SideSummary:
    """One side's part in a game."""

    bot: Bot
    place: int
    fault: str | None
    pickups: int = 0
    voluntary_pickups: int = 0
    burns: int = 0
    largest_hand: int = 0
    cards_left: int = 0  # when the last round ended


class GameSummary(NamedTuple):
    id: str
    sides: list[SideSummary]
    moves: int
    stalled: bool

    @property
    def faulted(self) -> bool:
        return any(side.fault for side in self.sides)

    @property
    def winner(self) -> SideSummary | None:
        first = [side for side in self.sides if side.place == 1]
        return first[0] if len(first) == 1 else None


def summarise(rules: Rules, game: StoredGame, lineup: list[Bot]) -> GameSummary:
    """What a quick replay shows of a game: enough to count a style and to judge its interest."""
    record = game.record
    faults = {fault.seat % rules.sides: fault.kind for fault in record.faults}
    sides = [
        SideSummary(lineup[bot], record.places[side], faults.get(side))
        for side, bot in enumerate(record.seating)
    ]
    by_seat = sides * (rules.seats // rules.sides)
    for _, state, _, moves in replay(rules, record, game.id):
        for seat, move in moves:
            if move is PICKUP:
                side = by_seat[seat]
                side.voluntary_pickups += len(state.legal) > 1
                held = len(state.hands[seat]) + len(state.pile)
                side.largest_hand = max(side.largest_hand, held)
        for event in state.events:
            if event["action"] == "pickup":
                by_seat[event["seat"]].pickups += 1
            elif event["action"] == "burn":
                by_seat[event["seat"]].burns += 1
    for side, *rows in zip(by_seat, state.hands, state.face_up, state.face_down, strict=True):
        side.cards_left += sum(map(len, rows))
    length = sum(len(played.moves) for played in record.rounds)
    return GameSummary(game.id, sides, length, record.stalled)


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
    """Only finished deals are summarised: a replay would give away one that is still in play."""

    def __init__(self, results: Results, public_bots: PublicBots, least_summaries: int) -> None:
        self._results, self._public_bots = results, public_bots
        self._rules = results.config.rules
        sides = self._rules.sides
        self.profiles = {
            bot.slug: Profile(np.zeros(sides, np.int64), np.zeros(sides, np.int64))
            for bot in public_bots.playing
        }
        self.field_style = Style()
        self.sampled_games = 0
        self.summaries: list[GameSummary] = []
        lineups = list(results.lineups())
        sample = SAMPLE_MOVES // _typical_moves(self._rules)
        games_a_deal = max(len(lineups), 1) * sides
        self.sample_deals = max(sample // games_a_deal, 1)
        self.every_lineup_sampled = True
        replayed_deals = max(self.sample_deals, math.ceil(least_summaries / games_a_deal))
        # A lineup's id is a hash, so the first of them are as good as a random choice.
        for number, lineup in enumerate(lineups):
            sampled = number * sides < sample or any(
                self.profiles[bot.slug].sampled < LEAST_SAMPLE for bot in self._bots(lineup)
            )
            self.every_lineup_sampled &= sampled
            replayed = sampled or number * sides < least_summaries
            self._read(lineup, self.sample_deals * sampled, replayed_deals * replayed)

    def _bots(self, lineup: Lineup) -> list[Bot]:
        return [self._public_bots.by_stored_name[name] for name in lineup.bots]

    def _read(self, lineup: Lineup, sampled_deals: int, replayed_deals: int) -> None:
        bots, sides = self._bots(lineup), self._rules.sides
        profiles = [self.profiles[bot.slug] for bot in bots]
        finished = _finished_deals(self._results.stored_deals(lineup.id), sides)
        replayed = np.flatnonzero(finished)[:replayed_deals].tolist()
        sampled = set(replayed[:sampled_deals])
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
                    profile.fault_games[kind] = self._summaries(batch, [incident.deal])[0]
            deals = [deal for deal in replayed if start <= deal < stop]
            for deal, game in zip(deals, self._summaries(batch, deals), strict=True):
                self.summaries.append(game)
                if deal in sampled:
                    self._count_style(game)

        for mine, theirs in permutations(range(sides), 2):
            outcomes = profiles[mine].outcomes[bots[theirs].slug]
            room = (LISTED_GAMES - sum(map(len, outcomes.values()))) // sides
            if room:
                outcomes[lineup.id] = _letters(listed[:room, :, mine], listed[:room, :, theirs])

    def _summaries(self, batch: StoredBatch, deals: list[int]) -> list[GameSummary]:
        if not deals:
            return []
        games, bots = batch.games(), self._bots(batch.lineup)
        return [summarise(self._rules, games[deal - batch.first_deal], bots) for deal in deals]

    def _count_style(self, game: GameSummary) -> None:
        self.sampled_games += 1
        for side in game.sides:
            profile = self.profiles[side.bot.slug]
            profile.sampled += 1
            if not game.faulted:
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
