"""Plays batches on this machine, in worker processes that may die at any time."""

import pickle
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from time import monotonic
from typing import Any, Self

from multiprocess.connection import wait

from arena.builds import Program
from arena.errors import ArenaError, HostError
from arena.referee.table import Conditions
from arena.store import StoredBatch
from arena.tournament.batches import WATCH_SECONDS, Batch, BatchProgress, Watcher, play_batch
from arena.tournament.worker import Reused, WorkerProcess

ATTEMPTS = 3  # at one batch, before the host is given up on


@dataclass(frozen=True)
class LocalPool:
    """A `Runner`. `multiprocess.Pool` would wait for ever on the batch of a killed worker.

    Use it in a `with`, at whose end its workers leave.
    """

    programs: Mapping[str, Program]
    conditions: Conditions
    cores: int
    warn: Callable[[str], None] = lambda _: None
    _workers: dict[int, WorkerProcess] = field(default_factory=dict, init=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._dismiss(self._workers)

    def play(
        self, batches: Iterable[Batch], watch: Watcher = lambda _: None
    ) -> Generator[StoredBatch, None, None]:
        waiting, watched, workers = iter(batches), monotonic(), self._workers
        self._dismiss(number for number, worker in workers.items() if not worker.alive)
        conditions = Reused(self.conditions)
        program = cache(lambda name: Reused(self.programs[name]))
        busy: dict[int, tuple[Batch, int]] = {}  # by worker: its batch, and which attempt this is

        def assign(number: int, batch: Batch, attempt: int = 1) -> None:
            if number not in workers:
                workers[number] = WorkerProcess(number, self.cores)
            busy[number] = batch, attempt
            programs = {name: program(name) for name in batch.lineup.bots}
            request = pickle.dumps((play_batch, batch, programs, conditions))
            with suppress(OSError):  # `_answer_of` will find the worker dead
                workers[number].connection.send_bytes(request)

        def fill() -> dict[Any, int]:
            idle = [number for number in range(self.cores) if number not in busy]
            for number, batch in zip(idle, waiting, strict=False):
                assign(number, batch)
            return {workers[number].connection: number for number in busy}

        try:
            while numbers := fill():
                for number in map(numbers.__getitem__, wait(list(numbers), WATCH_SECONDS)):
                    if isinstance(answer := _answer_of(workers[number]), BatchProgress):
                        continue
                    batch, attempt = busy.pop(number)
                    if isinstance(answer, ArenaError):
                        self._note_failure(answer, attempt)
                        self._dismiss([number])
                        assign(number, batch, attempt + 1)
                        continue
                    if following := next(waiting, None):
                        assign(number, following)
                    yield answer
                if busy and monotonic() - watched >= WATCH_SECONDS:
                    watched = monotonic()
                    watch([worker.progress for worker in workers.values() if worker.progress])
        finally:
            self._dismiss(busy)

    def _dismiss(self, numbers: Iterable[int]) -> None:
        leaving = [self._workers.pop(number) for number in self._workers.keys() & set(numbers)]
        for worker in leaving:
            worker.connection.close()  # so that all of them leave at once
        for worker in leaving:
            worker.stop()

    def _note_failure(self, error: ArenaError, attempt: int) -> None:
        if attempt >= ATTEMPTS:
            raise HostError(
                f"{error} That happened {ATTEMPTS} times with one batch, which was not recorded. "
                "Run `arena doctor`, or lower --jobs, and run the same command again."
            )
        self.warn(f"{error} No bot is charged, and its batch will be played again.")


def _answer_of(worker: WorkerProcess) -> StoredBatch | BatchProgress | ArenaError:
    try:
        answer: StoredBatch | BatchProgress | ArenaError = worker.receive()
    except (EOFError, OSError):
        return HostError("A worker process died.")
    return answer
