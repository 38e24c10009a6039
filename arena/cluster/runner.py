"""The cluster as a `Runner`: takes batches and gives results on the caller's own thread."""

from collections.abc import Generator, Iterable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue

from arena.cluster.dispatch import BATCHES_A_THREAD, POLL_SECONDS, Dispatcher, Unplayable
from arena.cluster.link import Link
from arena.errors import ArenaError
from arena.store import StoredBatch
from arena.text import plural
from arena.tournament.batches import Batch


class Cluster:
    def __init__(self, link: Link, dispatcher: Dispatcher) -> None:
        self._link, self._dispatcher = link, dispatcher
        self._watching = link.start(dispatcher.watch())
        link.start(dispatcher.open()).result()

    @property
    def cores(self) -> int:
        """How many batches it can play at once, as things stand. At least 1."""
        return max(1, self._dispatcher.threads)

    def play(self, batches: Iterable[Batch]) -> Generator[StoredBatch, None, None]:
        """Plays all that some worker can play, and then raises if anything is left."""
        waiting = iter(batches)
        in_flight: dict[Future[StoredBatch], Batch] = {}
        finished: SimpleQueue[Future[StoredBatch]] = SimpleQueue()
        unplayed, reasons = 0, ""
        try:
            while True:
                while len(in_flight) < BATCHES_A_THREAD * self.cores and (
                    batch := next(waiting, None)
                ):
                    future = self._link.start(self._dispatcher.play(batch))
                    in_flight[future] = batch
                    future.add_done_callback(finished.put)
                if not in_flight:
                    break
                if self._watching.done() and finished.empty():
                    self._watching.result()
                with suppress(Empty):  # to see whether workers have joined
                    future = finished.get(timeout=POLL_SECONDS)
                    deals = in_flight.pop(future).deals
                    if isinstance(error := future.exception(), Unplayable):
                        unplayed, reasons = unplayed + len(deals), reasons or str(error)
                    else:
                        yield future.result()
        finally:
            for future in in_flight:
                future.cancel()
        if unplayed:
            raise ArenaError(
                f"No worker can play {plural(unplayed, 'game')}. The others are stored.\n"
                f"{reasons}\n"
                "Put that right and run the same command again, or finish without --cluster."
            )
