"""What a new process does between fork and exec."""

import ctypes
import errno
import os
import resource
import struct

from .kernel import Argument, call, signal
from .wire import StartOrder

OPEN_FILES = 512
STACK_BYTES = 8 << 20
# Where bubblewrap finds the program's three streams, and the seccomp filter.
PASSED_STREAMS = (3, 4, 5)
PASSED_FILTER = 6

_HOST_ERRORS = (errno.EIO, errno.ENFILE, errno.ENOMEM, errno.EAGAIN, errno.ESTALE)
IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)  # which exec would keep so
_NO_NEW_PRIVILEGES = 38
_SET_MODE_FILTER = 1
_KEEP_SPECULATION = 4  # or kernels before 5.16 slow the whole process down
_CAPABILITIES_V3 = struct.pack("Ii", 0x20080522, 0)
# Root needs these two to reach a toolchain inside another user's folder. Landlock still applies.
_DAC_OVERRIDE_AND_READ_SEARCH = 0b110

Call = tuple[str, *tuple[Argument, ...]]  # its name and arguments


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
            for step in filtering(order.seccomp) + confinement(rules):
                call(*step)
        status = _execute(order)
    except BaseException as error:
        os.write(errors, str(error).encode(errors="replace"))
    finally:
        os._exit(status)


def _prepare(order: StartOrder) -> None:
    os.setsid()  # so that every process group it can join is its own
    os.chdir(order.folder)
    for number in IGNORED_BY_PYTHON:
        signal.signal(number, signal.SIG_DFL)
    for kind, pair in limits_of(order).items():
        resource.setrlimit(kind, pair)


def wanted_limits(order: StartOrder) -> dict[int, int]:
    """So that a program gets the same, whatever the shell that started arena has set."""
    lifted = (resource.RLIMIT_AS, resource.RLIMIT_DATA, resource.RLIMIT_CPU, resource.RLIMIT_NPROC)
    return dict.fromkeys(lifted, resource.RLIM_INFINITY) | {
        resource.RLIMIT_FSIZE: order.max_file_size,
        resource.RLIMIT_NOFILE: OPEN_FILES,
        resource.RLIMIT_STACK: STACK_BYTES,
    }


def limits_of(order: StartOrder) -> dict[int, tuple[int, int]]:
    """Soft and hard, as near to what is wanted as the inherited hard limits allow."""
    wanted = wanted_limits(order) | {resource.RLIMIT_CORE: order.max_core_size}
    limits = {}
    for kind, value in wanted.items():
        hard = resource.getrlimit(kind)[1]
        soft = value if hard == resource.RLIM_INFINITY or 0 <= value <= hard else hard
        # A program may raise its stack for itself, as compilers and deep searches do.
        limits[kind] = (soft, hard if kind == resource.RLIMIT_STACK else soft)
    return limits


def filtering(seccomp: bytes) -> list[Call]:
    """They point into `seccomp`, which must be kept until they have been made."""
    address = ctypes.cast(ctypes.c_char_p(seccomp), ctypes.c_void_p).value
    program = struct.pack("HP", len(seccomp) // 8, address)
    return [
        # This also keeps root from regaining capabilities at exec.
        ("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0),
        ("seccomp", _SET_MODE_FILTER, _KEEP_SPECULATION, program),
    ]


def confinement(rules: int) -> list[Call]:
    """These follow `filtering`."""
    held = ctypes.create_string_buffer(24)
    call("capget", _CAPABILITIES_V3, held)
    kept = struct.unpack_from("I", held)[0] & _DAC_OVERRIDE_AND_READ_SEARCH
    return [
        ("capset", _CAPABILITIES_V3, struct.pack("6I", kept, kept, 0, 0, 0, 0)),
        ("landlock_restrict_self", rules, 0),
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
