"""Gets submissions ready to play: builds each, and sees that it starts."""

import textwrap
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import NamedTuple

from arena.builds import Languages, Program, build
from arena.builds.logs import gist
from arena.errors import ArenaError
from arena.records import FaultDiagnostics
from arena.referee.faults import CAUSES
from arena.referee.table import Conditions, try_starting
from arena.store import Entrant
from arena.submissions import Submission
from arena.text import printable


class PreparedBot(NamedTuple):
    submission: Submission
    entrant: Entrant
    log: str
    program: Program | None  # None unless its status is ok
    warnings: tuple[str, ...] = ()  # the log starts with them too

    def why_not(self, label: object = None) -> str:
        """For one with no program. `label` stands in for its name."""
        name, _, _, status, reason, *_ = self.entrant
        return f"{label or name} cannot play ({status}):\n{textwrap.indent(reason or '', '    ')}"

    def require_program(self, label: object = None) -> Program:
        if self.program is None:
            raise ArenaError(self.why_not(label))
        return self.program


def prepare(
    submission: Submission,
    languages: Languages,
    conditions: Conditions,
    cancel: Event | None = None,
) -> PreparedBot:
    built = build(submission, languages, conditions.sandbox, cancel)
    entrant = Entrant(
        submission.name,
        submission.version,
        submission.author,
        built.status,
        built.reason,
        built.language,
        built.entry,
        submission.owner,
    )
    log = "".join(f"Warning: {warning}\n" for warning in built.warnings) + built.log
    if built.program is None or not (failure := try_starting(built.program, conditions)):
        return PreparedBot(submission, entrant, log, built.program, built.warnings)
    stderr = built.program.without_paths(printable(failure.stderr, multiline=True))
    entrant = entrant._replace(status="startup_failed", reason=_why_no_start(failure, stderr))
    return PreparedBot(submission, entrant, log + stderr, None, built.warnings)


def prepare_all(
    submissions: Sequence[Submission],
    languages: Languages,
    conditions: Conditions,
    jobs: int,
    on_ready: Callable[[], None] = lambda: None,
) -> list[PreparedBot]:
    threads, cancel = ThreadPoolExecutor(jobs), Event()
    bots = []
    try:
        for bot in threads.map(lambda s: prepare(s, languages, conditions, cancel), submissions):
            on_ready()
            bots.append(bot)
    finally:
        cancel.set()  # after Ctrl-C, do not sit out a long build
        threads.shutdown(wait=len(bots) == len(submissions), cancel_futures=True)
    return bots


def _why_no_start(failure: FaultDiagnostics, stderr: str) -> str:
    reason = f"When sent hello, it {CAUSES[failure.cause][1]}"
    if failure.line:
        reason += f": {printable(failure.line[:80])}"
    if stderr.strip():
        reason += f": {gist(stderr)}"
    return f"{reason}. `arena check` explains more."
