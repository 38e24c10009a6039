"""Finds the file that is the bot: builds those that could be, and sends each of them hello."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from threading import Event
from time import monotonic
from typing import NamedTuple

import msgspec

from arena import cache
from arena.builds import Build, Languages
from arena.builds.entries import Entries, Rank
from arena.builds.own_work import own_work
from arena.builds.recipe import find_entries
from arena.referee.table import Conditions
from arena.scheduling.attempt import Attempt, Starter
from arena.submissions import Submission
from arena.submissions.submission import Start
from arena.submissions.whole_class import USE_IMPORT
from arena.text import listed, printable

MAX_TRIES = 16
MAX_SECONDS = 90  # after which no further file is tried
_HELPERS = ("shell", "executable")  # the languages of run_game.sh and gradlew
# Where bot.toml gives the command, or no file could be the bot, there is nothing to rank against.
_ONLY_WAY = Rank(
    tier=2,
    height=0,
    established=True,
    promising=True,
    sure_name=0,
    starts=True,
    likely_name=0,
    unimported=True,
    not_shell=True,
)


class _Choice(msgspec.Struct):
    start: Start
    answered: bool
    warnings: list[str] = []
    refusal: str | None = None


def start_bot(
    submission: Submission,
    languages: Languages,
    conditions: Conditions,
    cancel: Event | None = None,
) -> Attempt:
    """The attempt that speaks for the submission, with the warnings of the search in its build."""
    with cache.host_errors():
        own = own_work(submission, languages)
    attempt = _start(Starter(own.submission, languages, conditions, cancel), own.borrowed)
    if (entry := attempt.build.entry) in own.submission.files:
        return attempt._replace(build=replace(attempt.build, entry=f"{own.folder}{entry}"))
    return attempt


def _start(starter: Starter, borrowed: tuple[str, ...]) -> Attempt:
    submission = starter.submission
    if submission.start or submission.problem or len(submission.files) < 2:
        return starter.attempt(submission.start or Start())
    with cache.host_errors():
        key = cache.key_of(starter.choice_key(), borrowed)
        attempt = None
        if note := cache.read_note(key):
            choice = msgspec.msgpack.decode(note, type=_Choice)
            attempt = starter.attempt(choice.start)  # one that failed has another chance
        if attempt is None or attempt.answered != choice.answered:
            attempt, choice = _Search(starter, borrowed).choose()
            cache.write_note(key, msgspec.msgpack.encode(choice))
    warnings = *map(printable, choice.warnings), *attempt.build.warnings
    built = replace(attempt.build, warnings=warnings)
    if choice.refusal:
        refused = Build("unreadable", printable(choice.refusal), "", built.language, None)
        return Attempt(replace(refused, entry=built.entry))
    return Attempt(built, attempt.failure)


class _Tried(NamedTuple):
    rank: Rank
    place: tuple[int, ...]  # among the programs of one build
    attempt: Attempt

    @property
    def file(self) -> str:
        return self.attempt.build.start.entry or ""

    @property
    def name(self) -> str:
        return self.attempt.build.entry or self.file

    @property
    def order(self) -> tuple[Rank, tuple[int, ...]]:
        return self.rank, self.place


class _Search:
    def __init__(self, starter: Starter, borrowed: tuple[str, ...]) -> None:
        self._starter = starter
        self._entries: Entries = find_entries(starter.submission, starter.sources)
        for path in borrowed:
            self._entries.ranks.pop(path, None)
        self._tried: list[_Tried] = []
        self._untried: list[str] = []  # for lack of time
        self._tries_left, self._deadline = MAX_TRIES, monotonic() + MAX_SECONDS

    def choose(self) -> tuple[Attempt, _Choice]:
        if self._starter.submission.manifest.run or not self._entries.ranks:
            first = self._starter.attempt(Start())
            self._add(_ONLY_WAY, first)
            if len(self._tried) == 1:
                return first, _Choice(first.build.start, first.answered)
        else:
            for path in self._worth_trying():
                self._try(self._entries.ranks[path], Start(path))
        chosen, warnings, refusal = self._decide()
        if self._untried:
            warnings.append(
                f"too many files could start the bot, so {listed(self._untried)} went untried. "
                + _how_to_choose(self._untried[0])
            )
        attempt = chosen.attempt
        return attempt, _Choice(attempt.build.start, attempt.answered, warnings, refusal)

    def _worth_trying(self) -> Iterator[str]:
        """The likeliest first, and then those that look like bots, in case the bound is reached."""
        entries, ranks, sources = self._entries, self._entries.ranks, self._starter.sources
        guesses = [*entries.likeliest()[:1], *filter(None, [entries.established_choice()])]
        yield from dict.fromkeys(guesses)
        rest = sorted((p for p in ranks if p not in guesses), key=ranks.__getitem__, reverse=True)
        unlike = []
        for at, path in enumerate(rest):
            if monotonic() > self._deadline:  # reading thousands of files takes time too
                self._untried += rest[at:]
                return
            best = self._best()
            is_behind = best is not None and ranks[path] < best.rank
            if not entries.looks_like_a_bot(path):
                unlike.append(path)
            elif not (best and is_behind and self._is_compiled_into(path, best)):
                yield path
        for path in unlike:
            best = self._best()
            # With no sandbox, a script such as deploy.sh must not be run just to see what it does.
            is_safe = self._starter.conditions.sandbox.name != "off" or sources.unsupported(path)
            if is_safe and ranks[path].tier and (best is None or ranks[path] >= best.rank):
                yield path

    def _is_compiled_into(self, path: str, bot: _Tried) -> bool:
        return self._starter.sources.is_compiled(path) and path in self._entries.uses(bot.file)

    def _try(self, rank: Rank, start: Start, place: tuple[int, ...] = ()) -> None:
        if self._tried and (self._tries_left <= 0 or monotonic() > self._deadline):
            name = start.product or start.entry or ""
            if start.product or not self._best() or self._entries.looks_like_a_bot(name):
                self._untried.append(name)
            return
        self._tries_left -= 1
        self._add(rank, self._starter.attempt(start), place)

    def _add(self, rank: Rank, attempt: Attempt, place: tuple[int, ...] = ()) -> None:
        built = attempt.build
        known = [one.attempt.build for one in self._tried]
        if len(built.products) > 1 and not built.start.product:
            if not any(other.products == built.products for other in known):
                for product, place in built.products.items():
                    self._try(rank, built.start._replace(product=product), place)
        elif built.program is None or all(built.program != other.program for other in known):
            self._tried.append(_Tried(rank, place, attempt))  # a Makefile makes one of all files

    def _contenders(self) -> list[_Tried]:
        """Best first. What an earlier release started stays ahead of the source that it is from."""
        tried = sorted(self._tried, key=lambda one: one.order, reverse=True)
        old = self._entries.established_choice()
        if old and any(one.file == old and one.attempt.answered for one in tried):
            return [one for one in tried if not self._entries.stands_for(old, one.file)]
        return tried

    def _best(self) -> _Tried | None:
        answered = [one for one in self._tried if one.attempt.answered]
        return max(answered, key=lambda one: one.order, default=None)

    def _decide(self) -> tuple[_Tried, list[str], str | None]:
        """The attempt to report, the warnings, and the reason if no choice can be made."""
        contenders = self._contenders()
        answered = [one for one in contenders if one.attempt.answered]
        if not answered:
            meant = max(contenders, key=self._likeness_of_failure)
            others = [one.name for one in contenders if one is not meant]
            also = f"{listed(others)} did not answer hello either."
            return meant, [f"{meant.name} was taken for the bot. {also}"] if others else [], None
        best = answered[0]
        failed = [one for one in contenders if not one.attempt.answered and one.order >= best.order]
        if broken := next((one for one in failed if self._is_the_bot(one, best)), None):
            warning = (
                f"{best.name} could start the bot too, and answers hello, but {broken.name} looks "
                f"like the one that is meant to play. {_how_to_choose(best.name)}"
            )
            return broken, [warning], None
        if len(tied := [one.name for one in answered if one.order == best.order]) > 1:
            refusal = (
                f"Any of {listed(tied)} could start the bot: each answers hello. "
                f"{_how_to_choose(tied[0])}"
            )
            is_a_class = len(tied) > 2 or len({name.rpartition("/")[0] for name in tied}) > 1
            advice = f" If this is several people's work, {USE_IMPORT}." if is_a_class else ""
            return best, [], refusal + advice
        warnings = [
            f"{best.name} plays, because {one.name} does not start. {one.attempt.why_not()}"
            for one in failed
            if self._is_worth_a_word(one, best)
        ][:3]
        if others := [one.name for one in self._tried if one.attempt.answered and one is not best]:
            verb = "answers" if len(others) == 1 else "answer"
            warnings.append(
                f"{best.name} plays, but {listed(others)} also {verb} hello. "
                + _how_to_choose(others[0])
            )
        return best, warnings, None

    def _likeness_of_failure(self, one: _Tried) -> tuple[bool, ...]:
        """Of files that all failed, which has the failure that the author needs to hear of."""
        entries, built = self._entries, one.attempt.build
        is_bot = bool(one.file) and (
            entries.is_named_as_the_bot(one.file) or entries.looks_like_a_bot(one.file)
        )
        is_notebook = built.language == "notebook"
        return (
            one.rank.tier > 0,
            is_bot and not one.attempt.did_nothing,
            is_notebook or built.status == "toolchain_missing",
            built.language not in _HELPERS,
        )

    def _is_the_bot(self, failed: _Tried, other: _Tried) -> bool:
        """Whether `failed` is a bot with a mistake, which `other` must not play in place of."""
        if failed.order == other.order or failed.attempt.build.language == "notebook":
            return False
        if failed.rank == other.rank:  # two programs of one build, with no source to go by
            why = failed.attempt.failure
            return bool(why and ((why.exit_status or 0) < 0 or why.waiting_for_input))
        entries, attempt = self._entries, failed.attempt
        is_above = failed.rank.level > other.rank.level
        is_used = failed.file in entries.uses(other.file)
        if (is_used and not attempt.crashed) if is_above else (is_used or attempt.did_nothing):
            return False  # a library
        is_named = entries.is_named_as_the_bot(failed.file) and not attempt.did_nothing
        if other.file in entries.uses(failed.file):  # as a script does that trains or tests it
            return is_named and (is_above or entries.speaks_itself(failed.file))
        if entries.speaks_itself(failed.file) or (is_named and is_above and attempt.crashed):
            return True
        # All that is left to go by is that it uses a kit, as a helper script may do too.
        is_at_home = "/" in other.file and entries.is_named_as_the_bot(other.file.partition("/")[0])
        is_likely = is_named or not (attempt.did_nothing or is_at_home)
        return is_likely and entries.looks_like_a_bot(failed.file)

    def _is_worth_a_word(self, failed: _Tried, best: _Tried) -> bool:
        """A library or a helper script that does not answer is no news."""
        if failed.rank == best.rank and failed.place:
            return failed.attempt.crashed
        if failed.file in self._entries.uses(best.file):
            return False
        is_above = failed.rank.level > best.rank.level
        may_be_one = (
            is_above and failed.attempt.crashed and failed.attempt.build.language not in _HELPERS
        )
        return may_be_one or self._entries.looks_like_a_bot(failed.file)


def _how_to_choose(path: str) -> str:
    line = f"run = [{json.dumps(f'./{path}', ensure_ascii=False)}]"
    beside = re.sub(r"/.*", "/", path)
    return f"To choose {path}, put the line {line} in a bot.toml beside {beside}."
