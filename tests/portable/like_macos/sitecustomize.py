"""Every Python that has this folder on PYTHONPATH loses what Linux has and macOS lacks."""

import os
import select
import sys

import psutil

os.environ["ARENA_SANDBOX_BACKEND"] = "portable"
for name in ("sched_getaffinity", "sched_setaffinity", "pidfd_open", "pipe2", "waitid", "O_PATH"):
    delattr(os, name)
del select.epoll
for name in ("sandbox.linux.backends", "sandbox.linux.process", "referee._exchange"):
    sys.modules[f"arena.{name}"] = None

_cpu_times, _status = psutil.Process.cpu_times, psutil.Process.status


def cpu_times(process):
    return _cpu_times(process)._replace(children_user=0.0, children_system=0.0)


def status(process):
    """macOS calls a sleeping process a running one."""
    return psutil.STATUS_RUNNING if _status(process) != psutil.STATUS_ZOMBIE else _status(process)


for replacement, original in ((cpu_times, _cpu_times), (status, _status)):
    vars(replacement).update(vars(original))  # what `oneshot` looks for
    setattr(psutil.Process, replacement.__name__, replacement)
