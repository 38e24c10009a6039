"""The one Dask task. It passes an request to a referee process, and waits for the answer.

A worker's threads share one interpreter lock, so refereeing in them would use one core. The
processes come from `subprocess`, since `multiprocessing` allows a nanny's worker no children.
"""

import itertools
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any

from arena.errors import HostError

CHECK_SECONDS = 0.25
IDLE_SECONDS = 10
STOP_SECONDS = 5
_BOOT = "import sys; sys.path[:] = {!r}; from arena.cluster.referee import serve; serve(*{!r})"

_thread = threading.local()
_thread_numbers = itertools.count()


def relay(session: str, request: bytes) -> bytes:
    from distributed import get_worker

    worker = get_worker()
    if not hasattr(_thread, "referee"):
        _thread.referee = _Referee(next(_thread_numbers))
    referee: _Referee = _thread.referee
    return referee.ask(worker, session, request)


class _Referee:
    """One thread's process. It serves one tournament, and goes when there is nothing to do."""

    def __init__(self, number: int) -> None:
        self._number = number
        self._session: str | None = None  # None while there is no process
        self._busy = threading.Lock()
        self._timer: threading.Timer | None = None

    def ask(self, worker: Any, session: str, request: bytes) -> bytes:
        if self._timer:
            self._timer.cancel()
        with self._busy:
            try:
                if self._session != session or self._process.poll() is not None:
                    self._stop()
                    self._start(worker, session)
                answer = self._exchange(worker, request)
            except (EOFError, OSError) as error:
                self._stop()
                cause = "died" if isinstance(error, EOFError) else f"failed: {error}"
                return pickle.dumps(HostError(f"Its referee process {cause}."))
        self._timer = threading.Timer(IDLE_SECONDS, self._retire)
        self._timer.daemon = True
        self._timer.start()
        return answer

    def _exchange(self, worker: Any, request: bytes) -> bytes:
        self._connection.send_bytes(request)
        while not self._connection.poll(CHECK_SECONDS):
            # Dask cannot stop a thread. It marks the task when its client cancels it or is gone.
            task = worker.state.tasks.get(worker.get_current_task())
            if task is None or task.state == "cancelled" or worker.status.name == "closing":
                raise OSError("it was told to stop")
        return self._connection.recv_bytes()

    def _start(self, worker: Any, session: str) -> None:
        self._connection, far_end = Pipe()
        with far_end:
            arguments = far_end.fileno(), self._number, worker.state.nthreads
            self._process = subprocess.Popen(
                [sys.executable, "-c", _BOOT.format(sys.path, arguments)],
                stdin=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
                start_new_session=True,  # Ctrl-C in the worker's terminal is the worker's to act on
            )
        self._session = session

    def _retire(self) -> None:
        with self._busy:
            self._stop()

    def _stop(self) -> None:
        if self._session is not None:
            self._session = None
            self._connection.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(STOP_SECONDS)
            self._process.kill()
            self._process.wait()
