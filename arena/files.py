"""Small helpers for files: whole writes, locks and safe names."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from pathlib import Path


def replace_file(path: Path, content: str | bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")  # threads share a process id
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


_LONGEST = 50  # characters, of up to four bytes each


def file_stem(bot: str) -> str:
    """The name itself, if it is harmless. If not, a hash keeps what is left of it unique."""
    safe = re.sub(r"[^\w .+-]", "_", bot[:_LONGEST]).lstrip("_ .+-").rstrip(" .")
    if safe == bot:
        return bot
    return f"{safe or 'bot'}~{sha256(bot.encode()).hexdigest()[:12]}"


class Busy(Exception):
    """Another thread or process holds the lock."""


@contextmanager
def locked(path: Path, *, wait: bool = True, required: bool = True) -> Iterator[None]:
    """Lets one thread or process in at a time. Without `wait`, raises Busy for the others.

    `path` is a lock file, which is made if need be, or a folder, in which nothing is written.
    A lock that is not `required` is done without where there is none, as on some network disks.
    """
    from filelock import FileLock, Timeout, lock_descriptor, unlock_descriptor

    with ExitStack() as held:
        try:
            if path.is_dir():
                folder = os.open(path, os.O_RDONLY)
                held.callback(os.close, folder)
                if not lock_descriptor(folder, blocking=wait):
                    raise Busy
                held.callback(unlock_descriptor, folder)  # closing leaves it with a forked child
            else:
                held.enter_context(FileLock(path).acquire(blocking=wait))
        except Timeout:
            raise Busy from None
        except OSError:
            if required:
                raise
        yield
