"""Decides how a submission is built and started, from its bot.toml or else from its files."""

import os
import posixpath
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from arena.builds.entry.candidates import Candidates, own_names
from arena.builds.languages import Language, Languages, c, java
from arena.builds.languages.python import import_check, may_shadow
from arena.builds.launch import Launch, Launcher, paths_in
from arena.builds.sources import SAY_HOW, Sources, main_class
from arena.builds.toolchains import MissingTool
from arena.submissions import Start, Submission
from arena.submissions.commands import Command
from arena.submissions.filetypes import MANIFEST
from arena.submissions.tree import Tree, Unreadable, steps_of
from arena.text import listed, printable

_FLAGS_WITH_A_VALUE = frozenset({"-c", "-e", "-m", "-r", "--require", "--import"})


class NothingBuilt(Exception):
    """The build succeeded, but did not leave the program."""


class _Command(NamedTuple):
    """The file that starts a bot, with the flags of its interpreter and its own arguments."""

    entry: str
    flags: Command = ()
    arguments: Command = ()


class Recipe:
    """Its methods raise Unreadable if the files hold no program, and MissingTool."""

    def __init__(self, submission: Submission, languages: Languages, start: Start) -> None:
        self.submission, self._languages, self.chosen = submission, languages, start
        self._build, self._run = submission.manifest.build, submission.manifest.run
        self.sources = sources = Sources(
            submission.snapshot, submission.files, languages, by_content=start.by_content
        )
        self._own_names = own_names(submission, sources)
        self._entries = self._find_entries()
        self._named = self._named_start(sources)
        self._unsupported = ""
        if self._entries and sources.unsupported(self._entries[0]):
            self._unsupported, self._entries = self._entries[0], []  # a Makefile may yet build it
        self._language = language = sources.language(self._entries[0]) if self._entries else None
        self._builder = None if self._build else self._find_builder()
        detected = not self._build and self._builder in (None, language)
        self.proper_names = sources.proper_names(language) if language and detected else {}
        # What decides how `adapted` mends the files: a script, or a compiled language.
        self.mended_for = language and (self._entries[0] if language.is_direct else language.name)
        self.products: dict[str, tuple[int, ...]] = {}  # of the build, each with its rank

    def _find_entries(self) -> list[str]:
        sources, run = self.sources, self._run
        first = posixpath.normpath(run[0]) if run else ""
        if len(run) == 1 and first in sources.files and sources.is_compiled(first):
            self._run = ()  # it names the source to compile
            return [first]
        if named := self._named_start(sources):
            return [named.entry]
        if self.chosen.entry and not run:
            return [self.chosen.entry]
        candidates = Candidates(sources, sources.candidates(), self._own_names)
        paths = list(candidates.ranks)
        if run and run[0].startswith("./") and first not in sources.files:  # it is to be compiled
            paths = [p for p in paths if sources.is_compiled(p) and sources.has_main(p)] or paths
        elif run and not self._build:
            paths = [path for path in paths if not sources.needs_launcher(path)]
        return candidates.likeliest(paths)

    @property
    def language(self) -> str | None:
        if self._language:
            return self._language.name
        if self._unsupported:
            return (self.sources.unsupported(self._unsupported) or "").lower()
        if self._entries:
            return "executable"
        if self._builder or not (self._run or self._build):
            return self._builder.name if self._builder else None
        entry = self.entry or ""
        named = self.sources.language(entry) if entry in self.sources.files else None
        return named.name if named else "other"

    @property
    def entry(self) -> str | None:
        """What people are told has started the bot."""
        if self.chosen.product:
            return self.chosen.product
        named = [path for path in paths_in(self._run) if path in self.sources.files]
        if named and not self._builder:
            return named[0]
        if len(self._entries) == 1:
            return self._entries[0]
        command = shlex.join(self._run).removeprefix("./")
        return self._unsupported or next(iter(self.products), None) or command or None

    def left_out(self) -> list[str]:
        """The sources that the compiler is not given."""
        language = self._language
        if language is None or self._builder is not language or len(self._entries) != 1:
            return []
        if not {"{sources}", "{all_sources}"}.intersection(language.build):
            return []
        entry, other_mains = self._entries[0], "{all_sources}" in language.build
        given = set(self.sources.compiled_with(entry, other_mains=other_mains))
        return [path for path in self.sources.fellows(entry) if path not in given]

    def names_in_another_case(self) -> Iterator[str]:
        """A sentence for each file that bot.toml names as only Windows and macOS would allow."""
        files = {path.casefold(): path for path in self.sources.files}
        for name in dict.fromkeys(paths_in(self._build + self._run)):
            if name not in self.sources.files and (path := files.get(name.casefold())):
                yield printable(
                    f"{MANIFEST} names {name}, but the file is called {path}. "
                    "Letter case matters on this machine: make the two agree."
                )

    def adapted(self) -> Tree:
        """The submission's files, with any that its toolchain needs beside them."""
        tree = self.submission.read_files()
        if self._entries:
            tree = self.sources.mended(tree, self._entries[0])
        added = {name: tree[path] for path, name in self.proper_names.items()}
        taken = {step for path in tree for step in steps_of(path)}
        return tree | {name: data for name, data in added.items() if name not in taken}

    def build(self) -> Launch | None:
        launcher, builder = Launcher(self._languages), self._builder
        if not (self._build or self._run or (builder and builder.markers)):
            self._require_entry()
        if self._build:
            launcher.offer_for(self._build, self.sources)
            return launcher.from_author(self._build, self.sources)
        if builder is None:
            return import_check(self._run, self.sources, self._languages)
        if builder.markers and not builder.like:  # make, which calls whatever it is told to
            if self._language:
                launcher.require(self._language, scripted=True)
            launcher.offer_for(builder.markers, self.sources)
        return launcher.from_language(builder, builder.build, self._value)

    def run(self, folder: Path, made: Sequence[str]) -> Launch:
        """The command for the bot in `folder`, where the build added or changed `made`."""
        left = [path for path in self.sources.files if os.path.isfile(f"{folder}/{path}")]
        built = Sources(folder, [*dict.fromkeys([*left, *made])], self._languages)
        builder, run = self._builder, self._run
        if run and not built.has(run[0]) and built.has(f"{run[0]}.exe"):  # as Windows names it
            self._run = f"{run[0]}.exe", *run[1:]
        if start := self._named_start(built):
            return self._start(start, built)
        if self._run:
            return self._run_as_told(built)
        if builder and builder.run and not builder.is_direct:
            return self._run_as_listed(builder)
        if self._build or (builder and not builder.run):
            return self._run_product(built, made)
        if not built.has(self._entries[0]):
            raise NothingBuilt(f"The build removed {self._entries[0]}, which starts the bot.")
        return self._start(_Command(self._entries[0]), built)

    def _require_entry(self) -> None:
        if not (path := self._unsupported):
            self.sources.only(self._entries)
        elif (kind := self.sources.unsupported(path)) == "notebook":
            raise Unreadable(
                f"{path} is a Jupyter notebook, which cannot play. Hand in its code as a script: "
                "`jupyter nbconvert --to script` makes one."
            )
        else:
            raise MissingTool(
                f"{path} is {kind} source, and arena has no toolchain for that. Hand in a compiled "
                "program, or ask the organiser to add it under [languages] in arena.toml."
            )

    def _find_builder(self) -> Language | None:
        """A project file, such as a Makefile, beats the bare compiler."""
        for project in reversed(self._languages.by_name.values()):
            marked = any(marker in self.sources.files for marker in project.markers)
            if marked and self._is_built_by(project):
                return project
        language = self._language
        if language is None or not language.build:
            return None
        # An author's command may start what a compiler makes, but needs no stray script checked.
        stray = self._run and not self._named
        return None if stray and (language.is_direct or len(self._entries) > 1) else language

    def _is_built_by(self, project: Language) -> bool:
        """Beside a Python bot, a Makefile is only there to run its tests."""
        language = self._language
        if not self._entries or (language and language.name in project.builds):
            return True
        started_by_script = language is not None and language.name == "shell"
        if not self._run or (self._named and not started_by_script):
            return False
        compiled = filter(self.sources.is_compiled, self.sources.files)
        return not all(map(self.sources.needs_launcher, compiled))

    def _named_start(self, sources: Sources) -> _Command | None:
        """Recognises `python3 -u bot.py` and `./bot.py`, to start them like any detected bot."""
        words = self._run
        if not words:
            return None
        if (first := posixpath.normpath(words[0])) in sources.files and sources.is_startable(first):
            return _Command(first, (), words[1:])
        language = self._languages.for_command(words[0])
        at = next((i for i, word in enumerate(words) if i and not word.startswith("-")), 0)
        entry = posixpath.normpath(words[at])
        if language is None or entry not in sources.files or words[at - 1] in _FLAGS_WITH_A_VALUE:
            return None
        fits = language.is_direct and sources.language(entry) is language
        return _Command(entry, words[1:at], words[at + 1 :]) if fits else None

    def _run_as_listed(self, language: Language) -> Launch:
        return Launcher(self._languages).from_language(language, language.run, self._value)

    def _run_as_told(self, built: Sources) -> Launch:
        first = self._run[0]
        is_own = "/" in first and not os.path.isabs(first) and not first.startswith("../")
        if is_own and not self._languages.for_command(first) and not built.has(first):
            problem = f"{MANIFEST} says to run {first[:80]}, but there is no such file"
            if self._build or self._builder:
                raise NothingBuilt(f"{problem} after the build. Make the two agree.")
            raise Unreadable(f"{problem}. Correct the name, or add a build command.")
        launcher = Launcher(self._languages)
        launcher.offer_for(self._run, built)
        return launcher.from_author(self._run, built)

    def _run_product(self, built: Sources, made: Sequence[str]) -> Launch:
        """Finds what a build such as `make` has left to run."""
        products = [path for path in made if built.is_program(path)]
        products = products or [path for path in made if built.is_startable(path)]
        if products:  # build tools keep their own helpers further down
            depth = min(path.count("/") for path in products)
            products = [path for path in products if path.count("/") == depth]
        language = self._language
        if language and not language.is_direct:
            if not products and language.run and "{output}" not in language.run:  # Java's classes
                return self._run_as_listed(language)
        elif not products:
            products = [path for path in self._entries if built.has(path)]
        candidates = Candidates(built, products, self._own_names)
        self.products = dict(sorted(candidates.ranks.items(), key=itemgetter(1), reverse=True))
        chosen = self.chosen.product
        products = [chosen] if chosen in self.products else candidates.likeliest(candidates.ranks)
        if len(products) != 1:
            result = f"several programs ({listed(products)})" if products else "no program"
            raise NothingBuilt(f"The build made {result}. Build just the bot, or {SAY_HOW}.")
        return self._start(_Command(products[0]), built)

    def _start(self, start: _Command, built: Sources) -> Launch:
        entry = start.entry
        language, shebang = built.language(entry), built.shebang(entry)
        itself = *shebang, f"./{entry}", *start.arguments
        launcher = Launcher(self._languages)
        if language is None:
            launcher.offer_for(itself, built)
            return launcher.from_author(itself, built)
        if language.name == "shell":
            launcher.offer_for(itself, built)
        if shebang and self._languages.for_command(shebang[0]) is not language:
            with suppress(MissingTool):  # then the suffix is the better guide
                return launcher.from_author(itself, built)
            shebang = []
        start = start._replace(flags=(*shebang[1:], *start.flags))
        launch = launcher.from_language(language, language.run, partial(self._value, start=start))
        forkable = launch.forkable and not may_shadow(built.files, entry)
        return replace(launch, argv=(*launch.argv, *start.arguments), forkable=forkable)

    def _value(self, placeholder: str, start: _Command | None = None) -> Sequence[str] | None:
        """Of one that depends on the bot's files. It is worked out only when a command asks."""
        sources, entries = self.sources, [start.entry] if start else self._entries
        match placeholder:
            case "flags":
                return start.flags if start else ()
            case "output":
                # With run = ["./greedy"] and no build command, the compiler is to make `greedy`.
                first = self._run[0] if self._run else ""
                return [first if posixpath.dirname(first) == "." else "./arena-bot"]
            case "entry":
                return self._paths([sources.only(entries)])
            case "entry_folder":
                return self._paths([posixpath.dirname(sources.only(entries))])
            case "sources":
                return self._paths(sources.compiled_with(sources.only(entries), other_mains=False))
            case "all_sources":
                return self._paths(sources.compiled_with(sources.only(entries), other_mains=True))
            case "classpath":
                return [os.pathsep.join([".", *self._paths(java.class_path(sources.files))])]
            case "includes":
                folders = self._paths(c.include_folders(sources.files, sources.text))
                return [word for folder in folders for word in ("-idirafter", folder)]
            case "main_class":
                entry = sources.only(entries)
                return [main_class(entry, sources.text(entry))]
        return None

    def _paths(self, files: Iterable[str]) -> list[str]:
        """With ./ in front, so that no file's name can pass for a flag."""
        return [*dict.fromkeys(f"./{self.proper_names.get(path, path)}" for path in files)]
