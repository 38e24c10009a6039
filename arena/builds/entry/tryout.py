"""One try at starting a submission: a build, and a hello to what it made."""

from collections.abc import Callable
from dataclasses import replace
from threading import Event
from typing import NamedTuple

import msgspec

from arena import cache
from arena.builds.building import Build, build
from arena.builds.causes import explain_start
from arena.builds.languages import Languages
from arena.builds.languages.python import package_name
from arena.builds.launch import Program
from arena.builds.logs import gist
from arena.builds.sources import Sources
from arena.records import FaultDiagnostics
from arena.sandbox import Sandbox
from arena.submissions import Start, Submission
from arena.text import printable


class Tryout(NamedTuple):
    build: Build
    failure: FaultDiagnostics | None = None  # at hello
    in_words: str = ""  # what the program did then, such as "exited"

    @property
    def answered(self) -> bool:
        return self.build.program is not None and self.failure is None

    @property
    def did_nothing(self) -> bool:
        """As a file does that only defines functions."""
        return bool(self.failure and self.failure.exit_status == 0 and not self.failure.line)

    @property
    def stderr(self) -> str:
        if self.build.program is None or self.failure is None:
            return ""
        parts = filter(None, [self.failure.stderr_start.rstrip(), self.failure.stderr])
        return self.build.program.without_paths(printable(b"\n[...]\n".join(parts), multiline=True))

    @property
    def hints(self) -> str:
        """What may be the cause of a failure at hello."""
        cause = explain_start(self.stderr, self.build.program) if self.build.program else None
        return self.build.hints or cause or ""

    def why_not(self) -> str:
        if self.failure is None:
            return self.build.reason or ""
        reason = f"When sent hello, it {self.in_words}"
        if self.failure.line:
            reason += f": {printable(self.failure.line[:80])}"
        if self.stderr.strip():
            reason += f": {gist(self.stderr)}"
        return f"{reason}. {self.hints}".rstrip()


class Tester(msgspec.Struct):
    """Holds tryouts. Sending hello takes a referee, so the caller brings `greet`."""

    languages: Languages
    sandbox: Sandbox
    greet: Callable[[Build], Tryout]
    terms: object  # all else that an answer depends on, such as the rules and the limits
    cancel: Event | None = None
    _failed: list[Tryout] = []

    def try_out(self, bot: Submission, start: Start) -> Tryout:
        built = build(replace(bot, start=start), self.languages, self.sandbox, self.cancel)
        tryout = self._greet_once(built, built.program) if built.program else Tryout(built)
        sources = Sources(bot.snapshot, bot.files, self.languages)
        if start.package is None and (package := package_name(sources, tryout.stderr)):
            return self.try_out(bot, start._replace(entry=built.entry, package=package))
        return tryout

    def _greet_once(self, built: Build, program: Program) -> Tryout:
        """An answer is remembered in the cache, and a failure only by this tester."""
        key = cache.key_of("hello", self.terms, program)  # whose folder stands for its files
        if cache.read_note(key):
            return Tryout(built)
        for earlier in self._failed:
            if earlier.build.program == program:
                return earlier._replace(build=built)
        if (tryout := self.greet(built)).answered:
            cache.write_note(key, b"answered")
        else:
            self._failed.append(tryout)
        return tryout
