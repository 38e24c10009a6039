"""Looks into a bot's files: what each one is, and which are compiled together."""

import os
import posixpath
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from arena.builds.languages import Language, Languages, hook, java, lore, shipped_name
from arena.builds.languages._shared import bare_code
from arena.decoding import decode
from arena.submissions.filetypes import (
    MANIFEST,
    is_document,
    is_native,
    is_source,
    repair,
    stem_of,
    suffix_of,
    system_of,
)
from arena.submissions.tree import MAX_NAME_BYTES, Tree, Unreadable
from arena.text import listed

SAY_HOW = f'add a {MANIFEST} with a line such as run = ["./bot"]'
_SCANNED_BYTES = 1 << 20
_LIBRARIES = (".so", ".o", ".a", ".dylib", ".dll", ".pyd")
_HEADERS = (".h", ".hh", ".hpp", ".pm")
_TEST_FOLDERS = r"(?i:(?:^|/)(?:tests?|examples?|benches|\.[^/]*)/|(?:^|/)\.[^/]*$)"
_TESTS = (
    rf"{_TEST_FOLDERS}|(?i:(?:^|/)test_[^/]*$|(?:^|[/_.-])tests?(?:\.\w+)?$)"
    r"|[a-z]Tests?\.(?:java|kt|cs)$|Spec\.hs$"
)
_TEST_LIBRARIES = (
    r"(?im)^[ \t]*(?:#[ \t]*include|import|using)\b.{0,40}?\b(?:[jxn]unit|testng|gtest|gmock"
    r"|catch2?|catch_amalgamated|doctest|cmocka|criterion|cunit|unity|boost/test|kotlin\.test"
    r"|kotest|UnitTesting|Test\.(?:Hspec|HUnit|QuickCheck))\b|<check\.h>"
)
# Source that is named as such, unless arena.toml adds its language.
_UNSUPPORTED = {
    ".ipynb": "notebook",
    ".adb": "Ada",
    ".asm": "assembly",
    ".clj": "Clojure",
    ".cr": "Crystal",
    ".dart": "Dart",
    ".erl": "Erlang",
    ".ex": "Elixir",
    ".exs": "Elixir",
    ".f90": "Fortran",
    ".fs": "F#",
    ".fsx": "F#",
    ".groovy": "Groovy",
    ".jl": "Julia",
    ".lisp": "Lisp",
    ".m": "MATLAB or Objective-C",
    ".ml": "OCaml",
    ".nim": "Nim",
    ".pas": "Pascal",
    ".ps1": "PowerShell",
    ".r": "R",
    ".rkt": "Racket",
    ".scala": "Scala",
    ".scm": "Scheme",
    ".swift": "Swift",
    ".tcl": "Tcl",
    ".vb": "Visual Basic",
    ".zig": "Zig",
}


class Sources:
    """The files of one bot, read only as far as a question needs."""

    def __init__(
        self, folder: Path, files: Sequence[str], languages: Languages, *, by_content: bool = False
    ) -> None:
        self.files = files
        self._by_content = by_content  # see `compiled_with`
        self._folder = folder
        self._languages = languages
        self.head = cache(lambda path: _read(folder, path, 256))
        # Decoded here, since not every language's files are repaired.
        self.text = cache(lambda path: decode(_read(folder, path, _SCANNED_BYTES)))

    def has(self, path: str) -> bool:
        """Whether a path that an author wrote leads to a file in here."""
        outside = posixpath.normpath(path).partition("/")[0] in ("", "..")
        return not outside and os.path.isfile(f"{self._folder}/{posixpath.normpath(path)}")

    def code(self, path: str) -> str:
        return bare_code(self.text(path))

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

    def is_prebuilt(self, path: str) -> bool:
        """A jar, or an executable for any system."""
        return system_of(self.head(path)) is not None or suffix_of(path) == ".jar"

    def is_compiled(self, path: str) -> bool:
        language = self.language(path)
        return language is not None and not language.is_direct

    def needs_launcher(self, path: str) -> bool:
        """Whether only arena's own command can start what is built from it."""
        language = self.language(path)
        launchers = ("{python}",), ("{java}",), ("{javascript}",)
        return language is not None and language.run[:1] in launchers

    def is_code(self, path: str) -> bool:
        return self._languages.for_file(path) is not None or suffix_of(path) in _HEADERS

    def has_main(self, path: str) -> bool:
        language = self.language(path)
        if language is None:
            return bool(self.shebang(path))
        text = self.text(path) if language.is_direct else self.code(path)
        return re.search(language.main, text) is not None

    def unsupported(self, path: str) -> str | None:
        """The name of its language, if that is a known one which nothing here can run."""
        name = _UNSUPPORTED.get(suffix_of(path))
        return name if name and not (self.language(path) or self.is_startable(path)) else None

    def candidates(self) -> list[str]:
        """The files that could start a bot, or were meant to."""
        return [
            path
            for path in self.files
            if self.language(path) or self.is_startable(path) or self.unsupported(path)
        ]

    def fellows(self, entry: str) -> list[str]:
        """The other files that the entry's compiler takes."""
        language = self.language(entry)
        suffixes = language.suffixes + language.companions if language else ()
        return [path for path in self.files if path != entry and suffix_of(path) in suffixes]

    def compiled_with(self, entry: str, *, other_mains: bool) -> list[str]:
        """The entry and its fellow sources, but for tests and those that another includes.

        Tests are told by their names. If that did not build, they are told by their content, and
        folders that hold a program of their own are left out too.
        """
        others = self.fellows(entry)
        if self._by_content:
            homes = {f"{posixpath.dirname(path)}/" for path in others if self.has_main(path)}
            elsewhere = tuple(home for home in homes if not entry.startswith(home))
            others = [
                path
                for path in others
                if not path.startswith(elsewhere)
                and not re.search(_TEST_FOLDERS, path.removeprefix(f"{posixpath.dirname(entry)}/"))
                and not re.search(_TEST_LIBRARIES, self.text(path))
            ]
        else:
            others = [path for path in others if not re.search(_TESTS, path)]
        if not others:
            return [entry]
        headers = [path for path in self.files if suffix_of(path) in (".h", ".hpp")]
        included = {
            posixpath.basename(name)
            for path in (entry, *others, *headers)
            for name in re.findall(r'#[ \t]*include[ \t]*"([^"\n]{1,200})"', self.text(path))
        }
        others = [path for path in others if posixpath.basename(path) not in included]
        return [entry, *(path for path in others if other_mains or not self.has_main(path))]

    def proper_names(self, language: Language) -> dict[str, str]:
        """Second names for files such as BOT.RS, or `Greedy (1).java` with its class Greedy."""
        names = {}
        for path in self.files:
            if (suffix := suffix_of(path)) in language.suffixes:
                folder, _, name = path.rpartition("/")
                stem, proper_stem = stem_of(name), hook(shipped_name(path), "proper_stem")
                proper = (proper_stem(stem, self.text(path)) if proper_stem else stem) + suffix
                if proper != name and len(proper.encode()) <= MAX_NAME_BYTES:
                    names[path] = posixpath.join(folder, proper)
        return names

    def mended(self, tree: Tree, entry: str) -> Tree:
        """The files as the entry's toolchain has to see them."""
        language = self.language(entry)
        if language and shipped_name(entry) and not is_source(entry):
            # Not when the bot is read: these are hashed as data, and versions must not change.
            like = "x.rb" if language.is_direct else "x.java"  # only compilers insist on UTF-8
            own = (path for path in tree if suffix_of(path) in language.suffixes)
            return tree | {path: repair(like, tree[path]) for path in own}
        mended = hook(shipped_name(entry), "mended")
        return tree | mended(self, entry) if mended else tree

    def only(self, entries: Sequence[str]) -> str:
        """The one entry. Raises Unreadable for none or several."""
        if not entries:
            raise self._nothing_to_run()
        if len(entries) > 1:
            raise Unreadable(
                f"Any of {listed(entries)} could start the bot. Remove the others, or {SAY_HOW}."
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


def _read(folder: Path, path: str, size: int) -> bytes:
    with open(f"{folder}/{path}", "rb") as file:
        return file.read(size)


def main_class(path: str, text: str) -> str:
    language = shipped_name(path)
    if pattern := language and lore()[language].module:
        return found[1] if (found := re.search(pattern, text)) else "Main"
    return str((hook(language, "main_class") or java.main_class)(path, text))


def is_test(path: str) -> bool:
    """Or an example, going by its path."""
    return re.search(rf"{_TESTS}|[._]spec\.\w+$", path) is not None
