"""What a bot's files alone say about which of them starts it."""

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from arena.builds.sources import Sources, is_test
from arena.submissions import Submission
from arena.submissions.filetypes import looks_like_a_bot, stem_of, suffix_of
from arena.submissions.tree import MAX_DEPTH
from arena.text import name_key

_SURE_NAMES = ("main", "__main__", "run")
_LIKELY_NAMES = ("bot", "index", "player", "agent", "app", "start")
_NOT_THE_AUTHORS = r"(?:^|/)(?:node_modules|vendor)/|\.d\.ts$|Setup\.hs$|(?:^|/)(?:bin|obj)/.*\.cs$"
# These would answer hello too, if they import or start the bot.
_BUILD_SCRIPTS = r"(?:^|/)(?:(?:conftest|setup)\.py|(?:build|compile|make|install|clean)\.sh)$"
_OUTPUT_FOLDERS = r"(?:^|/)(?:bin|build|dist|out|target)/"
_IMPORT = r"(?m)^.{0,200}?\b(?:import|require|require_relative|from|source|include)\b(.{0,200})"
_FOLDER_MODULES = ("__init__", "index", "mod", "lib")  # imported by their folder's name
_TYPESCRIPT = {".ts", ".mts", ".cts"}
_MAX_FOLLOWED = 200  # files
SET_ASIDE, PREBUILT, SOURCE = range(3)  # a test, example or build script; a compiler's output


class Rank(NamedTuple):
    """A file's claim to be the bot. Higher is better, and earlier fields count first.

    The defaults are for one that has no rival.
    """

    tier: int = SOURCE
    height: int = 0  # 0 at the top
    supported: bool = True  # arena knows how to run its language
    promising: bool = True  # by its name or by `starts`
    sure_name: int = 0
    starts: bool = True  # it has a main function, reads stdin, or imports a file that does
    likely_name: int = 0
    unimported: bool = True
    not_shell: bool = True

    def is_above(self, other: "Rank") -> bool:
        """By its kind or its folder, and not merely by its name or content."""
        return (self.tier, self.height) > (other.tier, other.height)


def own_names(bot: Submission, sources: Sources) -> tuple[str, ...]:
    """Those that the bot goes by: in package.json, as a hand-in, and in bot.toml."""
    package = sources.text("package.json") if "package.json" in sources.files else ""
    declared = re.search(r'"main"\s*:\s*"([^"]*)"', package)
    return stem_of(declared[1]) if declared else "", bot.stem, bot.manifest.name or ""


class Candidates:
    """The files among `paths` that could start a bot, each with its rank."""

    def __init__(self, sources: Sources, paths: Sequence[str], own_names: Sequence[str]) -> None:
        self.sources, self._own_names = sources, own_names
        self._imports: dict[str, set[str]] = {}
        self._bot_like: dict[str, bool] = {}
        own = [path for path in paths if not re.search(_NOT_THE_AUTHORS, path)]
        self.ranks = self._rank(paths if all(map(self.is_set_aside, own)) else own)

    def likeliest(self, among: Iterable[str]) -> list[str]:
        """The best guess without running any: several if nothing tells them apart."""

        def merit(path: str) -> tuple[int, ...]:
            rank = self.ranks[path]
            is_main = rank.tier == SOURCE and rank.promising
            return rank.tier != SET_ASIDE, is_main, self.sources.is_prebuilt(path), *rank[1:]

        merits = {path: merit(path) for path in among}
        best = max(merits.values(), default=())
        return [path for path in merits if merits[path] == best]

    def is_set_aside(self, path: str) -> bool:
        is_other = is_test(path) or re.search(f"{_BUILD_SCRIPTS}|{_NOT_THE_AUTHORS}", path)
        return bool(is_other) and os.path.splitext(path)[0] not in self._own_names

    def is_named_as_the_bot(self, path: str) -> bool:
        own = {*map(name_key, self._own_names), "main", "bot", "mybot", "my_bot"}
        return name_key(stem_of(path)) in own

    def has_a_likely_name(self, path: str) -> bool:
        return self.is_named_as_the_bot(path) or name_key(stem_of(path)) in _LIKELY_NAMES

    def is_built_from(self, path: str, source: str) -> bool:
        """Whether `path` seems to be what the author made of `source`, or a script to start it."""
        is_program = self.ranks[path].tier == PREBUILT
        if self.is_set_aside(path) or not (is_program or suffix_of(path) == ".sh"):
            return False
        if self.sources.unsupported(source) or (is_program and re.search(_OUTPUT_FOLDERS, path)):
            return True
        is_named = self.has_a_likely_name(path) or stem_of(path) in (stem_of(source), "run")
        return is_named and source.startswith(posixpath.dirname(path))

    def looks_like_a_bot(self, path: str) -> bool:
        """Whether it speaks the protocol, itself or through the files that it uses."""
        if path not in self._bot_like:
            used = () if self.sources.is_prebuilt(path) else self.uses(path)
            self._bot_like[path] = looks_like_a_bot(*map(self.sources.text, used))
        return self._bot_like[path]

    def speaks_itself(self, path: str) -> bool:
        return looks_like_a_bot(self.sources.text(path))

    def uses(self, path: str) -> list[str]:
        """The file, those that it imports by the look of it, those that they import, and so on."""
        found = [path]
        for user in found:
            for name in sorted(self._names_in(user) & self._modules.keys()):
                found += [other for other in self._modules[name] if other not in found]
                if len(found) > _MAX_FOLLOWED:
                    return found[:_MAX_FOLLOWED]
        return found

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        """The author's source files, by each name under which they can be imported."""
        modules: dict[str, list[str]] = {}
        for path in self.sources.files:
            if self.sources.is_code(path) and not re.search(_NOT_THE_AUTHORS, path):
                modules.setdefault(stem_of(path), []).append(path)
                if stem_of(path) in _FOLDER_MODULES:
                    modules.setdefault(posixpath.basename(posixpath.dirname(path)), []).append(path)
        return modules

    def _names_in(self, path: str) -> set[str]:
        """Java and its like use the classes beside them with no import."""
        if not self.sources.is_compiled(path):
            return self._imported_by(path)
        classes = re.findall(r"\b[A-Z]\w*(?=[.(])|(?<=\bmod )\w+", self.sources.code(path))
        return self._imported_by(path).union(classes) - {stem_of(path)}

    def _imported_by(self, path: str) -> set[str]:
        if path not in self._imports:
            lines = re.findall(_IMPORT, self.sources.text(path))
            self._imports[path] = set(re.findall(r"[\w-]+", " ".join(lines))) - {stem_of(path)}
        return self._imports[path]

    def _rank(self, paths: Sequence[str]) -> dict[str, Rank]:
        sources = self.sources
        if len(paths) == 1:
            return {paths[0]: Rank()}
        mains = set(filter(sources.has_main, paths))
        rivals = {path for path in paths if not self.is_set_aside(path)} or set(paths)
        # The suffixes of the compiled programs. TypeScript's `main` is a guess: a script has none.
        programs = {suffix_of(path) for path in rivals & mains if sources.is_compiled(path)}
        programs -= _TYPESCRIPT
        if programs:  # a run.sh would compile them in place, which a read-only folder forbids
            rivals = {path for path in rivals if suffix_of(path) != ".sh"}
        runnable = {path for path in rivals if not sources.unsupported(path)}
        built = {*filter(sources.is_prebuilt, rivals), *_made_by_tsc(rivals)}
        imported = set[str]().union(*map(self._imported_by, runnable))
        main_names = set(map(stem_of, runnable & mains))
        likely = [*map(name_key, self._own_names), *_LIKELY_NAMES]

        def rank(path: str) -> Rank:
            stem, is_script = name_key(stem_of(path)), not sources.is_compiled(path)
            starts = path in mains or (is_script and bool(self._imported_by(path) & main_names))
            is_named = is_script and (stem in _SURE_NAMES or stem in likely)
            tier = PREBUILT if path in built else SOURCE
            return Rank(
                tier=tier if path in rivals else SET_ASIDE,
                height=_height(path),
                supported=not sources.unsupported(path),
                promising=(starts or is_named) and tier == SOURCE,
                sure_name=_precedence(stem, _SURE_NAMES),
                starts=starts,
                likely_name=_precedence(stem, likely),
                unimported=stem_of(path) not in imported,
                not_shell=suffix_of(path) != ".sh",
            )

        # A program's files that have no main function are only parts of it.
        return {p: rank(p) for p in paths if p in mains or suffix_of(p) not in programs}


def _made_by_tsc(paths: set[str]) -> list[str]:
    typed = {stem_of(path) for path in paths if suffix_of(path) in _TYPESCRIPT}
    plain = [path for path in paths if typed and suffix_of(path) in (".js", ".mjs", ".cjs")]
    return [path for path in plain if stem_of(path) in typed or re.search(_OUTPUT_FOLDERS, path)]


def _height(path: str) -> int:
    """src/ counts as the top, and Maven's source folder comes before any other."""
    depth = path.removeprefix("src/").count("/")
    return -depth if re.match(r"src/main/(?:java|kotlin)/", path) else -depth * MAX_DEPTH


def _precedence(name: str, names: Sequence[str]) -> int:
    return len(names) - names.index(name) if name in names else 0
