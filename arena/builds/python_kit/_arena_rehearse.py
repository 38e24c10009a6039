"""For a check with no sandbox: a Python bot's folder is read-only, as it will be in the sandbox.

Other files that the sandbox would deny it are only noted. This is a rehearsal, and no protection.
"""

from __future__ import annotations

import errno
import os
import sys

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_SYSTEM = ("/usr", "/etc", "/dev", "/proc", "/sys", "/nix/store", "/System", "/Library")


def _folders(*paths: str) -> tuple[str, ...]:
    return tuple(os.path.normcase(os.path.join(os.path.realpath(path), "")) for path in paths)


def rehearse(notes: str) -> None:
    own, scratch = _folders("."), _folders(os.environ["TMPDIR"])
    readable = own + _folders(sys.prefix, sys.base_prefix, *sys.path, *_SYSTEM)
    seen = set()

    def judge(event: str, details: tuple[object, ...]) -> None:
        if event not in ("open", "os.mkdir") or isinstance(details[0], int):
            return
        name = os.fsdecode(details[0])  # type: ignore[arg-type]
        (path,) = _folders(name)
        if name in (notes, os.devnull) or name.startswith("/dev/std") or path.startswith(scratch):
            return
        if event == "open":
            writes = isinstance(details[2], int) and details[2] & _WRITING != 0
        else:
            writes = not os.path.exists(name)
        if writes and path.startswith(own):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), name)
        is_foreign = not path.startswith(readable) and os.path.isfile(name)
        if (writes or is_foreign) and path not in seen:
            seen.add(path)
            with open(notes, "ab") as file:
                file.write(name.encode(errors="replace") + b"\n")

    sys.addaudithook(judge)


rehearse(os.environ["ARENA_REHEARSAL"])
