"""What a new process does between fork and exec."""

import ctypes
import errno
import os
import resource
import struct

from .kernel import Argument, call, signal
from .syscalls import NUMBERS
from .wire import StartOrder

OPEN_FILES = 512
STACK_BYTES = 8 << 20
# Where bubblewrap finds the program's three streams, and the seccomp filter.
PASSED_STREAMS = (3, 4, 5)
PASSED_FILTER = 6

_HOST_ERRORS = (errno.EIO, errno.ENFILE, errno.ENOMEM, errno.EAGAIN, errno.ESTALE)
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)  # which exec would keep so
_DEFAULT_ACTION = bytes(32)
_NO_NEW_PRIVILEGES = 38
_SET_MODE_FILTER = 1
_KEEP_SPECULATION = 4  # or kernels before 5.16 slow the whole process down
_CAPABILITIES_V3 = struct.pack("Ii", 0x20080522, 0)
# Root needs these two to reach a toolchain inside another user's folder. Landlock still applies.
_DAC_OVERRIDE_AND_READ_SEARCH = 0b110

Call = tuple[object, ...]  # its number and arguments
# One program's start is much like the last. The keys also keep alive the filter that a call names.
_known_calls: dict[tuple[object, ...], list[Call]] = {}


def become(order: StartOrder, streams: tuple[int, ...], rules: int, errors: int, gate: int) -> None:
    """Turn into the program. A failure of the host is written to `errors`. Never returns."""
    status = 1
    try:
        _prepare(order)
        os.read(gate, 1)  # until the keeper has attached
        if order.backend == "bubblewrap":
            _become_bubblewrap(order, streams, errors)
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        if order.backend == "landlock":
            for step in _confinement(rules, order.seccomp):
                call(*step)
        status = _execute(order)
    except BaseException as error:
        os.write(errors, str(error).encode(errors="replace"))
    finally:
        os._exit(status)


def calls_to_become(
    order: StartOrder, streams: tuple[int, ...], rules: int, gate: int, opener: int
) -> list[Call] | None:
    """What `become` does under Landlock, as system calls for `_spawn`; None if only it can."""
    env = [f"{name}={value}" for name, value in order.env.items()]
    odd = "\0" in "".join(order.argv + env) or "=" in "".join(order.env) or "" in order.env
    if order.backend != "landlock" or "/" not in order.argv[0] or odd:
        return None
    key = (order.max_file_size, order.seccomp, streams, rules, gate, opener)
    if key not in _known_calls:
        _known_calls[key] = _calls_before_exec(order, streams, rules, gate, opener)
    return [
        (NUMBERS["chdir"], os.fsencode(order.folder)),
        *_known_calls[key],
        (NUMBERS["execve"], os.fsencode(order.argv[0]), _strings(order.argv), _strings(env)),
    ]


def _calls_before_exec(
    order: StartOrder, streams: tuple[int, ...], rules: int, gate: int, opener: int
) -> list[Call]:
    calls: list[tuple[str, *tuple[object, ...]]] = [
        ("close", opener),
        ("setsid",),
        *(("rt_sigaction", number, _DEFAULT_ACTION, 0, 8) for number in _IGNORED_BY_PYTHON),
        *(("setrlimit", kind, struct.pack("qq", *pair)) for kind, pair in _limits(order).items()),
        ("read", gate, bytearray(1), 1),
        *(("dup3", stream, number, 0) for number, stream in enumerate(streams)),
        *_confinement(rules, order.seccomp),
    ]
    return [(NUMBERS[name], *arguments) for name, *arguments in calls]


def _strings(words: list[str]) -> object:
    return (ctypes.c_char_p * (len(words) + 1))(*os.fsencode("\0".join(words)).split(b"\0"))


def _prepare(order: StartOrder) -> None:
    os.setsid()  # so that every process group it can join is its own
    os.chdir(order.folder)
    for number in _IGNORED_BY_PYTHON:
        signal.signal(number, signal.SIG_DFL)
    for kind, pair in _limits(order).items():
        resource.setrlimit(kind, pair)


def wanted_limits(order: StartOrder) -> dict[int, int]:
    """So that a program gets the same, whatever the shell that started arena has set."""
    lifted = (resource.RLIMIT_AS, resource.RLIMIT_DATA, resource.RLIMIT_CPU, resource.RLIMIT_NPROC)
    return dict.fromkeys(lifted, resource.RLIM_INFINITY) | {
        resource.RLIMIT_FSIZE: order.max_file_size,
        resource.RLIMIT_NOFILE: OPEN_FILES,
        resource.RLIMIT_STACK: STACK_BYTES,
    }


def _limits(order: StartOrder) -> dict[int, tuple[int, int]]:
    """Soft and hard, as near to what is wanted as the inherited hard limits allow."""
    # One byte is too small for a core file, and is the only limit that stops a piped dump too.
    wanted = wanted_limits(order) | {resource.RLIMIT_CORE: 0 if order.backend == "off" else 1}
    limits = {}
    for kind, value in wanted.items():
        hard = resource.getrlimit(kind)[1]
        soft = value if hard == resource.RLIM_INFINITY or 0 <= value <= hard else hard
        # A program may raise its stack for itself, as compilers and deep searches do.
        limits[kind] = (soft, hard if kind == resource.RLIMIT_STACK else soft)
    return limits


def _confinement(rules: int, seccomp: bytes) -> list[tuple[str, *tuple[Argument, ...]]]:
    held = ctypes.create_string_buffer(24)
    call("capget", _CAPABILITIES_V3, held)
    kept = struct.unpack_from("I", held)[0] & _DAC_OVERRIDE_AND_READ_SEARCH
    address = ctypes.cast(ctypes.c_char_p(seccomp), ctypes.c_void_p).value
    program = struct.pack("HP", len(seccomp) // 8, address)
    return [
        # This also keeps root from regaining capabilities at exec.
        ("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0),
        ("capset", _CAPABILITIES_V3, struct.pack("6I", kept, kept, 0, 0, 0, 0)),
        ("landlock_restrict_self", rules, 0),
        ("seccomp", _SET_MODE_FILTER, _KEEP_SPECULATION, program),
    ]


def _become_bubblewrap(order: StartOrder, streams: tuple[int, ...], errors: int) -> None:
    """Bubblewrap keeps its own 0, 1 and 2 open, which would hide a program that closes its own."""
    import fcntl

    seccomp, writer = os.pipe()
    os.write(writer, order.seccomp)
    os.close(writer)
    sources = [fcntl.fcntl(each, fcntl.F_DUPFD_CLOEXEC, 10) for each in (errors, *streams, seccomp)]
    for source, target in zip(sources, (2, *PASSED_STREAMS, PASSED_FILTER), strict=True):
        os.dup2(source, target)
    try:
        os.execve(order.argv[0], order.argv, order.env)
    except (OSError, ValueError) as error:
        os.write(2, f"{order.argv[0]}: {error}".encode(errors="replace"))
        os._exit(1)


def _execute(order: StartOrder) -> int:
    """Exec the program, or say why not and return the status that a shell would give."""
    name = order.argv[0]
    folders = [""] if "/" in name else order.env["PATH"].split(":")
    status, reason = 127, os.strerror(errno.ENOENT)
    for folder in folders:
        try:
            os.execve(os.path.join(folder, name), order.argv, order.env)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            if error.errno in _HOST_ERRORS:
                raise
            status, reason = 126, error.strerror or reason
        except ValueError as error:  # a null byte, or an empty name
            status, reason = 126, str(error)
    os.write(2, os.fsencode(f"cannot run {name}: {reason}\n"))
    return status
