"""A round as frames.js reads it. The viewer knows no rule, so the words are all made here."""

from arena.palace.narration.endings import LAST_PROGRESS
from arena.palace.narration.games import ToldRound
from arena.palace.narration.steps import Step, last_progress
from arena.palace.narration.words import asked_text
from arena.palace.view import Scene


def round_frames(told: ToldRound) -> dict[str, object]:
    return {
        "frames": [_frame(step) for step in told.steps],
        "places": told.places,
        "scores": told.scores,
        "points": told.points,
        "stall": (last_progress(told.steps), LAST_PROGRESS) if told.stalled else None,
    }


def _frame(step: Step) -> tuple[object, ...]:
    """Read by position, as is a turn."""
    scene, public = step.scene, step.public_scene
    cards = scene.hands, scene.face_up, scene.face_down, scene.draw_count, scene.pile
    turns = _turn(scene), public and _turn(public)
    return step.line, step.seat_lines, step.events, step.flipped, scene.status, *cards, *turns


def _turn(scene: Scene) -> tuple[object, ...]:
    return scene.seat, scene.phase, asked_text(scene), scene.direction, scene.descending
