"""How every game that counts ended, in arrays that can be searched without reading the store.

Bots are numbered by rank, from 0. Games are numbered by lineup, then deal, then rotation.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from math import factorial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.store import Tally
from arena.store.live import showable_deals
from arena.store.model import game_id
from arena.store.seeds import seating

Numbers = NDArray[np.int64]
Mask = NDArray[np.bool_]


class TallyLog:
    """Copies tallies on their way to the ratings, so that the store is read only once."""

    def __init__(self) -> None:
        self.lineups: list[str] = []
        self.names: dict[str, int] = {}
        self.members = array("i")  # lineup x side, numbered as in `names`
        self.batches = array("i")  # lineup, rotation, first deal and deals of each
        self.slowest_moves = array("f")  # batch x side
        self.places, self.stalled, self.faulted = bytearray(), bytearray(), bytearray()

    def copying(self, tallies: Iterable[Tally]) -> Iterator[Tally]:
        lineups, names = self.lineups, self.names
        for tally in tallies:
            if not lineups or tally.lineup != lineups[-1]:
                lineups.append(tally.lineup)
                self.members.extend([names.setdefault(name, len(names)) for name in tally.bots])
            self.batches.extend((len(lineups) - 1, tally.rotation, tally.first_deal, tally.deals))
            self.slowest_moves.extend([used.slowest_move for used in tally.usage])
            self.places += tally.places
            self.stalled += tally.stalled
            self.faulted += tally.faulted
            yield tally


class BotGames(NamedTuple):
    """Games that one bot has played."""

    numbers: Numbers
    seat: Numbers  # its own. With teams, the first of its two
    rivals: NDArray[np.int32]  # game x other bot
    leads: NDArray[np.int8]  # game x other bot: 1 if it finished ahead of that bot, -1 if behind

    @property
    def won(self) -> Mask:
        return np.asarray(self.leads.min(axis=1) > 0)

    def ended(self, opponent: int, lead: int) -> Numbers:
        return self.numbers[np.any((self.rivals == opponent) & (self.leads == lead), axis=1)]


class GameTable:
    def __init__(self, log: TallyLog, ranked_names: Sequence[str], sides: int) -> None:
        self.sides = sides
        self.lineups = log.lineups  # their ids, sorted
        ranks = {name: rank for rank, name in enumerate(ranked_names)}
        renumbered = np.array([ranks[name] for name in log.names], np.int32)
        self.members = renumbered[np.asarray(log.members)].reshape(-1, sides)

        lineup, rotation, first_deal, length = np.asarray(log.batches).reshape(-1, 4).T
        self.batches = len(lineup)
        self.batch_bounds: list[int] = np.unique(first_deal + length).tolist()
        deals = np.zeros(len(self.lineups), np.int32)
        np.maximum.at(deals, lineup, first_deal + length)
        self.starts: Numbers = np.append(0, deals.cumsum()) * sides  # each lineup's first game
        self.slowest_moves = np.zeros(len(ranks), np.float32)
        np.maximum.at(self.slowest_moves, self.members[lineup].ravel(), log.slowest_moves)

        stored = _ranges(self.starts[lineup] + first_deal * sides + rotation, length, sides)
        self.places = np.zeros((self.starts[-1], sides), np.int8)  # 0 until it is played
        self.places[stored] = np.frombuffer(log.places, np.int8).reshape(-1, sides)
        self.stalled, self.faulted = np.zeros((2, len(self.places)), np.bool_)
        self.stalled[stored] = np.frombuffer(log.stalled, np.bool_)
        self.faulted[stored] = np.frombuffer(log.faulted, np.bool_).reshape(-1, sides).any(axis=1)
        first_of_all = self.starts[lineup] // sides + first_deal  # with the lineups end to end
        self.showable: Mask = showable_deals(first_of_all, length, sides).repeat(sides)

        by_bot = np.argsort(self.members, axis=None, kind="stable")
        counts = np.bincount(self.members.ravel(), minlength=len(ranks))
        self._memberships = np.split(by_bot, counts.cumsum())
        orders = range(factorial(sides - 1))
        self._seats = np.argsort([[seating(sides, d, r) for r in range(sides)] for d in orders])
        self._others = np.array([np.delete(range(sides), column) for column in range(sides)])

    def lineups_of(self, bot: int) -> tuple[Numbers, Numbers]:
        """Its lineups, and its column in each."""
        return np.divmod(self._memberships[bot], self.sides)

    def games_of(self, bot: int, opponent: int | None = None) -> BotGames:
        lineups, columns = self.lineups_of(bot)
        if opponent is not None:
            shared = np.any(self.members[lineups] == opponent, axis=1)
            lineups, columns = lineups[shared], columns[shared]
        lengths = self.starts[lineups + 1] - self.starts[lineups]
        numbers = _ranges(self.starts[lineups], lengths)
        played = self.places[numbers, 0] > 0
        lineups, columns = lineups.repeat(lengths)[played], columns.repeat(lengths)[played]
        numbers, others = numbers[played], self._others[columns]
        deals, rotations = np.divmod(numbers - self.starts[lineups], self.sides)
        place = self.places[numbers, columns]
        return BotGames(
            numbers,
            self._seats[deals % len(self._seats), rotations, columns],
            self.members[lineups[:, None], others],
            np.sign(self.places[numbers[:, None], others] - place[:, None]),
        )

    def lineup_of(self, game: int) -> int:
        return int(self.starts.searchsorted(game, side="right")) - 1

    def id_of(self, game: int) -> str:
        lineup = self.lineup_of(game)
        return game_id(self.lineups[lineup], *divmod(game - self.starts.item(lineup), self.sides))

    def number(self, lineup: int, deal: int, rotation: int) -> int:
        return int(self.starts[lineup]) + deal * self.sides + rotation

    def find(self, wanted: str) -> int | None:
        """The number of the game with this id, if it counts and may be shown."""
        try:
            lineup, deal, rotation = wanted.split("-")
            game = self.number(bisect_left(self.lineups, lineup), int(deal), int(rotation))
        except ValueError:
            return None
        known = game < len(self.showable) and self.showable[game] and self.id_of(game) == wanted
        return game if known else None


def _ranges(starts: Numbers, lengths: Numbers, step: int = 1) -> Numbers:
    """Several ranges, end to end."""
    numbers = np.arange(0, lengths.sum() * step, step)
    numbers += (starts - (lengths.cumsum() - lengths) * step).repeat(lengths)
    return numbers
