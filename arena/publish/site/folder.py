"""Replacing a site. Only files that arena wrote, and listed, are ever changed or removed."""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from arena.decoding import decode
from arena.errors import UsageError
from arena.files import digest_of, locked, remove_drafts, replace_file

LISTING = ".arena-site"
_HEADING = "# The files that `arena publish` wrote here, and will replace."
_DRAFT = ".arena-draft"
# The listing may have come back from a shared repository, so it cannot name just any path.
_OUR_PATH = re.compile(r"([a-z]+/)?[a-z0-9][a-z0-9_-]*\.[a-z]+|\.nojekyll")

# What makes each of a site's files, by path: a text, or a long text in pieces.
Files = dict[str, Callable[[], str | Iterable[str]]]


class Draft:
    """The new site. The files that change are out of sight until it is complete."""

    def __init__(self, site: Path, earlier: set[str]) -> None:
        self._site, self.folder = site, site / _DRAFT
        self.earlier = earlier  # the files of the site that it will replace
        self.digests: dict[str, str] = {}  # of all its files, by path
        self.written: list[str] = []

    def keep(self, digests: dict[str, str]) -> bool:
        """Takes over these files, if the earlier site has them all with just these hashes."""
        for path, digest in digests.items():
            if path not in self.earlier or digest_of(self._site / path) != digest:
                return False
        self.digests |= digests
        return True

    def write(self, path: str, text: str | Iterable[str]) -> str:
        """Returns its hash."""
        if isinstance(text, str) and self.keep({path: sha256(text.encode()).hexdigest()}):
            return self.digests[path]
        file, digest = self.folder / path, sha256()
        file.parent.mkdir(exist_ok=True)
        with file.open("wb") as opened:
            for piece in [text] if isinstance(text, str) else text:
                opened.write(data := piece.encode())
                digest.update(data)
        self.written.append(path)
        self.digests[path] = digest.hexdigest()
        return self.digests[path]


@contextmanager
def replacing_site(folder: Path) -> Iterator[Draft]:
    """Files go live in the order written. If the block fails, the folder stays as it was."""
    new_folders = [step for step in (folder, *folder.parents) if not step.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise UsageError(f"{folder} is not a folder. Name a new or empty folder.") from None
    with locked(folder, required=False):
        remove_drafts(folder / LISTING)
        is_new, earlier = not (folder / LISTING).exists(), _earlier_files(folder)
        draft = Draft(folder, earlier)
        try:
            # Listed first, so that whatever a killed run leaves is recognised by the next.
            _list_files(folder, earlier)
            shutil.rmtree(draft.folder, ignore_errors=True)
            draft.folder.mkdir()
            yield draft
            _require_clear_way(folder, list(draft.digests), earlier)
        except BaseException:
            shutil.rmtree(draft.folder, ignore_errors=True)
            if is_new:
                with suppress(OSError):
                    (folder / LISTING).unlink()
                    for step in new_folders:
                        step.rmdir()
            raise
        _go_live(folder, draft, earlier)


def _earlier_files(folder: Path) -> set[str]:
    listing = folder / LISTING
    if listing.is_file():
        lines = decode(listing.read_bytes()).splitlines()
        return set(filter(_OUR_PATH.fullmatch, lines))
    if found := min(os.listdir(folder), default=None):
        raise UsageError(
            f"{folder} is not empty (it holds {found}), and arena did not write it. "
            "Name a new or empty folder. Files that you add after publishing are kept."
        )
    return set()


def _list_files(folder: Path, paths: Iterable[str]) -> None:
    replace_file(folder / LISTING, "\n".join([_HEADING, *sorted(paths), ""]))


def _subfolders(folder: Path, paths: Iterable[str]) -> set[Path]:
    return {folder / name for name in {path.rpartition("/")[0] for path in paths} if name}


def _require_clear_way(folder: Path, paths: list[str], earlier: set[str]) -> None:
    obstacles = [
        subfolder
        for subfolder in _subfolders(folder, [*paths, *earlier])
        if subfolder.is_symlink() or subfolder.is_file()
    ]
    obstacles += [folder / p for p in paths if p not in earlier and os.path.lexists(folder / p)]
    if obstacles:
        raise UsageError(
            f"{min(obstacles)} is in the way of the site, and arena did not write it. "
            "Move it, or name another folder."
        )


def _go_live(folder: Path, draft: Draft, earlier: set[str]) -> None:
    _list_files(folder, earlier.union(draft.written))
    for subfolder in _subfolders(folder, draft.written):
        subfolder.mkdir(exist_ok=True)
    for path in draft.written:
        os.replace(draft.folder / path, folder / path)
    stale = earlier.difference(draft.digests)
    for path in stale:
        (folder / path).unlink(missing_ok=True)
    for subfolder in _subfolders(folder, stale):
        with suppress(OSError):  # unless it is empty
            subfolder.rmdir()
    _list_files(folder, draft.digests)
    shutil.rmtree(draft.folder)
