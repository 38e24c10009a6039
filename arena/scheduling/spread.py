"""Shares out work on stored batches, such as an audit or an export, among the cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from time import monotonic
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

ALONE_SECONDS = 0.5  # a job that is over by then does not pay for starting workers
_PARTS = 5  # a worker is sent a fifth as many tasks as were done in that time
_AHEAD = 2  # parts for each worker, so that none waits for the next


def spread(work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int) -> Iterator[Result]:
    """As `map`, errors included. `work` must be something that can be pickled."""
    waiting, began = iter(tasks), monotonic()
    for done, task in enumerate(waiting):
        if jobs > 1 and monotonic() - began > ALONE_SECONDS:
            yield from _in_workers(work, chain([task], waiting), done // _PARTS + 1, jobs)
            return
        yield work(task)


def _in_workers(
    work: Callable[[Task], Result], tasks: Iterator[Task], size: int, jobs: int
) -> Iterator[Result]:
    from arena.scheduling.worker import WorkerProcess  # which takes long to load

    workers: list[WorkerProcess] = []
    sent: deque[tuple[WorkerProcess, list[Task]]] = deque()

    def oldest() -> Iterable[Result]:
        """What has failed there is done again here, for the results so far and the error."""
        worker, part = sent.popleft()
        answer = worker.receive()
        return answer if isinstance(answer, list) else map(work, part)

    with ExitStack() as leaving:
        for number, part in enumerate(iter(lambda: list(islice(tasks, size)), [])):
            if number < jobs:
                workers.append(WorkerProcess(number, jobs))
                leaving.callback(workers[-1].stop)
            workers[number % jobs].send(_try_all, work, part)
            sent.append((workers[number % jobs], part))
            if len(sent) == _AHEAD * jobs:
                yield from oldest()
        while sent:
            yield from oldest()


def _try_all(work: Callable[[Task], Result], part: list[Task]) -> list[Result] | None:
    try:
        return list(map(work, part))
    except Exception:
        return None
