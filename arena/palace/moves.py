"""Moves and events, in the shape that bots see. The common ones are made once and shared."""

from functools import cache
from typing import Any, Final, NoReturn

from arena.palace.cards import JOKER, TABLE_CARDS

MAX_SEATS: Final = 6
MAX_ALIKE: Final = 8
COUNTS: Final = MAX_ALIKE + 1  # of cards in one play, from none up
MAX_DRAW = 6


class Move(dict[str, Any]):
    """A move as in a turn's `legal`. `move.rank` and `move.count` are 0 unless it is a play.

    It refuses changes, so that games can share it and it can key a dict.
    """

    __slots__ = ("_flat", "action", "count", "rank")

    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        self.action: str = fields["action"]
        self.rank: int = fields.get("rank", 0)
        self.count: int = fields.get("count", 0)
        self._flat = None if "face_up" in fields else dict(fields)  # quick to copy

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("A Move cannot be changed. Copy it with dict().")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        row = self.get("face_up", ())
        return hash((self.action, self.rank, self.count, self.get("index", 0), *row))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)


class _Row(tuple[int, ...]):
    """The cards of an arrangement. They equal the list that they are in a message or an export."""

    __slots__ = ()
    __hash__ = tuple.__hash__

    def __eq__(self, other: object) -> bool:
        return tuple(self) == (tuple(other) if isinstance(other, list) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other


Event = dict[str, Any]

_RANKS = range(JOKER + 1)
_SEATS = range(MAX_SEATS)

# By `rank * COUNTS + count`. Every turn looks here, and one flat tuple touches the least memory.
PLAYS: Final = tuple(
    Move({"action": "play", "rank": rank, "count": n}) for rank in _RANKS for n in range(COUNTS)
)
FLIPS: Final = [Move({"action": "flip", "index": index}) for index in range(TABLE_CARDS)]
PICKUP: Final = Move({"action": "pickup"})
PASS: Final = Move({"action": "pass"})
FORFEIT: Final = Move({"action": "forfeit"})


@cache
def arrange_move(face_up: tuple[int, ...]) -> Move:
    return Move({"action": "arrange", "face_up": _Row(face_up)})


def _play_events(source: str) -> tuple[Event, ...]:
    return tuple(
        {"action": "play", "seat": seat, "rank": play.rank, "count": play.count, "from": source}
        for play in PLAYS
        for seat in _SEATS
    )


# By the play's index in PLAYS, times MAX_SEATS, plus the seat.
HAND_EVENTS: Final = _play_events("hand")
FACE_UP_EVENTS: Final = _play_events("face_up")
# By the count, times MAX_SEATS, plus the seat.
DRAW_EVENTS: Final[tuple[Event, ...]] = tuple(
    {"action": "draw", "seat": seat, "count": n} for n in range(MAX_DRAW + 1) for seat in _SEATS
)
