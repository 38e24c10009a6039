"""A stored game in words, round by round."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.games.course import replay
from arena.palace.adapter.state import PalaceState
from arena.palace.narration.endings import points_text
from arena.palace.narration.steps import Step, round_steps
from arena.palace.rules import Rules
from arena.records import GameRecord


class ToldRound(NamedTuple):
    steps: list[Step]
    stalled: bool
    places: list[int]
    scores: list[int]  # after the round
    points: str  # how they came about; empty unless the game is continuous


def told_rounds(
    rules: Rules, game: GameRecord, game_id: str, names: Sequence[str]
) -> list[ToldRound]:
    state, rounds = PalaceState(rules), []
    for record, moves in replay(state, game, game_id):
        before = state.board.copy()
        steps = list(round_steps(state.round, moves, names, game.faults))
        points = points_text(state.round, before, names)
        rounds.append(ToldRound(steps, record.stalled, record.places, state.board.scores, points))
    return rounds
