"""Times a few moves of a bot that has yet to play."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from math import inf
from threading import Event
from time import monotonic

from arena.builds import Program
from arena.cores import on_one_core
from arena.errors import HostError
from arena.games import GameState
from arena.games.course import play_game
from arena.records import UsageTotals
from arena.referee.process import Cancelled
from arena.referee.table import Conditions, Table

_SAMPLE_MOVES, _SAMPLE_SECONDS = 3, 1.0


def sample_bots(
    programs: Mapping[str, Program], conditions: Conditions, jobs: int, seconds: float
) -> dict[str, UsageTotals]:
    """Those that get their turn within so many `seconds`."""
    threads, cancel = ThreadPoolExecutor(jobs), Event()
    sample = partial(sample_moves, conditions=conditions, cancel=cancel)
    try:
        samples = {bot: threads.submit(sample, program) for bot, program in programs.items()}
        wait(samples.values(), seconds)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        cancel.set()  # one move may last longer than that, or than a Ctrl-C should wait
        threads.shutdown()
    return {bot: taken.result() for bot, taken in samples.items() if not taken.cancelled()}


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
