"""The ways in which a bot can forfeit a game."""

from arena.records import FaultDiagnostics

BENCH_AFTER = 3  # faults in a row
# How much of a bot's output goes into the diagnostics, in bytes.
STDERR_KEPT = 2048
LINE_KEPT = 300
STDERR_LINES_SHOWN = 15

# Each cause, with its kind of fault and its public wording.
CAUSES = {
    "cpu": ("timeout", "did not answer in time"),
    "blocked": ("timeout", "did not answer in time"),
    "game_time": ("timeout", "used up its time for the round"),
    "not_reading": ("timeout", "stopped reading its input"),
    "ended": ("crash", "exited, or closed its input or output"),
    "too_long": ("protocol", "wrote a line of over 64 KiB"),
    "not_utf8": ("protocol", "wrote a line that is not UTF-8"),
    "not_json": ("protocol", "wrote a line that is not JSON"),
    "not_object": ("protocol", "wrote a line that is not a JSON object"),
    "no_id": ("protocol", "answered without an id"),
    "wrong_id": ("protocol", "answered with the wrong id"),
    "no_move": ("illegal", "answered without a move"),
    "move_type": ("illegal", "gave a move that is not an integer"),
    "move_range": ("illegal", "gave a move that is not an index into legal"),
    "memory": ("resource", "passed the limit on memory"),
    "processes": ("resource", "passed the limit on processes"),
    "disk": ("resource", "passed the limit on disk space"),
    "benched": ("benched", "faulted in three games running"),
}


class BotFault(Exception):
    def __init__(self, cause: str, line: bytes = b"") -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line


def classify(diagnostics: FaultDiagnostics) -> tuple[str, str]:
    """The kind and detail of a fault."""
    kind, detail = CAUSES[diagnostics.cause]
    if diagnostics.message_id == 0 and kind not in ("resource", "benched"):
        return "startup", f"{detail} (at hello)"
    return kind, detail


def faults_in_a_row(before: int, faulted: bool) -> int:
    """The count after one more game. Once a bot is benched it stays so."""
    return before + 1 if faulted or before >= BENCH_AFTER else 0
