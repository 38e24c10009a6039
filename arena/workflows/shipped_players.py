"""The shipped Python bots, playing in this process.

Each one's loop reads stdin, and editing its file would change its hash and so its deals. So these
classes stand in for the loops, and call the files' own functions.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import msgspec

from arena.palace.round import Round
from arena.palace.scoring import Scoreboard
from arena.referee.game import Player
from arena.referee.protocol import Conversation
from arena.reference_bots import reference_bots_folder

_decode = msgspec.json.Decoder(dict[str, Any]).decode


@cache
def _definitions(name: str) -> dict[str, Any]:
    path = reference_bots_folder() / f"{name}.py"
    names: dict[str, Any] = {"__name__": name}
    exec(compile(path.read_bytes(), path, "exec"), names)
    return names


class _Random:
    """Its file is nothing but the loop, so its dice are rolled again here."""

    def start_round(self, state: Round, board: Scoreboard, seat: int, seed: int) -> None:
        self._dice = seed

    def choose(self, state: Round) -> int:
        self._dice = (self._dice * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self._dice >> 32) % len(state.legal)

    def end_round(self, state: Round, board: Scoreboard) -> None:
        pass


class _RankOrder:
    def start_round(self, state: Round, board: Scoreboard, seat: int, seed: int) -> None:
        self._rules, self._choose = state.rules.to_dict(), _definitions("rank_order")["choose"]

    def choose(self, state: Round) -> int:
        turn = {
            "phase": state.phase,
            "legal": state.legal,
            "pile": list(state.pile),
            "draw_count": len(state.draw),
        }
        return state.legal.index(self._choose(turn, self._rules))

    def end_round(self, state: Round, board: Scoreboard) -> None:
        pass


class _Tactician:
    def start_round(self, state: Round, board: Scoreboard, seat: int, seed: int) -> None:
        self._rules, self._conversation = state.rules.to_dict(), Conversation()
        self._count = _definitions("tactician")["CardCount"](self._rules, state.rules.seats)

    def choose(self, state: Round) -> int:
        turn = _decode(self._conversation.turn(state))
        for event in turn["events"]:
            self._count.watch(event)
        tactician = _definitions("tactician")["Tactician"](turn, self._rules, self._count)
        scores = list(map(tactician.score, turn["legal"]))
        return scores.index(max(scores))

    def end_round(self, state: Round, board: Scoreboard) -> None:
        pass


SHIPPED_PLAYERS: dict[str, Callable[[], Player]] = {
    "random": _Random,
    "rank_order": _RankOrder,
    "tactician": _Tactician,
}
