"""Plays batches on this machine, in worker processes that may die at any time."""

import pickle
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from multiprocess.connection import wait

from arena.builds import Program
from arena.errors import ArenaError, HostError
from arena.referee.table import Conditions
from arena.store import StoredBatch
from arena.tournament.batches import Batch, play_batch
from arena.tournament.worker import WorkerProcess

ATTEMPTS = 3  # at one batch, before the host is given up on


@dataclass(frozen=True)
class LocalPool:
    """A `Runner`. `multiprocess.Pool` would wait for ever on the batch of a killed worker."""

    programs: Mapping[str, Program]
    conditions: Conditions
    cores: int
    warn: Callable[[str], None] = lambda _: None

    def play(self, batches: Iterable[Batch]) -> Generator[StoredBatch, None, None]:
        waiting = iter(batches)
        workers: dict[int, WorkerProcess] = {}
        busy: dict[int, tuple[Batch, int]] = {}  # by worker: its batch, and which attempt this is

        def assign(number: int, batch: Batch, attempt: int = 1) -> None:
            if number not in workers:
                workers[number] = WorkerProcess(number, self.cores)
            busy[number] = batch, attempt
            programs = {name: self.programs[name] for name in batch.lineup.bots}
            request = pickle.dumps((play_batch, batch, programs, self.conditions))
            with suppress(OSError):  # `_answer_of` will find the worker dead
                workers[number].connection.send_bytes(request)

        try:
            for number, batch in zip(range(self.cores), waiting, strict=False):
                assign(number, batch)
            while numbers := {workers[number].connection: number for number in busy}:
                for number in map(numbers.__getitem__, wait(list(numbers))):
                    batch, attempt = busy.pop(number)
                    answer = _answer_of(workers[number])
                    if isinstance(answer, ArenaError):
                        self._note_failure(answer, attempt)
                        workers.pop(number).stop()
                        assign(number, batch, attempt + 1)
                        continue
                    if following := next(waiting, None):
                        assign(number, following)
                    yield answer
        finally:
            for worker in workers.values():
                worker.connection.close()  # so that all of them leave at once
            for worker in workers.values():
                worker.stop()

    def _note_failure(self, error: ArenaError, attempt: int) -> None:
        if attempt >= ATTEMPTS:
            raise HostError(
                f"{error} That happened {ATTEMPTS} times with one batch, which was not recorded. "
                "Run `arena doctor`, or lower --jobs, and run the same command again."
            )
        self.warn(f"{error} No bot is charged, and its batch will be played again.")


def _answer_of(worker: WorkerProcess) -> StoredBatch | ArenaError:
    try:
        answer: StoredBatch | ArenaError = pickle.loads(worker.connection.recv_bytes())
    except (EOFError, OSError):
        return HostError("A worker process died.")
    return answer
