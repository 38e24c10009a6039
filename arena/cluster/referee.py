"""A referee process on a worker. It runs tasks until the worker hangs up or dies."""

import pickle
import signal
import sys
import threading
from contextlib import nullcontext, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue

from arena.errors import ArenaError, HostError
from arena.tournament.batches import play_batch
from arena.tournament.cores import on_one_core


def serve(descriptor: int, number: int, threads: int) -> None:
    connection = Connection(descriptor)
    tasks: SimpleQueue[bytes] = SimpleQueue()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # which ends the bots as it unwinds
    threading.Thread(target=_listen, args=(connection, tasks), daemon=True).start()
    while True:
        function, *arguments = pickle.loads(tasks.get())
        try:
            with on_one_core(number, threads) if function is play_batch else nullcontext():
                answer = function(*arguments)
        except ArenaError as error:
            answer = error
        except (OSError, MemoryError) as error:
            answer = HostError(f"Its machine failed: {error!r}.")
        with suppress(OSError):  # `_listen` will find the worker gone
            connection.send_bytes(pickle.dumps(answer))


def _listen(connection: Connection, tasks: SimpleQueue[bytes]) -> None:
    """In a thread, so that the worker's end is noticed in the middle of a batch."""
    with suppress(EOFError, OSError):
        while True:
            tasks.put(connection.recv_bytes())
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
