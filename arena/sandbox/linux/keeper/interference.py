"""Notices when the host harms a program, in ways that the program cannot imitate.

Nothing says who sent a SIGKILL, and a program can forge the sender of any other signal. So the
seccomp filter shows the keeper each call by which a program could have such a signal sent to
itself, and a signal that none of them explains came from outside.

Once a program has sent a signal to a whole process group, or to any process under bubblewrap, that
signal always counts as its own. What a program prints, and its exit status, prove nothing.
"""

import errno
import mmap
import os
import resource

from . import ptrace
from .kernel import as_int, proc_number, read_proc, signal
from .wire import Report, StartOrder

# What people and supervisors end or halt a process with.
SIGNALS: dict[int, str] = {
    getattr(signal, name): name
    for name in ("SIGHUP", "SIGINT", "SIGQUIT", "SIGKILL", "SIGTERM", "SIGSTOP")
}
# Which argument is the signal. The first is always the target.
SIGNAL_CALLS = {"kill": 1, "tkill": 1, "tgkill": 2, "rt_sigqueueinfo": 1, "rt_tgsigqueueinfo": 2}
LIMIT_CALLS = {"setrlimit": 0, "prlimit64": 1}  # which argument is the limit; the next is its value
SET_PARENT_DEATH_SIGNAL = 1
KILLING_LIMITS = (resource.RLIMIT_CPU, 15)  # and RLIMIT_RTTIME
# For each limit that a shell can pass on: its flag of ulimit, and the calls that fail at it.
INHERITED_LIMITS = {
    resource.RLIMIT_AS: ("-v", ("mmap", "mremap"), errno.ENOMEM),
    resource.RLIMIT_DATA: ("-d", ("mmap", "mremap", "mprotect"), errno.ENOMEM),
    resource.RLIMIT_NPROC: ("-u", ("clone", "fork", "vfork"), errno.EAGAIN),
    resource.RLIMIT_NOFILE: ("-n", ("open", "openat"), errno.EMFILE),
    resource.RLIMIT_FSIZE: ("-f", (), 0),
    resource.RLIMIT_STACK: ("-s", (), 0),
}

_ANY = 0  # in place of a process id
_SENT_BY_KILL = 0  # SI_USER
_NO_RESERVE = 0x4000
_WHOLE_READ = 3000  # bytes; a longer list of timers may have been cut short


class Interference:
    """The tracer tells it what happens. Its finding is the report's `host_failure`."""

    def __init__(self, order: StartOrder, report: Report, owners: dict[int, int]) -> None:
        self._order = order
        self._report = report
        self._owners = owners  # process ids by thread id; the tracer keeps it up to date
        self._explained: set[tuple[int, int]] = set()  # process ids and signals
        self._short_limits = set(order.short_limits)  # less those that it has set for itself
        self._awaited: dict[int, str] = {}  # by thread: the call whose result is wanted
        self._making_timers: dict[int, int] = {}  # process ids by thread id

    def call_begins(self, tid: int, name: str, arguments: list[int]) -> bool:
        """Returns whether `call_ends` must be given the result."""
        if name in SIGNAL_CALLS:
            # Under bubblewrap the program knows its processes by other numbers.
            known = self._owners if self._order.backend == "landlock" else {}
            self._explain(known.get(as_int(arguments[0]), _ANY), arguments[SIGNAL_CALLS[name]])
        elif name == "prctl":
            self._explain(self._owners[tid], arguments[1])
        elif name in LIMIT_CALLS:
            kind, value = arguments[LIMIT_CALLS[name] :][:2]
            if value and as_int(kind) in KILLING_LIMITS:
                self._explain(_ANY, signal.SIGKILL)
            elif value:
                self._short_limits.discard(as_int(kind))
        elif name == "timer_create":
            # Its signal is in memory that another thread could change, so the kernel is asked.
            self._making_timers[tid] = self._owners[tid]
            return True
        elif not (name == "mmap" and _fails_anywhere(*arguments[1:4])):
            self._awaited[tid] = name
            return any(name in INHERITED_LIMITS[kind][1] for kind in self._short_limits)
        return False

    def call_ends(self, tid: int) -> None:
        if pid := self._making_timers.get(tid):
            timers = read_proc(f"/proc/{pid}/timers")
            for number in SIGNALS:
                if not 0 < len(timers) < _WHOLE_READ or b"signal: %d/" % number in timers:
                    self._explain(pid, number)
        # This fails if the thread is dying, perhaps of a timer that has come and gone already.
        result = ptrace.call_result(tid)
        self._making_timers.pop(tid, None)
        name = self._awaited.pop(tid, "")
        for kind in self._short_limits:
            _, calls, error = INHERITED_LIMITS[kind]
            if name in calls and result == -error:
                self._blame_limit(kind)

    def signalled(self, tid: int, number: int) -> None:
        if number in SIGNALS and ptrace.signal_code(tid) == _SENT_BY_KILL:
            self._judge(self._owners[tid], number)
        elif number == signal.SIGXFSZ and resource.RLIMIT_FSIZE in self._short_limits:
            self._blame_limit(resource.RLIMIT_FSIZE)
        elif number == signal.SIGXFSZ:
            self._report.halted_for = self._report.halted_for or "disk"
        elif number == signal.SIGSEGV and resource.RLIMIT_STACK in self._short_limits:
            stack = proc_number(read_proc(f"/proc/{tid}/status"), b"VmStk") << 10
            if 2 * stack > resource.getrlimit(resource.RLIMIT_STACK)[1]:
                self._blame_limit(resource.RLIMIT_STACK)

    def killed(self, pid: int, peak_memory: int) -> None:
        """A process has died of a SIGKILL that was not the keeper's."""
        if peak_memory > self._order.max_memory:  # it outran the samples, and drew the OOM killer
            self._report.halted_for = self._report.halted_for or "memory"
        else:
            self._judge(pid, signal.SIGKILL)

    def _explain(self, pid: int, register: int) -> None:
        if (number := as_int(register)) in SIGNALS:
            self._explained.add((pid, number))

    def _judge(self, pid: int, number: int) -> None:
        own = self._explained & {(pid, number), (_ANY, number)}
        if pid and not own and pid not in self._making_timers.values():
            self._blame(
                f"Something outside arena sent {SIGNALS[number]} to a bot or a build. Check that "
                "the machine has memory to spare, and that nothing else ends its processes."
            )

    def _blame_limit(self, kind: int) -> None:
        self._blame(
            f"A bot or a build ran into the `ulimit {INHERITED_LIMITS[kind][0]}` that arena was "
            "started under. Start arena from a shell without that limit."
        )

    def _blame(self, failure: str) -> None:
        if self._report.status is None:  # what befalls its orphans is no longer the cause
            self._report.host_failure = self._report.host_failure or failure


def _fails_anywhere(size: int, protection: int, flags: int) -> bool:
    """Whether Linux would refuse this mapping with no limit too."""
    reserved = bool(protection & mmap.PROT_WRITE) and not flags & _NO_RESERVE
    return size > (os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE if reserved else 1 << 46)
