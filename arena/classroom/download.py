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
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from arena.decoding import encoding_of
from arena.errors import UsageError
from arena.submissions.archives import zip_members
from arena.submissions.filetypes import clean_name, is_litter
from arena.submissions.tree import MAX_BYTES, Member, Tree, Unreadable, collect
from arena.submissions.unpacking import read_file, read_folder

MAX_ENTRIES = 500_000  # of a zip, where cloned repositories bring their .git folders
MAX_ZIP_READ = 2 * MAX_BYTES
_UTF_8_NAMES = 0x800
_CODE_PAGES = ("cp437", "cp1252", "cp850", "cp852", "cp1250", "cp866", "cp1251")


class Item(NamedTuple):
    """A file or folder of the download."""

    name: str
    path: str  # from the top of the download, as it is spelled there
    is_folder: bool


class Download(ABC):
    @abstractmethod
    def newest_file(self) -> float:
        """Its date, in seconds. A later download has a later one."""

    @cached_property
    def date(self) -> int:
        return int(self.newest_file()) // 2 * 2  # a zip is no more exact

    def items(self, folder: str = "") -> list[Item]:
        """What lies directly in `folder`, without what tools leave behind."""
        return [
            Item(clean_name(name), posixpath.join(folder, name), is_folder)
            for name, is_folder in sorted(self.listing(folder).items())
            if not is_litter(name, ())
        ]

    def read_folder(self, folder: Item) -> Tree:
        with _failures_as_unreadable():
            return self._folder(folder.path)

    def read_files(self, files: Mapping[str, Item]) -> Tree:
        """Each under the name that `files` gives it."""
        with _failures_as_unreadable():
            return collect([self._file(f.path)._replace(path=name) for name, f in files.items()])

    def read(self, file: Item) -> bytes:
        return self.read_files({"file": file})["file"]

    def on_disk(self, item: Item) -> Path | None:
        return None

    @abstractmethod
    def listing(self, folder: str) -> dict[str, bool]:
        """Every name in `folder`, and whether it is a folder's."""

    @abstractmethod
    def _folder(self, path: str) -> Tree: ...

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
            raise _too_many_files()
        yield _Zip(archive)


def _code_page(archive: zipfile.ZipFile) -> str:
    """Of the names. A zip that Windows made does not say."""
    unmarked = (info.filename for info in archive.infolist() if not info.flag_bits & _UTF_8_NAMES)
    sample = b" ".join(name.encode("cp437", "replace") for name in islice(unmarked, 5000))
    words = dict.fromkeys(re.findall(rb"[A-Za-z]*[\x80-\xff][A-Za-z\x80-\xff]*", sample))
    return encoding_of(b" ".join(words), _CODE_PAGES)


class _Folder(Download):
    def __init__(self, top: Path) -> None:
        self._top = top

    def listing(self, folder: str) -> dict[str, bool]:
        with os.scandir(self._top / folder) as entries:
            return {entry.name: entry.is_dir() for entry in entries}

    def newest_file(self) -> float:
        dates = [0.0]
        for folder, inner, files in os.walk(self._top):
            inner[:] = [name for name in inner if not is_litter(name, ())]
            dates += [
                os.lstat(Path(folder, name)).st_mtime for name in files if not is_litter(name, ())
            ]
        return max(dates)

    def on_disk(self, item: Item) -> Path:
        return self._top / item.path

    def _folder(self, path: str) -> Tree:
        return read_folder(self._unlinked(path))

    def _file(self, path: str) -> Member:
        file = self._unlinked(path)
        return Member(path, file.stat().st_size, partial(read_file, str(file)))

    def _unlinked(self, path: str) -> Path:
        if (self._top / path).resolve() != self._top.resolve() / path:
            raise Unreadable(_LINK)
        return self._top / path


class _Zip(Download):
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, members = archive, zip_members(archive, _code_page(archive))
        self._members = {member.path.removeprefix("./"): member for member in members}
        self._folders = {"": list(self._members)}  # the paths under each folder listed so far

    def newest_file(self) -> float:
        dates = [info.date_time for info in self._archive.infolist() if not info.is_dir()]
        newest = max(dates)
        # Some programs write 1980 for every file.
        return time.mktime((*newest, 0, 0, -1)) if newest[0] > 2000 else time.time()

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

    def _folder(self, path: str) -> Tree:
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


_LINK = "It is a link, which could lead anywhere. Hand in a copy."


class _BoundedFile(io.BufferedReader):
    """zipfile reads a zip's whole list of files at once, however long the zip says that it is."""

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > MAX_ZIP_READ:
            raise _too_many_files()
        return super().read(size)


def _too_many_files() -> UsageError:
    return UsageError(f"The download lists over {MAX_ENTRIES:,} files. Download it in parts.")


@contextmanager
def _failures_as_unreadable() -> Iterator[None]:
    try:
        yield
    except (Unreadable, MemoryError):
        raise
    except Exception as error:
        words = getattr(error, "strerror", None) or str(error).partition("\n")[0][:100]
        raise Unreadable(f"Its files cannot be read ({words}). Download them again.") from error
