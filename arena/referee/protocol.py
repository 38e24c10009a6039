"""The referee's half of protocol.md: states to lines, and lines to moves. No I/O."""

import codecs
import json
import re
from functools import lru_cache
from typing import Any, Final

import msgspec

from arena.limits import Limits
from arena.palace.moves import Event
from arena.palace.round import Round
from arena.palace.rules import Rules
from arena.palace.scoring import Scoreboard
from arena.palace.view import public_cards
from arena.referee.faults import BotFault
from arena.referee.messages import End, Hello, PlainAnswer, Start, Turn

try:
    from arena.referee._turn_line import encode_turn

    BUILT_IN_C = True
except ImportError:  # installed without a compiler
    BUILT_IN_C = False

PROTOCOL_VERSION = 1
MAX_LINE: Final = 64 * 1024

_BLANK_LINES: Final = re.compile(rb"(?:\n+|(?:\xef\xbb\xbf)?[ \t\r\f\v]{0,%d}+\n)++" % MAX_LINE)
_encode: Final = msgspec.json.Encoder().encode
_decode_plain: Final = msgspec.json.Decoder(PlainAnswer).decode


@lru_cache(maxsize=8)
def _hello(rules: Rules, limits: Limits) -> bytes:
    message = Hello(0, PROTOCOL_VERSION, rules.seats, rules.to_dict(), float(limits.move_time))
    if limits.game_time is not None:
        message.game_time = float(limits.game_time)
    return _encode(message) + b"\n"


class Conversation:
    """Everything said to one process.

    `start` and `end` need no answer, so they wait and travel with the next message that does.
    That saves waking the bot twice.
    """

    def __init__(self, in_c: bool = BUILT_IN_C) -> None:
        self._turn_line_in_c = encode_turn if in_c else None
        self.last_id = 0
        self.events_told = 0
        self.unsent = b""
        self._players: list[dict[str, Any]] = []
        self._face_up: list[bytes] = []
        self._face_down: list[bytes] = []

    def hello(self, rules: Rules, limits: Limits) -> bytes:
        return _hello(rules, limits)

    def start(self, state: Round, board: Scoreboard, seat: int, seed: int) -> None:
        self.events_told = 0
        hand, players = list(state.hands[seat]), public_cards(state)
        message = Start(seat, seed, board.round_number, board.scores, state.first, hand, players)
        self.unsent += _encode(message) + b"\n"

    def turn(self, state: Round) -> bytes:
        self.last_id += 1
        told, self.events_told = self.events_told, len(state.events)
        if self._turn_line_in_c is not None:
            lines = self._turn_line_in_c(
                _encode, self.last_id, state.phase, state.seat, state.hands[state.seat],
                state.hands, state.face_up, state.face_down, state.pile, state.need.shown,
                state.draw, state.direction, state.descending, state.quiet, state.legal,
                state.events, told,
            )  # fmt: skip
        else:
            lines = self._turn_line(state, state.events[told:])
        if len(self.unsent):
            lines, self.unsent = self.unsent + lines, b""
        return lines

    def _turn_line(self, state: Round, events: list[Event]) -> bytes:
        # Table cards seldom change, so mostly the last turn's `players` only need their counts.
        if state.face_up != self._face_up or state.face_down != self._face_down:
            self._players = public_cards(state)
            self._face_up, self._face_down = state.face_up[:], state.face_down[:]
        for seat, player in enumerate(self._players):
            player["hand_count"] = len(state.hands[seat])
        message = Turn(
            self.last_id, state.phase, state.seat, list(state.hands[state.seat]), self._players,
            list(state.pile), state.need.shown, len(state.draw), state.direction,
            state.descending, state.quiet, state.legal, events,
        )  # fmt: skip
        return _encode(message) + b"\n"

    def end(self, state: Round, board: Scoreboard) -> None:
        events = state.events[self.events_told :]
        message = End(state.places, state.stalled, board.scores, bool(board.places), events)
        self.unsent += _encode(message) + b"\n"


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
