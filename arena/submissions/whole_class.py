"""Tells the hand-ins of a whole class from one bot's project, by their layout."""

import re
from collections.abc import Sequence
from pathlib import Path

from arena.submissions import course_names, filetypes
from arena.submissions.filetypes import is_archive, is_document, is_source, stem_of, suffix_of
from arena.text import listed, name_key, printable

USE_IMPORT = "`arena import` makes a bot of each hand-in in it"
# With whether a hand-in must be a file or a folder, where a bot's own could have such a name.
_EXPORTS = {
    "Canvas": (course_names.CANVAS, "file"),
    "Moodle": (course_names.MOODLE, None),
    "Blackboard": (course_names.BLACKBOARD, None),
    "Brightspace": (course_names.BRIGHTSPACE, None),
    "Gradescope": (course_names.GRADESCOPE, "folder"),
}
_BESIDE_HAND_INS = (".txt", ".csv", ".xlsx", ".html", ".yml")
_PROJECT_FOLDER = (
    r"(?i)src|source|lib|app|cmd|(?:my_?)?bots?|(?:test|tool|script|example|opponent)s?"
    r"|sparring|old|v\d+"
)
_LEAST_FOLDERS = 3  # two may well be a bot and its opponent
_SCANNED_BYTES = 64 << 10


def why_a_class(folder: Path, files: Sequence[str], own_name: str) -> str | None:
    """The reason to refuse these files, which have no bot.toml at the top, if there is one."""
    if len(files) < 2:
        return None
    if found := _course_export(files) or _many_hand_ins(folder, files, own_name):
        return printable(
            f"It holds the work of a whole class ({found}), not one bot. {USE_IMPORT}."
        )
    return None


def _course_export(files: Sequence[str]) -> str | None:
    # Data files may have any name, so it takes programs to make a class.
    work = [path for path in files if is_source(path) or is_archive(path)] or files
    tops = {path.partition("/")[0]: "folder" if "/" in path else "file" for path in work}
    for system, (pattern, kind) in _EXPORTS.items():
        named = [re.fullmatch(pattern, top) for top in tops if kind in (None, tops[top])]
        parts = [match.groupdict() for match in named if match]
        if len(parts) == len(tops) and len({(one.get("who"), one.get("id")) for one in parts}) > 1:
            return f"a download from {system}"
    return None


def _many_hand_ins(folder: Path, files: Sequence[str], own_name: str) -> str | None:
    """A folder or archive for each student, and nothing above them that makes a project."""
    archives: list[str] = []
    folders: dict[str, list[str]] = {}
    for path in files:
        top, slash, _ = path.partition("/")
        if top.startswith("."):
            continue
        if slash:
            folders.setdefault(top, []).append(path)
        elif is_archive(top):
            archives.append(top)
        elif not (is_document(top) or suffix_of(top) in _BESIDE_HAND_INS):
            return None
    if any(
        re.fullmatch(_PROJECT_FOLDER, top) or name_key(top) == name_key(own_name) for top in folders
    ):
        return None
    least = _LEAST_FOLDERS if folders else 2
    if len(archives) + len(folders) < least:
        return None
    bots = [top for top, paths in folders.items() if _is_a_hand_in(folder, paths)]
    found = sorted(archives + bots)
    # One bot's folder beside archives of its data or older versions is no class.
    if len(found) < least or 2 * len(bots) < len(folders) or (len(bots) == 1 and len(archives) < 4):
        return None
    return listed(found, 3)


def _is_a_hand_in(folder: Path, paths: Sequence[str]) -> bool:
    if any(stem_of(path).lower() in ("main", "bot") for path in paths) or all(
        map(is_archive, paths)
    ):
        return True
    texts = []
    for path in paths:
        if not (filetypes.is_clutter(path) or is_document(path)):
            with (folder / path).open("rb") as file:
                texts.append(file.read(_SCANNED_BYTES).decode(errors="replace"))
    return filetypes.looks_like_a_bot(*texts)
