"""A game as the viewer reads it. The viewer knows no rule, so the words are all made here."""

import zlib
from base64 import b64encode
from collections.abc import Sequence

import msgspec

from arena.narration import (
    LAST_PROGRESS,
    Step,
    ToldRound,
    asked_text,
    last_progress,
    result_text,
    seat_names,
    team_name,
    told_rounds,
)
from arena.palace.cards import JOKER, LOWEST, rank_label
from arena.palace.needs import needs_for
from arena.palace.rules import Rules
from arena.palace.view import Scene
from arena.records import GameRecord


def card_faces(rules: Rules) -> dict[int, tuple[str, str]]:
    """Each rank's label and power."""
    powers = needs_for(rules).power
    return {rank: (rank_label(rank), powers[rank]) for rank in range(LOWEST, JOKER + 1)}


def packed_replay(
    rules: Rules, game_id: str, record: GameRecord, bots: Sequence[tuple[str | None, str]]
) -> str:
    """For assets/frames.js. `bots` has each side's slug (None if it has no page) and name."""
    marks = [f"@{seat}" for seat in range(rules.seats)]  # the viewer puts names in their place
    data = {
        "bots": bots,
        "names": seat_names([name for _, name in bots] * (rules.seats // rules.sides)),
        "teams": [team_name(rules, seat) for seat in range(rules.seats) if rules.teams],
        "loseAt": rules.lose_at,
        "hasOffers": rules.jump_in or rules.play_again,
        "places": record.places,
        "result": result_text(rules, marks, record.places),
        "rounds": [_round(told) for told in told_rounds(rules, record, game_id, marks)],
    }
    # One frame is much like the next, so this saves nine tenths.
    return b64encode(zlib.compress(msgspec.json.encode(data), 4)).decode()


def _round(told: ToldRound) -> dict[str, object]:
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
