"""What one run works out from the stored games, kept so that the next need not.

It lies in the cache, where it is private, and serves only the very code that made it.
"""

import pickle
import sys
import zlib
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, TypeVar

import numpy as np

from arena.cache import key_of, read_note, write_note
from arena.errors import HostError
from arena.store.reader import Results
from arena.version import hash_of_code

T = TypeVar("T")


class Memory:
    """A key must hold all that its value depends on, but for the rules and stored games."""

    def __init__(self) -> None:
        self.earlier: dict[Hashable, Any] = {}
        self.used: dict[Hashable, Any] = {}

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self.used:
            self.used[key] = self.earlier[key] if key in self.earlier else make()
        value: T = self.used[key]
        return value

    def forget_unused(self) -> None:
        """Drops what nothing has asked for since the last call."""
        self.earlier, self.used = self.used, {}


@contextmanager
def remembering(results: Results, purpose: str) -> Iterator[Memory]:
    """What the last run used for the same purpose, if games have only been added since."""
    stamp = key_of(code_in_use(), results.checksums("config")).encode()
    key = key_of("memory", results.folder.resolve(), results.stage.name, purpose)
    batches, memory = results.checksums("batches"), Memory()
    with suppress(HostError):  # there may be no cache
        if (note := read_note(key) or b"").startswith(stamp):
            batches_then, values = pickle.loads(memoryview(note)[len(stamp) :])
            if batches.startswith(batches_then):
                memory.earlier = values
    yield memory
    if memory.used:
        with suppress(HostError):
            write_note(key, stamp + pickle.dumps((batches, memory.used)))


@cache
def code_in_use() -> tuple[str, ...]:
    return hash_of_code(), sys.version, np.__version__, zlib.ZLIB_RUNTIME_VERSION
