"""What one seat may know of a round, as plain data in the shape of a `turn` message."""

from collections.abc import Mapping
from typing import Any

from arena.palace.round import Round


def plain(item: Mapping[str, Any]) -> dict[str, Any]:
    """A move or event as the caller's own copy."""
    return {k: list(v) if isinstance(v, list | tuple) else v for k, v in item.items()}


def public_cards(state: Round) -> list[dict[str, Any]]:
    """What everybody sees of each seat."""
    return [
        {
            "hand_count": len(state.hands[seat]),
            "face_up": list(state.face_up[seat]),
            "face_down_count": len(state.face_down[seat]),
        }
        for seat in range(len(state.hands))
    ]


def seat_view(state: Round, seat: int, events_seen: int) -> dict[str, Any]:
    to_move = seat == state.seat
    # That another seat is being offered a jump or a second play would give its cards away.
    secret = not to_move and state.phase in ("again", "jump")
    return {
        "phase": "play" if secret else state.phase,
        "seat": seat,
        "hand": list(state.hands[seat]),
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
