"""How long games take. A bot's share of a game is its time for a move, times its moves."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from heapq import heapreplace
from math import ceil, inf
from statistics import fmean
from typing import NamedTuple

from arena.games import Ruleset
from arena.records import UsageTotals
from arena.scheduling.backlog import Work
from arena.scheduling.batches import Batch, BatchProgress
from arena.scheduling.lineups import Names
from arena.store import StoredBatch, Tally

_GUESS_GAMES = 6  # the weight of a guess, beside games that were played
_LINEUP_SECONDS = 1.0  # a lineup whose batches are quicker is not worth its memory
_REFEREE_SECONDS = 0.00002  # for a move
_START_SECONDS = 0.005  # for a bot's process, beyond its own time


class _Mean(NamedTuple):
    """Of some games, drawn towards a guess while they are few."""

    games: int = 0
    total: float = 0.0

    def plus(self, games: int, total: float) -> "_Mean":
        return _Mean(self.games + games, self.total + total)

    def beside(self, guess: float) -> float:
        return (self.total + guess * _GUESS_GAMES) / (self.games + _GUESS_GAMES)


class _Bot(NamedTuple):
    moves: float = 0.0
    seconds: float = 0.0  # for those moves
    start: float = 0.0
    length: _Mean = _Mean()  # its moves in a game

    def after(self, games: int, moves: int, seconds: float) -> "_Bot":
        """Each batch halves the weight of earlier moves, as a bot may change its pace. It says
        only so much about the length of games, as other opponents make other games."""
        weight = min(games, _GUESS_GAMES)
        length = self.length.plus(weight, weight * moves / max(games, 1))
        return _Bot(self.moves / 2 + moves, self.seconds / 2 + seconds, self.start, length)


class Pace:
    """Learns from stored games, from a sample of a new bot's moves, and from games as they end."""

    def __init__(self, rules: Ruleset) -> None:
        self.running: Sequence[BatchProgress] = ()
        self.spent: Counter[str] = Counter()  # milliseconds in this run, by bot
        self._guess = rules.usual_moves / rules.sides  # until the games show better
        self._bots: dict[str, _Bot] = {}
        self._lineups: dict[str, _Mean] = {}  # the seconds of a game, by id
        # Workers take longer than their bots do: on a busy machine, or waiting for the store.
        self._worked = self._explained = 1.0
        self._take_stock()

    def knows(self, bot: str) -> bool:
        return bot in self._bots

    def evidence(self, bot: str) -> int:
        """Grows with the games that it has played."""
        return self._bots.get(bot, _Bot()).length.games

    def add_stored(self, tallies: Iterable[Tally]) -> None:
        for tally in tallies:
            self._add(tally.lineup, tally.bots, tally.deals, tally.usage)
        self._take_stock()

    def add_samples(self, samples: Mapping[str, UsageTotals]) -> None:
        """Each replaces all that was known under that name."""
        for bot, used in samples.items():
            self._bots[bot] = _Bot(used.turns, used.cpu + used.asleep, used.slowest_start)
        self._take_stock()

    def add_batch(self, batch: StoredBatch) -> None:
        usage, bots = batch.spending(), batch.lineup.bots
        self._explained += self._add(batch.lineup.id, bots, batch.deals, usage)
        for bot, used in zip(bots, usage, strict=True):
            self._explained += used.slowest_start + _START_SECONDS
            self.spent[bot] += round(1000 * (used.cpu + used.asleep))

    def update(self, running: Sequence[BatchProgress], worker_seconds: float = 0.0) -> None:
        """`worker_seconds` have been spent on batches since the last call."""
        self.running = running
        self._worked += worker_seconds
        self._take_stock()

    def game_seconds(self, bots: Iterable[str]) -> float:
        """What these bots add to the time of a game."""
        known = (self._playing.get(bot) or self._bots.get(bot) for bot in bots)
        return sum(self._share(bot) if bot else self._usual_share for bot in known)

    def batch_seconds(self, batch: Batch) -> float:
        """Infinite unless all its bots are known."""
        bots = batch.lineup.bots
        if not all(map(self.knows, bots)):
            return inf
        return len(batch.deals) * self.game_seconds(bots) + sum(map(self._start_seconds, bots))

    def shares(self, work: Work) -> dict[str, float]:
        """The seconds of `work` that go to each bot."""
        return {bot: games * self.game_seconds([bot]) for bot, games in work.by_bot.items()}

    def lineup_seconds(self, batches: Iterable[Batch]) -> dict[str, float]:
        """For one game, by id. A lineup's own games say more of it than its bots' others do."""
        usual = {batch.lineup.id: self.game_seconds(batch.lineup.bots) for batch in batches}
        own = {lineup: self._lineups.get(lineup, _Mean()) for lineup in usual}
        for batch, games, moves, seconds, unreported in self.running:
            if (lineup := batch.lineup.id) in own:
                # Short games end first, so one that drags on must count too.
                overdue = max(unreported - usual[lineup] / 2, 0)
                own[lineup] = own[lineup].plus(games, _work_seconds(moves, seconds) + overdue)
        return {lineup: own[lineup].beside(guess) for lineup, guess in usual.items()}

    def seconds(
        self, work: Work, batch_deals: int, cores: int, waiting: Sequence[Batch] = ()
    ) -> float:
        """How long `work` takes, in batches of at most `batch_deals`.

        `waiting` are the first of those that have not begun, in order.
        """
        if not work.games:
            return 0.0
        deals, shares = work.deals / ceil(work.deals / batch_deals), self.shares(work)
        starts = sum(games / deals * self._start_seconds(bot) for bot, games in work.by_bot.items())
        total = sum(shares.values()) + starts
        batches = [*self.running, *map(BatchProgress, waiting)]
        game = self.lineup_seconds(progress.batch for progress in batches)
        ends = [0.0] * cores  # no batch is shared between cores, so some stand idle at the end
        for batch, games, _, _, unreported in batches:
            own, left = game[batch.lineup.id], len(batch.deals) - games
            # Games vary so much that one under way always has half to go.
            rest = max(left * own - min(unreported, own / 2), 0)
            total += rest - left * self.game_seconds(batch.lineup.bots)
            heapreplace(ends, ends[0] + rest)
        longest = max(ends) or deals * max(self.game_seconds([bot]) for bot in +work.by_bot)
        return max(total / cores, longest) * self._slowdown()

    def _add(self, lineup: str, bots: Names, games: int, usage: Sequence[UsageTotals]) -> float:
        """Returns the seconds that the games took."""
        moves, seconds = [used.turns for used in usage], [u.cpu + u.asleep for u in usage]
        for bot, used, own in zip(bots, usage, seconds, strict=True):
            after = self._bots.get(bot, _Bot()).after(games, used.turns, own)
            self._bots[bot] = after._replace(start=used.slowest_start)
        if (taken := _work_seconds(moves, seconds)) >= _LINEUP_SECONDS:
            self._lineups[lineup] = self._lineups.get(lineup, _Mean()).plus(games, taken)
        return taken

    def _take_stock(self) -> None:
        """Adds the games of the batches under way, and works out what is usual in the field."""
        self._playing: dict[str, _Bot] = {}
        for batch, games, moves, seconds, _ in self.running:
            for bot, own_moves, own in zip(batch.lineup.bots, moves, seconds, strict=False):
                before = self._playing.get(bot) or self._bots.get(bot, _Bot())
                self._playing[bot] = before.after(games, own_moves, own)
        bots = (self._bots | self._playing).values()
        lengths = [bot.length.total / bot.length.games for bot in bots if bot.length.games]
        self._usual_moves = fmean([*lengths, self._guess, self._guess])
        self._usual_share = fmean(map(self._share, bots or [_Bot()]))

    def _share(self, bot: _Bot) -> float:
        move = bot.seconds / max(bot.moves, 1) + _REFEREE_SECONDS
        return move * bot.length.beside(self._usual_moves)

    def _start_seconds(self, bot: str) -> float:
        return self._bots.get(bot, _Bot()).start + _START_SECONDS

    def _slowdown(self) -> float:
        running = sum(_work_seconds(b.moves, b.seconds) + b.unreported for b in self.running)
        return max(self._worked / (self._explained + running), 1)


def _work_seconds(moves: Sequence[int], seconds: Sequence[float]) -> float:
    return sum(seconds) + sum(moves) * _REFEREE_SECONDS
