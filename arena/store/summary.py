"""What one run on a large store leaves in the cache, so that the next need read only what is new.

It is trusted only while the file is as that run left it: not written, copied or replaced since.
"""

from contextlib import suppress
from pathlib import Path

import msgspec

from arena import cache
from arena.errors import HostError
from arena.store.journal import log_size
from arena.store.model import LineupTally
from arena.version import VERSION

FEWEST_BATCHES = 2000  # a smaller store is read whole in a moment
MOST_LINEUPS = 100_000  # with more, a summary would take too much memory


class Summary(msgspec.Struct, array_like=True):
    """The league's lineups, counting or not, as of one batch."""

    last_batch: int = 0
    lineups: dict[str, tuple[tuple[str, ...], LineupTally]] = {}  # by id, with their versions


def recall_summary(path: Path) -> Summary | None:
    with suppress(HostError, msgspec.DecodeError):  # no cache, or a note of another shape
        stamp, note = _stamp(path), cache.read_note(_key(path)) or b""
        if note.startswith(stamp):
            return msgspec.msgpack.decode(memoryview(note)[len(stamp) :], type=Summary)
    return None


def keep_summary(path: Path, summary: Summary, batches: int) -> None:
    """Call this once the file is closed, while its folder is still locked."""
    if batches >= FEWEST_BATCHES:
        with suppress(HostError, OSError):
            cache.write_note(_key(path), _stamp(path) + msgspec.msgpack.encode(summary))


def _key(path: Path) -> str:
    return cache.key_of("summary", path.resolve())


def _stamp(path: Path) -> bytes:
    found = path.stat()
    marks = found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return cache.key_of(VERSION, marks, log_size(path)).encode()
