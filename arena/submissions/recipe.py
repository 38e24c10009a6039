"""Decides how a submission is built and started, from its bot.toml or else from its files."""

import os
import posixpath
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena.submissions import java
from arena.submissions.commands import Command
from arena.submissions.languages import Language, Languages
from arena.submissions.launch import Facts, Launch, Launcher
from arena.submissions.names import MANIFEST, stem_of, suffix_of
from arena.submissions.sources import Sources, listed
from arena.submissions.submission import Submission
from arena.submissions.toolchains import MissingTool
from arena.submissions.tree import Unreadable

OUTPUT = "./arena-bot"
_SAY_HOW = f'add a {MANIFEST} with a line such as run = ["./bot"]'


class NothingBuilt(Exception):
    """The build succeeded, but did not leave the program."""


class _Start(NamedTuple):
    """The file that starts a bot, with the flags of its interpreter and its own arguments."""

    entry: str
    flags: Command = ()
    arguments: Command = ()


class Recipe:
    """Raises Unreadable if the files hold no program, and MissingTool if this machine lacks one."""

    def __init__(self, submission: Submission, languages: Languages) -> None:
        self._languages = languages
        self._manifest = manifest = submission.manifest
        self._sources = sources = Sources(submission.snapshot, submission.files, languages)
        self._folder = submission.snapshot
        self._own_names = stem_of(submission.source.name), manifest.name or ""
        self._named = self._named_start(sources)
        if self._named:
            self._entries = [self._named.entry]
        else:
            self._entries = sources.best_entries(sources.candidates(sources.files), self._own_names)
        self._language = sources.language(self._entries[0]) if self._entries else None
        self._builder = None if manifest.build else self._find_builder()
        if not (manifest.build or manifest.run or (self._builder and self._builder.markers)):
            self._entry()

    @property
    def language(self) -> str | None:
        return self._language.name if self._language else None

    def copies(self) -> dict[str, str]:
        """Extra names, by file, for sources that a compiler would refuse under their own."""
        language = self._language
        if language is None or self._manifest.build or self._builder not in (None, language):
            return {}
        copies = {}
        for path in self._sources.files:
            if suffix_of(path) in language.suffixes:
                folder, _, name = path.rpartition("/")
                stem = stem_of(name)
                if suffix_of(path) == ".java":
                    stem = java.public_class(self._sources.code(path)) or stem
                if (proper := stem + suffix_of(path)) != name and len(proper) < 100:
                    copies[path] = posixpath.join(folder, proper)
        return copies

    def build(self) -> Launch | None:
        launcher = Launcher(self._languages)
        if self._manifest.build:
            self._offer_tools(launcher, self._manifest.build)
            return launcher.from_author(self._manifest.build, self._folder)
        if self._builder is None:
            return None
        if self._builder.markers and not self._builder.like:
            if self._language:
                launcher.require(self._language, scripted=True)
            self._offer_tools(launcher, self._builder.markers)
        return launcher.from_language(self._builder, self._builder.build, self._facts(None))

    def run(self, folder: Path, made: Sequence[str]) -> Launch:
        """The command for the bot in `folder`, where the build added or changed the files `made`."""
        built = Sources(folder, [*dict.fromkeys([*self._sources.files, *made])], self._languages)
        if start := self._named_start(built):
            return self._start(start, built, folder)
        if self._manifest.run:
            first = self._manifest.run[0]
            if "/" in first and not os.path.isabs(first) and not os.path.isfile(folder / first):
                problem = f"{MANIFEST} says to run {first}, but there is no such file"
                if self._manifest.build or self._builder:
                    raise NothingBuilt(f"{problem} after the build. Make the two agree.")
                raise Unreadable(f"{problem}. Correct the name, or add a build command.")
            launcher = Launcher(self._languages)
            self._offer_tools(launcher, self._manifest.run)
            return launcher.from_author(self._manifest.run, folder)
        if self._builder and self._builder.run and not self._builder.is_direct:
            launcher = Launcher(self._languages)
            return launcher.from_language(self._builder, self._builder.run, self._facts(None))
        if self._manifest.build or (self._builder and not self._builder.run):
            return self._run_product(built, folder, made)
        return self._start(_Start(self._entry()), built, folder)

    def _entry(self) -> str:
        if not self._entries:
            raise self._sources.nothing_to_run()
        if len(self._entries) > 1:
            raise Unreadable(
                f"Any of {listed(self._entries)} could start the bot. "
                f"Call the right one main{suffix_of(self._entries[0])}, or {_SAY_HOW}."
            )
        return self._entries[0]

    def _find_builder(self) -> Language | None:
        """A project file beats the bare compiler, if it is for the bot's language."""
        language = self._language
        for project in reversed([*self._languages]):
            applies = language.name in project.builds if language else not self._entries
            if applies and any(marker in self._sources.files for marker in project.markers):
                return project
        if self._manifest.run and not self._named:
            # The author's command may start what a compiler makes, but never needs a script checked.
            if language is None or language.is_direct or len(self._entries) > 1:
                return None
        return language if language and language.build else None

    def _named_start(self, sources: Sources) -> _Start | None:
        """Recognises `python3 -u bot.py` and `./bot.py`, to start them like any detected bot."""
        words = self._manifest.run
        if not words:
            return None
        first = posixpath.normpath(words[0])
        if first in sources.files:
            language = sources.language(first)
            runnable = sources.shebang(first) or sources.is_program(first)
            if runnable or (language and language.is_direct):
                return _Start(first, (), words[1:])
        language = self._languages.for_command(words[0])
        at = next((i for i, word in enumerate(words) if i and not word.startswith("-")), 0)
        entry = posixpath.normpath(words[at])
        if language and language.is_direct and entry in sources.files:
            if sources.language(entry) is language and not {"-m", "-c", "-e", "-r"} & {*words[:at]}:
                return _Start(entry, words[1:at], words[at + 1 :])
        return None

    def _run_product(self, built: Sources, folder: Path, made: Sequence[str]) -> Launch:
        """Finds what a build such as `make` has left to run."""
        programs = [path for path in made if built.is_program(path)]
        products = programs or [path for path in built.candidates(made) if _is_direct(built, path)]
        if len(products) > 1:
            depth = min(path.count("/") for path in products)
            products = [path for path in products if path.count("/") == depth]
        if not products and self._language and not self._language.is_direct:
            if self._language.run and "{output}" not in self._language.run:
                launcher = Launcher(self._languages)
                return launcher.from_language(self._language, self._language.run, self._facts(None))
        elif not products and self._entries:
            products = [self._entry()]
        products = built.best_entries(products, self._own_names)
        if len(products) != 1:
            result = f"several programs ({listed(products)})" if products else "no program"
            raise NothingBuilt(f"The build made {result}. Build just the bot, or {_SAY_HOW}.")
        return self._start(_Start(products[0]), built, folder)

    def _start(self, start: _Start, built: Sources, folder: Path) -> Launch:
        entry = start.entry
        language, shebang = built.language(entry), built.shebang(entry)
        launcher = Launcher(self._languages)
        if shebang and (
            language is None or self._languages.for_command(shebang[0]) is not language
        ):
            self._offer_tools(launcher, (*shebang, entry), built)
            try:
                return launcher.from_author((*shebang, f"./{entry}", *start.arguments), folder)
            except MissingTool:
                if language is None:
                    raise
                shebang = []
        if language is None:
            self._offer_tools(launcher, ())
            return launcher.from_author((f"./{entry}", *start.arguments), folder)
        if language.name == "shell":
            self._offer_tools(launcher, (entry,), built)
        facts = self._facts(start._replace(flags=(*shebang[1:], *start.flags)))
        launch = launcher.from_language(language, language.run, facts)
        return replace(launch, argv=(*launch.argv, *start.arguments))

    def _offer_tools(
        self, launcher: Launcher, words: Command, within: Sources | None = None
    ) -> None:
        """An author's command may call the tool of any source here, or any that its scripts name."""
        sources = within or self._sources
        named = {posixpath.normpath(part) for word in words for part in (word, *word.split())}
        scripts = [path for path in sources.files if path in named or _is_script(path)]
        text = " ".join([*words, *(sources.text(p) for p in scripts if not sources.is_program(p))])
        present = filter(None, map(self._languages.for_file, self._sources.files))
        wanted = {one.name: one for one in (*launcher.mentioned_in(text), *present)}
        called = self._languages.for_command(words[0]) if words else None
        if called and called.run[:1] == ("{tool}",):
            wanted.pop(called.name, None)  # it gets its options as arguments instead
        launcher.offer(wanted.values())

    def _facts(self, start: _Start | None) -> Facts:
        sources, copies = self._sources, self.copies()

        def paths(files: Sequence[str]) -> list[str]:
            return [*dict.fromkeys(f"./{copies.get(path, path)}" for path in files)]

        def value_of(name: str) -> Sequence[str] | None:
            match name:
                case "flags":
                    return start.flags if start else ()
                case "output":
                    return [self._output()]
                case "entry":
                    return paths([start.entry if start else self._entry()])
                case "entry_folder":
                    return paths([posixpath.dirname(self._entry())])
                case "sources" | "all_sources" if self._language:
                    every = name == "all_sources"
                    return paths(
                        sources.compiled_with(self._entry(), self._language, other_mains=every)
                    )
                case "classpath":
                    jars = [path for path in sources.files if suffix_of(path) == ".jar"]
                    return [":".join([".", *paths([jar for jar in jars if ":" not in jar])])]
                case "main_class":
                    return [java.main_class(sources.code(self._entry())) or stem_of(self._entry())]
            return None

        return value_of

    def _output(self) -> str:
        """With `run = ["./greedy"]` and no build, the compiler is to make `greedy`."""
        first = self._manifest.run[0] if self._manifest.run else ""
        return first if posixpath.dirname(first) == "." else OUTPUT


def _is_direct(sources: Sources, path: str) -> bool:
    language = sources.language(path)
    return language is None or language.is_direct


def _is_script(path: str) -> bool:
    return suffix_of(path) in (".sh", ".bash", ".mk") or path.lower().endswith("makefile")
