"""Says what a bot did wrong, and what its author probably has to change."""

import re
import signal
from collections.abc import Callable, Iterator

import msgspec

from arena.limits import Limits
from arena.records import FaultDiagnostics
from arena.referee.faults import BENCH_AFTER, CAUSES, LINE_KEPT, STDERR_KEPT, STDERR_LINES_SHOWN
from arena.referee.protocol import MAX_LINE
from arena.text import printable

LOG_SHOWN = 16_000  # characters
_DEEP = 50  # opening brackets in a row: no honest answer starts like that

_SIGNALS = {
    "SIGSEGV": "it touched memory that is not its own, or its stack overflowed",
    "SIGBUS": "it touched memory that is not its own",
    "SIGABRT": "an assertion failed, or an exception was not caught",
    "SIGFPE": "it probably divided by zero",
    "SIGILL": "it reached code that cannot run, such as a function with no return",
}
# What stderr may say, and the fact about the sandbox that an author would not have guessed.
_SURPRISES = {
    r"ModuleNotFoundError|Cannot find module|cannot load such file|Can't locate|NoClassDefFound"
    r"|module '.*' not found|Failed opening required": (
        "A bot can import its language's standard library, the files that were handed in, and what "
        "the organiser has installed for bots. `arena doctor` lists what Python bots can import."
    ),
    r"Permission denied|Operation not permitted|Read-only file system|EACCES|EPERM|EROFS": (
        "A bot can read only its own folder, write only under $TMPDIR, and has no network."
    ),
    r"KeyError: '(?:id|legal|phase)'": 'Look at "type" first: not every message is a turn.',
}


def explain(
    diagnostics: FaultDiagnostics, limits: Limits, without_paths: Callable[[str], str]
) -> str:
    """The mistake, the offending line and the end of stderr. Safe to print."""
    lines = [diagnose(diagnostics, limits)]
    if diagnostics.line.strip():
        more = " ..." if len(diagnostics.line) >= LINE_KEPT else ""
        shown = printable(diagnostics.line.rstrip())
        lines += [f"Line {diagnostics.line_number:,} of stdout:", f"    {shown}{more}"]
    stderr = without_paths(printable(diagnostics.stderr, multiline=True))
    if tail := stderr.rstrip().splitlines():
        if len(diagnostics.stderr) >= STDERR_KEPT and len(tail) > 1:
            del tail[0]  # cut off in the middle
        start = without_paths(printable(diagnostics.stderr_start, multiline=True)).splitlines()
        kept = [*start, "[...]"] if start else []
        kept += tail[-STDERR_LINES_SHOWN:]
        lines += ["The end of stderr:", *(f"    {line}" for line in kept)]
        stderr = "\n".join([*start, stderr])
    if diagnostics.cause == "ended":
        lines += [hint for sign, hint in _SURPRISES.items() if re.search(sign, stderr)]
    return "\n".join(lines)


def short_log(log: str) -> str:
    """A compiler's first error is the telling one, and an interpreter's last."""
    log, half = log.strip("\n").rstrip(), LOG_SHOWN // 2
    return log if len(log) <= LOG_SHOWN else f"{log[:half]}\n[...]\n{log[-half:]}"


def diagnose(diagnostics: FaultDiagnostics, limits: Limits) -> str:
    """One line: what happened, then what to do about it."""
    kind = CAUSES[diagnostics.cause][0]
    if diagnostics.cause == "game_time" and limits.game_time is not None:
        return _slow_round(diagnostics, limits.game_time)
    if kind == "timeout":
        limit = limits.move_time if diagnostics.message_id else limits.start_time
        return _lateness(diagnostics, limit)
    if kind == "crash":
        return _ending(diagnostics)
    if kind == "resource":
        return _excess(diagnostics.cause, limits)
    if kind == "benched":
        return f"it faulted in {BENCH_AFTER} games running, and sat out the rest of that batch"
    return f"line {diagnostics.line_number:,} of stdout {_bad_line(diagnostics)}"


def _slow_round(diagnostics: FaultDiagnostics, limit: float) -> str:
    if diagnostics.waiting_for_input and diagnostics.blocked > limit / 2:
        return _lateness(diagnostics, limit)
    return (
        f"the moves of one round took over {limit:g} s together: read game_time from hello, "
        "add up your time from each start, and think less as it runs out. "
        "Sleeping and thinking between turns count too"
    )


def _lateness(diagnostics: FaultDiagnostics, limit: float) -> str:
    blank_lines = diagnostics.line_number - diagnostics.message_id - 1
    if diagnostics.cause == "not_reading":
        return "the bot has stopped reading its input: read each message before answering it"
    if diagnostics.waiting_for_input and diagnostics.line.strip():
        return f"no whole line arrived in {limit:g} s: end each answer with a newline, then flush"
    if diagnostics.waiting_for_input:
        advice = "" if diagnostics.message_id else ' Does it answer hello, with {"id":0}?'
        symptom = f"nothing arrived in {limit:g} s, and the bot is waiting for input"
        return f"{symptom}: did you flush?{advice}"
    if blank_lines > 100 * (diagnostics.message_id + 1):
        return f"{blank_lines:,} blank lines arrived in {limit:g} s, but no answer: look for a loop"
    if diagnostics.cause == "blocked":
        return (
            f"no answer arrived in {limit:g} s, and the bot was asleep or blocked: "
            "look for a sleep, or a wait for a lock or a child process"
        )
    if diagnostics.message_id == 0:
        return f"starting took over {limit:g} s of CPU time: do less before answering hello"
    return (
        f"the move took over {limit:g} s of CPU time: think less, or look for an endless loop. "
        "Threads, child processes and thinking between turns all count"
    )


def _ending(diagnostics: FaultDiagnostics) -> str:
    status = diagnostics.exit_status
    if status is None:
        return "the bot closed its stdin or stdout: keep both open until the input ends"
    if status == 0 and diagnostics.message_id == 0:
        return 'the bot exited without answering hello: read a line, and answer {"id":0}'
    if status == 0:
        return "the bot exited early: one process plays many games, so read until the input ends"
    if status > 0:
        advice = "its stderr should say why" if diagnostics.stderr.strip() else "stderr is empty"
        return f"the bot exited with status {status}: {advice}"
    try:
        name = signal.Signals(-status).name
    except ValueError:
        name = f"signal {-status}"
    return f"the bot was killed by {name}" + (f": {_SIGNALS[name]}" if name in _SIGNALS else "")


def _excess(resource: str, limits: Limits) -> str:
    return {
        "memory": f"the bot held over {limits.memory} MiB of memory: "
        "one process plays many games, so look for what grows from game to game",
        "processes": f"the bot ran over {limits.processes} processes at once: "
        "use threads, or wait for each child to end",
        "disk": f"the bot kept over {limits.disk} MiB under $TMPDIR: delete old files",
    }[resource]


def _bad_line(diagnostics: FaultDiagnostics) -> str:
    answer = f'{{"id":{diagnostics.message_id},"move":0}}' if diagnostics.message_id else '{"id":0}'
    index = f"an index into legal, here 0 to {diagnostics.choices - 1}"
    move = _field(diagnostics.line, "move")
    match diagnostics.cause:
        case "too_long":
            return f"is over {MAX_LINE >> 10} KiB: keep answers short, and end each with a newline"
        case "not_utf8":
            return "is not UTF-8: write text in that encoding, and debug output to stderr"
        case "not_json":
            return f"is not JSON: {next(_json_mistakes(diagnostics.line.strip(), answer))}"
        case "not_object":
            return f"is not a JSON object: answer like {answer}, and print debug text to stderr"
        case "no_id":
            return f'has no "id": answer like {answer}, and only those messages that have one'
        case "wrong_id":
            return _wrong_id(_field(diagnostics.line, "id"), diagnostics.message_id)
        case "no_move":
            return f'has no "move": answer a turn like {answer}'
        case "move_type" if isinstance(move, dict):
            return f'gives a whole move as "move": send {index}'
        case "move_type":
            return f'has a "move" that is not an integer (true, 1.0 and "1" are not): send {index}'
        case _:
            return f'has a "move" that is out of range: send {index}'


def _json_mistakes(line: bytes, answer: str) -> Iterator[str]:
    """The likeliest first."""
    if re.match(rb'(?:[\[{]|"\w*":){%d}' % _DEEP, line):
        yield f"it is nested too deeply. Answer like {answer}"
    if line == b"{":
        yield "write each answer on one line, without indentation"
    if re.match(rb"\{\s*['\w]", line):
        yield f"keys need double quotes, as in {answer}. Use a JSON library"
    if re.match(rb'\{\s*"id".*\}\s*\{', line):
        yield "it holds two objects. End each answer with a newline"
    if line.startswith(b'{"'):
        yield f"check its quotes, commas and brackets against {answer}"
    yield "print debug text to stderr"


def _wrong_id(given: object, wanted: int) -> str:
    if type(given) is not int:
        return (
            f'has an "id" that is not the integer {wanted}: copy it unchanged, '
            "and do not answer start or end, which have none"
        )
    if given == wanted - 1:
        return f"answers message {given} again, when {wanted} was due: answer each one just once"
    return f'has "id" {given}, when {wanted} was due: copy the id from the message'


def _field(line: bytes, name: str) -> object:
    """None if the line was cut short."""
    try:
        return msgspec.json.decode(line, type=dict[str, object]).get(name)
    except (ValueError, RecursionError):
        return None
