"""Finds an author's own bot beside an untouched starter, as in a handout that was zipped whole."""

import posixpath
from dataclasses import replace
from typing import NamedTuple

from arena.builds.entries import Entries
from arena.builds.languages import Languages
from arena.builds.sources import Sources
from arena.builds.starters import is_untouched_starter, starter_file_names
from arena.submissions.filetypes import is_manifest, suffix_of
from arena.submissions.manifest import Manifest, read_manifest
from arena.submissions.submission import Submission, store
from arena.submissions.tree import Unreadable
from arena.text import printable


class OwnWork(NamedTuple):
    submission: Submission  # as if it had been handed in alone
    folder: str = ""  # where it lay, with a slash at the end
    borrowed: tuple[str, ...] = ()  # files of the starter that stay, but do not start it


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

    kit = _kit(bot, mains)
    homes = set(map(posixpath.dirname, own))
    names = {posixpath.basename(path) for path in bot.files if path not in kit}
    entries = Entries(sources, own, ())
    used = set[str]()
    for main in mains:
        alike = [path for path in own if suffix_of(path) == suffix_of(main)]
        used |= _kit(bot, [main]) & {file for path in alike for file in entries.uses(path)}
    borrowed = {path for path in used if posixpath.basename(path) not in names}
    needed = homes.union(map(posixpath.dirname, borrowed))
    staying = borrowed | {p for p in kit if p not in mains and posixpath.dirname(p) in needed}
    files = [path for path in bot.files if path not in kit or path in staying]

    folder = _folder_of([*own, *staying], mains)
    markers = {marker for language in languages for marker in language.markers}
    if posixpath.basename(folder[:-1]) == "src" or any(
        posixpath.basename(path) in markers and folder.startswith(_parent(path))
        for path in files
        if not path.startswith(folder)
    ):
        folder = ""  # it is only a part of a project
    tree = bot.read_files()
    version, paths = store({p[len(folder) :]: tree[p] for p in files if p.startswith(folder)})
    alone = replace(bot, version=version, files=paths)
    if folder:
        try:
            name = next(filter(is_manifest, paths), None)
            alone = replace(
                alone, manifest=read_manifest(alone.snapshot / name) if name else Manifest()
            )
        except Unreadable as error:
            alone = replace(alone, problem=printable(str(error)))
    return OwnWork(alone, folder, tuple(sorted(path[len(folder) :] for path in staying)))


def _kit(bot: Submission, mains: list[str]) -> set[str]:
    """The starters' main files, and those that came with them."""
    beside = {_parent(main) + name for main in mains for name in starter_file_names(main)}
    return beside.intersection(bot.files).union(mains)


def _own_bots(bot: Submission, mains: list[str], languages: Languages) -> list[str]:
    """What is meant for a bot, even if it is broken. A script that tries the starter is not."""
    sources = Sources(bot.snapshot, [path for path in bot.files if path not in mains], languages)
    kit = _kit(bot, mains)
    entries = Entries(sources, [p for p in sources.candidates() if p not in kit], [bot.stem])
    return [
        path
        for path in entries.ranks
        if not entries.is_set_aside(path)
        and (
            entries.looks_like_a_bot(path)
            or entries.is_prebuilt(path)
            or (suffix_of(path) != ".sh" and entries.has_a_likely_name(path))
            or (sources.is_compiled(path) and sources.has_main(path))
        )
    ]


def _folder_of(own: list[str], mains: list[str]) -> str:
    """The widest folder that has all of `own` and no starter, or else the one that they share."""
    folder = shared = posixpath.commonpath(list(map(posixpath.dirname, own)))
    while (above := posixpath.dirname(folder)) and not any(
        main.startswith(f"{above}/") for main in mains
    ):
        folder = above
    return f"{folder}/" if shared else ""


def _parent(path: str) -> str:
    return path[: path.rfind("/") + 1]
