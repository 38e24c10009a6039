"""The Linux calls that Python's standard library does not offer."""

import ctypes
import os
import time

from .syscalls import NUMBERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal as signal
else:
    import _signal as signal  # without the cost of importing `enum`

try:
    from ._spawn import system_call as system_call
except ImportError:  # installed without a compiler, or not on Linux
    _syscall = ctypes.CDLL(None, use_errno=True).syscall
    _syscall.restype = ctypes.c_long

    def system_call(number: int, *arguments: object) -> int:
        words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
        result: int = _syscall(number, *words)
        if result == -1:
            raise OSError(code := ctypes.get_errno(), os.strerror(code))
        return result


Argument = int | bytes | ctypes.Array[ctypes.c_char]


def call(name: str, *arguments: Argument) -> int:
    """Make a system call. Bytes and buffers are passed by address."""
    try:
        return system_call(NUMBERS[name], *arguments)
    except OSError as error:
        raise OSError(error.errno, f"{name}: {error.strerror}") from None


def as_int(register: int) -> int:
    """The value of an argument that the kernel takes for an `int`."""
    return ctypes.c_int(register).value


def prctl(option: int, value: int) -> None:
    call("prctl", option, value, 0, 0, 0)


def read_proc(path: str) -> bytes:
    """A short file of /proc; empty if its process has gone or the system has no such file."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return b""
    try:
        return os.read(descriptor, 8192)
    except (ProcessLookupError, PermissionError):
        return b""
    finally:
        os.close(descriptor)


def proc_number(text: bytes, label: bytes) -> int:
    """The number after a label, in a file such as /proc/PID/status; 0 if there is none."""
    rest = text.partition(b"\n" + label + b":")[2]
    return int(rest.split(None, 1)[0]) if rest else 0


def children(tid: int) -> list[int]:
    return [int(word) for word in read_proc(f"/proc/{tid}/task/{tid}/children").split()]


def can_list_children() -> bool:
    return os.path.exists(f"/proc/self/task/{os.getpid()}/children")


def cpu_seconds(pid: int) -> float:
    """The CPU time of a process's threads, living and dead, without its children's."""
    try:
        return time.clock_gettime(~pid << 3 | 2)  # the id that clock_getcpuclockid() gives
    except OSError:
        return 0.0


def waited_seconds(schedstat: bytes) -> float:
    """How long a thread has waited for a core, not counting a wait that is still going on."""
    fields = schedstat.split()
    return int(fields[1]) / 1e9 if fields else 0.0


def volunteer_for_oom_killer(pid: int) -> None:
    try:
        score = os.open(f"/proc/{pid}/oom_score_adj", os.O_WRONLY)
        try:
            os.write(score, b"1000")
        finally:
            os.close(score)
    except OSError:
        return  # some containers mount it read-only


def kill_quietly(pid: int) -> None:
    try:
        os.kill(pid, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):
        return
