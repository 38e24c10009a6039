"""The shipped Python bots, playing in this process.

Each is one loop over stdin, which parses a line into `message`, works out an `answer` and prints
it. Here its file is run with no lines, and then the middle of the loop once for each message. So a
bot's logic stands only in its own file.
"""

import ast
from functools import cache
from time import thread_time
from types import CodeType
from typing import Any, Final

from msgspec.json import decode

from arena.games.ruleset import Ruleset
from arena.games.state import GameState
from arena.limits import Limits
from arena.records import UsageTotals
from arena.referee.protocol import hello_line
from arena.reference_bots import reference_bots_folder
from arena.submissions.tree import version_of

SHIPPED_IN_PYTHON = "random", "rank_order", "tactician"
_TIMED_ONE_IN: Final = 8  # moves, as reading the clock costs a good part of one


@cache
def shipped_by_version() -> dict[str, str]:
    """Their names. A submission with one of these hashes is arena's own code."""
    paths = [reference_bots_folder() / f"{name}.py" for name in SHIPPED_IN_PYTHON]
    return {version_of({path.name: path.read_bytes()}): path.stem for path in paths}


@cache
def _load(name: str) -> tuple[dict[str, Any], CodeType]:
    """What the file defines, and the middle of its loop."""
    path = reference_bots_folder() / f"{name}.py"
    tree = ast.parse(path.read_bytes())
    loops = (node for node in ast.walk(tree) if isinstance(node, ast.For))
    loop = next(one for one in loops if ast.unparse(one.iter) == "sys.stdin")
    loop.iter = ast.copy_location(ast.Constant(""), loop.iter)
    defined: dict[str, Any] = {"__name__": name}
    exec(compile(tree, path, "exec"), defined)
    return defined, compile(ast.Module(loop.body[1:-1], []), path, "exec")


class ShippedPlayer:
    def __init__(self, name: str, rules: Ruleset, limits: Limits) -> None:
        defined, self._work_out_answer = _load(name)
        self._variables = dict(defined)
        self._send(decode(hello_line(rules, limits)))

    def start_round(self, state: GameState, seat: int, seed: int) -> None:
        self._send(decode(state.start_line(seat, seed)))

    def choose(self, state: GameState) -> int:
        self._send(state.turn_message(1))
        move: int = self._variables["answer"]["move"]
        return move

    def end_round(self, state: GameState) -> None:
        pass

    def _send(self, message: dict[str, Any]) -> None:
        self._variables["message"] = message
        exec(self._work_out_answer, self._variables)


class TimedPlayer(ShippedPlayer):
    """Books its turns and CPU time, as a process's are. No limit is held against it."""

    def __init__(self, name: str, rules: Ruleset, limits: Limits, spending: UsageTotals) -> None:
        super().__init__(name, rules, limits)
        self._spending = spending

    def choose(self, state: GameState) -> int:
        spent = self._spending
        spent.turns += 1
        if spent.turns % _TIMED_ONE_IN:
            return super().choose(state)
        began = thread_time()
        move = super().choose(state)
        taken = thread_time() - began
        spent.cpu += taken * _TIMED_ONE_IN
        spent.slowest_move = max(spent.slowest_move, taken)
        return move
