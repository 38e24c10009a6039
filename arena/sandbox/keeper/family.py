"""A program's processes, as far as a parent can follow them without a sandbox."""

import os

from .kernel import children
from .signals import signal
from .wire import Report


class Family:
    def __init__(self, report: Report) -> None:
        self.report = report

    def attend(self, flags: int = os.WNOHANG) -> bool:
        """Deal with one thing that has happened to a process. False if there is none."""
        try:
            pid, status, used = os.wait4(-1, flags)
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
            for child in children(os.getpid()):
                kill_quietly(child)
            if self.report.status is None:
                kill_quietly(self.report.pid)
            if not self.attend(flags=0):
                return

    def _note_exit(self, pid: int, status: int) -> None:
        if pid == self.report.pid and self.report.status is None:
            self.report.status = os.waitstatus_to_exitcode(status)


def kill_quietly(pid: int) -> None:
    try:
        os.kill(pid, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies
        return
