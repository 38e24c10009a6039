"""Plays batches on this machine, in worker processes that may die at any time."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from math import inf
from time import monotonic
from typing import Any, Self

from multiprocess.connection import wait

from arena.errors import ArenaError, GameError, HostError
from arena.referee.table import Conditions, Playable, has_function
from arena.scheduling.batches import WATCH_SECONDS, Batch, BatchProgress, Watcher, play_batches
from arena.scheduling.worker import Reused, WorkerProcess
from arena.store import StoredBatch

ATTEMPTS = 3  # at one batch, before the host is given up on
GROUP_SECONDS = 0.1


class _Groups:
    """Batches that are over in a moment go out together: a request costs as much as a game.

    A bot is taken to be slow until it has played, so no batch waits behind a long one.
    """

    def __init__(self, batches: Iterable[Batch], seconds: float) -> None:
        self._waiting, self._seconds = iter(batches), seconds
        self._next: Batch | None = None  # one that did not fit in the last group
        self._deal_seconds: dict[str, float] = {}  # by bot, in its latest group

    def take(self, alone: bool = False) -> list[Batch]:
        group: list[Batch] = []
        room = 0 if alone else self._seconds
        while batch := self._next or next(self._waiting, None):
            slowest = max(self._deal_seconds.get(bot, inf) for bot in batch.lineup.bots)
            seconds = slowest * len(batch.deals)
            if group and seconds > room:
                self._next = batch
                break
            self._next = None
            group.append(batch)
            if (room := room - seconds) < seconds:
                break
        return group

    def note_played(self, group: list[Batch], seconds: float) -> None:
        each = seconds / sum(len(batch.deals) for batch in group)
        self._deal_seconds |= {bot: each for batch in group for bot in batch.lineup.bots}


@dataclass(frozen=True)
class LocalPool:
    """A `Runner`. `multiprocess.Pool` would wait for ever on the batch of a killed worker.

    A batch with a function in it is played by the caller's own thread, in its turn. Use it in a
    `with`, at whose end its workers leave: each takes a tenth of a second to start.
    """

    programs: Mapping[str, Playable]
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
        groups, watched, workers = _Groups(batches, GROUP_SECONDS), monotonic(), self._workers
        self._dismiss(number for number, worker in workers.items() if not worker.alive)
        conditions = Reused(self.conditions)
        program = cache(lambda key: Reused(self.programs[key]))
        busy: dict[int, tuple[list[Batch], int, float]] = {}  # its group, attempt and start
        functions = {key for key, playable in self.programs.items() if has_function(playable)}
        own: deque[Batch] = deque()  # which wait for this thread

        def look(*also: BatchProgress) -> None:
            nonlocal watched
            if monotonic() - watched >= WATCH_SECONDS:
                watched = monotonic()
                watch([*also, *(one.progress for one in workers.values() if one.progress)])

        def assign(number: int, group: list[Batch], attempt: int = 1) -> None:
            if number not in workers:
                workers[number] = WorkerProcess(number, self.cores)
            busy[number] = group, attempt, monotonic()
            programs = {
                name: program(key)
                for batch in group
                for name, key in zip(batch.lineup.bots, batch.keys_in(self.programs), strict=True)
            }
            workers[number].send(play_batches, group, programs, conditions)

        def fill() -> dict[Any, int]:
            """Only the last idle worker gets a group, so no batch waits while a worker is free."""
            idle = [number for number in range(self.cores) if number not in busy]
            while len(idle) > len(own) and (group := groups.take(len(idle) > 1 or bool(functions))):
                if functions and functions.intersection(group[0].keys_in(self.programs)):
                    own.extend(group)
                else:
                    assign(idle.pop(0), group)
            return {workers[number].connection: number for number in busy}

        try:
            while (numbers := fill()) or own:
                patience = 0 if own else WATCH_SECONDS
                if own:
                    yield self._play_here(own.popleft(), look)
                ready = wait(list(numbers), patience) if numbers else []
                for number in map(numbers.__getitem__, ready):
                    if isinstance(answer := workers[number].receive(), BatchProgress):
                        continue
                    group, attempt, sent = busy.pop(number)
                    if isinstance(answer, ArenaError):
                        self._note_failure(answer, attempt)
                        self._dismiss([number])
                        assign(number, group, attempt + 1)
                        continue
                    groups.note_played(group, monotonic() - sent)
                    fill()  # first, as the caller may take long over the answer
                    yield from answer
                look()
        finally:
            self._dismiss(busy)

    def _play_here(
        self, batch: Batch, report: Callable[[BatchProgress], None], attempt: int = 1
    ) -> StoredBatch:
        keys = zip(batch.lineup.bots, batch.keys_in(self.programs), strict=True)
        programs = {name: self.programs[key] for name, key in keys}
        try:
            return play_batches([batch], programs, self.conditions, report)[0]
        except HostError as error:
            self._note_failure(error, attempt)
        return self._play_here(batch, report, attempt + 1)

    def _dismiss(self, numbers: Iterable[int]) -> None:
        leaving = [self._workers.pop(number) for number in self._workers.keys() & set(numbers)]
        for worker in leaving:
            worker.connection.close()  # so that all of them leave at once
        for worker in leaving:
            worker.stop()

    def _note_failure(self, error: ArenaError, attempt: int) -> None:
        if isinstance(error, GameError):  # which would only come again
            raise error
        if attempt >= ATTEMPTS:
            raise HostError(
                f"{error} That happened {ATTEMPTS} times with one batch, which was not recorded. "
                "Run `arena doctor`, or lower --jobs, and run the same command again."
            )
        self.warn(f"{error} No bot is charged, and its batch will be played again.")
