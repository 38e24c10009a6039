"""What a bot writes to stderr during a check, with each line tied to what the bot was doing."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import msgspec

from arena.text import plural, printable

LINES_KEPT = 1000  # from the start, and as many from the end
LINE_BYTES = 1000


@dataclass
class Moment:
    """It lasts until the bot is sent its next message."""

    during: str  # startup, start, turn, end or exit
    game: int | None = None  # from 1, like `round`
    round: int | None = None
    seat: int | None = None
    message: int | None = None  # the id of a turn
    move: Any = None  # its answer, unless it faulted


class Log:
    """Of all a bot's processes. However much they write, it stays small."""

    def __init__(self) -> None:
        self._first: list[tuple[Moment, bytes]] = []
        self._last: deque[tuple[Moment, bytes]] = deque(maxlen=LINES_KEPT)
        self._count = 0

    def add(self, moment: Moment, lines: Sequence[bytes]) -> None:
        self._count += len(lines)
        room = LINES_KEPT - len(self._first)
        self._first += [(moment, line[: LINE_BYTES + 1]) for line in lines[:room]]
        self._last.extend((moment, line[: LINE_BYTES + 1]) for line in lines[room:][-LINES_KEPT:])

    def forget_games(self) -> None:
        self._first = [line for line in self._first if line[0].during == "startup"]
        del self._first[LINES_KEPT // 2 :]
        self._last.clear()
        self._count = len(self._first)

    @property
    def omitted(self) -> int:
        """Lines that came between the first and the last of those kept."""
        return self._count - len(self._first) - len(self._last)

    def entries(self, without_paths: Callable[[str], str]) -> list[dict[str, Any]]:
        return [
            vars(moment) | {"move": _own_copy(moment.move), "text": without_paths(_text(line))}
            for moment, line in (*self._first, *self._last)
        ]


class Listener:
    """Cuts one process's stderr into lines, for whatever moment it is."""

    def __init__(self, log: Log) -> None:
        self.moment = Moment("startup")
        self._log = log
        self._unfinished = b""

    def hear(self, text: bytes) -> None:
        *lines, rest = (self._unfinished + text).split(b"\n")
        self._log.add(self.moment, lines)
        self._unfinished = rest[: LINE_BYTES + 1]

    def begin(self, moment: Moment) -> None:
        if self._unfinished:
            self.hear(b"\n")
        self.moment = moment


def log_text(
    entries: Sequence[Mapping[str, Any]], omitted: int, move_text: Callable[[Any], str]
) -> str:
    if not entries:
        return "The bot wrote nothing to stderr."
    with_rounds = any((entry["round"] or 0) > 1 for entry in entries)
    places = [_place(entry, with_rounds) for entry in entries]
    doings = [_doing(entry, move_text) for entry in entries]
    widths = max(map(len, places)), max(map(len, doings))
    lines = [
        f"{place:<{widths[0]}}  {doing:<{widths[1]}} | {entry['text']}".rstrip()
        for place, doing, entry in zip(places, doings, entries, strict=True)
    ]
    if omitted:
        gap = f"[{plural(omitted, 'line')} left out. Print less, or give fewer --games.]"
        lines.insert(LINES_KEPT, gap)
    return "\n".join(lines)


def beside_moves(
    entries: Sequence[Mapping[str, Any]], move_text: Callable[[Any], str]
) -> list[tuple[str, str]]:
    """What the bot did at each moment, and all that it printed then."""
    moments = groupby(entries, lambda entry: (_place(entry, True), _doing(entry, move_text)))
    return [(doing, "\n".join(line["text"] for line in lines)) for (_, doing), lines in moments]


def _own_copy(move: Any) -> Any:
    return msgspec.json.decode(msgspec.json.encode(move))


def _text(line: bytes) -> str:
    shown = printable(line[:LINE_BYTES].removesuffix(b"\r"), multiline=True)
    return f"{shown} ..." if len(line) > LINE_BYTES else shown


def _place(entry: Mapping[str, Any], with_rounds: bool) -> str:
    names = "game", *["round"] * with_rounds, "seat", "message"
    return ", ".join(f"{name} {entry[name]}" for name in names if entry[name] is not None)


def _doing(entry: Mapping[str, Any], move_text: Callable[[Any], str]) -> str:
    if entry["during"] != "turn":
        return printable(f"({entry['during']})")
    return "(fault)" if entry["move"] is None else move_text(entry["move"])
