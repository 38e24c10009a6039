"""The ptrace requests that the keeper makes."""

import ctypes
import struct

from .kernel import call
from .syscalls import MACHINE

ALL_THREADS = 0x40000000  # __WALL, for the wait calls
EVENT_FORK, EVENT_VFORK, EVENT_CLONE, EVENT_EXEC, EVENT_SECCOMP, EVENT_STOP = 1, 2, 3, 4, 7, 128

CALL_ENDED = 0x85  # in place of a signal's number: SIGTRAP, marked

_POKE_USER, _CONTINUE, _FINISH_CALL = 6, 7, 24
_GET_MESSAGE, _GET_SIGNAL, _SET_REGISTERS = 0x4201, 0x4202, 0x4205
_SEIZE, _LISTEN, _GET_SYSCALL = 0x4206, 0x4208, 0x420E
_MARK_CALLS, _KILL_WITH_TRACER = 1, 1 << 20
_EVENTS = (EVENT_FORK, EVENT_VFORK, EVENT_CLONE, EVENT_EXEC, EVENT_SECCOMP)
_X86_RAX, _X86_ORIG_RAX = 80, 120
_GENERAL_REGISTERS, _ARM_SYSCALL_REGISTER = 1, 0x404


def seize(pid: int) -> None:
    """Follow a process and all that descends from it. Ordinary system calls do not stop it."""
    events = sum(1 << event for event in _EVENTS)
    call("ptrace", _SEIZE, pid, 0, events | _MARK_CALLS | _KILL_WITH_TRACER)


def resume(tid: int, signal: int = 0) -> None:
    call("ptrace", _CONTINUE, tid, 0, signal)


def finish_call(tid: int) -> None:
    """Resume the thread until its pending call has ended."""
    call("ptrace", _FINISH_CALL, tid, 0, 0)


def leave_stopped(tid: int) -> None:
    """Let a stop signal take its course, until SIGCONT."""
    call("ptrace", _LISTEN, tid, 0, 0)


def event_thread(tid: int) -> int:
    """The new thread's id after a fork or clone; the caller's former id after an exec."""
    message = ctypes.create_string_buffer(8)
    call("ptrace", _GET_MESSAGE, tid, 0, message)
    return int(struct.unpack("Q", message)[0])


def pending_call(tid: int) -> tuple[int, list[int]]:
    """The number and arguments of the call at which the seccomp filter stopped a thread."""
    info = ctypes.create_string_buffer(88)
    call("ptrace", _GET_SYSCALL, tid, len(info), info)
    number, *arguments = struct.unpack_from("7Q", info, 24)
    return number, arguments


def call_result(tid: int) -> int:
    """What the call that has just ended returns: negative for an error."""
    info = ctypes.create_string_buffer(88)
    call("ptrace", _GET_SYSCALL, tid, len(info), info)
    return int(struct.unpack_from("q", info, 24)[0])


def signal_code(tid: int) -> int:
    """The `si_code` of the signal that the thread is about to take."""
    info = ctypes.create_string_buffer(128)
    call("ptrace", _GET_SIGNAL, tid, 0, info)
    return int(struct.unpack_from("i", info, 8)[0])


def skip_call(tid: int, result: int) -> None:
    """Have the pending call return `result` without being made."""
    if MACHINE == "x86_64":
        call("ptrace", _POKE_USER, tid, _X86_ORIG_RAX, -1)
        call("ptrace", _POKE_USER, tid, _X86_RAX, result)
    else:
        _set_first_register(tid, _ARM_SYSCALL_REGISTER, struct.pack("i", -1))
        _set_first_register(tid, _GENERAL_REGISTERS, struct.pack("q", result))


def _set_first_register(tid: int, register_set: int, value: bytes) -> None:
    buffer = ctypes.create_string_buffer(value)
    vector = ctypes.create_string_buffer(struct.pack("PN", ctypes.addressof(buffer), len(value)))
    call("ptrace", _SET_REGISTERS, tid, register_set, vector)
