"""The shapes of the lines that are the same in every game."""

from typing import Any

from msgspec import Struct


class Hello(Struct, tag_field="type", tag="hello", omit_defaults=True, kw_only=True):
    id: int
    protocol: int
    game: str | None = None
    seats: int
    rules: dict[str, Any]
    move_time: float
    game_time: float | None = None


class PlainAnswer(Struct, forbid_unknown_fields=True, gc=False):
    """The usual reply, which needs no closer look."""

    id: int
    move: int = -1  # which `hello` does without
