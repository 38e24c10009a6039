"""The fork server: a Python that has started already, and whose copies become programs.

A copy inherits all of its memory, freed or not. So the server is a fresh exec that is told nothing
of any program. All that it hears is "fork", with a socket that it passes to the copy unread. There
the copy gets its order and streams from a keeper, confines itself, and waits to be traced.
"""

import gc
import os
import sys
from contextlib import suppress

from .child import confinement, filtering
from .kernel import call, prctl, signal
from .wire import Channel

_ALLOW_TRACER = 0x59616D61  # PR_SET_PTRACER


def serve(seccomp: bytes) -> None:
    """Returns only in a copy, once it is confined and has its own arguments and environment."""
    if not _is_fit_to_copy():
        os._exit(1)
    for step in filtering(seccomp):
        call(*step)
    for name in [name for name in sys.modules if name.partition(".")[0] == __package__]:
        del sys.modules[name]
    requests = Channel(os.dup(0))
    signal.signal(signal.SIGCHLD, _reap)
    gc.freeze()  # or a copy's collections would write to every page
    try:
        while True:
            requests.receive()
            if os.fork() == 0:
                break
            os.close(requests.streams[0])
        requests.close()
        _become_program(Channel(requests.streams[0]))
    except BaseException:
        os._exit(1)  # the keeper then starts the program with exec


def _is_fit_to_copy() -> bool:
    """An installed package can have code run at start-up, and here that was not confined.

    It must have left nothing for copies to share, and no path to a folder that they may not list.
    """
    with open("/proc/self/maps") as mappings:
        if any(line.split()[1].endswith("s") and "w" in line.split()[1] for line in mappings):
            return False
    own = tuple(os.path.join(folder, "") for folder in (sys.path[0], sys.prefix, sys.base_prefix))
    return (
        all(os.path.join(folder, "").startswith(own) for folder in sys.path)
        and len(os.listdir("/proc/self/task")) == 1
        and len(os.listdir("/proc/self/fd")) == 4  # with the one that lists them
    )


def _reap(*_: object) -> None:
    """Without asking for a status, which later copies would inherit."""
    with suppress(OSError):
        while call("wait4", -1, 0, os.WNOHANG, 0):
            pass


def _become_program(keeper: Channel) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    order = keeper.next_message()
    assert isinstance(order, tuple)
    tracer, folder, argv, env = order
    *streams, rules = keeper.streams
    os.setsid()
    os.chdir(folder)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    with suppress(OSError):  # only Yama needs to be told, as the keeper is no ancestor
        prctl(_ALLOW_TRACER, tracer)
    for step in confinement(rules):
        call(*step)
    for descriptor in keeper.streams:
        os.close(descriptor)
    os.environ.update(env)
    sys.orig_argv[:], sys.argv[:] = argv, argv[1:]
    os.write(keeper.fileno(), b"%d" % os.getpid())
    if not os.read(keeper.fileno(), 1):  # until the keeper has attached
        raise EOFError
    keeper.close()
