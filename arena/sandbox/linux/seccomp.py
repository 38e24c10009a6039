"""The seccomp filter: which system calls a sandboxed program may not make, as classic BPF.

No library does this job after `pip install` alone. pyseccomp loads the system's libseccomp.
sandlock 0.9 lets a program change the modes and times of outside files, and the priority and limits
of other processes. The filter for ARM64 is tested on an interpreter of BPF.
"""

import errno
import struct
from functools import cache
from typing import NamedTuple

from arena.sandbox.linux.keeper import interference, landlock
from arena.sandbox.linux.keeper.broker import MODE_CALLS, RENAME_CALLS
from arena.sandbox.linux.keeper.syscalls import LAST_REVIEWED, numbers

ALLOW = 0x7FFF0000
ASK_KEEPER = 0x7FF00000  # see keeper/broker.py
FAIL = 0x00050000  # plus the error number
DENY = FAIL | errno.EPERM
ABSENT = FAIL | errno.ENOSYS  # libraries fall back on an older call
UNSUPPORTED = FAIL | errno.EOPNOTSUPP
ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}

# Calls that are refused whatever their arguments. Those that need a capability, such as reboot,
# are not listed: the program has none.
_REFUSED = {
    "the network": (DENY, "socket connect bind listen"),
    "other processes": (
        DENY,
        "ptrace process_vm_readv process_vm_writev process_madvise process_mrelease kcmp "
        "pidfd_getfd migrate_pages move_pages",
    ),
    "a larger share of the machine": (
        DENY,
        "setpriority ioprio_set sched_setparam sched_setscheduler sched_setattr sync syncfs",
    ),
    "namespaces and mounts": (
        DENY,
        "unshare setns mount umount2 pivot_root chroot open_tree move_mount fsopen fspick "
        "mount_setattr name_to_handle_at open_by_handle_at",
    ),
    "what Landlock leaves open on a file": (
        DENY,
        "chown fchown lchown fchownat utime utimes futimesat inotify_init inotify_init1 "
        "fanotify_init mincore cachestat",
    ),
    "extended attributes": (
        UNSUPPORTED,
        "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr getxattr lgetxattr "
        "listxattr llistxattr",
    ),
    "things that outlive a process": (
        DENY,
        "shmget shmat shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl mq_open "
        "mq_unlink add_key request_key keyctl",
    ),
    "hiding open files or pages in a socket or pipe": (
        DENY,
        "sendmsg sendmmsg setsockopt vmsplice",
    ),
    "memory that is not resident": (ABSENT, "memfd_create memfd_secret io_setup"),
    "filling a disk in an instant": (UNSUPPORTED, "fallocate"),
    "arguments that a filter cannot see": (
        ABSENT,
        "clone3 openat2 io_uring_setup pidfd_open pidfd_send_signal",
    ),
    "kernel code that no bot needs": (
        DENY,
        "bpf perf_event_open userfaultfd syslog quotactl quotactl_fd modify_ldt uselib seccomp",
    ),
}

_CLONE_VM, _CLONE_FILES, _CLONE_VFORK, _CLONE_THREAD = 0x100, 0x400, 0x4000, 0x10000
_CLONE_SIGNAL = 0xFF
_CLONE_ESCAPES = 0x7E020000 | 0x800000 | 0x8000  # any new namespace, UNTRACED, PARENT
_UNIX, _STREAM, _SEQPACKET = 1, 1, 5
_FCNTL_PLAIN = (0, 1, 2, 3, 4, 1030, 1032)  # duplicate, get and set flags, get a pipe's size
_FCNTL_LOCKS = (5, 6, 7, 36, 37, 38)
_IOCTL_PLAIN = (0x541B, 0x5421, 0x5450, 0x5451)  # FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
_PRCTL_REFUSED = (4, 22, 35, 62)  # SET_DUMPABLE, SET_SECCOMP, SET_MM, SCHED_CORE
_CLOSE_RANGE_UNSHARE = 2
_O_TRUNC, _O_ACCMODE = 0x200, 3
_ALL_BITS = 0xFFFFFFFF


class When(NamedTuple):
    """The verdict when the masked low half of an argument equals one of the values."""

    argument: int
    values: tuple[int, ...]
    verdict: int
    mask: int = _ALL_BITS
    unless: bool = False  # the verdict is for when it equals none of them


Rule = tuple[list[When], int]  # the first that matches decides; the verdict if none does


def _rules() -> dict[str, Rule]:
    rules: dict[str, Rule] = {
        name: ([], verdict) for verdict, names in _REFUSED.values() for name in names.split()
    }
    rules |= {name: ([], ASK_KEEPER) for name in (*MODE_CALLS, "utimensat", "flock")}
    # A thread with its own table of open files could hide a deleted one from the disk limit.
    lone_thread = When(0, (_CLONE_THREAD,), DENY, _CLONE_THREAD | _CLONE_FILES)
    # The memory limit takes a vforked child to have no memory of its own.
    false_vfork = When(0, (_CLONE_VFORK,), DENY, _CLONE_VFORK | _CLONE_VM)
    # A child's exit could send its parent a signal that seems to come from outside.
    fatal_exit = When(0, tuple(interference.SIGNALS), DENY, _CLONE_SIGNAL)
    contained = When(0, (0,), ALLOW, _CLONE_ESCAPES)
    rules["clone"] = ([lone_thread, false_vfork, fatal_exit, contained], DENY)
    rules["close_range"] = ([When(2, (0,), ALLOW, _CLOSE_RANGE_UNSHARE)], DENY)
    # A datagram pair could send to any socket that has a name.
    unconnected = tuple(kind for kind in range(16) if kind not in (_STREAM, _SEQPACKET))
    rules["socketpair"] = ([When(1, unconnected, DENY, 0xF), When(0, (_UNIX,), ALLOW)], DENY)
    rules["fcntl"] = ([When(1, _FCNTL_PLAIN, ALLOW), When(1, _FCNTL_LOCKS, ASK_KEEPER)], DENY)
    rules["ioctl"] = ([When(1, _IOCTL_PLAIN, ALLOW)], FAIL | errno.ENOTTY)
    rules["prctl"] = ([When(0, _PRCTL_REFUSED, DENY)], ALLOW)
    rules["sched_setaffinity"] = ([When(0, (0,), ASK_KEEPER)], DENY)
    rules["prlimit64"] = ([When(0, (0,), DENY, unless=True)], ALLOW)
    return rules


def _guard(rules: dict[str, Rule], landlock_abi: int) -> None:
    """Stand in for what an older Landlock lacks."""
    if landlock_abi < landlock.SIGNAL_ABI:
        rules |= {name: ([], ASK_KEEPER) for name in interference.SIGNAL_CALLS}
    if landlock_abi < landlock.RENAME_ABI:
        rules |= {name: ([], ASK_KEEPER) for name in RENAME_CALLS}
    if landlock_abi < landlock.TRUNCATE_ABI:
        rules["truncate"] = ([], DENY)
        for name, flags in (("open", 1), ("openat", 2)):
            unwritable = (_O_TRUNC, _O_TRUNC | _O_ACCMODE)
            rules[name] = ([When(flags, unwritable, DENY, _O_TRUNC | _O_ACCMODE)], ALLOW)


def _watch(rules: dict[str, Rule], short_limits: tuple[int, ...]) -> None:
    """Show the keeper the calls that keeper/interference.py needs to see."""
    for name, argument in interference.SIGNAL_CALLS.items():
        rules.setdefault(name, ([When(argument, tuple(interference.SIGNALS), ASK_KEEPER)], ALLOW))
    rules["prctl"][0].append(When(0, (interference.SET_PARENT_DEATH_SIGNAL,), ASK_KEEPER))
    kinds = (*interference.KILLING_LIMITS, *short_limits)
    rules["setrlimit"] = ([When(0, kinds, ASK_KEEPER)], ALLOW)
    rules["prlimit64"][0].append(When(1, kinds, ASK_KEEPER))
    failing = [name for kind in short_limits for name in interference.INHERITED_LIMITS[kind][1]]
    for name in ("timer_create", *failing):
        cases, otherwise = rules.get(name, ([], ALLOW))
        asked = {ALLOW: ASK_KEEPER}
        cases = [case._replace(verdict=asked.get(case.verdict, case.verdict)) for case in cases]
        rules[name] = (cases, asked.get(otherwise, otherwise))


_LOAD, _AND, _IF_EQUAL, _IF_ABOVE, _RETURN = 0x20, 0x54, 0x15, 0x25, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
Instruction = tuple[int, int, int, int]  # code, jump if true, jump if false, operand


@cache
def program(machine: str, landlock_abi: int = 0, short_limits: tuple[int, ...] = ()) -> bytes:
    """The filter, to go with that version of Landlock, or with bubblewrap if it is 0.

    A call with no rule is judged by its number alone, so the kernel remembers the verdict and
    runs no filter for it.
    """
    known = numbers(machine)
    rules = _rules()
    if landlock_abi:
        _guard(rules, landlock_abi)
    _watch(rules, short_limits)
    code: list[Instruction] = [
        (_LOAD, 0, 0, _ARCHITECTURE_AT),
        (_IF_EQUAL, 1, 0, ARCHITECTURES[machine]),  # 32-bit calls have other numbers
        (_RETURN, 0, 0, ABSENT),
        (_LOAD, 0, 0, _NUMBER_AT),
        (_IF_ABOVE, 0, 1, LAST_REVIEWED),  # as are all x32 calls
        (_RETURN, 0, 0, ABSENT),
        *_search(sorted((known[name], rule) for name, rule in rules.items() if name in known)),
    ]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in code)


def _search(rules: list[tuple[int, Rule]]) -> list[Instruction]:
    """Find a call's rule by halving, and then share one body among the calls that are alike.

    Loading a filter compiles it and runs it for every call there is, so both its length and its
    depth add to each start.
    """
    if len(rules) > 8:
        half = len(rules) // 2
        lower = _search(rules[:half])
        return [(_IF_ABOVE, len(lower), 0, rules[half - 1][0]), *lower, *_search(rules[half:])]
    tests: list[Instruction] = []
    bodies: list[Instruction] = [(_RETURN, 0, 0, ALLOW)]
    starts: dict[tuple[Instruction, ...], int] = {}
    for later, (number, rule) in zip(reversed(range(len(rules))), rules, strict=True):
        if (body := tuple(_judge(*rule))) not in starts:
            starts[body] = len(bodies)
            bodies += body
        tests.append((_IF_EQUAL, later + starts[body], 0, number))
    return tests + bodies


def _judge(cases: list[When], otherwise: int) -> list[Instruction]:
    code: list[Instruction] = []
    for case in cases:
        code.append((_LOAD, 0, 0, _ARGUMENTS_AT + 8 * case.argument))
        if case.mask != _ALL_BITS:
            code.append((_AND, 0, 0, case.mask))
        for left, value in zip(range(len(case.values) - 1, -1, -1), case.values, strict=True):
            if case.unless:
                code.append((_IF_EQUAL, left + 1, 0, value))
            else:
                code.append((_IF_EQUAL, left, 0 if left else 1, value))
        code.append((_RETURN, 0, 0, case.verdict))
    return [*code, (_RETURN, 0, 0, otherwise)]
