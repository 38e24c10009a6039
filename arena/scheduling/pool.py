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
from arena.scheduling.batches import WATCH_SECONDS, Batch, BatchProgress, Watcher, play_batches
from arena.scheduling.worker import Reused, WorkerProcess
from arena.store import StoredBatch

ATTEMPTS = 3  # at one batch, before the host is given up on
GROUP_SECONDS = 0.1


class _Groups:
    """Batches that are over in a moment go out together: a request costs as much as a game."""

    def __init__(self, batches: Iterable[Batch], seconds: float) -> None:
        self._waiting, self._seconds = iter(batches), seconds
        self._next: Batch | None = None  # one that did not fit in the last group

    def take(self) -> list[Batch]:
        group: list[Batch] = []
        room = self._seconds
        while batch := self._next or next(self._waiting, None):
            if group and batch.seconds > room:
                self._next = batch
                break
            self._next = None
            group.append(batch)
            if (room := room - batch.seconds) < batch.seconds:
                break
        return group


@dataclass(frozen=True)
class LocalPool:
    """A `Runner`. `multiprocess.Pool` would wait for ever on the batch of a killed worker.

    Use it in a `with`, at whose end its workers leave.
    """

    programs: Mapping[str, Program]
    conditions: Conditions
    cores: int
    warn: Callable[[str], None] = lambda _: None
    group_seconds: float = GROUP_SECONDS
    _workers: dict[int, WorkerProcess] = field(default_factory=dict, init=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._dismiss(self._workers)

    def play(
        self, batches: Iterable[Batch], watch: Watcher = lambda _: None
    ) -> Generator[StoredBatch, None, None]:
        groups, watched, workers = _Groups(batches, self.group_seconds), monotonic(), self._workers
        self._dismiss(number for number, worker in workers.items() if not worker.alive)
        conditions = Reused(self.conditions)
        program = cache(lambda key: Reused(self.programs[key]))
        busy: dict[int, tuple[list[Batch], int]] = {}  # by worker: its group, and which attempt

        def assign(number: int, group: list[Batch], attempt: int = 1) -> None:
            if number not in workers:
                workers[number] = WorkerProcess(number, self.cores)
            busy[number] = group, attempt
            programs = {
                name: program(key)
                for batch in group
                for name, key in zip(batch.lineup.bots, batch.keys_in(self.programs), strict=True)
            }
            request = pickle.dumps((play_batches, group, programs, conditions))
            with suppress(OSError):  # `_answer_of` will find the worker dead
                workers[number].connection.send_bytes(request)

        def fill() -> dict[Any, int]:
            idle = [number for number in range(self.cores) if number not in busy]
            for number, group in zip(idle, iter(groups.take, []), strict=False):
                assign(number, group)
            return {workers[number].connection: number for number in busy}

        try:
            while numbers := fill():
                for number in map(numbers.__getitem__, wait(list(numbers), WATCH_SECONDS)):
                    if isinstance(answer := _answer_of(workers[number]), BatchProgress):
                        continue
                    group, attempt = busy.pop(number)
                    if isinstance(answer, ArenaError):
                        self._note_failure(answer, attempt)
                        self._dismiss([number])
                        assign(number, group, attempt + 1)
                        continue
                    if following := groups.take():
                        assign(number, following)
                    yield from answer
                if monotonic() - watched >= WATCH_SECONDS:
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


def _answer_of(worker: WorkerProcess) -> list[StoredBatch] | BatchProgress | ArenaError:
    try:
        answer: list[StoredBatch] | BatchProgress | ArenaError = worker.receive()
    except (EOFError, OSError):
        return HostError("A worker process died.")
    return answer
