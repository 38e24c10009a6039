"""The one Dask task. It passes a request to a referee process, and waits for the answer.

A Dask worker's threads share one interpreter lock, so refereeing in them would use one core.
"""

import itertools
import pickle
import threading
from typing import Any

from arena.errors import HostError
from arena.scheduling.batches import BatchProgress
from arena.scheduling.worker import Died, WorkerProcess

CHECK_SECONDS = 0.25
IDLE_SECONDS = 10

_thread = threading.local()
_referees: list["_Referee"] = []
_thread_numbers = itertools.count()


def relay(session: str, request: bytes) -> bytes:
    from distributed import get_worker

    worker = get_worker()
    if not hasattr(_thread, "referee"):
        _thread.referee = _Referee(next(_thread_numbers))
        _referees.append(_thread.referee)
    referee: _Referee = _thread.referee
    return referee.ask(worker, session, request)


def progress(session: str) -> bytes:
    """Of the batches that this Dask worker is playing for one tournament, pickled."""
    return pickle.dumps([news for referee in _referees if (news := referee.progress(session))])


class _Referee:
    """One thread's process. It serves one tournament, and goes when there is nothing to do."""

    def __init__(self, number: int) -> None:
        self._number = number
        self._session: str | None = None  # None while there is no process
        self._process: WorkerProcess
        self._busy = threading.Lock()
        self._timer: threading.Timer | None = None

    def ask(self, worker: Any, session: str, request: bytes) -> bytes:
        if self._timer:
            self._timer.cancel()
        with self._busy:
            try:
                if self._session != session or not self._process.alive:
                    self._stop()
                    self._process = WorkerProcess(self._number, worker.state.nthreads)
                    self._session = session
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
        self._process.connection.send_bytes(request)
        while True:
            if self._process.connection.poll(CHECK_SECONDS):
                answer = self._process.receive()
                if isinstance(answer, Died):
                    raise EOFError
                if not isinstance(answer, BatchProgress):
                    return pickle.dumps(answer)
            # Dask cannot stop a thread. It marks the task when its client cancels it or is gone.
            task = worker.state.tasks.get(worker.get_current_task())
            if task is None or task.state == "cancelled" or worker.status.name == "closing":
                raise OSError("it was told to stop")

    def progress(self, session: str) -> BatchProgress | None:
        return self._process.progress if self._session == session else None

    def _retire(self) -> None:
        with self._busy:
            self._stop()

    def _stop(self) -> None:
        if self._session is not None:
            self._session = None
            self._process.stop()
