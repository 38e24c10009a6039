"""Choose a back end: the first that keeps a canary safe."""

import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from arena.errors import ArenaError, HostError, UsageError
from arena.limits import Limits
from arena.sandbox.keeper import landlock
from arena.sandbox.keeper.cleanup import remove_tree
from arena.sandbox.keeper.syscalls import MACHINES, NUMBERS
from arena.sandbox.launch import Sandbox
from arena.sandbox.policy import Policy
from arena.text import unknown

BACKENDS = ("landlock", "bubblewrap")
FORCE = "ARENA_SANDBOX_BACKEND"

# One probe of each mechanism: the file rules, the rule on signals, the filter and its keeper.
_CANARY = """
echo >own || exit
{ read line <"$1"; } 2>/dev/null && echo "it can read outside files"
{ echo >>"$1"; } 2>/dev/null && echo "it can write outside files"
kill -0 "$2" 2>/dev/null && echo "it can signal other processes"
chmod 700 "$1" own 2>/dev/null || true
"""


def open_sandbox(mode: str, private: Sequence[Path] = ()) -> Sandbox:
    """The sandbox for `--sandbox auto` or `off`. Bots can never read what is `private`."""
    if mode == "off":
        return Sandbox("off")
    if mode != "auto":
        raise UsageError(unknown("sandbox", mode, ("auto", "off")))
    failures = []
    for name in candidates():
        try:
            return open_backend(name, private)
        except HostError as error:
            failures.append(f"  {name}: {error}")
    raise ArenaError("\n".join(["No sandbox works here, so no bot was run.", *failures, remedy()]))


def candidates() -> Sequence[str]:
    forced = os.environ.get(FORCE, "").strip().lower()
    if forced and forced not in BACKENDS:
        raise UsageError(unknown(FORCE, forced, BACKENDS))
    return [forced] if forced else BACKENDS


def open_backend(name: str, private: Sequence[Path] = ()) -> Sandbox:
    """One back end, tried on a canary. HostError says why it does not work."""
    if not NUMBERS:
        raise HostError(f"needs 64-bit Python on Linux, on {' or '.join(MACHINES)}")
    try:
        abi = landlock.abi() if name == "landlock" else 0
    except OSError as error:
        raise HostError(f"this kernel does not offer it ({error.strerror})") from error
    sandbox = Sandbox(name, tuple(os.path.realpath(path) for path in private), abi)
    try_canary(sandbox)
    return sandbox


def try_canary(sandbox: Sandbox) -> None:
    root = Path(tempfile.mkdtemp(prefix="arena-canary-"))
    try:
        canary, folder = root / "canary", root / "bot"
        canary.write_text("secret\n")
        folder.mkdir()
        argv = ["/bin/sh", "-c", _CANARY, "sh", str(canary), str(os.getpid())]
        finished = sandbox.run(argv, Policy(folder, Limits(), writable=True), seconds=10)
        complaints = finished.output.decode(errors="replace").splitlines()
        if canary.stat().st_mode & 0o100:
            complaints.append("it can change the mode of outside files")
        if not finished.status and not (folder / "own").stat().st_mode & 0o100:
            complaints.append("it cannot change the mode of its own files")
        if complaints or finished.status:
            detail = "; ".join(complaints) or f"exit status {finished.status}"
            raise HostError(f"a test program failed: {detail}")
    finally:
        remove_tree(str(root))


def remedy() -> str:
    if sys.platform != "linux":
        fix = "Run arena in a Linux virtual machine or container (see docs/sandbox.md)."
    else:
        fix = (
            "Use Linux 5.13 or later with Landlock enabled, or install bubblewrap and allow user "
            "namespaces. Both need ptrace: kernel.yama.ptrace_scope at most 1, and no debugger "
            "following arena's children."
        )
    if os.environ.get(FORCE):
        fix = f"Unset {FORCE} to try every back end. {fix}"
    return f"{fix}\nFor bots that you trust as your own code, pass --sandbox off."
