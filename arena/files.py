"""Small helpers for files: whole writes, locks and safe names."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path


def replace_file(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(text.encode())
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
def locked(lock_file: Path, *, wait: bool = True) -> Iterator[None]:
    """Lets one thread or process in at a time. Without `wait`, raises Busy for the others."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(lock_file).acquire(blocking=wait)
    except Timeout:
        raise Busy from None
    with held:
        yield
