"""What can be said of a bot's play with no knowledge of the game."""

from random import Random
from typing import Any

from arena.games.analyst import Analyst, Feat
from arena.other_games.state import OtherState
from arena.records import GameRecord, Topic
from arena.text import printable


class OtherAnalyst(Analyst[OtherState]):
    habits = ()

    def decisions(self) -> list[str]:
        return ["moves"]

    def decision(self, state: OtherState) -> str:
        return "moves"

    def stage(self, state: OtherState) -> Topic:
        """Each is as long as all before it, which suits a game of any length."""
        last = max(1 << len(state.moves).bit_length(), 4)
        moves = f"{last // 2 + 1 if last > 4 else 1} to {last}"
        return Topic("stage", moves, f"In moves {moves} of the game")

    def difference(self, state: OtherState, own: int, better: int) -> Topic | None:
        kind = state.text("move_kind", state.as_json(state.legal[better], "legal"))
        if kind is None:
            return self.stage(state)
        return Topic(kind, "", f"Following the coach when its move is “{printable(kind)}”")

    def spar(self, state: OtherState, dice: Random, gentle: bool) -> int:
        return dice.randrange(state.choices)

    def simple_moves(self, state: OtherState) -> dict[str, Any]:
        return {"take move 0": state.legal[0], "take the last move": state.legal[-1]}

    def style(self, game: GameRecord, game_id: str) -> list[tuple[tuple[int, ...], Feat | None]]:
        return [((), None)] * len(game.seating)
