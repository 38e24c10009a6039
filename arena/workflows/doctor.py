"""Finds out which languages work on this machine, by building and starting a bot in each."""

import tempfile
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Event

from arena import builds
from arena.builds.entry.tryout import Tryout
from arena.builds.languages import Language, lore, shipped_name
from arena.builds.toolchains import MissingTool, version_line, whole_toolchain
from arena.catalogue import DEFAULT_RULES
from arena.errors import HostError
from arena.sandbox import other_system
from arena.scheduling.prepare import greet
from arena.settings import Settings
from arena.submissions import read_submission
from arena.submissions.commands import fill
from arena.templates import MAIN_FILES, starter_files
from arena.workflows.progress import Reporter
from arena.workflows.setup import Setup, languages_of

_LISTING_SECONDS = 30
_LIST_PACKAGES = """
import pkgutil, sys
folders = [folder for folder in sys.path if folder.endswith("-packages")]
print(*sorted({one.name for one in pkgutil.iter_modules(folders) if one.name[0] != "_"}))
"""


class Doctor:
    def __init__(self, settings: Settings) -> None:
        self._jobs = settings.jobs
        self._languages = languages_of(settings)
        self._cancel = Event()
        self._setup: Setup | None
        if other_system():  # which has no sandbox. The bots that are tried are arena's own
            settings = replace(settings, sandbox="off")
        try:
            self._setup = Setup(replace(settings.under(DEFAULT_RULES), bots=None), [], Reporter())
        except HostError:  # the self-test says why; the toolchains can still be listed
            self._setup = None

    def languages(self) -> Iterator[tuple[str, str, str]]:
        """The name of each, a verdict (ok, found but not tried, missing, broken) and details."""
        threads = ThreadPoolExecutor(self._jobs)
        try:
            yield from threads.map(self._report, [one for one in self._languages if one.tool])
        finally:
            self._cancel.set()  # after Ctrl-C, do not sit out a long build
            threads.shutdown(cancel_futures=True)

    def python_packages(self) -> list[str] | None:
        """What a Python bot can import beyond the standard library. None if it cannot run."""
        if self._setup is None:
            return None
        sandbox, limits = self._setup.conditions.sandbox, self._setup.conditions.limits
        with tempfile.TemporaryDirectory(prefix="arena-doctor-") as folder:
            (path := Path(folder, "main.py")).write_text(_LIST_PACKAGES)
            program = builds.build(read_submission(path), self._languages, sandbox).program
        if program is None:
            return None
        argv, policy = program.launch.prepare(program.folder, limits, writable=False)
        done = sandbox.run(argv, policy, _LISTING_SECONDS, None)
        return done.output.decode(errors="replace").split() if done.status == 0 else None

    def _report(self, language: Language) -> tuple[str, str, str]:
        name = language.name
        try:  # afresh, which also notices a version manager's new default
            toolchain = whole_toolchain(language, self._languages, fresh=True)
        except (MissingTool, HostError) as error:
            return name, "missing", str(error)
        version = version_line(fill(language.version, toolchain.value_of))
        tool = f"{version} ({toolchain.tool})" if version else toolchain.tool
        try:
            tryout = self._try(language)
        except HostError as error:
            return name, "broken", f"{tool}: {error}"
        if tryout is None:
            return name, "found", f"{tool}; no bot was tried"
        if tryout.build.status == "toolchain_missing":
            return name, "missing", tryout.why_not()
        if not tryout.answered:
            return name, "broken", f"{tool}: {tryout.why_not()}"
        return name, "ok", tool

    def _try(self, language: Language) -> Tryout | None:
        if self._setup is None:
            return None
        with tempfile.TemporaryDirectory(prefix="arena-doctor-") as top:
            folder = Path(top, "sample")
            folder.mkdir()
            if language.name == "jar":
                self._write_jar(folder / "main.jar")
            for name, text in sample_bot(language, self._languages).items():
                (folder / name).write_text(text, encoding="utf-8")
            if not any(folder.iterdir()):
                return None
            bot, conditions = read_submission(folder), self._setup.conditions
            built = builds.build(bot, self._languages, conditions.sandbox, self._cancel)
        return greet(conditions, built)  # `prepare` would remember that it once answered

    def _write_jar(self, path: Path) -> None:
        java = self._try(self._languages["java"])
        program = java.build.program if java else None
        if classes := program and sorted(program.folder.glob("*.class")):
            with zipfile.ZipFile(path, "w") as jar:  # a ZipInfo has a fixed date
                jar.writestr(zipfile.ZipInfo("META-INF/MANIFEST.MF"), "Main-Class: Main\n")
                for file in classes:
                    jar.writestr(zipfile.ZipInfo(file.name), file.read_bytes())


def sample_bot(language: Language, languages: builds.Languages) -> dict[str, str]:
    """The sources of the starter, or else the language's sample. An unknown language has none."""
    if language.markers:
        project = lore()[language.name].sample if language.name in lore() else {}
        built = language.builds and sample_bot(languages[language.builds[0]], languages)
        return built | project if built and project else {}
    name = next(filter(None, (shipped_name(f"main{suffix}") for suffix in language.suffixes)), "")
    if name not in MAIN_FILES:
        return lore()[name].sample if name else {}
    files = starter_files(name).items()
    return {file: path.read_text("utf-8") for file, path in files if file != "go.mod"}
