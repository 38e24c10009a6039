"""How long games take. A bot's share is its time for a move, times its moves in a game."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from heapq import heapreplace
from math import ceil, inf
from statistics import fmean
from threading import Event
from time import monotonic

from arena.builds import Program
from arena.cores import on_one_core
from arena.errors import HostError
from arena.games import GameState, Ruleset
from arena.games.course import play_game
from arena.records import UsageTotals
from arena.referee.process import Cancelled
from arena.referee.table import Conditions, Table
from arena.scheduling.batches import Batch, BatchProgress
from arena.scheduling.lineups import Names
from arena.scheduling.schedule import Work
from arena.store import StoredBatch, Tally

# What is assumed until the games show better.
_GUESS_GAMES = 6  # the weight of a guess at a game's length, beside games that were played
_GAMES_A_BATCH = 4  # the most weight that a batch has there, as other opponents make other games
_LINEUP_SECONDS = 1.0  # a lineup whose batches are quicker is not worth remembering
_MOST_OF_A_GAME = 0.6  # games vary so much that one under way always has the rest to go
_REFEREE_SECONDS = 0.00002  # for a move
_START_SECONDS = 0.005  # for a bot's process, beyond its own time
_GUESS_SECONDS = 1.0  # the weight of the guess that a worker loses no time
_SAMPLE_MOVES, _SAMPLE_SECONDS = 3, 1.0


@dataclass
class _Totals:
    games: int = 0
    moves: int = 0  # in those games
    weight: int = 0  # of those games
    timed_moves: int = 0  # those, and the moves of a sample
    seconds: float = 0.0
    start: float = 0.0


class Pace:
    """Learns from stored games, from a sample of a new bot's moves, and from games as they end."""

    def __init__(self, rules: Ruleset) -> None:
        self._usual_moves = rules.usual_moves / rules.sides
        self._bots: defaultdict[str, _Totals] = defaultdict(_Totals)
        self._lineups: dict[str, tuple[int, float]] = {}  # games and seconds, by id
        self._running: Sequence[BatchProgress] = ()
        # Workers take longer than their bots do: on a busy machine, or waiting for the store.
        self._worked = self._explained = _GUESS_SECONDS
        self.spent: Counter[str] = Counter()  # milliseconds in this run, by bot

    def knows(self, bot: str) -> bool:
        return bot in self._bots

    def add_stored(self, tallies: Iterable[Tally]) -> None:
        for tally in tallies:
            self._add_games(tally.lineup, tally.bots, tally.deals, tally.turns, tally.seconds)

    def add_sample(self, bot: str, used: UsageTotals) -> None:
        seconds = used.cpu + used.asleep
        self._bots[bot] = _Totals(timed_moves=used.turns, seconds=seconds, start=used.slowest_start)

    def add_batch(self, batch: StoredBatch) -> None:
        usage, bots = batch.spending(), batch.lineup.bots
        moves, seconds = [used.turns for used in usage], [u.cpu + u.asleep for u in usage]
        self._add_games(batch.lineup.id, bots, batch.deals, moves, seconds)
        self._explained += _work_seconds(moves, seconds)
        for bot, used, own in zip(bots, usage, seconds, strict=True):
            self._bots[bot].start = used.slowest_start
            self._explained += used.slowest_start + _START_SECONDS
            self.spent[bot] += round(1000 * own)

    def update(self, running: Sequence[BatchProgress], worker_seconds: float) -> None:
        """`worker_seconds` have been spent on batches since the last call."""
        self._running = running
        self._worked += worker_seconds

    def shares(self, work: Work) -> dict[str, float]:
        """The seconds of `work` that go to each bot."""
        game = self._game_seconds()
        return {bot: games * game[bot] for bot, games in work.by_bot.items()}

    def seconds(
        self, work: Work, batch_deals: int, cores: int, waiting: Sequence[Batch] = ()
    ) -> float:
        """How long `work` takes, in batches of at most `batch_deals`.

        `waiting` are the first of those that have not begun, in order.
        """
        if not work.games:
            return 0.0
        game = self._game_seconds()
        deals = work.deals / ceil(work.deals / batch_deals)
        start = {bot: totals.start + _START_SECONDS for bot, totals in self._bots.items()}
        total = sum(n * (game[bot] + start.get(bot, 0) / deals) for bot, n in work.by_bot.items())
        batches = [*self._running, *map(BatchProgress, waiting)]
        by_lineup = self.lineup_seconds(progress.batch for progress in batches)
        ends = [0.0] * cores  # no batch is shared between cores, so some stand idle at the end
        for batch, games, _, _, unreported in batches:
            own, left = by_lineup[batch.lineup.id], len(batch.deals) - games
            rest = max(left * own - min(unreported, own * _MOST_OF_A_GAME), 0)
            total += rest - left * sum(game[bot] for bot in batch.lineup.bots)
            heapreplace(ends, ends[0] + rest)
        longest = max(ends) or deals * max(game[bot] for bot in +work.by_bot)
        return max(total / cores, longest) * self._slowdown()

    def lineup_seconds(self, batches: Iterable[Batch]) -> dict[str, float]:
        """For one game, by id. A lineup's own games say more of it than its bots' others do."""
        game = self._game_seconds()
        usual = {b.lineup.id: sum(game[bot] for bot in b.lineup.bots) for b in batches}
        known = {lineup: self._lineups.get(lineup, (0, 0.0)) for lineup in usual}
        for batch, games, moves, seconds, unreported in self._running:
            if (lineup := batch.lineup.id) in usual:
                # Short games end first, so one that drags on must count too.
                overdue = max(unreported - usual[lineup] * _MOST_OF_A_GAME, 0)
                _add_lineup(known, lineup, games, _work_seconds(moves, seconds) + overdue)
        return {lineup: _blend(*known[lineup], guess) for lineup, guess in usual.items()}

    def game_seconds(self, bots: Iterable[str]) -> float:
        return sum(t.seconds / t.games for bot in bots if (t := self._bots[bot]).games)

    def _add_games(
        self, lineup: str, bots: Names, games: int, moves: Sequence[int], seconds: Sequence[float]
    ) -> None:
        _add(self._bots, bots, games, moves, seconds)
        if (taken := _work_seconds(moves, seconds)) >= _LINEUP_SECONDS:
            _add_lineup(self._lineups, lineup, games, taken)

    def _game_seconds(self) -> Mapping[str, float]:
        bots = defaultdict(_Totals, {name: _Totals(**vars(t)) for name, t in self._bots.items()})
        for batch, games, moves, seconds, _ in self._running:
            _add(bots, batch.lineup.bots, games, moves, seconds)
        lengths = [bot.moves / bot.games for bot in bots.values() if bot.games]
        usual = fmean([*lengths, *[self._usual_moves] * 2])
        known = {
            name: (bot.seconds / max(bot.timed_moves, 1) + _REFEREE_SECONDS)
            * _blend(bot.weight, bot.moves / max(bot.games, 1) * bot.weight, usual)
            for name, bot in bots.items()
        }
        unknown = fmean(known.values() or [usual * _REFEREE_SECONDS])
        return defaultdict(lambda: unknown, known)

    def _slowdown(self) -> float:
        running = sum(_work_seconds(b.moves, b.seconds) + b.unreported for b in self._running)
        return max(self._worked / (self._explained + running), 1)


def _add(
    totals: defaultdict[str, _Totals],
    bots: Sequence[str],
    games: int,
    moves: Sequence[int],
    seconds: Sequence[float],
) -> None:
    for bot, own_moves, own_seconds in zip(bots, moves, seconds, strict=False):
        own = totals[bot]
        own.games += games
        own.weight += min(games, _GAMES_A_BATCH)
        own.moves += own_moves
        own.timed_moves += own_moves
        own.seconds += own_seconds


def _add_lineup(totals: dict[str, tuple[int, float]], lineup: str, games: int, more: float) -> None:
    earlier, seconds = totals.get(lineup, (0, 0.0))
    totals[lineup] = earlier + games, seconds + more


def _blend(games: int, total: float, guess: float) -> float:
    """The mean of some games, drawn towards a guess while they are few."""
    return (total + guess * _GUESS_GAMES) / (games + _GUESS_GAMES)


def _work_seconds(moves: Sequence[int], seconds: Sequence[float]) -> float:
    return sum(seconds) + sum(moves) * _REFEREE_SECONDS


def sample_moves(program: Program, conditions: Conditions, cancel: Event) -> UsageTotals:
    """What a bot uses in one game, or in a few moves if it is slow. No game is kept."""
    began = inf
    with on_one_core(), suppress(HostError, Cancelled), Table([program], conditions) as table:
        table.monitor.cancel = cancel
        bot = table.bot_players[0][0]
        bot.get_ready()
        began = monotonic()
        others = [_Opponent(conditions.rules.seats)] * (conditions.rules.seats - 1)
        play_game(conditions.rules, b"pace", [bot, *others])
    used = table.spending[0]
    if cancel.is_set() and (waited := monotonic() - began) > _SAMPLE_SECONDS:
        used.turns += 1  # the one that it was stopped in
        used.asleep = max(used.asleep, waited - used.cpu)
    return used


def sample_game_seconds(program: Program, conditions: Conditions, cancel: Event) -> float:
    """Roughly what a bot adds to the length of a game."""
    pace = Pace(conditions.rules)
    pace.add_sample("bot", sample_moves(program, conditions, cancel))
    return pace.shares(Work(1, Counter(["bot"]), 1))["bot"]


class _Opponent:
    """A `Player` that takes the first move, and ends the game once the sample will do."""

    def __init__(self, seats: int) -> None:
        self._seats, self._started, self._moves = seats, monotonic(), 0

    def start_round(self, state: GameState, seat: int, seed: int) -> None:
        pass

    def choose(self, state: GameState) -> int:
        self._moves += 1
        had_turns = self._moves >= _SAMPLE_MOVES * (self._seats - 1)
        if had_turns and monotonic() - self._started > _SAMPLE_SECONDS:
            raise Cancelled
        return 0

    def end_round(self, state: GameState) -> None:
        pass
