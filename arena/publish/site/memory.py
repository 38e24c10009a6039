"""What one site passes on to the next, so that a server reads each stored game only once."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class SiteMemory:
    def __init__(self) -> None:
        self._earlier: dict[Hashable, Any] = {}
        self._used: dict[Hashable, Any] = {}

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._used:
            self._used[key] = self._earlier[key] if key in self._earlier else make()
        value: T = self._used[key]
        return value

    def forget_unused(self) -> None:
        """Drops what nothing has asked for since the last call."""
        self._earlier, self._used = self._used, {}
