"""The back ends, and the choice among them: the first that keeps a canary safe."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from arena.errors import ArenaError, HostError, UsageError
from arena.limits import Limits
from arena.sandbox import FORCE, TRUSTED_BOTS
from arena.sandbox.interface import Sandbox
from arena.sandbox.linux import host, seccomp
from arena.sandbox.linux.fork_server import server_for
from arena.sandbox.linux.keeper import landlock
from arena.sandbox.linux.keeper.child import PASSED_FILTER, PASSED_STREAMS
from arena.sandbox.linux.keeper.kernel import can_list_children
from arena.sandbox.linux.keeper.syscalls import MACHINE, MACHINES, NUMBERS
from arena.sandbox.linux.keeper.wire import StartOrder
from arena.sandbox.linux.process import LinuxProcess
from arena.sandbox.linux.view import DEVICES, View, is_within, view
from arena.sandbox.policy import MIB, THREAD_BYTES, Policy
from arena.text import unknown

BACKENDS = ("landlock", "bubblewrap")

# One probe of each mechanism: the file rules, the rule on signals, the filter and its keeper.
# It uses its own files first, since on some file systems Landlock's rules allow nothing.
_CANARY = """
echo >own && read line <own && echo >"$TMPDIR/own" || exit
{ read line <"$1"; } 2>/dev/null && echo "it can read outside files"
{ echo >>"$1"; } 2>/dev/null && echo "it can write outside files"
kill -0 "$2" 2>/dev/null && echo "it can signal other processes"
chmod 700 "$1" own 2>/dev/null || true
"""
# Runs inside bubblewrap, and moves the program's streams to where they belong.
_ENTER = 'unset PWD; exec <&{0} >&{1} 2>&{2} {0}<&- {1}>&- {2}>&-; exec "$@"'.format(
    *PASSED_STREAMS
)
_REMEDY = (
    "Use Linux 5.13 or later with Landlock enabled, or install bubblewrap and allow user "
    "namespaces. Both need ptrace: kernel.yama.ptrace_scope at most 1, and no debugger following "
    f"arena's children. ARENA_CACHE and TMPDIR must be on a local disk with room.\n{TRUSTED_BOTS}"
)
_STREAM_LINKS = {"fd": "", "stdin": "/0", "stdout": "/1", "stderr": "/2"}


@dataclass(frozen=True)
class LinuxSandbox(Sandbox):
    name: str = "off"  # or one of BACKENDS
    private: tuple[str, ...] = ()  # real paths
    landlock_abi: int = 0
    tests_toolchains: bool = True

    def start(
        self, argv: Sequence[str], policy: Policy, *, merge_output: bool = False
    ) -> LinuxProcess:
        try:
            if self.name == "landlock" and self.tests_toolchains:
                able = _able_to_read(self, tuple(policy.readable))
                if able.name != self.name:
                    return able.start(argv, policy, merge_output=merge_output)
            order = self._order(argv, policy)
            server = server_for(order, policy)
            return LinuxProcess(order, policy.limits, merge_output, server.fork if server else None)
        except OSError as error:
            raise HostError(f"The sandbox could not start a program: {error}") from error

    def view(self, toolchain: tuple[Path, ...]) -> View:
        # The temporary folder holds the other programs' TMPDIRs.
        return view(toolchain, (*self.private, _temporary_folder()))

    def _order(self, argv: Sequence[str], policy: Policy) -> StartOrder:
        order, temporary = StartOrder(), _temporary_folder()
        terms = os.path.abspath(policy.folder), policy.limits, tuple(policy.readable), temporary
        vars(order).update(vars(_standing_order(self, *terms)))
        os.stat(order.folder)  # which may have gone since
        order.argv = [os.fspath(word) for word in argv] or [""]
        order.tmpdir = f"{temporary.rstrip('/')}/arena-{os.urandom(8).hex()}"
        order.env = policy.environment(order.tmpdir)
        order.writable = [order.tmpdir, order.folder] if policy.writable else [order.tmpdir]
        order.cores = list(os.sched_getaffinity(0))
        if self.name == "bubblewrap":
            links = self.view(tuple(policy.readable)).links
            order.argv = _bubblewrap_command(order, [*links, (terms[0], order.folder)])
        return order


@lru_cache(maxsize=4096)
def _standing_order(
    sandbox: LinuxSandbox, folder: str, limits: Limits, toolchain: tuple[Path, ...], _temporary: str
) -> StartOrder:
    """What is the same at each start of a program, as every batch starts its bots anew."""
    order = StartOrder()
    order.backend = sandbox.name
    order.folder = os.path.realpath(folder, strict=True)
    order.max_processes = limits.processes
    order.max_threads = limits.memory * MIB // THREAD_BYTES
    order.max_file_size = (limits.disk + 1) * MIB  # past the limit, so that it is noticed
    # One byte is too small for a core file, and is the only limit that stops a piped dump too.
    order.max_core_size = 0 if sandbox.name == "off" else 1
    order.max_memory = limits.memory * MIB
    order.short_limits = host.short_limits(order)
    order.landlock_abi = sandbox.landlock_abi
    if sandbox.name == "off":
        return order
    for secret in sandbox.private:
        if secret != order.folder and is_within(secret, order.folder):
            raise HostError(f"A bot's folder holds {secret}, which is private. Move it out.")
    order.readable = [*sandbox.view(toolchain).paths, order.folder]
    if sandbox.name == "landlock":
        order.readable += DEVICES
        order.listable = [*sandbox.view(toolchain).listable]
    order.seccomp = seccomp.program(MACHINE, sandbox.landlock_abi, tuple(order.short_limits))
    return order


def _temporary_folder() -> str:
    return _real_path(tempfile.gettempdir())


@lru_cache(maxsize=8)
def _real_path(path: str) -> str:
    return os.path.realpath(path, strict=True)


@lru_cache(maxsize=256)
def _able_to_read(sandbox: LinuxSandbox, toolchain: tuple[Path, ...]) -> LinuxSandbox:
    """The Landlock sandbox, or the next if the toolchain is where Landlock's rules do not work.

    That is reported of 9p and of Docker Desktop's shared folders.
    """
    tested = {os.stat("/bin/sh").st_dev}  # by the canary
    for path in sandbox.view(toolchain).paths:
        if os.access(path, os.R_OK) and (device := os.stat(path).st_dev) not in tested:
            tested.add(device)
            if not _can_open(sandbox, toolchain, path):
                return _instead_of_landlock(sandbox, path)
    return sandbox


def _can_open(sandbox: LinuxSandbox, toolchain: tuple[Path, ...], path: str) -> bool:
    with tempfile.TemporaryDirectory(prefix="arena-canary-") as folder:
        argv = ["/bin/sh", "-c", 'true <"$1"', "sh", path]
        policy = Policy(Path(folder), Limits(), toolchain)
        return not replace(sandbox, tests_toolchains=False).run(argv, policy, seconds=10).status


def _instead_of_landlock(sandbox: LinuxSandbox, path: str) -> LinuxSandbox:
    try:
        if os.environ.get(FORCE):
            raise HostError(f"{FORCE} is set")
        return open_backend("bubblewrap", [Path(secret) for secret in sandbox.private])
    except HostError as error:
        raise HostError(
            f"Landlock does not work on the file system of {path}, and bubblewrap cannot be used "
            f"instead ({error}). Install that toolchain on a local disk, or install bubblewrap."
        ) from None


def _bubblewrap_command(order: StartOrder, links: Sequence[tuple[str, str]]) -> list[str]:
    """Every path keeps its name inside, which lets the keeper judge paths from outside."""
    program = shutil.which("bwrap")
    if program is None:
        raise HostError("bwrap is not installed")
    words = [os.path.abspath(program), "--unshare-all", "--hostname", "arena", "--cap-drop", "ALL"]
    words += ["--seccomp", str(PASSED_FILTER), "--proc", "/proc", "--remount-ro", "/proc"]
    for device in (os.devnull, *DEVICES):
        words += ["--dev-bind", device, device]
    for name, number in _STREAM_LINKS.items():
        words += ["--symlink", f"/proc/self/fd{number}", f"/dev/{name}"]
    for path in order.readable:
        words += ["--ro-bind-try", path, path]
    for path in order.writable:
        words += ["--bind", path, path]
    mounted = [*order.readable, *order.writable]
    for name, target in links:
        if not any(is_within(name, path) or is_within(path, name) for path in mounted):
            words += ["--symlink", target, name]
    words += ["--remount-ro", "/", "--chdir", order.folder]
    return [*words, "--", "/bin/sh", "-c", _ENTER, "sh", *order.argv]


def can_follow_children() -> bool:
    """Whether the keeper can do so without tracing them, as it must with the sandbox off."""
    return bool(NUMBERS) and can_list_children()


def first_working(private: Sequence[Path]) -> LinuxSandbox:
    from arena.cache import cache_folder  # the rest needs only the standard library

    forced = os.environ.get(FORCE, "").strip().lower()
    if forced and forced not in BACKENDS:
        raise UsageError(unknown(FORCE, forced, BACKENDS))
    failures = []
    for name in [forced] if forced else BACKENDS:
        try:
            return open_backend(name, private, cache_folder())
        except (HostError, OSError) as error:
            failures.append(f"  {name}: {error}")
    remedy = f"Unset {FORCE} to try every back end. {_REMEDY}" if forced else _REMEDY
    raise ArenaError("\n".join(["No sandbox works here, so no bot was run.", *failures, remedy]))


def open_backend(name: str, private: Sequence[Path] = (), home: Path | None = None) -> LinuxSandbox:
    """One back end, tried on a canary in `home`, where bots will run. HostError says why not."""
    if not NUMBERS:
        raise HostError(f"needs 64-bit Python on Linux, on {' or '.join(MACHINES)}")
    try:
        abi = landlock.abi() if name == "landlock" else 0
    except OSError as error:
        raise HostError(f"this kernel does not offer it ({error.strerror})") from error
    sandbox = LinuxSandbox(name, tuple(os.path.realpath(path) for path in private), abi)
    try:
        try_canary(sandbox, home)
    except HostError:
        if abi < landlock.SIGNAL_ABI:
            raise
        # Some kernels, such as RHEL 9.7's, report this version without all that belongs to it.
        sandbox = replace(sandbox, landlock_abi=landlock.SIGNAL_ABI - 1)
        try_canary(sandbox, home)
    return sandbox


def try_canary(sandbox: Sandbox, home: Path | None = None) -> None:
    with tempfile.TemporaryDirectory(prefix="arena-canary-", dir=home) as root:
        canary, folder = Path(root, "canary"), Path(root, "bot")
        canary.write_text("secret\n")
        folder.mkdir()
        argv = ["/bin/sh", "-c", _CANARY, "sh", str(canary), str(os.getpid())]
        policy = Policy(folder, Limits(), writable=True)
        finished = sandbox.run(argv, policy, seconds=10)
        complaints = finished.output.decode(errors="replace").splitlines()
        if canary.stat().st_mode & 0o100:
            complaints.append("it can change the mode of outside files")
        if not finished.status and not (folder / "own").stat().st_mode & 0o100:
            complaints.append("it cannot change the mode of its own files")
        if complaints or finished.status:
            detail = "; ".join(complaints) or f"exit status {finished.status}"
            raise HostError(f"a test program failed: {detail}")
