"""A whole class's download, zipped or unpacked. One hand-in at a time is read into memory."""

import io
import os
import posixpath
import re
import time
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from arena.decoding import encoding_of
from arena.errors import UsageError
from arena.submissions.archives import unmarked_names, zip_members
from arena.submissions.filetypes import clean_name, is_litter
from arena.submissions.tree import MAX_BYTES, Member, Tree, Unreadable, collect
from arena.submissions.unpacking import read_file, read_folder

MAX_ENTRIES = 500_000  # of a zip, where cloned repositories bring their .git folders
MAX_ZIP_READ = 2 * MAX_BYTES
_LINK = "It is a link, which could lead anywhere. Hand in a copy."
_TOO_MANY = f"The download lists over {MAX_ENTRIES:,} files. Download it in parts."
_CODE_PAGES = ("cp437", "cp1252", "cp850", "cp852", "cp1250", "cp866", "cp1251")


class Item(NamedTuple):
    """A file or folder of the download."""

    name: str
    path: str  # from the top of the download, as it is spelled there
    is_folder: bool


@contextmanager
def _failures_as_unreadable() -> Iterator[None]:
    try:
        yield
    except (Unreadable, MemoryError):
        raise
    except Exception as error:
        words = getattr(error, "strerror", None) or str(error).partition("\n")[0][:100]
        raise Unreadable(f"Its files cannot be read ({words}). Download them again.") from error


class Download(ABC):
    top: Path | None = None  # if it is a folder on the disk

    @cached_property
    @abstractmethod
    def date(self) -> int:
        """That of its newest file, in seconds. A later download has a later one."""

    def items(self, folder: str = "") -> list[Item]:
        """What lies directly in `folder`, without what tools leave behind."""
        return [
            Item(clean_name(name), posixpath.join(folder, name), is_folder)
            for name, is_folder in sorted(self.listing(folder).items())
            if not is_litter(name)
        ]

    @_failures_as_unreadable()
    def read_files(self, files: Mapping[str, Item]) -> Tree:
        """Each under the name that `files` gives it."""
        return collect([self._file(f.path)._replace(path=name) for name, f in files.items()])

    def read(self, file: Item) -> bytes:
        return self.read_files({"file": file})["file"]

    @abstractmethod
    def listing(self, folder: str) -> dict[str, bool]:
        """Every name in `folder`, and whether it is a folder's."""

    @abstractmethod
    def read_folder(self, path: str) -> Tree: ...

    @abstractmethod
    def _file(self, path: str) -> Member: ...


@contextmanager
def open_download(path: Path) -> Iterator[Download]:
    if path.is_dir():
        yield _Folder(path)
        return
    if not path.is_file():
        raise UsageError(f"There is no file or folder {path}. Check the path.")
    with _BoundedFile(io.FileIO(path)) as file:
        try:
            archive = zipfile.ZipFile(file)
        except UsageError:
            raise
        except Exception as error:  # zipfile raises many unrelated types on damaged input
            raise UsageError(
                f"{path} is not a zip, or is damaged. Download it again, "
                "or unpack it yourself and give the folder."
            ) from error
        if len(archive.infolist()) > MAX_ENTRIES:
            raise UsageError(_TOO_MANY)
        yield _Zip(archive)


def _code_page(archive: zipfile.ZipFile) -> str:
    """Of the names. A zip that Windows made does not say."""
    sample = b" ".join(name.encode("cp437", "replace") for name in unmarked_names(archive)[:5000])
    words = dict.fromkeys(re.findall(rb"[A-Za-z]*[\x80-\xff][A-Za-z\x80-\xff]*", sample))
    return encoding_of(b" ".join(words), _CODE_PAGES)


class _Folder(Download):
    def __init__(self, top: Path) -> None:
        self.top: Path = top

    def listing(self, folder: str) -> dict[str, bool]:
        with os.scandir(self.top / folder) as entries:
            return {entry.name: entry.is_dir() for entry in entries}

    @cached_property
    def date(self) -> int:
        dates = [0.0]
        for folder, inner, files in os.walk(self.top):
            inner[:] = [name for name in inner if not is_litter(name)]
            dates += [Path(folder, name).lstat().st_mtime for name in files if not is_litter(name)]
        return int(max(dates)) // 2 * 2  # a zip is no more exact

    @_failures_as_unreadable()
    def read_folder(self, path: str) -> Tree:
        return read_folder(self._unlinked(path))

    def _file(self, path: str) -> Member:
        file = self._unlinked(path)
        return Member(path, file.stat().st_size, partial(read_file, str(file)))

    def _unlinked(self, path: str) -> Path:
        if (self.top / path).resolve() != self.top.resolve() / path:
            raise Unreadable(_LINK)
        return self.top / path


class _Zip(Download):
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, members = archive, zip_members(archive, _code_page(archive))
        self._members = {member.path.removeprefix("./"): member for member in members}
        self._folders = {"": list(self._members)}  # the paths under each folder listed so far

    @cached_property
    def date(self) -> int:
        newest = max(info.date_time for info in self._archive.infolist() if not info.is_dir())
        # Some programs write 1980 for every file.
        return int(time.mktime((*newest, 0, 0, -1)) if newest[0] > 2000 else time.time()) // 2 * 2

    def listing(self, folder: str) -> dict[str, bool]:
        names: dict[str, bool] = {}
        inner: dict[str, list[str]] = {}
        for path in self._folders[folder]:
            name, slash, _ = path[len(folder) + bool(folder) :].partition("/")
            if not name:  # the path starts with a slash, so it is shown whole and never opened
                names[path] = False
            elif slash:
                names[name] = True
                inner.setdefault(posixpath.join(folder, name), []).append(path)
            else:
                names.setdefault(name, False)
        self._folders |= inner
        return names

    @_failures_as_unreadable()
    def read_folder(self, path: str) -> Tree:
        members = []
        for inner in self._folders[path]:
            member = self._members[inner]._replace(path=inner[len(path) + 1 :])
            if member.link is not None:
                target = posixpath.normpath(member.link)
                is_inside = target.startswith(f"{path}/")
                member = member._replace(link=target[len(path) + 1 :] if is_inside else "..")
            members.append(member)
        return collect(members)

    def _file(self, path: str) -> Member:
        if self._members[path].link is not None:
            raise Unreadable(_LINK)
        return self._members[path]


class _BoundedFile(io.BufferedReader):
    """zipfile reads a zip's whole list of files at once, however long the zip says that it is."""

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > MAX_ZIP_READ:
            raise UsageError(_TOO_MANY)
        return super().read(size)
