"""A stored game in words, round by round."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.narration.endings import points_text
from arena.narration.steps import Step, round_steps
from arena.palace.rules import Rules
from arena.records import GameRecord, replay


class ToldRound(NamedTuple):
    steps: list[Step]
    stalled: bool
    places: list[int]
    scores: list[int]  # after the round
    points: str  # how they came about; empty unless the game is continuous


def told_rounds(
    rules: Rules, game: GameRecord, game_id: str, names: Sequence[str]
) -> list[ToldRound]:
    """In full, so that nothing is shown of a damaged game: that raises ReplayError."""
    rounds = []
    for record, state, board, moves in replay(rules, game, game_id):
        before = board.copy()
        steps = list(round_steps(state, moves, names, game.faults))
        points = points_text(state, before, names)
        rounds.append(ToldRound(steps, record.stalled, record.places, board.scores, points))
    return rounds
