"""What a seat may see: its own hand, the face-up cards, the pile and the events.

It does not see the other hands or the face-down cards, nor that another seat had an offer.
Bots get this as a `turn` message (`seat_view`), and people as a `Scene`.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from arena.palace.moves import PASS, Move
from arena.palace.needs import Need
from arena.palace.round import Round

HIDDEN = 0  # in place of a rank that the viewer cannot see
# A second play or a jump is offered only to a seat that holds the right cards. So the others
# must not learn of the offer, unless it is taken.
OFFER_PHASES = ("again", "jump")


def is_secret(state: Round, move: Move) -> bool:
    """Whether only the seat that is about to make `move` will ever know that it was asked."""
    return move.action == "pass" and state.phase in OFFER_PHASES


def without_offers(state: Round) -> Round:
    """A copy of the round as it would be if nobody had the cards for an offer."""
    state = state.copy()
    while state.phase in OFFER_PHASES:
        state.apply(state.legal.index(PASS))
    return state


def plain(item: Mapping[str, Any]) -> dict[str, Any]:
    """A move or event as the caller's own copy."""
    return {k: list(v) if isinstance(v, list | tuple) else v for k, v in item.items()}


def public_cards(state: Round) -> list[dict[str, Any]]:
    """What everybody sees of each seat."""
    return [
        {
            "hand_count": state.held[seat].size,
            "face_up": list(state.face_up[seat]),
            "face_down_count": len(state.face_down[seat]),
        }
        for seat in range(len(state.held))
    ]


def seat_view(state: Round, seat: int, events_seen: int) -> dict[str, Any]:
    to_move = seat == state.seat
    secret = not to_move and state.phase in OFFER_PHASES
    return {
        "phase": "play" if secret else state.phase,
        "seat": seat,
        "hand": state.hand(seat),
        "players": public_cards(state),
        "pile": list(state.pile),
        "need": dict(state.need.shown),
        "draw_count": len(state.draw),
        "direction": state.direction,
        "descending": state.descending,
        "quiet": state.quiet,
        "legal": [plain(move) for move in state.legal] if to_move else [],
        "events": [plain(event) for event in state.events[events_seen:]],
    }


class Scene(NamedTuple):
    """The table at one moment. Lists are by seat, and a row of cards has a rank to a byte."""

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

    def seen_by(self, viewer: int) -> "Scene":
        hands = [h if seat == viewer else bytes(len(h)) for seat, h in enumerate(self.hands)]
        return self._replace(hands=hands, face_down=[bytes(len(row)) for row in self.face_down])


def scene_of(state: Round) -> Scene:
    """With all cards shown."""
    status = [
        "in" if playing else "forfeited" if seat % state.rules.sides in state.forfeited else "out"
        for seat, playing in enumerate(state.playing)
    ]
    return Scene(
        list(state.hands),
        state.face_up[:],
        state.face_down[:],
        status,
        len(state.draw),
        bytes(state.pile),
        state.need,
        state.direction,
        state.descending,
        state.phase,
        state.seat if state.choices else None,
    )
