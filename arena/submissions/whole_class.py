"""Tells the hand-ins of a whole class from one bot's project, by their layout.

A class is a course system's download, two or more archives, or three or more folders with a bot in
each. A source, a project file or a folder such as src beside them makes them one project.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from arena.submissions import course_names, filetypes
from arena.submissions.filetypes import is_archive, is_document, is_source, stem_of, suffix_of
from arena.text import listed, name_key, printable

USE_IMPORT = "`arena import` makes a bot of each hand-in in it"
# A bot's own folders could be named as Canvas's files are, and its files as Gradescope's folders.
_NEVER = {"canvas": "folder", "gradescope": "file"}
_BESIDE_HAND_INS = (".txt", ".csv", ".xlsx", ".html", ".yml")
_PROJECT_FOLDER = (
    r"(?i)src|source|lib|app|cmd|(?:my_?)?bots?|(?:test|tool|script|example|opponent)s?"
    r"|sparring|old|v\d+"
)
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
    for system, pattern in course_names.PATTERNS.items():
        named = [re.fullmatch(pattern, top) for top in tops if tops[top] != _NEVER.get(system)]
        parts = [match.groupdict() for match in named if match]
        if len(parts) == len(tops) and len({(one.get("who"), one.get("id")) for one in parts}) > 1:
            return f"a download from {system.capitalize()}"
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
    bots = [top for top, paths in folders.items() if _is_a_hand_in(folder, paths)]
    # Two folders may be a bot and its opponent, and archives beside one its older versions.
    least = 2 if not folders else 5 if len(bots) == 1 else 3
    is_a_class = len(archives) + len(bots) >= least and 2 * len(bots) >= len(folders)
    return listed(sorted(archives + bots), 3) if is_a_class else None


def _is_a_hand_in(folder: Path, paths: Sequence[str]) -> bool:
    has_main = any(stem_of(path).lower() in ("main", "bot") for path in paths)
    if has_main or all(map(is_archive, paths)):
        return True
    texts = []
    for path in paths:
        if not (filetypes.is_clutter(path) or is_document(path)):
            with (folder / path).open("rb") as file:
                texts.append(file.read(_SCANNED_BYTES).decode(errors="replace"))
    return filetypes.looks_like_a_bot(*texts)
