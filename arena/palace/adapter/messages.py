"""The shapes of Palace's lines in protocol.md."""

from typing import Any

from msgspec import Struct

from arena.palace.moves import Event, Move


class Message(Struct, tag_field="type", tag=str.lower, gc=False):
    """Keys are written in the order of the fields, after `type`."""


class Start(Message):
    seat: int
    seed: int
    round: int
    scores: list[int]
    first: int
    hand: list[int]
    players: list[dict[str, Any]]


class Turn(Message):
    id: int
    phase: str
    seat: int
    hand: list[int]
    players: list[dict[str, Any]]
    pile: list[int]
    need: dict[str, int]
    draw_count: int
    direction: int
    descending: bool
    quiet: int
    legal: list[Move]
    events: list[Event]


class End(Message):
    places: list[int]
    stalled: bool
    scores: list[int]
    last: bool
    events: list[Event]
