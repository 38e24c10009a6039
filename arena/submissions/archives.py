"""Zip and tar archives, in memory. Imported only when there is one to read or to make."""

import io
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import IO, cast

from arena.submissions.filetypes import clean_name, decode, is_source, repair
from arena.submissions.tree import (
    MAX_BYTES,
    MAX_LISTED,
    MAX_PATH_BYTES,
    Member,
    Tree,
    Unreadable,
    check_count,
    check_size,
    collect,
)

_MAX_TAR_STREAM = 4 * MAX_BYTES  # litter is skipped, but has to be decompressed to get past it
_MAX_TAR_HEADER = 8 * 1024
_COMPRESSIONS = {"gzip": b"\x1f\x8b", "bz2": b"BZh.1AY&SY", "lzma": b"\xfd7zXZ"}
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_UTF_8_NAMES = 0x800
_ENCRYPTED = 0x1
# The standard's own comes first. Then those of Windows' console, and those of its desktop.
_CODE_PAGES = (
    *("cp437", "cp850", "cp852", "cp866", "cp857", "cp737", "cp775", "cp862", "cp720", "cp874"),
    *("gbk", "cp932", "cp949", "cp950", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1258"),
)
_NAME_PART = r"[\w\x80-\U0010ffff]{2,}"
_NAMES_SAMPLED = 100
_REPACK = "Pack it again as an ordinary .zip or .tar.gz."


def read_archive(name: str, data: bytes) -> Tree:
    """Goes by the content, as a .zip is often a renamed .tar.gz."""
    if data.startswith((b"Rar!", b"7z\xbc\xaf")):
        raise Unreadable(f"{name} is a RAR or 7-Zip archive. {_REPACK}")
    try:
        return _read_zip(data) if data.startswith(b"PK") else _read_tar(data)
    except (Unreadable, MemoryError):
        raise
    except Exception as error:  # on damaged input these libraries raise a dozen unrelated types
        words = str(error).partition("\n")[0][:100] or type(error).__name__
        raise Unreadable(f"{name} is damaged or not an archive ({words}). {_REPACK}") from error


def _read_zip(data: bytes) -> Tree:
    check_count(data.count(b"PK\x01\x02"), MAX_LISTED)  # before zipfile parses every entry
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        tree = collect(zip_members(archive))
        code_page = _code_page(archive, tree)
        return tree if code_page == _CODE_PAGES[0] else collect(zip_members(archive, code_page))


def zip_members(archive: zipfile.ZipFile, code_page: str = _CODE_PAGES[0]) -> list[Member]:
    """Lists the files and links. `code_page` is for names that are not in Unicode."""
    members = []
    for info in archive.infolist():
        name = info.filename if info.flag_bits & _UTF_8_NAMES else _reread(info.filename, code_page)
        path = name.replace("\\", "/")
        if path.endswith("/"):
            continue
        if stat.S_ISLNK(info.external_attr >> 16):
            try:
                target = _unzip(archive, info, MAX_PATH_BYTES).decode(errors="surrogateescape")
            except (Unreadable, zipfile.BadZipFile, zlib.error, EOFError):
                target = "/"  # which `collect` refuses
            members.append(Member(path, link=_beside(path, target)))
        else:
            read = partial(_unzip, archive, info, info.file_size)
            members.append(Member(path, info.file_size, read))
    return members


def unmarked_names(archive: zipfile.ZipFile) -> list[str]:
    """Those that are not marked as Unicode, which zipfile has read as cp437."""
    return [info.filename for info in archive.infolist() if not info.flag_bits & _UTF_8_NAMES]


def _reread(name: str, code_page: str) -> str:
    for encoding in ("utf-8", code_page):  # macOS writes UTF-8 without saying so
        with suppress(UnicodeError):
            return name.encode("cp437").decode(encoding)
    return name


def _code_page(archive: zipfile.ZipFile, tree: Tree) -> str:
    """The one in which the bot's source spells most of its files' names.

    Windows writes names in the machine's own code page, and does not say which that is. A name
    that no source uses does no harm, so the standard reading stands, and with it the bot's hash.
    """
    foreign = [name for name in unmarked_names(archive) if not name.isascii()][:_NAMES_SAMPLED]
    if not foreign:
        return _CODE_PAGES[0]
    code = b"\n".join(repair(path, data) for path, data in tree.items() if is_source(path))
    words = set(re.findall(_NAME_PART, clean_name(decode(code))))

    def names_used(code_page: str) -> int:
        paths = "/".join(clean_name(_reread(name, code_page)) for name in foreign)
        return sum(not word.isascii() for word in words.intersection(re.findall(_NAME_PART, paths)))

    return max(_CODE_PAGES, key=names_used)


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo, size: int) -> bytes:
    if info.flag_bits & _ENCRYPTED:
        raise Unreadable("The archive has a password. Pack it again without one.")
    # zipfile puts no bound on what one block of any other method expands to.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable(f"The archive uses an unusual compression method. {_REPACK}")
    with archive.open(info) as file:
        return file.read(size)


def _read_tar(data: bytes) -> Tree:
    stream = _TarStream(_decompress(data))
    with tarfile.open(fileobj=cast(IO[bytes], stream), mode="r:", encoding="utf-8") as archive:
        members = []
        for count, info in enumerate(archive, start=1):
            check_count(count, MAX_LISTED)
            stream.largest = max(stream.largest, (info.size, info.name))
            if info.issym():
                members.append(Member(info.name, link=_beside(info.name, info.linkname)))
            elif info.islnk():
                members.append(Member(info.name, link=info.linkname))
            elif info.issparse() or info.size < 0:
                raise Unreadable(f"The archive holds a sparse file. {_REPACK}")
            elif info.isfile():
                members.append(Member(info.name, info.size, partial(stream.extract, info)))
        if any(stream.last_read):  # tarfile takes a damaged header for the end of the archive
            raise tarfile.ReadError("a header is damaged")
        return collect(members)


def _decompress(data: bytes) -> io.BufferedIOBase:
    for module, magic in _COMPRESSIONS.items():  # a Python may have been built without one
        if re.match(magic, data, re.DOTALL):
            return cast(io.BufferedIOBase, import_module(module).open(io.BytesIO(data)))
    return io.BytesIO(data)


def _beside(path: str, target: str) -> str:
    return posixpath.join(posixpath.dirname(path), target)


class _TarStream:
    """Bounds the work that tarfile does while it lists: it trusts every size in a header."""

    def __init__(self, file: io.BufferedIOBase) -> None:
        self._file = file
        self._header_bytes = 0
        self.last_read = b""
        self.largest = 0, ""  # the size and name of a member

    def tell(self) -> int:
        return self._file.tell()

    def seek(self, position: int) -> int:
        if position < self.tell():
            raise tarfile.ReadError("a header points backwards")
        if position > _MAX_TAR_STREAM:
            check_size(position, self.largest[1])
        return self._file.seek(position)

    def read(self, size: int) -> bytes:
        self._header_bytes += size
        if not 0 <= size <= _MAX_TAR_HEADER or self._header_bytes > MAX_BYTES:
            raise tarfile.ReadError("a header is too long")
        header = self.last_read = self._file.read(size)
        if b"0" * 64 in header.translate(_DIGITS_AS_ZEROS):  # tarfile takes quadratic time on these
            raise tarfile.ReadError("a header holds an endless number")
        return header

    def extract(self, info: tarfile.TarInfo) -> bytes:
        self._file.seek(info.offset_data)
        return self._file.read(info.size)


def zipped(tree: Tree, top: str = "", compress: bool = True) -> bytes:
    """With `top`, the archive's one folder has that name."""
    archive = io.BytesIO()
    with zipfile.ZipFile(
        archive, "w", zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    ) as packed:
        for path, data in sorted(tree.items()):
            packed.writestr(posixpath.join(top, path), data)
            packed.filelist[-1].external_attr = (stat.S_IFREG | 0o644) << 16  # and not 0o600
    return archive.getvalue()
