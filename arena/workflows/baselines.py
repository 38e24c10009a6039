"""The bots that a grading stage plays against, and the copies that it keeps of all who played."""

import os
import posixpath
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from arena.errors import ArenaError, UsageError
from arena.files import drafted, file_stem, remove_drafts
from arena.settings import Settings
from arena.store import Baseline, Results
from arena.submissions import Submission, read_entries, read_submission
from arena.submissions.filetypes import stem_of
from arena.submissions.unpacking import write_tree
from arena.text import name_key
from arena.workflows.progress import Reporter
from arena.workflows.setup import find_bot, shipped_bots

SOURCES = "sources"  # in the results folder


def choose_baselines(
    settings: Settings, stage: Results, reporter: Reporter
) -> dict[Baseline, Submission]:
    """Those that `settings` name, or those that the stage began with."""
    fixed = stage.baselines
    given = read_baselines(settings) if not fixed or "against" in settings.given else {}
    if not fixed:
        return given
    if given and not (len(given) == len(fixed) and all(_is_among(b, fixed) for b in given)):
        began, now = (", ".join(map(_described, each)) for each in (fixed, given))
        raise UsageError(
            f"The stage {stage.stage.name} is graded against {began}, not {now}. "
            "Leave --against out to go on with it, or begin another --stage."
        )
    chosen = {}
    for baseline in fixed:
        found = list(given.values())
        if baseline.shipped:
            path = shipped_bots().get(baseline.name)
            shipped = [read_submission(path)] if path else []
            found += shipped
            if baseline.version not in (bot.version for bot in shipped):
                reporter.warn(
                    f"this arena's {baseline.name} is not the one that the stage "
                    f"{stage.stage.name} began with. The stage goes on with its own copy."
                )
        bot = next((bot for bot in found if bot.version == baseline.version), None)
        if not (bot := bot or kept_copy(stage.folder, baseline.version)):
            raise ArenaError(
                f"The baseline {_described(baseline)} is missing from {stage.folder / SOURCES}. "
                "Restore it from a backup, or give --against the path of that very version."
            )
        chosen[baseline] = replace(bot, name=baseline.name)
    return chosen


def read_baselines(settings: Settings) -> dict[Baseline, Submission]:
    shipped, bots = shipped_bots(), {}
    for typed in settings.baselines:
        # Unlike elsewhere, not even a file of that name in the current folder can stand in.
        if path := shipped.get(name_key(typed)):
            bot = replace(read_submission(path), name=name_key(typed))
        else:
            beside = settings.file.parent / typed if settings.file else Path(typed)
            in_file = beside.exists() and not os.path.exists(typed)
            bot = read_submission(beside if in_file else find_bot(typed))
        bots[bot.version] = Baseline(bot.name, bot.version, path is not None), bot
    names = [name_key(baseline.name) for baseline, _ in bots.values()]
    if twice := [name for name in names if names.count(name) > 1]:
        raise UsageError(f"Two different baselines are named {twice[0]}. Rename one.")
    return dict(bots.values())


def _is_among(given: Baseline, fixed: Sequence[Baseline]) -> bool:
    return any(
        given.version == one.version or (given.shipped and one.shipped and given.name == one.name)
        for one in fixed
    )


def _described(baseline: Baseline) -> str:
    return f"{baseline.name} ({'shipped' if baseline.shipped else baseline.version[:12]})"


def keep_copy(results: Path, bot: Submission) -> None:
    """So that it can play again, for an appeal or for more deals, whatever becomes of its files."""
    folder = _place(results, bot.version)
    if not folder.exists():
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        remove_drafts(folder)
        with drafted(folder) as draft:
            write_tree(bot.read_files(), draft / file_stem(bot.stem))


def forget_copy(results: Path, version: str) -> None:
    shutil.rmtree(_place(results, version), ignore_errors=True)


def kept_copy(results: Path, version: str, entry: str | None = None) -> Submission | None:
    """A hand-in's name may have chosen its `entry`, so the copy goes by that file's name."""
    folder = _place(results, version)
    copies = read_entries(folder, ()) if folder.is_dir() else []
    copy = next((copy for copy in copies if copy.version == version), None)
    return replace(copy, stem=stem_of(posixpath.basename(entry))) if copy and entry else copy


def kept_entry(results: Path, version: str, entry: str | None) -> list[Path]:
    """The kept copy of the file that was started, if there is one."""
    return [copy / entry for copy in _place(results, version).glob("*")] if entry else []


def _place(results: Path, version: str) -> Path:
    return results / SOURCES / version[:12]
