"""Looks into a bot's files: which one starts it, and which are compiled with that one."""

import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from arena.builds.languages import Language, Languages
from arena.submissions.filetypes import (
    MANIFEST,
    is_document,
    is_native,
    stem_of,
    suffix_of,
    system_of,
)
from arena.submissions.tree import Unreadable
from arena.text import name_key

SAY_HOW = f'add a {MANIFEST} with a line such as run = ["./bot"]'
_SCANNED_BYTES = 1 << 20
_SURE_NAMES = ("main", "__main__", "run")
_LIKELY_NAMES = ("bot", "index", "player", "agent", "app", "start")
_LIBRARIES = (".so", ".o", ".a", ".dylib")
_TESTS = (
    r"(?i:(?:^|/)(?:tests?|examples?|benches|\.[^/]*)/"
    r"|(?:^|/)(?:test_|\.)[^/]*$|(?:^|[/_.-])tests?(?:\.\w+)?$)"
    r"|[a-z]Tests?\.java$"
)
_NEVER_ENTRIES = (
    rf"{_TESTS}|(?:^|/)(?:node_modules/|vendor/|(?:conftest|setup)\.py$"
    r"|(?:build|compile|make|install|clean)\.sh$)|[._]spec\.\w+$"
)
_IMPORT = r"(?m)^.{0,200}?\b(?:import|require|require_relative|from|source|include)\b(.{0,200})"
# Every branch also accepts the end of the text, so an unclosed one cannot make a search quadratic.
_NOT_CODE = r'//.*|/\*[\s\S]*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|\'(?:\\.|[^\'\\\n])\''


class Sources:
    """The files of one bot, read only as far as a question needs."""

    def __init__(self, folder: Path, files: Sequence[str], languages: Languages) -> None:
        self.files = files
        self._folder = folder
        self._languages = languages
        self._heads: dict[str, bytes] = {}
        self._texts: dict[str, str] = {}

    def has(self, path: str) -> bool:
        """Whether a path that an author wrote leads to a file in here."""
        outside = posixpath.normpath(path).partition("/")[0] in ("", "..")
        return not outside and os.path.isfile(f"{self._folder}/{posixpath.normpath(path)}")

    def head(self, path: str) -> bytes:
        if path not in self._heads:
            self._heads[path] = self._read(path, 256)
        return self._heads[path]

    def text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = self._read(path, _SCANNED_BYTES).decode(errors="replace")
        return self._texts[path]

    def code(self, path: str) -> str:
        """The text of a C-like language, without comments and literals."""
        return re.sub(_NOT_CODE, " ", self.text(path))

    def shebang(self, path: str) -> list[str]:
        """The interpreter and its flags, without any `env` in front."""
        head = self.head(path)
        if not head.startswith(b"#!") or head.startswith(b"#!["):
            return []
        words = head[2:].partition(b"\n")[0].replace(b"\0", b" ").decode(errors="replace").split()
        if words and posixpath.basename(words[0]) == "env":
            words = words[2:] if words[1:2] == ["-S"] else words[1:]
        return words

    def language(self, path: str) -> Language | None:
        if suffix_of(path) != ".c" or path.endswith(".c"):
            language = self._languages.for_file(path)
        else:  # .C is C++ by Unix custom, but plain C from Windows
            is_cpp = re.search(r"::|#\s*include\s*<\w+>", self.text(path))
            language = self._languages["cpp" if is_cpp else "c"]
        if language is None and (shebang := self.shebang(path)):
            language = self._languages.for_command(shebang[0])
            return language if language and language.is_direct else None
        return language

    def languages(self) -> list[Language]:
        """Those that have a file here, going by suffix."""
        suffixes = {suffix_of(path) for path in self.files}
        return [one for one in self._languages if suffixes.intersection(one.suffixes)]

    def is_startable(self, path: str) -> bool:
        """Whether it runs as it is, with no compiler."""
        if language := self.language(path):
            return language.is_direct
        return bool(self.shebang(path)) or self.is_program(path)

    def is_program(self, path: str) -> bool:
        """A compiled executable, as opposed to a library."""
        library = path.endswith(_LIBRARIES) or ".so." in path
        return not library and is_native(self.head(path))

    def candidates(self) -> list[str]:
        """The files that could start a bot."""
        return [path for path in self.files if self.language(path) or self.is_startable(path)]

    def best_entries(self, candidates: Sequence[str], own_names: Sequence[str]) -> list[str]:
        """The likeliest to start the bot: more than one if nothing tells them apart."""
        if len(candidates) > 1:
            candidates = [
                path
                for path in candidates
                if not re.search(_NEVER_ENTRIES, path) or os.path.splitext(path)[0] in own_names
            ] or candidates
        if len(candidates) <= 1:
            return list(candidates)
        if any(self._is_compiled(path) and self._has_main(path) for path in candidates):
            # A run.sh beside them would compile in place, which a read-only folder forbids.
            candidates = [path for path in candidates if suffix_of(path) != ".sh"]
        likely = [*map(name_key, own_names), *_LIKELY_NAMES]
        imports = {path: self._imports(path) for path in candidates}
        imported = {name for path, names in imports.items() for name in names - {stem_of(path)}}
        mains = {stem_of(path) for path in candidates if self._has_main(path)}

        def merit(path: str) -> tuple[int, ...]:
            stem = name_key(stem_of(path))
            compiled, prebuilt = self._is_compiled(path), system_of(self.head(path)) is not None
            prebuilt = prebuilt or suffix_of(path) == ".jar"
            starts = self._has_main(path) or (not compiled and bool(imports[path] & mains))
            named = not compiled and (stem in _SURE_NAMES or stem in likely)
            return (
                (starts or named) and not prebuilt,
                prebuilt,
                -path.removeprefix("src/").count("/"),
                _precedence(stem, _SURE_NAMES),
                starts,
                _precedence(stem, likely),
                stem_of(path) not in imported,
                suffix_of(path) != ".sh",
            )

        merits = {path: merit(path) for path in candidates}
        best = max(merits.values())
        return [path for path in candidates if merits[path] == best]

    def compiled_with(self, entry: str, *, other_mains: bool) -> list[str]:
        """The entry and its fellow sources, but for tests and those that another includes."""
        language = self.language(entry)
        suffixes = language.suffixes + language.companions if language else ()
        others = [
            path
            for path in self.files
            if path != entry and suffix_of(path) in suffixes and not re.search(_TESTS, path)
        ]
        if not others:
            return [entry]
        headers = [path for path in self.files if suffix_of(path) in (".h", ".hpp")]
        included = {
            posixpath.basename(name)
            for path in (entry, *others, *headers)
            for name in re.findall(r'#[ \t]*include[ \t]*"([^"\n]{1,200})"', self.text(path))
        }
        others = [path for path in others if posixpath.basename(path) not in included]
        return [entry, *(path for path in others if other_mains or not self._has_main(path))]

    def only(self, entries: Sequence[str]) -> str:
        """The one entry. Raises Unreadable for none or several."""
        if not entries:
            raise self._nothing_to_run()
        if len(entries) > 1:
            raise Unreadable(
                f"Any of {listed(entries)} could start the bot. "
                f"Call the right one main{suffix_of(entries[0])}, or {SAY_HOW}."
            )
        return entries[0]

    def _nothing_to_run(self) -> Unreadable:
        for path in self.files:
            if (system := system_of(self.head(path))) and not is_native(self.head(path)):
                return Unreadable(f"{path} was compiled for {system}. Hand in its source.")
        shown = [path for path in self.files if not is_document(path)] or self.files
        suffixes = " ".join(
            language.suffixes[0] for language in self._languages if language.suffixes
        )
        return Unreadable(
            f"No program was found in {listed(shown)}. Hand in source ({suffixes}), "
            "a script that starts with #!, or a folder whose bot.toml says what to run."
        )

    def _read(self, path: str, size: int) -> bytes:
        with open(f"{self._folder}/{path}", "rb") as file:
            return file.read(size)

    def _is_compiled(self, path: str) -> bool:
        language = self.language(path)
        return language is not None and not language.is_direct

    def _has_main(self, path: str) -> bool:
        language = self.language(path)
        if language is None:
            return bool(self.shebang(path))
        text = self.text(path) if language.is_direct else self.code(path)
        return re.search(language.main, text) is not None

    def _imports(self, path: str) -> set[str]:
        return set(re.findall(r"[\w-]+", " ".join(re.findall(_IMPORT, self.text(path)))))


def listed(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - 4:,} more" if len(paths) > 4 else ""
    return ", ".join(paths[:4]) + more


def _precedence(name: str, names: Sequence[str]) -> int:
    return len(names) - names.index(name) if name in names else 0
