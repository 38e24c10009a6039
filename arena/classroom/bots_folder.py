"""The files of an assignment's bots folder: the bots in place, and every attempt beside them."""

import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, count
from pathlib import Path

from arena.classroom.words import WITH_VOWEL_SIGNS
from arena.submissions import read_submission
from arena.submissions.filetypes import clean_name, is_clutter, is_set_aside, stem_of
from arena.submissions.register import Register, Student
from arena.submissions.swap import ARCHIVE, put_in_place
from arena.submissions.tree import Tree, Unreadable, version_of
from arena.submissions.unpacking import read_folder, write_tree
from arena.text import name_key

ATTEMPTS = "_attempts"  # a tournament skips names that start with _


class BotsFolder:
    """Whoever changes it holds its lock."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._entries: dict[str, list[Path]] = {}
        for entry in sorted(path.iterdir()):
            is_note = entry.suffix and is_clutter(entry.name) and entry.is_file()
            if not (is_set_aside(entry.name) or is_note):
                name = clean_name(entry.name if entry.is_dir() else stem_of(entry.name))
                self._entries.setdefault(name_key(name), []).append(entry)

    def entries(self, name: str) -> list[Path]:
        """What stood under a bot's name when the folder was opened."""
        return self._entries.get(name_key(name), [])

    def digest_of(self, name: str) -> str | None:
        entries = self.entries(name)
        tree = _read(entries[0]) if len(entries) == 1 else None
        return None if tree is None else version_of(tree)

    def kept_in(self, digest: str) -> Path:
        return self.path / ATTEMPTS / re.sub(r"\W", "_", digest[:16] or "_")

    def kept(self, digest: str) -> Tree | None:
        tree = _read(self.kept_in(digest))
        return tree if tree is not None and version_of(tree) == digest else None

    def keep(self, tree: Tree) -> str:
        """Returns the digest. Half a copy does not match it, so the next import writes it again."""
        digest = version_of(tree)
        if self.kept(digest) is None:
            shutil.rmtree(self.kept_in(digest), ignore_errors=True)
            write_tree(tree, self.kept_in(digest))
        return digest

    def install(self, name: str, tree: Tree) -> Path | None:
        """Returns where the version before is kept."""
        old = self.entries(name)
        if len(old) == 1 and (before := _read(old[0])):
            self.keep(before)  # an earlier release kept no copy, and it may count again
        return put_in_place(partial(write_tree, tree), self.path / name, old, name)

    def set_aside(self, name: str) -> Path:
        archive = self.path / ARCHIVE / name
        archive.mkdir(parents=True, exist_ok=True)
        backup = Path(tempfile.mkdtemp(prefix="set-aside-", dir=archive))
        for entry in self.entries(name):
            if tree := _read(entry):
                self.keep(tree)
            entry.rename(backup / entry.name)
        return backup

    def new_names(
        self, students: Sequence[Student], everybody: Sequence[Student], register: Register
    ) -> Iterator[str]:
        """A free name for each. An id is only added where needed, since names may be published."""
        imported = register.by_name()
        others = [
            read_submission(path).name
            for name, paths in self._entries.items()
            if name not in imported
            for path in paths
            if not path.is_symlink()
        ]
        taken = {*imported, *self._entries, *map(name_key, others)}
        wanted = Counter(map(plain_name, everybody))
        for student in students:
            plain = plain_name(student)
            with_id = f"{plain}-{_slug(student.id)[:15]}".rstrip("-")
            numbered = map(f"{with_id}-{{}}".format, count(2))
            names = chain([with_id] if wanted[plain] > 1 else [plain, with_id], numbered)
            name = next(name for name in names if name_key(name) not in taken)
            taken.add(name_key(name))
            yield name


def plain_name(student: Student) -> str:
    return _slug(student.name) or "student"


def _slug(text: str) -> str:
    return re.sub(rf"[^\w{WITH_VOWEL_SIGNS}]+", "-", clean_name(text).lower())[:28].strip("-_")


def _read(folder: Path) -> Tree | None:
    if os.path.isdir(folder) and not folder.is_symlink():
        with suppress(Unreadable, OSError):
            return read_folder(folder)
    return None
