"""Reads a saved transcript, and sends a bot its lines again."""

import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena import cache
from arena.builds import Program
from arena.catalogue import greeted_rules
from arena.decoding import decode
from arena.errors import UsageError
from arena.feedback.log import Listener, Log, Moment
from arena.feedback.trial import Trial
from arena.games import Ruleset
from arena.limits import Limits
from arena.referee.faults import BotFault
from arena.referee.messages import Hello
from arena.referee.process import BotProcess, LimitMonitor
from arena.referee.table import Conditions
from arena.text import printable

MAX_BYTES = 128 << 20  # 100 continuous games at five seats take about 30 MB


class _Message(msgspec.Struct):
    type: str
    id: int | None = None
    seat: int = 0
    round: int = 1
    legal: list[object] = []


class Transcript(NamedTuple):
    """What one seat was sent, and what its game was played under."""

    title: str  # such as "game 3f-1-0"
    seat: int  # in its last game
    lines: list[bytes]
    rules: Ruleset
    limits: Limits


def keep_transcript(lines: bytes) -> Path:
    """In the cache, so that no folder of the author's is written to unless they ask."""
    entry = cache.cache_folder() / "transcripts" / cache.key_of(lines)[:12]
    if not cache.use(entry):
        with cache.filling(entry) as draft:
            (draft / "sent.jsonl").write_bytes(lines)
    return entry / "sent.jsonl"


def read_transcript(path: Path, limits: Limits) -> Transcript:
    """As a user has saved it. The clocks of its hello take the place of those in `limits`."""
    try:
        return _read(path, limits)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(
            f"{path} is no transcript: {str(error).rstrip('.')}. Give a file that "
            "--save-transcript or `arena replay --transcript` wrote."
        ) from error


def _read(path: Path, limits: Limits) -> Transcript:
    with path.open("rb") as file:
        data = file.read(4096)
        if data.strip() and b"hello" not in data.replace(b"\0", b""):  # as in UTF-16 too
            raise ValueError("line 1 is not a message that a bot is sent")
        data += file.read(MAX_BYTES)
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES >> 20} MiB")
    hello, seat, asked, lines = None, 0, 0, []
    for number, line in enumerate(decode(data).split("\n"), start=1):
        if line := line.strip():
            try:
                hello = hello or msgspec.json.decode(line, type=Hello)
                message = msgspec.json.decode(line, type=_Message)
            except (ValueError, RecursionError, msgspec.DecodeError):
                raise ValueError(f"line {number} is not a message that a bot is sent") from None
            if message.id not in (None, asked):
                raise ValueError(f"message {asked} is missing before line {number}")
            asked += message.id is not None
            seat = message.seat if message.type == "start" else seat
            lines.append(f"{line}\n".encode())
    if hello is None:
        raise ValueError("it is empty")
    rules = greeted_rules(hello.game, hello.rules, hello.seats)
    if not all(0 < time < math.inf for time in (hello.move_time, hello.game_time or 1)):
        raise ValueError("its hello gives no time to think")
    limits = replace(limits, move_time=hello.move_time, game_time=hello.game_time)
    return Transcript(printable(path.name), seat, lines, rules, limits)


def resend(program: Program, conditions: Conditions, sent: Transcript, log: Log | None) -> Trial:
    """Send a bot the lines of a transcript, whatever it answers along the way.

    The `log` gets its start-up and the last game that it is sent, which is the one in question.
    """
    limits = conditions.limits
    trial, monitor = Trial(seat=sent.seat, transcript=lambda: sent.lines), LimitMonitor(limits)
    process = BotProcess(program.start(conditions.sandbox, limits), limits, monitor, trial.spent)
    listener, where = Listener(log or Log()), Moment("start")
    process.streams.on_log = listener.hear if log else None
    try:
        with suppress(BotFault):
            unsent = b""
            for line in sent.lines:
                message = msgspec.json.decode(line, type=_Message)
                unsent += line
                if message.type == "start":
                    process.start_round()
                    where = Moment("start", None, message.round, message.seat)
                if message.type != "hello":
                    listener.begin(replace(where, during=message.type, message=message.id))
                if log and message.type == "start" and message.round == 1:
                    log.forget_games()
                if message.id is not None:
                    move = process.ask(unsent, len(message.legal))
                    trial.last_move = message.legal[move] if message.legal else None
                    listener.moment.move = trial.last_move
                    unsent = b""
                    monitor.wait_until_idle()
                if log:
                    unsent = process.catch_up(unsent)
                if process.diagnostics:
                    break
        trial.fault = process.diagnostics
    finally:
        process.close(None)
    listener.begin(Moment("exit"))
    return trial
