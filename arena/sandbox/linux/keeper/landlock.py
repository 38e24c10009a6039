"""Landlock rulesets: which files a process may open, and whom it may signal."""

import os
import stat
import struct
import time

from .kernel import call, system_call
from .syscalls import NUMBERS

# The versions of Landlock that first control these. Before them, the filter and the keeper must.
RENAME_ABI = 2  # before it, no file may move to another folder
TRUNCATE_ABI = 3
SIGNAL_ABI = 6

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_CHAR, _MAKE_SOCKET, _MAKE_BLOCK = 1 << 6, 1 << 9, 1 << 11
_TRUNCATE = 1 << 14
_READ = _EXECUTE | _READ_FILE | _READ_DIR
_WRITE = ~(_MAKE_CHAR | _MAKE_SOCKET | _MAKE_BLOCK)
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_SCOPE_SOCKETS_AND_SIGNALS = 3
_ASK_VERSION = 1
_PATH_BENEATH = 1
_SYSTEM_FOLDERS = ("", "/usr", "/etc", "/dev")
_KEPT_SECONDS = 1.0


def abi() -> int:
    """The kernel's version of Landlock. Raises OSError where there is none."""
    return call("landlock_create_ruleset", 0, 0, _ASK_VERSION)


class Rulesets:
    """Most of a program's rules are for the system's own paths, which are kept open for the next.

    They are not kept for long, since an update may replace a file such as /etc/ld.so.cache.
    """

    def __init__(self) -> None:
        self._kept: dict[str, tuple[int, bytes]] = {}  # by path: a descriptor, and its rule
        self._kept_since = 0.0

    def make(
        self, version: int, readable: list[str], writable: list[str], listable: list[str]
    ) -> int:
        """A descriptor for landlock_restrict_self, using only what that version of Landlock has."""
        if (now := time.monotonic()) > self._kept_since + _KEPT_SECONDS:
            self._kept_since = now
            while self._kept:
                os.close(self._kept.popitem()[1][0])
        handled = (1 << {1: 13, 2: 14}.get(version, 15)) - 1
        scopes = _SCOPE_SOCKETS_AND_SIGNALS if version >= SIGNAL_ABI else 0
        attributes = struct.pack("QQQ", handled, 0, scopes)
        rules = call("landlock_create_ruleset", attributes, len(attributes), 0)
        add_rule = NUMBERS["landlock_add_rule"]
        try:
            for path in readable:
                if kept := self._kept.get(path):
                    system_call(add_rule, rules, _PATH_BENEATH, kept[1], 0)
                else:
                    self._allow(rules, path, _READ, path.rpartition("/")[0] in _SYSTEM_FOLDERS)
            for path in listable:
                self._allow(rules, path, _READ_DIR, keep=False)
            for path in [*writable, os.devnull]:
                self._allow(rules, path, _WRITE & handled, keep=False)
        except OSError:
            os.close(rules)
            raise
        return rules

    def _allow(self, rules: int, path: str, rights: int, keep: bool) -> None:
        try:
            target = os.open(path, os.O_PATH)
        except (FileNotFoundError, PermissionError):
            return  # out of reach without any rule
        try:
            if not stat.S_ISDIR(os.fstat(target).st_mode):
                rights &= _FILE_RIGHTS
            rule = struct.pack("=Qi", rights, target)
            call("landlock_add_rule", rules, _PATH_BENEATH, rule, 0)
            if keep:
                self._kept[path] = target, rule
        finally:
            if not (keep and path in self._kept):
                os.close(target)
