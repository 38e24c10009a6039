"""What can be said of a bot's play with no knowledge of the game."""

from random import Random
from typing import Any

from arena.games.analyst import Analyst, Feat
from arena.other_games.state import OtherState
from arena.records import GameRecord


class OtherAnalyst(Analyst[OtherState]):
    habits = ()

    def decisions(self) -> list[str]:
        return ["moves"]

    def decision(self, state: OtherState) -> str:
        return "moves"

    def spar(self, state: OtherState, dice: Random, gentle: bool) -> int:
        return dice.randrange(len(state.legal))

    def simple_moves(self, state: OtherState) -> dict[str, Any]:
        return {"take move 0": state.legal[0], "take the last move": state.legal[-1]}

    def style(self, game: GameRecord, game_id: str) -> list[tuple[tuple[int, ...], Feat | None]]:
        return [((), None)] * len(game.seating)
