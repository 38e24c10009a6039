"""Knows an untouched starter, and finds its author's own bot beside it, as in a zipped handout."""

import posixpath
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arena.builds.entry.candidates import Candidates
from arena.builds.languages import Languages
from arena.builds.sources import Sources
from arena.submissions import Submission, store, with_manifest
from arena.submissions.filetypes import repair, suffix_of
from arena.templates import MAIN_FILES, starter_files

_LARGEST = 32 << 10  # bytes, well above any starter's
_GAME = r"(?m)^class Game\b"  # a handout has the game's file, and a hand-in may be named after it


class OwnWork(NamedTuple):
    submission: Submission  # as if it had been handed in alone
    folder: str = ""  # where it lay, with a slash at the end
    borrowed: tuple[str, ...] = ()  # files of the starter that stay, but do not start it


def is_untouched_starter(entry: Path) -> bool:
    return entry.is_file() and entry.stat().st_size < _LARGEST and _words(entry) in _starters()


@cache
def _starters() -> list[list[bytes]]:
    return [
        _words(starter_files(language, generic)[main])
        for language, main in MAIN_FILES.items()
        for generic in (False, True)
    ]


def _words(path: Path) -> list[bytes]:
    """An editor may change line ends and indentation on its own."""
    return repair("any.py", path.read_bytes()).split()


def own_work(bot: Submission, languages: Languages) -> OwnWork:
    if bot.problem or bot.manifest.run or bot.manifest.build or len(bot.files) < 2:
        return OwnWork(bot)
    sources = Sources(bot.snapshot, bot.files, languages)
    mains = [path for path in sources.candidates() if is_untouched_starter(bot.snapshot / path)]
    own = _own_bots(bot, mains, languages) if mains else []
    if not own:  # of several starters, any will do
        own, mains = mains[:1], mains[1:]
    if not mains:
        return OwnWork(bot)
    borrowed = _borrowed(bot, sources, own, mains)
    left_out = _kit(bot, mains) - borrowed
    files = [path for path in bot.files if path not in left_out]
    folder = _folder_of([*own, *borrowed], mains)
    if _is_part_of_a_project(folder, files, languages):
        folder = ""
    tree = bot.read_files()
    version, paths = store({p[len(folder) :]: tree[p] for p in files if p.startswith(folder)})
    alone = replace(bot, version=version, files=paths)
    if folder:
        read = with_manifest(alone)
        alone = replace(alone, manifest=read.manifest, problem=read.problem)
    return OwnWork(alone, folder, tuple(sorted(path[len(folder) :] for path in borrowed)))


def _kit(bot: Submission, mains: list[str]) -> set[str]:
    """The starters' main files, and those that `arena new` wrote beside them."""
    beside = {
        _parent(main) + name
        for main in mains
        for language, usual in MAIN_FILES.items()
        if suffix_of(usual) == suffix_of(main)
        for name in starter_files(language).keys() - {usual}
    }
    return beside.intersection(bot.files).union(mains)


def _own_bots(bot: Submission, mains: list[str], languages: Languages) -> list[str]:
    """What is meant for a bot, even if it is broken. A script that tries the starter is not."""
    sources = Sources(bot.snapshot, [path for path in bot.files if path not in mains], languages)
    kit = _kit(bot, mains)
    candidates = Candidates(sources, [p for p in sources.candidates() if p not in kit], [bot.stem])
    return [
        path
        for path in candidates.ranks
        if not candidates.is_set_aside(path)
        and (
            candidates.looks_like_a_bot(path)
            or sources.is_prebuilt(path)
            or (
                suffix_of(path) != ".sh"
                and candidates.has_a_likely_name(path)
                and not re.search(_GAME, sources.text(path))
            )
            or (sources.is_compiled(path) and sources.has_main(path))
        )
    ]


def _borrowed(bot: Submission, sources: Sources, own: list[str], mains: list[str]) -> set[str]:
    """The starters' files that an own bot uses, and the helpers beside those or beside it."""
    kit, candidates = _kit(bot, mains), Candidates(sources, own, ())
    own_copies = {posixpath.basename(path) for path in bot.files if path not in kit}
    used = set[str]()
    for main in mains:
        alike = [path for path in own if suffix_of(path) == suffix_of(main)]
        used |= _kit(bot, [main]) & {file for path in alike for file in candidates.uses(path)}
    used = {path for path in used if posixpath.basename(path) not in own_copies}
    homes = set(map(posixpath.dirname, [*own, *used]))
    return used | {path for path in kit.difference(mains) if posixpath.dirname(path) in homes}


def _folder_of(own: list[str], mains: list[str]) -> str:
    """The widest folder that has all of `own` and no starter, or else the one that they share."""
    folder = shared = posixpath.commonpath(list(map(posixpath.dirname, own)))
    while (above := posixpath.dirname(folder)) and not any(
        main.startswith(f"{above}/") for main in mains
    ):
        folder = above
    return f"{folder}/" if shared else ""


def _is_part_of_a_project(folder: str, files: list[str], languages: Languages) -> bool:
    markers = {marker for language in languages for marker in language.markers}
    tops = (_parent(path) for path in files if posixpath.basename(path) in markers)
    is_inside = any(folder.startswith(top) and folder != top for top in tops)
    return is_inside or posixpath.basename(folder[:-1]) == "src"


def _parent(path: str) -> str:
    return path[: path.rfind("/") + 1]
