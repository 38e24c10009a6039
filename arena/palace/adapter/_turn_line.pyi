from collections.abc import Callable
from typing import Any

from arena.palace.moves import Event, Move

def encode_turn(
    encode: Callable[[Any], bytes],
    id: int,
    phase: str,
    seat: int,
    hand: int,
    hand_sizes: list[Any],
    face_up: list[bytes],
    face_down: list[bytes],
    pile: list[int],
    need: dict[str, int],
    draw: bytes,
    direction: int,
    descending: bool,
    quiet: int,
    legal: list[Move],
    events: list[Event],
    events_told: int,
    /,
) -> bytes: ...
