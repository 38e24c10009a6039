"""Runs Python code with the parts of POSIX that Windows lacks taken away."""

import ctypes
import os
import select
import signal
import sys

MODULES = "fcntl resource pwd grp termios tty pty"
ATTRIBUTES = {
    os: "sysconf uname fork register_at_fork getuid geteuid getgid killpg setsid statvfs wait4 "
    "waitid pread sched_getaffinity sched_setaffinity WNOHANG O_NOFOLLOW O_NONBLOCK O_DIRECTORY",
    select: "poll epoll POLLIN POLLOUT",
    signal: "SIGKILL SIGBUS SIGPIPE SIGALRM SIGHUP SIGCHLD SIGXFSZ SIGSYS setitimer pthread_kill",
}


class NoLibc(ctypes.CDLL):
    def __init__(self, name, *args, **kwargs):
        if name is None:
            raise TypeError("there is no C library by that name")
        super().__init__(name, *args, **kwargs)


if __name__ == "__main__":
    # These two ask which system they are on, and are told the truth.
    for library in ("numpy", "subprocess"):
        __import__(library)
    sys.modules.update(dict.fromkeys(MODULES.split()))
    for module, names in ATTRIBUTES.items():
        for name in names.split():
            vars(module).pop(name, None)
    ctypes.CDLL = NoLibc
    exec(sys.argv.pop(1), {"__name__": "__main__"})
