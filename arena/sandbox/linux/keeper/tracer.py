"""Follow a program's processes, and end them."""

import os

from . import ptrace
from .broker import Broker
from .interference import Interference
from .kernel import (
    children,
    cpu_seconds,
    kill_quietly,
    proc_number,
    read_proc,
    signal,
    volunteer_for_oom_killer,
    waited_seconds,
)
from .syscalls import NAMES
from .wire import RUNNING, STARTING, Report, StartOrder

_BUBBLEWRAP_PROCESSES = 2  # its monitor and its init, which are born before the program


class ProcessTree:
    """As far as a parent can follow them without a sandbox."""

    def __init__(self, report: Report) -> None:
        self.report = report

    def handle_event(self, flags: int = os.WNOHANG) -> bool:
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
            if not self.handle_event(flags=0):
                return

    def _note_exit(self, pid: int, status: int) -> None:
        if pid == self.report.pid and self.report.status is None:
            self.report.status = os.waitstatus_to_exitcode(status)


class Tracer(ProcessTree):
    """Followed with ptrace, so that no thread starts or ends unseen.

    A fork storm stops at the limit, and the CPU time of a child counts even if it is orphaned, or
    its parent has the kernel reap it.
    """

    def __init__(self, report: Report, order: StartOrder) -> None:
        super().__init__(report)
        self._order = order
        self._broker = Broker(order, report.threads)
        self._owners: dict[int, int] = {}  # thread id: process id, or 0 for bubblewrap's own
        self._interference = Interference(order, report, self._owners)
        self._zombies: list[int] = []
        self._killing = False
        self._helpers_to_come = _BUBBLEWRAP_PROCESSES if order.backend == "bubblewrap" else 0
        report.pid = 0
        self._add_thread(report.group)

    def handle_event(self, flags: int = os.WNOHANG) -> bool:
        try:
            # Only look at first: a dead thread's clocks go when it is waited for.
            found = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT | ptrace.ALL_THREADS | flags)
        except ChildProcessError:
            return False
        if found is None:
            return False
        tid = found.si_pid
        if found.si_code != os.CLD_TRAPPED:
            self._reap(tid)
            return True
        # Without WEXITED, so that a thread that was killed just now is left for _reap.
        try:
            stop = os.waitid(os.P_PID, tid, os.WSTOPPED | os.WNOHANG | ptrace.ALL_THREADS)
            if stop is not None:
                self._stopped(tid, stop.si_status >> 8, stop.si_status & 0xFF)
        except (ProcessLookupError, ChildProcessError):
            pass
        return True

    def kill(self) -> None:
        for _ in range(len(self._owners)):  # a death so far is not the keeper's doing
            if not self.handle_event():
                break
        self._killing = True
        for tid in self._owners:
            kill_quietly(tid)
        while self.handle_event(flags=0):
            pass

    def note_running(self) -> None:
        self.report.stage = RUNNING
        volunteer_for_oom_killer(self.report.pid)  # not sooner, or the keeper would share its fate

    def _stopped(self, tid: int, event: int, number: int) -> None:
        report = self.report
        if self._killing:
            kill_quietly(tid)  # born after the others were killed, and yet to run
            return
        if tid not in self._owners:
            self._add_thread(tid)
        if event in (ptrace.EVENT_FORK, ptrace.EVENT_VFORK, ptrace.EVENT_CLONE):
            # Count the child now, so that its parent cannot run on while it is one too many.
            child = ptrace.event_thread(tid)
            if child not in self._owners and self._is_alive(child):
                self._add_thread(child)
        elif event == ptrace.EVENT_EXEC:
            former = ptrace.event_thread(tid)
            if former != tid:
                self._forget(former)
            if tid == report.pid and report.stage == STARTING:
                self.note_running()
        elif event == ptrace.EVENT_SECCOMP:
            call, arguments = ptrace.pending_call(tid)
            result = self._broker.decide(tid, NAMES[call], arguments)
            if result is not None:
                ptrace.skip_call(tid, result)
            elif self._interference.call_begins(tid, NAMES[call], arguments):
                ptrace.finish_call(tid)
                return
        elif event == 0 and number == ptrace.CALL_ENDED:
            self._interference.call_ends(tid)
            number = 0
        elif event == 0:
            self._interference.signalled(tid, number)

        if report.halted_for:
            return  # each thread stays where it next stops, until the referee ends the program
        if event == ptrace.EVENT_STOP and number != signal.SIGTRAP:
            ptrace.leave_stopped(tid)
        else:
            ptrace.resume(tid, 0 if event else number)

    def _add_thread(self, tid: int) -> None:
        report = self.report
        if self._helpers_to_come:
            self._helpers_to_come -= 1
            self._owners[tid] = 0
            return
        pid = proc_number(read_proc(f"/proc/{tid}/status"), b"Tgid") if report.pid else tid
        self._owners[tid] = pid
        report.pid = report.pid or pid
        report.threads.setdefault(pid, []).append(tid)
        if len(report.threads) > self._order.max_processes:
            report.halted_for = report.halted_for or "processes"
        elif self._too_many_ids():
            report.halted_for = report.halted_for or "memory"

    def _too_many_ids(self) -> bool:
        """A child that its parent never waits for holds a process id, as a thread does."""
        room = self._order.max_threads - len(self._owners)
        if len(self._zombies) > room:
            self._zombies = [pid for pid in self._zombies if os.path.exists(f"/proc/{pid}")]
        return len(self._zombies) > room

    def _reap(self, tid: int) -> None:
        if pid := self._owners.get(tid):
            self.report.dead_waited += waited_seconds(read_proc(f"/proc/{tid}/schedstat"))
            if pid == tid:
                self.report.dead_cpu += cpu_seconds(pid)
                self._zombies.append(pid)
        self._forget(tid)
        _, status, used = os.wait4(tid, ptrace.ALL_THREADS)
        if pid == tid and status == signal.SIGKILL and not self._killing:
            self._interference.killed(tid, used.ru_maxrss << 10)
        self._note_exit(tid, status)

    def _forget(self, tid: int) -> None:
        if pid := self._owners.pop(tid, 0):
            self.report.threads[pid].remove(tid)
            if not self.report.threads[pid]:
                del self.report.threads[pid]

    @staticmethod
    def _is_alive(tid: int) -> bool:
        """A child can run, end and be reaped before its parent's report of it is read."""
        return proc_number(read_proc(f"/proc/{tid}/status"), b"TracerPid") != 0
