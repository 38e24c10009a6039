"""One try at starting a submission: a build, and a hello to what it made."""

from contextlib import suppress
from dataclasses import replace
from threading import Event
from typing import NamedTuple

from arena import cache
from arena.builds import Build, Languages, Program, build
from arena.builds.causes import explain_start
from arena.builds.logs import gist
from arena.builds.packages import package_name
from arena.builds.sources import Sources
from arena.builds.toolchains import MissingTool, toolchain_of
from arena.errors import HostError
from arena.records import FaultDiagnostics
from arena.referee.faults import CAUSES
from arena.referee.table import Conditions, try_starting
from arena.submissions import Submission
from arena.submissions.submission import Start
from arena.text import printable
from arena.version import VERSION


class Attempt(NamedTuple):
    build: Build
    failure: FaultDiagnostics | None = None  # at hello

    @property
    def answered(self) -> bool:
        return self.build.program is not None and self.failure is None

    @property
    def stderr(self) -> str:
        if self.build.program is None or self.failure is None:
            return ""
        parts = filter(None, [self.failure.stderr_start.rstrip(), self.failure.stderr])
        return self.build.program.without_paths(printable(b"\n[...]\n".join(parts), multiline=True))

    @property
    def crashed(self) -> bool:
        return self.build.program is None or bool(self.failure and self.failure.exit_status)

    @property
    def did_nothing(self) -> bool:
        """As a file does that only defines functions."""
        return bool(self.failure and self.failure.exit_status == 0 and not self.failure.line)

    def why_not(self) -> str:
        if self.failure is None:
            return self.build.reason or ""
        reason = f"When sent hello, it {CAUSES[self.failure.cause][1]}"
        if self.failure.line:
            reason += f": {printable(self.failure.line[:80])}"
        if self.stderr.strip():
            reason += f": {gist(self.stderr)}"
        return f"{reason}. {self.hints}".rstrip()

    @property
    def hints(self) -> str:
        """What may be the cause of a failure at hello."""
        cause = explain_start(self.stderr, self.build.program) if self.build.program else None
        return self.build.hints or cause or ""


class Starter:
    def __init__(
        self,
        submission: Submission,
        languages: Languages,
        conditions: Conditions,
        cancel: Event | None,
    ) -> None:
        self.submission, self.conditions = submission, conditions
        self.sources = Sources(submission.snapshot, submission.files, languages)
        self._languages, self._cancel = languages, cancel
        self._failures: list[tuple[Program, FaultDiagnostics]] = []
        self._terms = (
            VERSION,
            conditions.rules.to_dict(),
            conditions.limits,
            conditions.sandbox.name,
        )

    def choice_key(self) -> str:
        stamps = []
        for language in self.sources.languages():
            with suppress(MissingTool, HostError):  # a stray file must not stop the run
                stamps.append(language.tool and toolchain_of(language))
        bot = self.submission
        return cache.key_of("entry", self._terms, bot.version, bot.stem, self._languages, stamps)

    def attempt(self, start: Start) -> Attempt:
        bot = replace(self.submission, start=start)
        built = build(bot, self._languages, self.conditions.sandbox, self._cancel)
        attempt = Attempt(built, self._greet(built.program) if built.program else None)
        if start.package is None and (package := package_name(self.sources, attempt.stderr)):
            return self.attempt(start._replace(entry=built.entry, package=package))
        return attempt

    def _greet(self, program: Program) -> FaultDiagnostics | None:
        """An answer is remembered. The program's folder stands for its files and their build."""
        key = cache.key_of("hello", self._terms, program)
        if cache.read_note(key):
            return None
        failure = next((why for other, why in self._failures if other == program), None)
        if failure := failure or try_starting(program, self.conditions):
            self._failures.append((program, failure))
        else:
            cache.write_note(key, b"answered")
        return failure
