"""Plays batches on this machine, in worker processes that may die at any time."""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import multiprocess
from multiprocess.connection import wait

from arena.builds import Program
from arena.errors import HostError
from arena.referee.table import Conditions
from arena.store import StoredBatch
from arena.tournament.batches import Batch, play_batch
from arena.tournament.cores import on_one_core

ATTEMPTS = 3  # at one batch, before the host is given up on
PARENT_CHECK_SECONDS = 0.2
STOP_SECONDS = 5


@dataclass(frozen=True)
class LocalPool:
    """A `Runner`. `multiprocess.Pool` would wait for ever on the batch of a killed worker."""

    programs: Mapping[str, Program]
    conditions: Conditions
    cores: int
    warn: Callable[[str], None] = lambda _: None

    def play(self, batches: Iterable[Batch]) -> Generator[StoredBatch, None, None]:
        waiting = iter(batches)
        workers: list[_Worker] = []
        try:
            for number, batch in zip(range(self.cores), waiting, strict=False):
                workers.append(_Worker(self, number))
                workers[-1].assign(batch)
            while busy := {w.connection: w for w in workers if w.batch is not None}:
                for connection in wait(list(busy)):
                    worker = busy[connection]
                    try:
                        played = worker.collect()
                    except HostError as error:
                        self._try_again(worker, error)
                        continue
                    worker.assign(next(waiting, None))
                    yield played
        finally:
            for worker in workers:
                worker.process.terminate()
            for worker in workers:
                worker.stop()

    def _try_again(self, worker: "_Worker", error: HostError) -> None:
        if worker.attempts >= ATTEMPTS:
            raise HostError(
                f"{error} That happened {ATTEMPTS} times with one batch, which was not recorded. "
                "Run `arena doctor`, or lower --jobs, and run the same command again."
            )
        self.warn(f"{error} No bot is charged, and its batch will be played again.")
        worker.restart()


class _Worker:
    def __init__(self, pool: LocalPool, number: int) -> None:
        self._pool = pool
        self._number = number
        self.batch: Batch | None = None
        self.attempts = 0
        self._start()

    def assign(self, batch: Batch | None) -> None:
        self.batch, self.attempts = batch, 0
        if batch is not None:
            self._send()

    def collect(self) -> StoredBatch:
        try:
            outcome: StoredBatch | HostError = pickle.loads(self.connection.recv_bytes())
        except (EOFError, OSError):
            raise HostError("A worker process died.") from None
        if isinstance(outcome, HostError):
            raise outcome
        return outcome

    def restart(self) -> None:
        self.stop()
        self._start()
        self._send()

    def stop(self) -> None:
        self.process.terminate()
        self.process.join(STOP_SECONDS)
        self.process.kill()
        self.process.join()
        self.connection.close()

    def _start(self) -> None:
        context = multiprocess.get_context("fork")
        self.connection, far_end = context.Pipe()
        arguments = (far_end, self._pool, self._number, os.getpid())
        self.process = context.Process(target=_serve, args=arguments, daemon=True)
        self.process.start()
        far_end.close()

    def _send(self) -> None:
        self.attempts += 1
        with suppress(OSError):  # `collect` will find the worker dead
            self.connection.send_bytes(pickle.dumps(self.batch))


def _serve(connection: Any, pool: LocalPool, number: int, parent: int) -> None:
    _stop_with(parent)
    with suppress(EOFError, ConnectionError):
        while True:
            batch = pickle.loads(connection.recv_bytes())
            outcome: StoredBatch | HostError
            try:
                with on_one_core(number, pool.cores):
                    outcome = play_batch(batch, pool.programs, pool.conditions)
            except HostError as error:
                outcome = error
            except (OSError, MemoryError) as error:
                outcome = HostError(f"The machine failed a worker: {error!r}.")
            connection.send_bytes(pickle.dumps(outcome))


def _stop_with(parent: int) -> None:
    """Unwind, ending the bots on the way, when told to or when the parent is gone."""

    def stop(*_: object) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGTERM, lambda *_: None)
        sys.exit()

    # Ctrl-C is the parent's to act on. A handler, since bots would inherit SIG_IGN.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, stop)
    signal.signal(signal.SIGALRM, lambda *_: None if os.getppid() == parent else stop())
    signal.setitimer(signal.ITIMER_REAL, PARENT_CHECK_SECONDS, PARENT_CHECK_SECONDS)
