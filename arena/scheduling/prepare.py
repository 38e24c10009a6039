"""Gets submissions ready to play: builds each, and sees that it starts."""

import textwrap
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from threading import Event
from typing import NamedTuple

from arena.builds import Build, Languages, Program, tidy_up
from arena.builds.entry.search import find_entry
from arena.builds.entry.tryout import Tester, Tryout
from arena.errors import ArenaError
from arena.records import UsageTotals
from arena.referee.faults import CAUSES
from arena.referee.function import Function
from arena.referee.shipped import shipped_by_version
from arena.referee.table import Conditions, try_starting
from arena.reference_bots import PALACE_ONLY, PLAY_ANY_GAME, reference_bots_folder
from arena.store import Entrant
from arena.submissions import Submission, read_entries
from arena.version import VERSION

_CACHED_SECONDS = 0.03  # more than it takes to find that a bot is ready already


class PreparedBot(NamedTuple):
    submission: Submission
    entrant: Entrant
    log: str
    program: Program | None  # None for a function, and unless its status is ok
    warnings: tuple[str, ...] = ()  # the log starts with them too
    sample: UsageTotals | None = None  # of its moves, if one was taken

    @property
    def can_play(self) -> bool:
        return self.program is not None or self.submission.choose is not None

    def why_not(self, label: object = None) -> str:
        """For one that cannot play. `label` stands in for its name."""
        name, _, _, status, reason, *_ = self.entrant
        return f"{label or name} cannot play ({status}):\n{textwrap.indent(reason or '', '    ')}"

    def require_program(self, label: object = None) -> Program:
        if self.program is None:
            raise ArenaError(self.why_not(label))
        return self.program

    def contestant(self, label: object = None) -> Program | Function:
        """What takes its seat."""
        choose, variables = self.submission.choose, self.submission.variables
        return self.require_program(label) if choose is None else Function(choose, variables)

    def playable(self, label: object = None) -> Program | Function | str:
        """Where its limits do not matter: a shipped Python bot then needs no process."""
        contestant = self.contestant(label)
        return shipped_by_version().get(self.entrant.version) or contestant


def greet(conditions: Conditions, built: Build) -> Tryout:
    failure = try_starting(built.program, conditions) if built.program else None
    return Tryout(built, failure, CAUSES[failure.cause][1] if failure else "")


def start_bot(
    bot: Submission, languages: Languages, conditions: Conditions, cancel: Event | None = None
) -> Tryout:
    if bot.choose is not None:
        return Tryout(Build("ok", None, "", "python", None))
    if conditions.rules.generic and bot.version in _palace_bots():
        return Tryout(Build("startup_failed", PALACE_ONLY, "", None, None))
    sandbox = conditions.sandbox
    terms = VERSION, conditions.rules.to_dict(), conditions.limits, sandbox.name
    return find_entry(bot, Tester(languages, sandbox, partial(greet, conditions), terms, cancel))


@cache
def _palace_bots() -> set[str]:
    """By hash, as a folder that was made for Palace has copies of them."""
    shipped = read_entries(reference_bots_folder(), ())
    return {bot.version for bot in shipped if bot.name not in PLAY_ANY_GAME}


def prepare(
    submission: Submission,
    languages: Languages,
    conditions: Conditions,
    cancel: Event | None = None,
) -> PreparedBot:
    tryout = start_bot(submission, languages, conditions, cancel)
    built = tryout.build
    status, reason = built.status, built.reason
    if tryout.failure:
        status, reason = "startup_failed", f"{tryout.why_not()} `arena check` explains more."
    name, version, author = submission.name, submission.version, submission.author
    entrant = Entrant(
        name, version, author, status, reason, built.language, built.entry, submission.owner
    )
    warnings = *filter(None, [submission.name_warning]), *built.warnings
    log = "".join(f"Warning: {warning}\n" for warning in warnings) + built.log + tryout.stderr
    if not tryout.answered:
        return PreparedBot(submission, entrant, log, None, warnings)
    return PreparedBot(
        replace(submission, start=built.start), entrant, log, built.program, warnings
    )


def prepare_all(
    submissions: Sequence[Submission],
    languages: Languages,
    conditions: Conditions,
    jobs: int,
    on_ready: Callable[[], None] = lambda: None,
) -> list[PreparedBot]:
    threads, cancel = ThreadPoolExecutor(jobs), Event()
    waiting = (threads.submit(prepare, bot, languages, conditions, cancel) for bot in submissions)
    started: deque[Future[PreparedBot]] = deque()
    bots = []
    try:
        while job := started.popleft() if started else next(waiting, None):
            while not wait([job], _CACHED_SECONDS).done:  # on Windows, Ctrl-C cannot end a wait
                # Not sooner: threads that only look in the cache get in each other's way.
                started.extend(islice(waiting, jobs))
            bots.append(job.result())
            on_ready()
    finally:
        cancel.set()  # after Ctrl-C, do not sit out a long build
        threads.shutdown(cancel_futures=True)
    tidy_up()
    return bots
