"""What a bot's page shows beyond its rating.

Seats, times and faults are counted over every game. Style needs the moves, which are too slow to
replay in full, so it comes from a sample: the first finished deals of each lineup.
"""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np

from arena.games.analyst import Analyst, Feat
from arena.publish.site.games import GameTable
from arena.store import Results, StoredGame
from arena.store.memory import Memory

SAMPLE_MOVES = 650_000  # about two seconds of the engine
LEAST_SAMPLE = 10  # games for each bot, however large the field


@dataclass(slots=True)
class SideSummary:
    """One side's part in a game of the sample."""

    game: int
    moves: int  # of all sides
    won: bool
    habits: tuple[int, ...]
    feat: Feat | None


def _moves(game: StoredGame) -> int:
    return sum(len(played.moves) for played in game.rounds)


def _summarise(analyst: Analyst[Any], game: StoredGame) -> dict[int, SideSummary]:
    """By column of the lineup: enough to count a style and to judge the game."""
    styles = analyst.style(game.record, game.id)
    places, length = game.places[: len(styles)], _moves(game)
    return {
        column: SideSummary(0, length, place == 1 == places.count(1), *style)
        for column, place, style in zip(game.record.seating, places, styles, strict=True)
    }


@dataclass
class Style:
    """Totals over the sampled games that nobody forfeited."""

    games: int = 0
    habits: Counter[int] = field(default_factory=Counter)  # by their place in the game's list

    def add(self, side: SideSummary) -> None:
        self.games += 1
        for habit, count in enumerate(side.habits):
            self.habits[habit] += count


@dataclass
class Profile:
    """Of one bot. A seat is a side: with teams, two opposite seats."""

    games_by_seat: list[int]
    wins_by_seat: list[int]
    slowest_move: float
    faults: Counter[str] = field(default_factory=Counter)
    fault_games: dict[str, int] = field(default_factory=dict)  # a game for each kind
    style: Style = field(default_factory=Style)
    sample: list[SideSummary] = field(default_factory=list)


class SiteStats:
    def __init__(self, results: Results, table: GameTable, bots: int, memory: Memory) -> None:
        self._results, self.table, self._memory = results, table, memory
        self.analyst = results.config.rules.analyst()
        self.profiles = [self._profile(bot) for bot in range(bots)]  # by rank
        faulty = table.starts.searchsorted(np.flatnonzero(table.faulted), side="right") - 1
        for lineup in np.unique(faulty).tolist():
            self._count_faults(lineup)

        self.field_style = Style()
        self.sampled_games = 0
        room = SAMPLE_MOVES // results.config.rules.usual_moves
        games_a_deal = max(len(table.lineups), 1) * table.sides
        self.sample_deals = max(room // games_a_deal, 1)
        self.every_lineup_sampled = True
        share = max(room * table.sides // max(len(self.profiles), 1), LEAST_SAMPLE)
        # A lineup's id is a hash, so the first of them are as good as a random choice.
        for lineup, bots in enumerate(table.members):
            samples = (self.profiles[bot].sample for bot in bots.tolist())
            if games_a_deal <= room or min(map(len, samples)) < share:
                self._sample(lineup)
            else:
                self.every_lineup_sampled = False

    def moves_in(self, game_id: str) -> int:
        return self._memory.get(("moves", game_id), lambda: _moves(self._results.game(game_id)))

    def _profile(self, bot: int) -> Profile:
        games, sides = self.table.games_of(bot), self.table.sides
        return Profile(
            np.bincount(games.seat, minlength=sides).tolist(),
            np.bincount(games.seat[games.won], minlength=sides).tolist(),
            self.table.slowest_moves.item(bot),
        )

    def _count_faults(self, lineup: int) -> None:
        table, results = self.table, self._results
        lineup_id = table.lineups[lineup]

        def read() -> list[tuple[int, str, int, int]]:
            return [
                (incident.bot, incident.fault.kind, incident.deal, batch.rotation)
                for batch in results.batches_of(results.lineup(lineup_id), faults_only=True)
                for incident in batch.incidents()
            ]

        games = int(table.faulted[table.starts[lineup] : table.starts[lineup + 1]].sum())
        for column, kind, *place in self._memory.get(("faults", lineup_id, games), read):
            profile = self.profiles[table.members.item(lineup, column)]
            profile.faults[kind] += 1
            if kind != "benched" and table.showable[game := table.number(lineup, *place)]:
                profile.fault_games.setdefault(kind, game)

    def _sample(self, lineup: int) -> None:
        table, results = self.table, self._results
        finished = table.showable[table.starts[lineup] : table.starts[lineup + 1] : table.sides]
        deals = frozenset(np.flatnonzero(finished)[: self.sample_deals].tolist())

        @cache
        def read() -> dict[tuple[int, int], StoredGame]:
            return {
                (game.deal, game.rotation): game
                for batch in results.batches_of(results.lineup(table.lineups[lineup]))
                if not deals.isdisjoint(range(batch.first_deal, batch.first_deal + batch.deals))
                for game in batch.games()
            }

        def replayed(deal: int, rotation: int) -> dict[int, SideSummary]:
            return _summarise(self.analyst, read()[deal, rotation])

        for rotation, deal in product(range(table.sides), sorted(deals)):
            self.sampled_games += 1
            key = table.lineups[lineup], deal, rotation
            number = table.number(lineup, deal, rotation)
            for column, side in self._memory.get(key, partial(replayed, deal, rotation)).items():
                side.game = number  # which changes from one site to the next
                profile = self.profiles[table.members.item(lineup, column)]
                profile.sample.append(side)
                if not table.faulted[number]:
                    profile.style.add(side)
                    self.field_style.add(side)
