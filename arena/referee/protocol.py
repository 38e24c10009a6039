"""The referee's half of protocol.md: states to lines, and lines to moves. No I/O."""

import codecs
import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Final

import msgspec

from arena.games.ruleset import Ruleset
from arena.games.state import GameState
from arena.limits import Limits
from arena.referee.faults import BotFault
from arena.referee.messages import Hello, PlainAnswer

PROTOCOL_VERSION = 1
MAX_LINE: Final = 64 * 1024

_BLANK_LINES: Final = re.compile(rb"(?:\n+|(?:\xef\xbb\xbf)?[ \t\r\f\v]{0,%d}+\n)++" % MAX_LINE)
_decode_plain: Final[Callable[[bytes], PlainAnswer]] = msgspec.json.Decoder(PlainAnswer).decode


@lru_cache(maxsize=8)
def hello_line(rules: Ruleset, limits: Limits) -> bytes:
    game, settings = rules.for_hello()
    message = Hello(
        id=0,
        protocol=PROTOCOL_VERSION,
        game=game,
        seats=rules.seats,
        rules=settings,
        move_time=float(limits.move_time),
    )
    if limits.game_time is not None:
        message.game_time = float(limits.game_time)
    return msgspec.json.encode(message) + b"\n"


class Conversation:
    """Everything said to one process.

    `start` and `end` need no answer, so they wait and travel with the next message that does.
    That saves waking the bot twice.
    """

    def __init__(self) -> None:
        self.last_id = 0
        self.unsent = b""
        self.seat = 0

    def start(self, state: GameState, seat: int, seed: int) -> None:
        self.seat = seat
        self.unsent += state.start_line(seat, seed)

    def turn(self, state: GameState) -> bytes:
        self.last_id += 1
        lines = state.turn_line(self.last_id)
        if len(self.unsent):
            lines, self.unsent = self.unsent + lines, b""
        return lines

    def end(self, state: GameState) -> None:
        self.unsent += state.end_line(self.seat)


def plain_move(output: bytes, message_id: int, choices: int) -> int:
    """The move, if `output` is exactly one ordinary, correct answer. Otherwise -1."""
    try:
        answer = _decode_plain(output)
    except ValueError:
        return -1
    if answer.id != message_id or output.find(10) != len(output) - 1:
        return -1
    return 0 if message_id == 0 else answer.move if answer.move < choices else -1


class ReplyReader:
    """Cuts a bot's output into lines and judges them. Holds at most two lines' worth."""

    __slots__ = ("blank_lines", "buffer")

    def __init__(self) -> None:
        self.buffer = b""
        self.blank_lines = 0

    def answer(self, message_id: int, choices: int) -> int | None:
        """The next move in `buffer` (0 for `hello`), or None if it has not all come yet."""
        # All blank lines at once, so that a flood of them costs the bot more than the referee.
        if blank := _BLANK_LINES.match(self.buffer):
            self.blank_lines += self.buffer.count(b"\n", 0, blank.end())
            self.buffer = self.buffer[blank.end() :]
        line, newline, rest = self.buffer.partition(b"\n")
        line = line.removesuffix(b"\r")
        if len(line) > MAX_LINE:
            raise BotFault("too_long", line)
        if not newline:
            return None
        self.buffer = rest
        return _judge(line.removeprefix(codecs.BOM_UTF8), message_id, choices)


def _not_json(constant: str) -> None:
    raise ValueError(constant)


# msgspec refuses some valid JSON (1e999, half a surrogate pair), and json admits NaN.
_decode_any: Final = json.JSONDecoder(parse_constant=_not_json).decode


def _judge(line: bytes, message_id: int, choices: int) -> int:
    try:
        reply = _decode_any(line.decode())
    except UnicodeDecodeError:
        raise BotFault("not_utf8", line) from None
    except (ValueError, RecursionError):
        raise BotFault("not_json", line) from None
    if not isinstance(reply, dict):
        raise BotFault("not_object", line)
    if "id" not in reply:
        raise BotFault("no_id", line)
    # `type` and not `isinstance`, because True is an int.
    if type(reply["id"]) is not int or reply["id"] != message_id:
        raise BotFault("wrong_id", line)
    if message_id == 0:
        return 0
    if "move" not in reply:
        raise BotFault("no_move", line)
    move = reply["move"]
    if type(move) is not int:
        raise BotFault("move_type", line)
    if not 0 <= move < choices:
        raise BotFault("move_range", line)
    return move
