"""Finds each batch a worker that can play it, and another if that one fails or leaves.

Dask would move the tasks of a dead worker by itself, but it cannot know which workers have which
bots. So every task is tied to one worker, and is sent again from here.
"""

import asyncio
from collections.abc import Awaitable, Callable, Generator, Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from time import monotonic
from typing import NoReturn, TypeVar

from arena.cluster.link import Link
from arena.cluster.remote_worker import Job, RemoteWorker
from arena.cluster.tasks import Unfit
from arena.errors import ArenaError, HostError
from arena.scheduling.batches import Batch, BatchProgress, Watcher
from arena.store import StoredBatch
from arena.text import plural

BATCHES_A_THREAD = 2  # one being played, and one at hand so that the thread never waits for us
ATTEMPTS = 10  # at one batch, before it is taken to be what brings workers down
POLL_SECONDS = 0.5
SETTLE_SECONDS = 5.0  # after a worker joins or leaves, others may be about to join
GREETING_SECONDS = 20
PATIENCE_SECONDS = 300  # with no worker at all
REASONS_LISTED = 5

T = TypeVar("T")


class Unplayable(ArenaError):
    """No worker can play these bots, though some can play others. Its text lists the reasons."""


class Cluster:
    """A `Runner`. Its private methods run on the link's event loop, and the others outside it."""

    def __init__(self, link: Link, job: Job, warn: Callable[[str], None]) -> None:
        self._threads = 0  # of the workers that are not left out
        self._link, self._job, self._warn = link, job, warn
        self._workers: dict[str, RemoteWorker] = {}
        self._last_change = monotonic()
        self._news = asyncio.Event()
        self._said_waiting = False
        self._watching = link.start(self._watch())
        link.start(self._open()).result()

    @property
    def cores(self) -> int:
        """How many batches it can play at once, as things stand. At least 1."""
        return max(1, self._threads)

    def play(
        self, batches: Iterable[Batch], watch: Watcher = lambda _: None
    ) -> Generator[StoredBatch, None, None]:
        """Plays all that some worker can play, and then raises if anything is left."""
        waiting = iter(batches)
        in_flight: dict[Future[StoredBatch], Batch] = {}
        finished: SimpleQueue[Future[StoredBatch]] = SimpleQueue()
        unplayed, reasons = 0, ""
        asking, asked = self._link.start(self._progress()), monotonic()
        running: list[BatchProgress] = []
        try:
            while True:
                while len(in_flight) < BATCHES_A_THREAD * self.cores and (
                    batch := next(waiting, None)
                ):
                    future = self._link.start(self._play(batch))
                    in_flight[future] = batch
                    future.add_done_callback(finished.put)
                if not in_flight:
                    break
                if self._watching.done() and finished.empty():
                    self._watching.result()
                if monotonic() - asked >= POLL_SECONDS:
                    if asking.done():
                        running = asking.result()
                        asking = self._link.start(self._progress())
                    asked, unfinished = monotonic(), set(in_flight.values())
                    watch([news for news in running if news.batch in unfinished])
                with suppress(Empty):  # to see whether workers have joined
                    future = finished.get(timeout=POLL_SECONDS)
                    deals = in_flight.pop(future).deals
                    if isinstance(error := future.exception(), Unplayable):
                        unplayed, reasons = unplayed + len(deals), reasons or str(error)
                    else:
                        yield future.result()
        finally:
            asking.cancel()
            for future in in_flight:
                future.cancel()
        if unplayed:
            raise ArenaError(
                f"No worker can play {plural(unplayed, 'game')}. The others are stored.\n"
                f"{reasons}\n"
                "Put that right and run the same command again, or finish without --cluster."
            )

    async def _open(self) -> None:
        """Waits a little for a worker that can play, and raises if it is clear that none can."""
        self._update(await self._link.workers())
        if self._workers:
            with suppress(TimeoutError):  # its threads may be busy with other people's work
                await asyncio.wait_for(self._somewhere((), RemoteWorker.greet), GREETING_SECONDS)

    async def _watch(self) -> NoReturn:
        """Follows the workers as they come and go. Raises when the scheduler is lost."""
        while True:
            await asyncio.sleep(POLL_SECONDS)
            self._update(await self._link.workers())

    async def _progress(self) -> list[BatchProgress]:
        busy = [address for address, worker in self._workers.items() if worker.load]
        return await self._link.progress(busy) if busy else []

    async def _play(self, batch: Batch) -> StoredBatch:
        bots = batch.keys_in(self._job.submissions)
        return await self._somewhere(bots, lambda worker: worker.play(batch, bots))

    async def _somewhere(
        self, bots: Sequence[str], action: Callable[[RemoteWorker], Awaitable[T]]
    ) -> T:
        failed_on: list[RemoteWorker] = []
        while True:
            worker = await self._choose(bots, failed_on)
            worker.load += 1
            try:
                return await worker.attempt(action)
            except Unfit:
                pass
            except HostError as error:
                failed_on.append(worker)
                if len(failed_on) >= ATTEMPTS:
                    raise ArenaError(
                        f"{error} One batch has now failed {ATTEMPTS} times, and was not recorded. "
                        "Read the workers' logs, and run the same command again."
                    ) from error
            finally:
                worker.load -= 1
                self._announce()

    async def _choose(self, bots: Sequence[str], failed_on: Sequence[RemoteWorker]) -> RemoteWorker:
        while True:
            able = [worker for worker in self._workers.values() if not worker.objection(bots)]
            if free := [w for w in able if w.load < BATCHES_A_THREAD * w.threads]:
                return min(free, key=lambda w: (failed_on.count(w), w.load / w.threads))
            if not able:
                self._consider_giving_up(bots)
            await self._news.wait()

    def _consider_giving_up(self, bots: Sequence[str]) -> None:
        waited, address = monotonic() - self._last_change, self._link.address
        if not self._workers:
            remedy = f"Start one for {address} as in docs/cluster.md"
            if waited >= PATIENCE_SECONDS:
                raise ArenaError(f"No worker has joined. {remedy}, and run the same command again.")
            if not self._said_waiting:
                self._said_waiting = True
                self._warn(f"the cluster has no workers. Waiting {PATIENCE_SECONDS} s. {remedy}.")
        elif waited >= SETTLE_SECONDS:
            listed = list(self._workers.values())[:REASONS_LISTED]
            reasons = "\n".join(f"  {w.address}: {w.objection(bots)}" for w in listed)
            if self._threads:
                raise Unplayable(reasons)
            raise ArenaError(f"No worker can play.\n{reasons}")

    def _update(self, present: dict[str, int]) -> None:
        if present.keys() != self._workers.keys():
            self._last_change, self._said_waiting = monotonic(), False
        for address in self._workers.keys() - present.keys():
            worker = self._workers.pop(address)
            worker.gone.set_result(None)
            if worker.load:
                self._warn(f"worker {address} has left. Its batches will be played again.")
        for address in sorted(present.keys() - self._workers.keys()):
            worker = RemoteWorker(address, present[address], self._link, self._job, self._warn)
            self._workers[address] = worker
        self._announce()

    def _announce(self) -> None:
        self._threads = sum(w.threads for w in self._workers.values() if not w.left_out)
        self._news.set()
        self._news.clear()
