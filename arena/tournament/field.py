"""Gets submissions ready to play: builds each, and sees that it starts."""

import textwrap
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from arena.errors import ArenaError
from arena.referee.faults import CAUSES
from arena.referee.records import Evidence
from arena.referee.table import Conditions, try_starting
from arena.store import Entrant
from arena.submissions import Languages, Program, Submission, build
from arena.submissions.reasons import gist
from arena.text import printable


class Contender(NamedTuple):
    submission: Submission
    entrant: Entrant
    log: str
    program: Program | None  # None unless its status is ok
    failed_start: Evidence | None = None

    def why_not(self, label: object = None) -> str:
        """For one with no program. `label` stands in for its name."""
        name, _, _, status, reason, _ = self.entrant
        return f"{label or name} cannot play ({status}):\n{textwrap.indent(reason or '', '    ')}"

    def require_program(self, label: object = None) -> Program:
        if self.program is None:
            raise ArenaError(self.why_not(label))
        return self.program


def prepare(submission: Submission, languages: Languages, conditions: Conditions) -> Contender:
    built = build(submission, languages, conditions.sandbox)
    entrant = Entrant(
        submission.name,
        submission.version,
        submission.author,
        built.status,
        built.reason,
        built.language,
    )
    if built.program is None or not (failure := try_starting(built.program, conditions)):
        return Contender(submission, entrant, built.log, built.program)
    stderr = built.program.without_paths(printable(failure.stderr, multiline=True))
    entrant = entrant._replace(status="startup_failed", reason=_why_no_start(failure, stderr))
    return Contender(submission, entrant, built.log + stderr, None, failure)


def prepare_all(
    submissions: Sequence[Submission],
    languages: Languages,
    conditions: Conditions,
    jobs: int,
    on_ready: Callable[[Contender], None] = lambda _: None,
) -> list[Contender]:
    threads = ThreadPoolExecutor(jobs)
    contenders = []
    try:
        for contender in threads.map(lambda s: prepare(s, languages, conditions), submissions):
            on_ready(contender)
            contenders.append(contender)
    finally:
        # After Ctrl-C, do not sit out a long build.
        threads.shutdown(wait=len(contenders) == len(submissions), cancel_futures=True)
    return contenders


def _why_no_start(failure: Evidence, stderr: str) -> str:
    reason = f"When sent hello, it {CAUSES[failure.cause][1]}"
    if failure.line:
        reason += f": {printable(failure.line[:80])}"
    if stderr.strip():
        reason += f": {gist(stderr)}"
    return f"{reason}. `arena check` explains more."
