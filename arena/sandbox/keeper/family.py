"""A program's processes, as far as a parent can follow them without a sandbox."""

import os

from .kernel import read_proc
from .signals import signal
from .wire import Report


class Family:
    def __init__(self, report: Report) -> None:
        self.report = report

    def attend(self) -> bool:
        """Deal with one thing that has happened to a process. False if nothing has."""
        try:
            pid, status, used = os.wait4(-1, os.WNOHANG)
        except ChildProcessError:
            return False
        if pid:
            self.report.dead_cpu += used.ru_utime + used.ru_stime
            self._note_exit(pid, status)
        return pid != 0

    def kill(self) -> None:
        """End every process, and return once they have gone."""
        while True:
            kill_quietly(-self.report.group)
            # On Linux, a process that left the group becomes ours when its parent has died.
            for child in read_proc(f"/proc/self/task/{os.getpid()}/children").split():
                kill_quietly(int(child))
            try:
                pid, status, used = os.wait4(-1, 0)
            except ChildProcessError:
                return
            self.report.dead_cpu += used.ru_utime + used.ru_stime
            self._note_exit(pid, status)

    def _note_exit(self, pid: int, status: int) -> None:
        if pid == self.report.pid and self.report.status is None:
            self.report.status = os.waitstatus_to_exitcode(status)


def kill_quietly(pid: int) -> None:
    try:
        os.kill(pid, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies
        return
