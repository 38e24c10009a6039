"""A program on Windows."""

import sys

assert sys.platform == "win32"

import _winapi
import errno
import os
import signal
from contextlib import ExitStack, suppress
from time import monotonic, sleep

import psutil

from arena.files import find_program
from arena.sandbox.interface import KILLED_STATUS, Pipes
from arena.sandbox.policy import Policy
from arena.sandbox.portable.job import Job, program_of
from arena.sandbox.portable.process import GONE, PortableProcess, Totals, complaint
from arena.sandbox.portable.windows_pipes import STDERR, STDIN, STDOUT, WindowsPipes

# Programs and compilers find the system's own parts by these.
_SYSTEM_VARIABLES = (
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROCESSOR_ARCHITECTURE"),
    *("PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)", "INCLUDE", "LIB", "CONDA_PREFIX"),
)
_HOME_VARIABLES = ("TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA")
_KILLED = 0xE0000009  # an exit status that nothing else gives
# So that a crash is explained in the same words on every system.
_STATUSES = {
    _KILLED: KILLED_STATUS,
    0xC0000005: -signal.SIGSEGV,  # access violation
    0xC00000FD: -signal.SIGSEGV,  # stack overflow
    0xC000001D: -signal.SIGILL,
    0xC0000094: -signal.SIGFPE,
    0xC0000409: -signal.SIGABRT,
}
_HOST_ERRORS = (8, 14, 1450, 1455)  # out of memory, of resources or of swap
_KILL_SECONDS = 5


class WindowsProcess(PortableProcess):
    stdin, stdout, stderr = STDIN, STDOUT, STDERR

    def _start(self, argv: list[str], policy: Policy, tmpdir: str, merge_output: bool) -> Pipes:
        pipes = WindowsPipes()
        self._known: dict[int, psutil.Process | None] = {}
        self._first: int | None = None
        self._status: int | None = None
        self._last_cpu, self._killed = 0.0, False
        env = {name: os.environ[name] for name in _SYSTEM_VARIABLES if name in os.environ}
        env |= dict.fromkeys(_HOME_VARIABLES, tmpdir) | {"PATH": os.environ.get("PATH", "")}
        chosen = policy.environment(tmpdir)
        env |= {k.upper(): v for k, v in chosen.items() if k != "PATH" or k in policy.env}
        folder = os.path.abspath(policy.folder)
        with ExitStack() as theirs:
            self._job = Job()
            self._ours.callback(self._job.close)
            streams = []
            for stream in (STDIN, STDOUT, STDERR):
                (self._input if stream == STDIN else self._ours).callback(pipes.close, stream)
                streams.append(pipes.open(stream))
                theirs.callback(_winapi.CloseHandle, streams[-1])
            if merge_output:
                streams[STDERR] = streams[STDOUT]
            try:
                # On other systems, a shell puts in the $TMPDIR of a language's command.
                words = [word.replace("$TMPDIR", tmpdir) for word in argv[1:]]
                program = _full_path(argv[0], folder, env["PATH"])
                self._first = self._job.start([program, *words], folder, env, streams)
                self._ours.callback(_winapi.CloseHandle, self._first)
            except OSError as error:
                if error.winerror in _HOST_ERRORS:
                    raise
                self._status, said = complaint(argv[0][:200], error)
                _winapi.WriteFile(streams[STDERR], said)
        return pipes

    def _measure(self) -> Totals:
        if self._killed:
            return self._last_cpu, 0, 0
        known, self._known = self._known, {}
        for pid in self._job.process_ids():
            with suppress(*GONE):
                self._known[pid] = known[pid] if pid in known else _counted(pid)
        memory = processes = 0
        for process in filter(None, self._known.values()):
            with suppress(*GONE):
                memory += process.memory_info().rss
                processes += 1
        return self._job.cpu_seconds(), memory, processes

    def exit_status(self) -> int | None:
        if self._status is None and self._first and self._has_exited(self._first, 0):
            status = _winapi.GetExitCodeProcess(self._first)
            self._status = _STATUSES.get(status, status)
        return self._status

    def kill(self) -> None:
        """Waits for the end, since a file cannot be removed while a process has it open."""
        if self._killed:
            return
        self._job.terminate(_KILLED)
        self._last_cpu, self._killed = self._job.cpu_seconds(), True
        if self._first and not self._has_exited(self._first, _KILL_SECONDS):
            self._status = KILLED_STATUS
        deadline = monotonic() + _KILL_SECONDS
        while self._job.process_ids() and monotonic() < deadline:
            sleep(0.001)
        self.exit_status()

    @staticmethod
    def _has_exited(process: int, seconds: int) -> bool:
        return _winapi.WaitForSingleObject(process, seconds * 1000) != _winapi.WAIT_TIMEOUT


def _full_path(word: str, folder: str, path: str) -> str:
    """Windows itself would search arena's folder and PATH, and not the program's."""
    homes = [folder] if os.path.dirname(word) else path.split(os.pathsep)
    for home in filter(os.path.isabs, homes):
        place = os.path.normpath(os.path.join(home, word))
        if found := find_program(place) or (home == folder and os.path.isfile(place) and place):
            return found
    raise FileNotFoundError(errno.ENOENT, "not found")


def _counted(pid: int) -> psutil.Process | None:
    """None for the hidden console that Windows starts beside a program."""
    is_console = os.path.basename(program_of(pid)).lower() == "conhost.exe"
    return None if is_console else psutil.Process(pid)
