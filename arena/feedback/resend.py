"""Reads a saved transcript, and sends a bot its lines again."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena.builds import Program
from arena.decoding import decode
from arena.feedback.log import Listener, Log, Moment
from arena.feedback.trial import Trial
from arena.referee.faults import BotFault
from arena.referee.messages import Hello
from arena.referee.process import BotProcess, LimitMonitor
from arena.referee.table import Conditions

MAX_BYTES = 128 << 20  # 100 continuous games at five seats take about 30 MB


class _Message(msgspec.Struct):
    type: str
    id: int | None = None
    seat: int = 0
    round: int = 1
    legal: list[dict[str, object]] = []


class Transcript(NamedTuple):
    hello: Hello
    seat: int  # in its last game
    lines: list[bytes]


def read_transcript(path: Path) -> Transcript:
    """As a user has saved it. Raises ValueError with the line that is wrong."""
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
    return Transcript(hello, seat, lines)


def resend(
    program: Program, conditions: Conditions, lines: list[bytes], seat: int, log: Log | None = None
) -> Trial:
    """Send a bot the `lines` of a stored transcript, whatever it answers along the way.

    The `log` gets its start-up and the last game that it is sent, which is the one in question.
    """
    limits = conditions.limits
    trial, monitor = Trial(seat=seat, transcript=lambda: lines), LimitMonitor(limits)
    process = BotProcess(program.start(conditions.sandbox, limits), limits, monitor, trial.spent)
    listener, where = Listener(log or Log()), Moment("start")
    process.streams.on_log = listener.hear if log else None
    try:
        with suppress(BotFault):
            unsent = b""
            for line in lines:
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
                    listener.moment.move = message.legal[move] if message.legal else None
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
