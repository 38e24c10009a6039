"""A process that plays batches for another, and keeps itself and its bots on one core."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from multiprocess.connection import Connection, Pipe

from arena.errors import ArenaError, HostError
from arena.tournament.batches import play_batch

STOP_SECONDS = 5
_BOOT = "import sys; sys.path[:] = {!r}; from {} import serve; serve(*{!r})"
_CURRENT_CORE_FIELD = 36  # of /proc/PID/stat, counted from the state


class WorkerProcess:
    """Send it a pickled function and arguments, and it sends back the result or an ArenaError.

    It is a new Python. A fork is unsafe beside a caller's threads, `multiprocess` would run the
    caller's script again, and Dask allows its workers no such children.
    """

    def __init__(self, number: int, workers: int) -> None:
        self.connection, far_end = Pipe()
        with far_end:
            boot = _BOOT.format(sys.path, __name__, (far_end.fileno(), number, workers))
            label = "arena", "tournament", "worker"  # for whoever reads `ps`
            self._process = subprocess.Popen(
                [sys.executable, "-X", f"utf8={sys.flags.utf8_mode}", "-c", boot, *label],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
                start_new_session=True,  # Ctrl-C is for its owner to act on
            )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        """Hanging up tells it to end its bots and leave."""
        self.connection.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(STOP_SECONDS)
        self._process.kill()
        self._process.wait()


def serve(descriptor: int, number: int, workers: int) -> None:
    connection = Connection(descriptor)
    requests: SimpleQueue[bytes] = SimpleQueue()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # which ends the bots as it unwinds
    threading.Thread(target=_listen, args=(connection, requests), daemon=True).start()
    while True:
        function, *arguments = pickle.loads(requests.get())
        try:
            with on_one_core(number, workers) if function is play_batch else nullcontext():
                answer = function(*arguments)
        except ArenaError as error:
            answer = error
        except (OSError, MemoryError) as error:
            answer = HostError(f"The machine failed a worker: {error!r}.")
        with suppress(OSError):  # `_listen` will find the owner gone
            connection.send_bytes(pickle.dumps(answer))


def _listen(connection: Any, requests: SimpleQueue[bytes]) -> None:
    """In a thread, so that the owner's end is noticed in the middle of a batch."""
    with suppress(EOFError, OSError):
        while True:
            requests.put(connection.recv_bytes())
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


@contextmanager
def on_one_core(worker: int | None = None, workers: int = 1) -> Iterator[None]:
    """Pin this thread, and what it starts, where the system can.

    A message costs far less within a core than across cores. It also gives every bot the same
    share of the machine, however many threads it starts.
    """
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = sorted(os.sched_getaffinity(0))
    with suppress(OSError):
        if worker is not None and workers >= len(cores):
            core = cores[worker % len(cores)]
        else:
            # With cores to spare, the kernel has just woken us on one that other work left idle.
            stat = Path("/proc/thread-self/stat").read_bytes()
            core = int(stat.rpartition(b")")[2].split()[_CURRENT_CORE_FIELD])
        os.sched_setaffinity(0, {core})
    try:
        yield
    finally:
        with suppress(OSError):
            os.sched_setaffinity(0, cores)
