"""What a bot's files alone say about which of them starts it."""

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from arena.builds.sources import Sources, is_test
from arena.submissions.filetypes import looks_like_a_bot, stem_of, suffix_of, system_of
from arena.submissions.tree import MAX_DEPTH
from arena.text import name_key

_SURE_NAMES = ("main", "__main__", "run")
_LIKELY_NAMES = ("bot", "index", "player", "agent", "app", "start")
_NOT_THE_AUTHORS = r"(?:^|/)(?:node_modules|vendor)/|\.d\.ts$|Setup\.hs$|(?:^|/)(?:bin|obj)/.*\.cs$"
# These would answer hello too, if they import or start the bot.
_BUILD_SCRIPTS = r"(?:^|/)(?:(?:conftest|setup)\.py|(?:build|compile|make|install|clean)\.sh)$"
_OUTPUT_FOLDERS = r"(?:^|/)(?:dist|build|out|lib)/"
_IMPORT = r"(?m)^.{0,200}?\b(?:import|require|require_relative|from|source|include)\b(.{0,200})"
_FOLDER_MODULES = ("__init__", "index", "mod", "lib")  # imported by their folder's name
_MAX_FOLLOWED = 200  # files


class Rank(NamedTuple):
    """A file's claim to be the bot. Higher is better, and earlier fields count first."""

    tier: int  # 2 for source, 1 for a jar or executable, 0 for a test, example or build script
    height: int  # 0 at the top
    established: bool  # its language does not yield
    promising: bool  # by its name or by `starts`
    sure_name: int
    starts: bool  # it has a main function, reads stdin, or imports a file that does
    likely_name: int
    unimported: bool
    not_shell: bool

    @property
    def level(self) -> tuple[int, int]:
        return self.tier, self.height


class Entries:
    """The files that could start a bot. `own_names` are those that the bot goes by."""

    def __init__(self, sources: Sources, paths: Iterable[str], own_names: Sequence[str]) -> None:
        self._sources, self._own_names = sources, own_names
        self._named: dict[str, list[str]] = {}
        self._imports: dict[str, set[str]] = {}
        self._bot_like: dict[str, bool] = {}
        paths = list(paths)
        own = [path for path in paths if not re.search(_NOT_THE_AUTHORS, path)]
        self.ranks = self._rank(paths if all(map(self.is_set_aside, own)) else own)

    def likeliest(self, among: Iterable[str] | None = None) -> list[str]:
        """The best guess without running any: several if nothing tells them apart."""

        def merit(path: str) -> tuple[int, ...]:
            rank = self.ranks[path]
            return (
                rank.tier > 0,
                rank.tier == 2 and rank.promising,
                self.is_prebuilt(path),
                *rank[1:],
            )

        merits = {path: merit(path) for path in (self.ranks if among is None else among)}
        best = max(merits.values(), default=())
        return [path for path in merits if merits[path] == best]

    def established_choice(self) -> str | None:
        """What a release that knew none of the yielding languages started."""
        best = self.likeliest(path for path, rank in self.ranks.items() if rank.established)
        return best[0] if len(best) == 1 else None

    def stands_for(self, path: str, source: str) -> bool:
        """Whether `path` may be what its author made of `source`, and so needs no compiler."""
        rank, language = self.ranks[source], self._sources.language(path)
        if self.is_prebuilt(path):
            return not (rank.established and rank.promising) and not self.is_prebuilt(source)
        if rank.established or language is None or self._sources.is_startable(source):
            return False
        generated = stem_of(path) == stem_of(source) or re.search(_OUTPUT_FOLDERS, path)
        return language.name == "shell" or (language.name == "javascript" and bool(generated))

    def is_prebuilt(self, path: str) -> bool:
        return system_of(self._sources.head(path)) is not None or suffix_of(path) == ".jar"

    def is_named_as_the_bot(self, path: str) -> bool:
        own = {*map(name_key, self._own_names), "main", "bot", "mybot", "my_bot"}
        return name_key(stem_of(path)) in own

    def has_a_likely_name(self, path: str) -> bool:
        return self.is_named_as_the_bot(path) or name_key(stem_of(path)) in _LIKELY_NAMES

    def looks_like_a_bot(self, path: str) -> bool:
        """Whether it speaks the protocol, itself or through the files that it uses."""
        if path not in self._bot_like:
            texts = map(self._sources.text, () if self.is_prebuilt(path) else self.uses(path))
            self._bot_like[path] = looks_like_a_bot(*texts)
        return self._bot_like[path]

    def speaks_itself(self, path: str) -> bool:
        return looks_like_a_bot(self._sources.text(path))

    def uses(self, path: str) -> list[str]:
        """The file, those that it imports by the look of it, those that they import, and so on."""
        if not self._named:
            for other in self._sources.files:
                if self._sources.is_code(other) and not re.search(_NOT_THE_AUTHORS, other):
                    self._named.setdefault(stem := stem_of(other), []).append(other)
                    if stem in _FOLDER_MODULES:
                        folder = posixpath.basename(posixpath.dirname(other))
                        self._named.setdefault(folder, []).append(other)
        found = [path]
        for user in found:
            for name in sorted(self._names_in(user) & self._named.keys()):
                found += [other for other in self._named[name] if other not in found]
                if len(found) > _MAX_FOLLOWED:
                    return found[:_MAX_FOLLOWED]
        return found

    def _names_in(self, path: str) -> set[str]:
        """Java and its like use the classes beside them with no import."""
        if not self._sources.is_compiled(path):
            return self._imported_by(path)
        classes = re.findall(r"\b[A-Z]\w*(?=[.(])|(?<=\bmod )\w+", self._sources.code(path))
        return self._imported_by(path).union(classes) - {stem_of(path)}

    def _imported_by(self, path: str) -> set[str]:
        if path not in self._imports:
            lines = re.findall(_IMPORT, self._sources.text(path))
            self._imports[path] = set(re.findall(r"[\w-]+", " ".join(lines))) - {stem_of(path)}
        return self._imports[path]

    def is_set_aside(self, path: str) -> bool:
        is_other = is_test(path) or re.search(f"{_BUILD_SCRIPTS}|{_NOT_THE_AUTHORS}", path)
        return bool(is_other) and os.path.splitext(path)[0] not in self._own_names

    def _rank(self, paths: list[str]) -> dict[str, Rank]:
        sources = self._sources
        if len(paths) == 1:
            established = not sources.yields(paths[0])
            return {paths[0]: Rank(2, 0, established, True, 0, True, 0, True, True)}
        mains = {path for path in paths if sources.has_main(path)}
        aside = set(filter(self.is_set_aside, paths))
        aside = set() if len(aside) == len(paths) else aside
        rivals = [path for path in paths if path not in aside]
        compiled = [path for path in rivals if path in mains and sources.is_compiled(path)]
        if not all(map(sources.yields, compiled)):
            # A run.sh beside them would compile in place, which a read-only folder forbids.
            aside.update(path for path in paths if suffix_of(path) == ".sh")
            rivals = [path for path in rivals if suffix_of(path) != ".sh"]
        rivals = [path for path in rivals if not sources.yields(path)] or rivals
        imported = set[str]().union(*map(self._imported_by, rivals))
        main_names = {stem_of(path) for path in rivals if path in mains}
        likely = [*map(name_key, self._own_names), *_LIKELY_NAMES]

        def rank(path: str) -> Rank:
            stem, is_compiled = name_key(stem_of(path)), sources.is_compiled(path)
            starts = path in mains or (
                not is_compiled and bool(self._imported_by(path) & main_names)
            )
            named = not is_compiled and (stem in _SURE_NAMES or stem in likely)
            return Rank(
                0 if path in aside else 1 if self.is_prebuilt(path) else 2,
                _height(path),
                not sources.yields(path),
                (starts or named) and not self.is_prebuilt(path),
                _precedence(stem, _SURE_NAMES),
                starts,
                _precedence(stem, likely),
                stem_of(path) not in imported,
                suffix_of(path) != ".sh",
            )

        # A compiled file with no main function is only a part of a program, if there is one. But
        # TypeScript's `main` is a guess, since a script needs none.
        whole = {suffix_of(path) for path in compiled} - {".ts", ".mts", ".cts"}
        return {path: rank(path) for path in paths if path in mains or suffix_of(path) not in whole}


def _height(path: str) -> int:
    """src/ counts as the top, and Maven's source folder comes before any other."""
    depth = path.removeprefix("src/").count("/")
    return -depth if re.match(r"src/main/(?:java|kotlin)/", path) else -depth * MAX_DEPTH


def _precedence(name: str, names: Sequence[str]) -> int:
    return len(names) - names.index(name) if name in names else 0
