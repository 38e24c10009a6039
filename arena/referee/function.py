"""A `choose` function as a bot. It plays in the process that it came from, under no limits."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO
from itertools import count
from time import thread_time
from traceback import TracebackException
from typing import Any

from arena.bot.protocol import Choose, Session
from arena.games.ruleset import Ruleset
from arena.games.state import GameState
from arena.limits import Limits
from arena.records import FORFEITED, FaultDiagnostics, UsageTotals
from arena.referee.protocol import hello_line


@dataclass(frozen=True)
class Function:
    """What takes a seat in place of a `Program`."""

    choose: Choose
    variables: tuple[tuple[str, str], ...] = ()  # in os.environ while it is called
    forfeits: bool = False  # whether an exception costs it the game, instead of reaching the caller


class FunctionPlayer:
    """Gives `choose` the very lines that a process would get, so it plays as it would there."""

    def __init__(self, choose: Choose, rules: Ruleset, limits: Limits) -> None:
        self._session, self._message_ids = Session(choose), count(1)
        self._session.read(hello_line(rules, limits))

    def start_round(self, state: GameState, seat: int, seed: int) -> None:
        self._seat = seat
        self._session.read(state.start_line(seat, seed))

    def choose(self, state: GameState) -> int:
        move = self._session.answer(self.read_turn(state))
        self._session.end_move()
        return move

    def read_turn(self, state: GameState) -> dict[str, Any]:
        return self._session.read(state.turn_line(next(self._message_ids)))

    def end_round(self, state: GameState) -> None:
        self._session.read(state.end_line(self._seat))


class WatchedFunction(FunctionPlayer):
    """Keeps what a referee keeps of a process: its turns and CPU time, its log and its fault."""

    def __init__(
        self,
        function: Function,
        rules: Ruleset,
        limits: Limits,
        spending: UsageTotals,
        on_log: Callable[[bytes], None] | None,
    ) -> None:
        super().__init__(function.choose, rules, limits)
        self.fault: FaultDiagnostics | None = None  # whose `stderr` is the whole traceback
        self._function, self._spending, self._on_log = function, spending, on_log
        self._turns = 0

    def choose(self, state: GameState) -> int:
        spent, began = self._spending, thread_time()
        self._turns += 1
        try:
            with ExitStack() as during:
                if self._function.variables:
                    during.enter_context(_environment(dict(self._function.variables)))
                if self._on_log:
                    during.enter_context(_printing_to(self._on_log))
                return super().choose(state)
        except Exception as error:
            if not self._function.forfeits:
                raise
            self.fault = FaultDiagnostics("ended", stderr=_traceback(error), message_id=self._turns)
            return FORFEITED
        finally:
            taken = thread_time() - began
            spent.turns, spent.cpu = spent.turns + 1, spent.cpu + taken
            spent.slowest_move = max(spent.slowest_move, taken)


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    try:
        os.environ.update(variables)
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)


@contextmanager
def _printing_to(on_log: Callable[[bytes], None]) -> Iterator[None]:
    printed = StringIO()
    try:
        with redirect_stdout(printed), redirect_stderr(printed):
            yield
    finally:
        on_log(printed.getvalue().encode(errors="replace"))


def _traceback(error: Exception) -> bytes:
    """Without the frames that called the function."""
    told = TracebackException.from_exception(error)
    while told.stack and told.stack[0].filename in (__file__, Session.answer.__code__.co_filename):
        del told.stack[0]
    return "".join(told.format()).encode(errors="replace")
