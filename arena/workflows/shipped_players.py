"""The shipped Python bots, playing in this process.

Each is one loop over the lines of stdin. Here its file is run with no lines, and then the loop's
body once for each message. So a bot's logic stands only in its own file.
"""

import ast
from functools import cache
from types import CodeType, SimpleNamespace
from typing import Any

import msgspec

from arena.games import GameState, Ruleset
from arena.limits import Limits
from arena.referee.protocol import hello_line
from arena.reference_bots import reference_bots_folder

SHIPPED_IN_PYTHON = "random", "rank_order", "tactician"
# In place of the module: it reads faster, and an answer need not become text.
_JSON = SimpleNamespace(loads=msgspec.json.Decoder().decode, dumps=dict)


@cache
def _compiled(name: str) -> tuple[CodeType, CodeType]:
    """The file, and the body of its loop."""
    path = reference_bots_folder() / f"{name}.py"
    tree = ast.parse(path.read_bytes())
    loops = (node for node in ast.walk(tree) if isinstance(node, ast.For))
    loop = next(one for one in loops if ast.unparse(one.iter) == "sys.stdin")
    loop.iter = ast.copy_location(ast.Constant(""), loop.iter)
    return compile(tree, path, "exec"), compile(ast.Module(loop.body, []), path, "exec")


class ShippedPlayer:
    def __init__(self, name: str, rules: Ruleset, limits: Limits) -> None:
        file, self._loop_body = _compiled(name)
        self._variables: dict[str, Any] = {"__name__": name}
        exec(file, self._variables)
        self._variables.update(json=_JSON, print=lambda *_, flush: None)
        self._send(hello_line(rules, limits))

    def start_round(self, state: GameState, seat: int, seed: int) -> None:
        self._send(state.start_line(seat, seed))

    def choose(self, state: GameState) -> int:
        self._send(state.turn_line(1))
        move: int = self._variables["answer"]["move"]
        return move

    def end_round(self, state: GameState) -> None:
        pass

    def _send(self, line: bytes) -> None:
        self._variables["line"] = line
        exec(self._loop_body, self._variables)
