"""Builds a submission once, in the sandbox, and keeps the result."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event

import msgspec

from arena import cache
from arena.builds.build_dir import TooBig, build_dir, keep, watching_disk
from arena.builds.causes import explain_build
from arena.builds.entry.starters import is_untouched_starter
from arena.builds.languages import Languages
from arena.builds.languages.python import with_package_at_top
from arena.builds.launch import Launch, Program
from arena.builds.logs import without_paths
from arena.builds.recipe import NothingBuilt, Recipe
from arena.builds.toolchains import MissingTool
from arena.errors import HostError
from arena.limits import Limits
from arena.sandbox import Finished, Sandbox, other_system
from arena.submissions import Start, Submission
from arena.submissions.manifest import KEYS
from arena.submissions.tree import Tree, Unreadable
from arena.text import listed, printable
from arena.version import VERSION

BUILD_SECONDS = 60
BUILD_LIMITS = Limits(memory=2048, processes=64, disk=1024)
# With such a line, a script of arena's own that runs in a build warns the author.
_WARNING = r"(?m)^arena: warning: (.{1,500}).*\n?"
_MAX_WARNINGS = 20
_STATUS = {Unreadable: "unreadable", MissingTool: "toolchain_missing", NothingBuilt: "build_failed"}
_UNDEFINED = (
    r"(?i)undefined(?: reference| symbol|:)|cannot find symbol|unresolved reference|CS0103|CS0246"
)
_FULL_DISK_BYTES = 16 << 20
_HOST_TROUBLE = (
    r"(?i)no space left|quota exceeded|cannot allocate|temporarily unavailable|too many open|killed"
    r"|\] (?:terminated|interrupt)|input/output error|permission denied"
    # A header, library or helper that is missing today may be installed tomorrow.
    r"|: (?:command )?not found|no such file|cannot find -l"
)


@dataclass(frozen=True)
class Build:
    status: str  # ok, unreadable, toolchain_missing or build_failed
    reason: str | None
    log: str
    language: str | None
    program: Program | None
    entry: str | None = None  # the file that starts the bot
    warnings: tuple[str, ...] = ()  # for the author; the log does not repeat them
    hints: str = ""  # what may be the cause, if the program does not start
    start: Start = field(default_factory=Start)  # which gives this build again
    products: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # each with its rank


class _Outcome(msgspec.Struct):
    status: str = "ok"
    reason: str | None = None
    log: str = ""
    made: list[str] = []


def build(
    submission: Submission, languages: Languages, sandbox: Sandbox, cancel: Event | None = None
) -> Build:
    """Safe in several threads or processes at once. Raises HostError, or as `Sandbox.run` does."""
    if submission.problem is not None:
        return Build("unreadable", submission.problem, "", None, None)
    start = submission.start or Start()
    with cache.host_errors():
        if start.package:
            built = build(with_package_at_top(submission, start), languages, sandbox, cancel)
            return replace(built, entry=start.entry, start=start)
        recipe = Recipe(submission, languages, start)
        built = _follow(recipe, sandbox, cancel)
        if built.status != "ok" and not start.by_content:
            other = Recipe(submission, languages, start._replace(by_content=True))
            if other.left_out() != recipe.left_out():
                second = _follow(other, sandbox, cancel)
                # With a broken test out of the way, the second failure is the telling one.
                if second.status == "ok" or set(other.left_out()) - set(recipe.left_out()):
                    built, recipe = second, other
        hints = " ".join(_hints(recipe, built))
    if built.program:
        return replace(built, hints=hints)
    return replace(built, reason=f"{built.reason} {hints}".rstrip())


def _follow(recipe: Recipe, sandbox: Sandbox, cancel: Event | None) -> Build:
    submission = recipe.submission
    program, log, warnings = None, "", []
    if ignored := submission.manifest.ignored:
        log = f"bot.toml: ignored {printable(listed(ignored))}. The keys are {', '.join(KEYS)}.\n"
    try:
        folder, outcome = _cached(recipe, sandbox, cancel)
        status, reason = outcome.status, outcome.reason
        warnings = re.findall(_WARNING, outcome.log)[:_MAX_WARNINGS]
        log += re.sub(_WARNING, "", outcome.log)
        if status == "ok":
            launch = recipe.run(folder, outcome.made)
            program = Program(folder, launch.extended(submission.arguments, submission.variables))
    except (Unreadable, MissingTool, NothingBuilt) as error:
        status, reason = _STATUS[type(error)], printable(str(error))
    language, entry = recipe.language, recipe.entry
    if entry in submission.files and is_untouched_starter(submission.snapshot / entry):
        warnings.append(f"{printable(entry)} is the starter bot, untouched. Edit its `choose`.")
    built = Build(status, reason, log, language, program, entry, tuple(warnings))
    return replace(built, start=recipe.chosen, products=recipe.products)


def _hints(recipe: Recipe, built: Build) -> Iterator[str]:
    if re.search(_UNDEFINED, built.log) and (left_out := recipe.left_out()):
        yield (
            f"Left out as a test or another program: {printable(listed(left_out))}. "
            "Move what the bot needs from there to a file of its own."
        )
    yield from recipe.names_in_another_case()


def is_intact(program: Program) -> bool:
    """Whether the cache still holds the whole of a program. True of one from anywhere else."""
    entry = program.folder.parent
    return entry.parent != cache.cache_folder() / "builds" or cache.is_whole(entry)


def _cached(recipe: Recipe, sandbox: Sandbox, cancel: Event | None) -> tuple[Path, _Outcome]:
    launch = recipe.build()
    version, adapted = recipe.submission.version, (recipe.proper_names, recipe.mended_for)
    key = cache.key_of(VERSION, version, launch, adapted, sandbox.name)
    target = cache.cache_folder() / "builds" / f"{version[: cache.OF_VERSION]}{key}"
    if not (outcome := _read_outcome(target)):
        with cache.entry_lock(target):
            outcome = _read_outcome(target)  # another run may have made it meanwhile
            outcome = outcome or _make(recipe.adapted(), launch, sandbox, target, cancel)
    return target / "bot", outcome


def _read_outcome(target: Path) -> _Outcome | None:
    if cache.use(target):
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.json.decode((target / "outcome.json").read_bytes(), type=_Outcome)
    return None


def _make(
    tree: Tree, launch: Launch | None, sandbox: Sandbox, target: Path, cancel: Event | None
) -> _Outcome:
    outcome = _Outcome()
    cache.discard(target)
    with build_dir(tree) as folder:
        if launch:
            argv, policy = launch.prepare(folder, BUILD_LIMITS, writable=True)
            with watching_disk(folder.parent, _FULL_DISK_BYTES) as was_full:
                finished = sandbox.run(argv, policy, BUILD_SECONDS, cancel)
            if finished.status and was_full.is_set() and finished.exceeded != "disk":
                raise HostError(
                    f"The disk of {folder.parent.parent} is full, or too small for a build. "
                    "Make room, or set TMPDIR to a folder on another disk."
                )
            outcome = _judge(finished, folder, launch)
            if outcome.status != "ok" and _may_be_the_host(finished, outcome):
                return outcome
        try:
            with cache.filling(target) as draft:
                if outcome.status == "ok":
                    outcome.made, dropped = keep(folder, draft / "bot", BUILD_LIMITS.disk << 20)
                    if dropped:
                        names = printable(listed(dropped))
                        outcome.log += f"Left out {names}: not a file or a link within the bot.\n"
                (draft / "outcome.json").write_bytes(msgspec.json.encode(outcome))
        except TooBig:
            reason = "The build left too many files, or ones too large or deep. Build just the bot."
            return _Outcome("build_failed", reason, outcome.log)
    return outcome


def _judge(finished: Finished, folder: Path, launch: Launch) -> _Outcome:
    output = finished.output.decode(errors="replace")
    log = printable(without_paths(output, folder, launch.readable), multiline=True)
    if finished.exceeded:
        limit = {
            "time": f"{BUILD_SECONDS} s",
            "memory": f"{BUILD_LIMITS.memory} MiB of memory",
            "processes": f"{BUILD_LIMITS.processes} processes",
            "disk": f"{BUILD_LIMITS.disk} MiB of disk",
        }.get(finished.exceeded, finished.exceeded)
        return _Outcome("build_failed", f"The build passed its limit of {limit}. Simplify it.", log)
    if finished.status == 0:
        return _Outcome(log=log)
    return _Outcome(*explain_build(finished.status, log, folder, launch), log)


def _may_be_the_host(finished: Finished, outcome: _Outcome) -> bool:
    """Whether the same build could pass on another day, so that its failure must not be kept."""
    if finished.exceeded:  # only Linux can tell exactly how long it waited for a busy machine
        return finished.exceeded == "time" and other_system() is not None
    if outcome.status == "toolchain_missing":
        return True
    return finished.status < 0 or re.search(_HOST_TROUBLE, outcome.log) is not None
