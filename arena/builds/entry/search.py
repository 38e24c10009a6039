"""Tries the files that could be the bot, within bounds, and remembers what came of it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from time import monotonic

import msgspec

from arena import cache
from arena.builds.building import Build
from arena.builds.entry.candidates import SET_ASIDE, Candidates, Rank, own_names
from arena.builds.entry.starters import own_work
from arena.builds.entry.tryout import Tester, Tryout
from arena.builds.entry.verdict import Contender, Verdict, decide, how_to_choose, may_stand_in
from arena.builds.sources import Sources
from arena.builds.toolchains import MissingTool, toolchain_of
from arena.errors import HostError
from arena.submissions import Start, Submission
from arena.submissions.filetypes import is_misnamed
from arena.text import listed, printable

MAX_TRIES = 16
MAX_SECONDS = 90  # after which no further file is tried


def find_entry(submission: Submission, tester: Tester) -> Tryout:
    """The tryout that speaks for the submission, with the warnings of the search in its build."""
    with cache.host_errors():
        bot, folder, borrowed = own_work(submission, tester.languages)
        if bot.start or bot.problem or len(bot.files) < 2:
            tryout = tester.try_out(bot, bot.start or Start())
        else:
            tryout = _choose(bot, borrowed, tester)
    tryout = _with_misnamed_file(tryout, bot, tester)
    if (entry := tryout.build.entry) in bot.files:
        return tryout._replace(build=replace(tryout.build, entry=f"{folder}{entry}"))
    return tryout


def _with_misnamed_file(tryout: Tryout, bot: Submission, tester: Tester) -> Tryout:
    """Names a file such as main.py.txt, if there is no other bot or it may be the newer one."""
    built, suffixes = tryout.build, tester.languages.suffixes
    has_no_bot = tryout.did_nothing or (built.status == "unreadable" and not built.entry)
    for path in bot.files:
        if is_misnamed(path, suffixes) and not bot.problem:
            why = printable(
                f"{path} is not run, since its name ends in .txt. Rename it {path[:-4]}."
            )
            if has_no_bot:
                return Tryout(Build("unreadable", why, "", None, None))
            if path[:-4] == built.entry:
                return tryout._replace(build=replace(built, warnings=(why, *built.warnings)))
    return tryout


def _choose(bot: Submission, borrowed: tuple[str, ...], tester: Tester) -> Tryout:
    sources = Sources(bot.snapshot, bot.files, tester.languages)
    tools = tester.languages, *_toolchains(sources)
    key, tryout = cache.key_of("entry", tester.terms, bot.version, bot.stem, borrowed, tools), None
    if note := cache.read_note(key):
        verdict = msgspec.msgpack.decode(note, type=Verdict)
        tryout = tester.try_out(bot, verdict.start)  # one that failed has another chance
    if tryout is None or tryout.answered != verdict.answered:
        tryout, verdict = _Search(bot, sources, borrowed, tester).run()
        cache.write_note(key, msgspec.msgpack.encode(verdict))
    built = tryout.build
    if verdict.refusal:
        reason = printable(verdict.refusal)
        return Tryout(Build("unreadable", reason, "", built.language, None, built.entry))
    warnings = *map(printable, verdict.warnings), *built.warnings
    return tryout._replace(build=replace(built, warnings=warnings))


def _toolchains(sources: Sources) -> Iterator[object]:
    for language in sources.languages():
        with suppress(MissingTool, HostError):  # a stray file must not stop the run
            yield language.tool and toolchain_of(language)


class _Search:
    def __init__(
        self, bot: Submission, sources: Sources, borrowed: tuple[str, ...], tester: Tester
    ) -> None:
        self._bot, self._tester = bot, tester
        self._candidates = Candidates(sources, sources.candidates(), own_names(bot, sources))
        self._ranks = {p: rank for p, rank in self._candidates.ranks.items() if p not in borrowed}
        self._tried: list[Contender] = []
        self._untried: list[str] = []  # for lack of time
        self._tries_left, self._deadline = MAX_TRIES, monotonic() + MAX_SECONDS

    def run(self) -> tuple[Tryout, Verdict]:
        if self._bot.manifest.run or not self._ranks:
            self._try(Start(), Rank())
        else:
            for path in self._worth_trying():
                self._try(Start(path), self._ranks[path])
        chosen, warnings, refusal = decide(self._tried, self._candidates)
        if self._untried:
            warnings.append(
                f"too many files could start the bot, so {listed(self._untried)} went untried. "
                + how_to_choose(self._untried[0])
            )
        tryout = chosen.tryout
        return tryout, Verdict(tryout.build.start, tryout.answered, warnings, refusal)

    def _worth_trying(self) -> Iterator[str]:
        """The likeliest first, and then those that look like bots, in case the bound is reached."""
        candidates, ranks = self._candidates, self._ranks
        first = candidates.likeliest(ranks)[:1]
        yield from first
        stand_ins = (path for path in ranks if may_stand_in(path, self._tried[0], candidates))
        second = candidates.likeliest(stand_ins)[:1]
        yield from second
        rest = sorted(
            (p for p in ranks if p not in first + second), key=ranks.__getitem__, reverse=True
        )
        unlike = []
        for at, path in enumerate(rest):
            if monotonic() > self._deadline:  # reading thousands of files takes time too
                self._untried += rest[at:]
                return
            if not candidates.looks_like_a_bot(path):
                unlike.append(path)
            elif not self._is_compiled_into_the_best(path):
                yield path
        for path in unlike:
            best, rank = self._best(), ranks[path]
            # With no sandbox, a script such as deploy.sh must not be run just to see what it does.
            is_safe = self._tester.sandbox.name != "off" or not rank.supported
            if is_safe and rank.tier != SET_ASIDE and (best is None or rank >= best.rank):
                yield path

    def _is_compiled_into_the_best(self, path: str) -> bool:
        best, candidates = self._best(), self._candidates
        if best is None or self._ranks[path] >= best.rank:
            return False
        return candidates.sources.is_compiled(path) and path in candidates.uses(best.file)

    def _best(self) -> Contender | None:
        answered = [one for one in self._tried if one.tryout.answered]
        return max(answered, key=lambda one: one.order, default=None)

    def _try(self, start: Start, rank: Rank, place: tuple[int, ...] = ()) -> None:
        if self._tried and (self._tries_left <= 0 or monotonic() > self._deadline):
            name = start.product or start.entry or ""
            if start.product or not self._best() or self._candidates.looks_like_a_bot(name):
                self._untried.append(name)
        else:
            self._tries_left -= 1
            self._add(self._tester.try_out(self._bot, start), rank, place)

    def _add(self, tryout: Tryout, rank: Rank, place: tuple[int, ...]) -> None:
        """A Makefile builds the same whichever file is tried, and may make several programs."""
        built, known = tryout.build, [one.tryout.build for one in self._tried]
        if len(built.products) > 1 and not built.start.product:
            if not any(other.products == built.products for other in known):
                for product, place in built.products.items():
                    self._try(built.start._replace(product=product), rank, place)
        elif built.program is None or all(built.program != other.program for other in known):
            self._tried.append(Contender(tryout, rank, place))
