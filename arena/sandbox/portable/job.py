"""A Job Object: Windows keeps a program's descendants in it, and ends them when arena ends."""

import sys

assert sys.platform == "win32"

import _winapi
import ctypes
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from ctypes import byref, c_int64, c_size_t, sizeof
from ctypes.wintypes import DWORD, HANDLE, LPVOID, WORD
from typing import Any

_KILL_ON_JOB_CLOSE, _NO_CRASH_DIALOG = 0x2000, 0x400
_ACCOUNTING, _PROCESS_IDS, _EXTENDED_LIMITS = 1, 3, 9  # kinds of information about a job
_HANDLE_LIST, _JOB_LIST = 0x20002, 0x2000D  # attributes of a new process
_UNICODE_ENVIRONMENT, _EXTENDED_STARTUP_INFO = 0x400, 0x80000
_TICKS_A_SECOND = 10_000_000
_MOST_LISTED = 4097  # one more than --processes can allow
_MORE_DATA = 234
_QUERY_LIMITED_INFORMATION = 0x1000

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = HANDLE


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION"""

    _fields_ = (
        ("times", c_int64 * 2),
        ("flags", DWORD),
        ("working_set", c_size_t * 2),
        ("processes", DWORD),
        ("affinity", c_size_t),
        ("priority", DWORD * 2),
        ("io", c_int64 * 6),
        ("memory", c_size_t * 4),
    )


class _Accounting(ctypes.Structure):
    """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION"""

    _fields_ = (("user", c_int64), ("kernel", c_int64), ("rest", c_int64 * 4))


class _ProcessIds(ctypes.Structure):
    """JOBOBJECT_BASIC_PROCESS_ID_LIST"""

    _fields_ = (("assigned", DWORD), ("listed", DWORD), ("ids", c_size_t * _MOST_LISTED))


class _StartupInfo(ctypes.Structure):
    """STARTUPINFOEXW"""

    _fields_ = (
        ("size", DWORD),
        ("names", LPVOID * 3),
        ("window", DWORD * 7),
        ("flags", DWORD),
        ("show", WORD * 2),
        ("reserved", LPVOID),
        ("streams", HANDLE * 3),
        ("attributes", LPVOID),
    )


class _ProcessInfo(ctypes.Structure):
    """PROCESS_INFORMATION"""

    _fields_ = (("process", HANDLE), ("thread", HANDLE), ("ids", DWORD * 2))


def _checked(result: Any) -> Any:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def creation_flags() -> int:
    """For a child that Ctrl-C does not reach, and that opens no window under an editor."""
    window = 0 if _kernel.GetConsoleCP() else subprocess.CREATE_NO_WINDOW
    return subprocess.CREATE_NEW_PROCESS_GROUP | window


def program_of(pid: int) -> str:
    process = _winapi.OpenProcess(_QUERY_LIMITED_INFORMATION, False, pid)
    path, size = ctypes.create_unicode_buffer(4096), DWORD(4096)
    try:
        _checked(_kernel.QueryFullProcessImageNameW(HANDLE(process), 0, path, byref(size)))
    finally:
        _winapi.CloseHandle(process)
    return path.value


class Job:
    def __init__(self) -> None:
        self._handle = HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
        self._ids = _ProcessIds()
        limits = _Limits(flags=_KILL_ON_JOB_CLOSE | _NO_CRASH_DIALOG)
        _checked(
            _kernel.SetInformationJobObject(
                self._handle, _EXTENDED_LIMITS, byref(limits), sizeof(limits)
            )
        )

    def start(
        self, argv: Sequence[str], folder: str, env: Mapping[str, str], streams: Sequence[int]
    ) -> int:
        """Returns the process's handle. `argv` starts with a full path.

        `subprocess` could only add it to the job afterwards: too late, if arena is killed between.
        """
        inherited = (HANDLE * len(set(streams)))(*set(streams))
        size = c_size_t()
        _kernel.InitializeProcThreadAttributeList(None, 2, 0, byref(size))
        attributes = ctypes.create_string_buffer(size.value)
        _checked(_kernel.InitializeProcThreadAttributeList(attributes, 2, 0, byref(size)))
        with ExitStack() as undo:
            undo.callback(_kernel.DeleteProcThreadAttributeList, attributes)
            for name, value in ((_HANDLE_LIST, inherited), (_JOB_LIST, self._handle)):
                pair = c_size_t(name), byref(value), c_size_t(sizeof(value))
                _checked(_kernel.UpdateProcThreadAttribute(attributes, 0, *pair, None, None))
            startup = _StartupInfo(
                size=sizeof(_StartupInfo),
                flags=subprocess.STARTF_USESTDHANDLES,
                streams=(HANDLE * 3)(*streams),
                attributes=ctypes.addressof(attributes),
            )
            variables = "".join(f"{name}={env[name]}\0" for name in sorted(env, key=str.upper))
            is_script = argv[0].lower().endswith((".bat", ".cmd"))  # Windows then calls cmd itself
            made = _ProcessInfo()
            _checked(
                _kernel.CreateProcessW(
                    None if is_script else argv[0],
                    ctypes.create_unicode_buffer(subprocess.list2cmdline(argv)),
                    None,
                    None,
                    True,
                    creation_flags() | _UNICODE_ENVIRONMENT | _EXTENDED_STARTUP_INFO,
                    ctypes.create_unicode_buffer(variables),
                    folder,
                    byref(startup),
                    byref(made),
                )
            )
        _winapi.CloseHandle(made.thread)
        return int(made.process)

    def cpu_seconds(self) -> float:
        """Of all its processes, dead ones too."""
        self._query(_ACCOUNTING, used := _Accounting())
        return float(used.user + used.kernel) / _TICKS_A_SECOND

    def process_ids(self) -> list[int]:
        self._query(_PROCESS_IDS, self._ids)
        return list(self._ids.ids[: self._ids.listed])

    def terminate(self, status: int) -> None:
        _checked(_kernel.TerminateJobObject(self._handle, DWORD(status)))

    def close(self) -> None:
        _kernel.CloseHandle(self._handle)

    def _query(self, kind: int, into: ctypes.Structure) -> None:
        done = _kernel.QueryInformationJobObject(
            self._handle, kind, byref(into), sizeof(into), None
        )
        _checked(done or ctypes.get_last_error() == _MORE_DATA)
