"""A process that plays batches for another."""

import atexit
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from queue import SimpleQueue
from time import monotonic, sleep
from typing import Any

from multiprocess import connection, get_context

from arena.cores import on_one_core, pass_on_niceness
from arena.errors import ArenaError, HostError
from arena.scheduling.batches import WATCH_SECONDS, BatchProgress, play_batches

STOP_SECONDS = 5
_BOOT = "import gc, sys; gc.disable(); sys.path[:] = {!r}; from {} import serve; serve(*{!r})"
_spares: list[tuple[Any, Any]] = []  # each a connection and a process


class Died(HostError):
    """In place of the answer of a process that has gone."""


class WorkerProcess:
    """Send it a function and arguments, and it sends back the result or an ArenaError.

    While it plays a batch, it also sends a `BatchProgress` now and then.

    It is the `spare_worker`, or else a new Python. A fork is unsafe beside a caller's threads,
    a spawn would run the caller's script again, and Dask allows its workers no such children.
    """

    def __init__(self, number: int, workers: int) -> None:
        self.progress: BatchProgress | None = None  # of the batch that it is playing
        if _spares:
            self.connection, self._process = _spares.pop()
            with suppress(OSError):  # it will be found dead
                self.connection.send((number, workers))
            return
        self.connection, far_end = connection.Pipe()
        with far_end:
            boot = _BOOT.format(sys.path, __name__, (far_end.fileno(), number, workers))
            self._process = start_python(boot, "tournament", far_end.fileno())

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, function: Callable[..., Any], *arguments: Any) -> None:
        with suppress(OSError):  # `receive` will find it dead
            self.connection.send_bytes(pickle.dumps((function, *arguments)))

    def receive(self) -> Any:
        """Waits for a message. A `BatchProgress` means that the answer is still to come."""
        self.progress = None
        try:
            message = pickle.loads(self.connection.recv_bytes())
        except (EOFError, OSError):
            return Died("A worker process died.")
        if isinstance(message, BatchProgress):
            self.progress = message
        return message

    def stop(self) -> None:
        """Hanging up tells it to end its bots and leave."""
        self.connection.close()
        end_process(self._process, STOP_SECONDS)


@contextmanager
def spare_worker() -> Iterator[None]:
    """Forks the first worker in advance, which saves it a Python's start and all its imports.

    Enter this before anything is opened or locked, as the fork would hold that too.
    """
    if sys.platform != "linux" or threading.active_count() > 1:
        yield
        return
    near_end, far_end = connection.Pipe()
    stops = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}

    def stand_by() -> None:
        os.setsid()
        for number in stops:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        near_end.close()
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        try:
            with suppress(EOFError, ConnectionError):
                serve(far_end.fileno(), *far_end.recv())
        finally:
            atexit._run_exitfuncs()  # which a fork skips, and which end its keepers

    fork = get_context("fork").Process(target=stand_by)
    fork.poll, fork.wait = lambda: fork.exitcode, fork.join  # as a Popen has them
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, stops)  # until it has dropped our handlers
    try:
        with far_end:
            fork.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    _spares.append((near_end, fork))
    try:
        yield
    finally:
        while _spares:
            WorkerProcess(0, 1).stop()


def start_python(code: str, command: str, pipe: int) -> subprocess.Popen[bytes]:
    """It gets this pipe, and not Ctrl-C, which is for its owner to act on."""
    options: dict[str, Any] = {"pass_fds": [pipe], "start_new_session": True}
    if sys.platform == "win32":
        from arena.sandbox.portable.job import creation_flags

        os.set_handle_inheritable(pipe, True)
        startup = subprocess.STARTUPINFO(lpAttributeList={"handle_list": [pipe]})
        options = {"startupinfo": startup, "creationflags": creation_flags()}
    label = "arena", command, "worker"  # for whoever reads `ps`
    arguments = sys.executable, "-X", f"utf8={sys.flags.utf8_mode}", "-c", code, *label
    return subprocess.Popen(
        arguments, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, **options
    )


def end_process(process: subprocess.Popen[bytes], seconds: float) -> int:
    """Gives it so long to leave by itself. Returns its status."""
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    process.kill()
    return process.wait()


class Reused:
    """Stands for a value in many requests. It is pickled once, and a worker unpickles it once."""

    def __init__(self, value: object) -> None:
        self._pickled = pickle.dumps(value)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_once, (self._pickled,)


@lru_cache(maxsize=1024)
def _unpickle_once(pickled: bytes) -> Any:
    return pickle.loads(pickled)


def serve(descriptor: int, number: int, workers: int) -> None:
    gc.freeze()  # what was imported is never garbage, and looking at it costs time
    gc.enable()
    pass_on_niceness(os.getpid())
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # which ends the bots as it unwinds
    kind = connection.PipeConnection if sys.platform == "win32" else connection.Connection
    owner = _Owner(kind(descriptor))
    while True:
        function, *arguments = pickle.loads(owner.requests.get())
        answer: object
        try:
            if function is play_batches:
                batches, programs, conditions = arguments
                with on_one_core(number, workers):
                    answer = play_batches(batches, programs, conditions, owner.note)
            else:
                answer = function(*arguments)
        except ArenaError as error:
            answer = error
        except (OSError, MemoryError) as error:
            answer = HostError(f"The machine failed a worker: {error!r}.")
        owner.answer(answer)


class _Owner:
    """Listens in a thread, so that the owner's end is noticed in the middle of a batch."""

    def __init__(self, connection: Any) -> None:
        self.requests: SimpleQueue[bytes] = SimpleQueue()
        self._connection = connection
        self._sending = threading.Lock()
        self._latest: tuple[BatchProgress, float] | None = None
        for job in (self._listen, self._report):
            threading.Thread(target=job, daemon=True).start()

    def note(self, progress: BatchProgress) -> None:
        self._latest = progress, monotonic()

    def answer(self, answer: object) -> None:
        with self._sending, suppress(OSError):  # `_listen` will find the owner gone
            self._latest = None
            self._connection.send_bytes(pickle.dumps(answer))

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self.requests.put(self._connection.recv_bytes())
        if sys.platform == "win32":
            signal.raise_signal(signal.SIGTERM)
            self.requests.put(pickle.dumps((sys.exit, 0)))  # there, a signal ends no wait
        else:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)

    def _report(self) -> None:
        while True:
            sleep(WATCH_SECONDS)
            with self._sending, suppress(OSError):
                if self._latest:
                    progress, then = self._latest
                    news = progress._replace(unreported=monotonic() - then)
                    self._connection.send_bytes(pickle.dumps(news))
