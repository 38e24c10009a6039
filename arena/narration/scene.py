"""The table at one moment, as one seat or an all-seeing watcher has it."""

from typing import NamedTuple

from arena.palace.needs import Need
from arena.palace.round import Round

HIDDEN = 0  # in place of a rank that the viewer cannot see


class Scene(NamedTuple):
    """Lists are by seat. Each row of cards is `bytes`, a rank to a byte."""

    hands: list[bytes]
    face_up: list[bytes]
    face_down: list[bytes]
    status: list[str]  # in, out or forfeited
    draw_count: int
    pile: bytes  # bottom first
    need: Need
    direction: int
    descending: bool
    phase: str  # `over` at the end
    seat: int | None  # the one to move
    places: list[int]  # empty until the end
    stalled: bool


def scene_of(state: Round, viewer: int | None) -> Scene:
    hands, face_down = state.hands[:], state.face_down[:]
    if viewer is not None:
        hands = [hand if seat == viewer else bytes(len(hand)) for seat, hand in enumerate(hands)]
        face_down = [bytes(len(row)) for row in face_down]
    status = [
        "in" if playing else "forfeited" if seat % state.rules.sides in state.forfeited else "out"
        for seat, playing in enumerate(state.playing)
    ]
    return Scene(
        hands,
        state.face_up[:],
        face_down,
        status,
        len(state.draw),
        state.pile,
        state.need,
        state.direction,
        state.descending,
        state.phase,
        state.seat if state.legal else None,
        state.places,
        state.stalled,
    )
