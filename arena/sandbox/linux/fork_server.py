"""The referee's end of a fork server, which keeper/forking.py explains.

Starting Python takes as long as several games, so each worker has one server for Python bots and
one for Python builds. A bot gets a new Python all the same if:

- the back end is not Landlock, or a hard ulimit is lower than what a bot may use;
- it has its own flags or variables, or a `run` command other than `python FILE`;
- it has an archive, or a file or folder that is named like a standard module, such as json.py.
  Its main file may have any name;
- [languages.python] changes `env`, `needs`, `options` or a command, or the tool is another build of
  Python than arena's;
- a package that is installed for bots starts a thread, opens a file or shares memory when Python
  starts, or adds an outside folder to its path; or
- the keeper cannot trace a copy.

A new Python has 10 to 20 MiB of memory, depending on what it imports, and a copy about 14.
"""

import _socket
import os
import sys
import weakref
from contextlib import suppress
from threading import Lock

from arena.cores import pass_on_niceness
from arena.errors import HostError
from arena.sandbox.linux.keeper import wire
from arena.sandbox.linux.keeper.wire import Channel, StartOrder
from arena.sandbox.linux.process import Keeper
from arena.sandbox.policy import FORK_SERVER, Policy

# The keeper's modules are made for this Python, so the bots of any other take an exec.
_BOOT = """
import sys
if sys.version != {!r}: sys.exit(1)
sys.path.append({!r})
from keeper.forking import serve
del sys.path_importer_cache[sys.path.pop()]
serve({!r})
"""
_MOST_SERVERS = 4


class ForkServer:
    """It runs under a keeper of its own, which gives it a program's limits and signals.

    It ends with this object, and so do its copies.
    """

    def __init__(self, order: StartOrder) -> None:
        self._keeper = keeper = Keeper()
        ours, theirs = _socket.socketpair()
        self._requests = Channel(ours.detach())
        weakref.finalize(self, self._requests.close)
        weakref.finalize(self, keeper.stop)
        try:
            keeper.send(order, wire.RUNNING, (theirs.fileno(),) * 3)
        finally:
            theirs.close()
        pass_on_niceness(keeper.report.group)

    def fork(self, cores: list[int]) -> int:
        """A socket that leads to a new copy, or to nothing if the server makes none."""
        ours, theirs = _socket.socketpair()
        report = self._keeper.report
        with suppress(OSError):
            if report.stage == wire.RUNNING and report.status is None:
                os.sched_setaffinity(report.pid, cores)  # which saves waking a core
                self._requests.send("fork", (theirs.fileno(),))
        theirs.close()
        return ours.detach()

    def was_killed(self) -> bool:
        try:
            return (self._keeper.catch_up().status or 0) < 0
        except HostError:
            return True


_servers: dict[object, ForkServer] = {}  # the latest to be used is last
_one_thread = Lock()


def server_for(order: StartOrder, policy: Policy) -> ForkServer | None:
    """None if the program takes an exec."""
    # Under a short limit the filter refers calls that the server makes to a tracer.
    if not policy.forkable or order.backend != "landlock" or order.short_limits:
        return None
    key = (*order.argv[:2], *policy.env.items(), order.seccomp, order.max_file_size)
    with _one_thread:
        server = _servers.pop(key, None)
        if server is None or server.was_killed():
            server = ForkServer(_order_for_server(order, policy))
        _servers[key] = server
        if len(_servers) > _MOST_SERVERS:
            del _servers[next(iter(_servers))]
    return server


def _order_for_server(program: StartOrder, policy: Policy) -> StartOrder:
    order = StartOrder()
    order.backend, order.folder, order.tmpdir, order.cores = "off", "/", "", program.cores
    order.max_file_size, order.max_core_size = program.max_file_size, program.max_core_size
    order.argv = program.argv[:2]
    boot = _BOOT.format(sys.version, os.path.dirname(__file__), program.seccomp)
    order.env = policy.environment(os.devnull) | {FORK_SERVER: boot}
    return order


def _forget_all() -> None:
    _one_thread.release()
    _servers.clear()


os.register_at_fork(
    before=_one_thread.acquire, after_in_parent=_one_thread.release, after_in_child=_forget_all
)
