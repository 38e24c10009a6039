"""Shares out work on stored batches, such as an audit or an export, among the cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from time import monotonic
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

ALONE_SECONDS = 1.0  # a job that is over by then does not pay for starting workers
_PARTS = 50  # a worker is sent a fiftieth of the tasks of that time: some MB of an export
_AHEAD = 2  # parts for each worker, so that none waits for the next
_STEPS = 10  # this process takes a tenth of a part at a time, as a worker waits to be heard


def spread(work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int) -> Iterator[Result]:
    """As `map`, errors included. `work` must be something that can be pickled."""
    waiting, began = iter(tasks), monotonic()
    for done, task in enumerate(waiting):
        if jobs > 1 and monotonic() - began > ALONE_SECONDS:
            yield from _with_workers(work, chain([task], waiting), done // _PARTS + 1, jobs - 1)
            return
        yield work(task)


def _with_workers(
    work: Callable[[Task], Result], tasks: Iterator[Task], size: int, count: int
) -> Iterator[Result]:
    """This process works too, while it has no answer to pass on. That saves starting one."""
    from multiprocess.connection import wait

    from arena.scheduling.worker import WorkerProcess  # which takes long to load

    with ExitStack() as leaving:
        idle: deque[WorkerProcess] = deque()  # each once for every part that it has room for
        for number in range(count):
            idle.append(WorkerProcess(number, count))
            leaving.callback(idle[-1].stop)
        idle *= _AHEAD
        # In order: each part with its worker, or else with the results that it gave here.
        parts: deque[tuple[list[Task], WorkerProcess | list[Result] | None]] = deque()
        while True:
            while idle and (part := list(islice(tasks, size))):
                idle[0].send(_try_all, work, part)
                parts.append((part, idle.popleft()))
            if not parts:
                return
            part, answer = parts[0]
            if isinstance(answer, WorkerProcess):
                has_room = len(parts) < _AHEAD * (count + _STEPS)
                has_time = has_room and not wait([answer.connection], 0)
                if has_time and (own := list(islice(tasks, size // _STEPS + 1))):
                    parts.append((own, _try_all(work, own)))
                    continue
                idle.append(answer)
                answer = answer.receive()
            parts.popleft()
            # What has failed is done again, for the results so far and the error.
            yield from answer if isinstance(answer, list) else map(work, part)


def _try_all(work: Callable[[Task], Result], part: list[Task]) -> list[Result] | None:
    try:
        return list(map(work, part))
    except Exception:
        return None
