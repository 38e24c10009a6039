"""The connection to a Dask scheduler. Its coroutines run on an event loop in another thread."""

import asyncio
import concurrent.futures
import logging
import os
import pickle
import socket
import warnings
from collections.abc import Coroutine, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar, cast

import distributed
from distributed.comm.addressing import get_address_host_port
from distributed.comm.core import connect
from distributed.utils import LoopRunner

from arena.cluster import versions
from arena.cluster.relay import progress, relay
from arena.errors import ArenaError, HostError, UsageError
from arena.scheduling.batches import BatchProgress

CONNECT_SECONDS = 4
ANSWER_SECONDS = 60  # for a scheduler that has been reached, and may be busy
CLOSE_SECONDS = 2
SAME_VERSIONS = "Install the same arena, Python and Dask on every machine, and restart Dask there."

# Why a scheduler is out of reach, by the first of these words that its errors have.
_CAUSES = {
    "SSL": "TLS failed, so check that one authority signed both certificates",
    "ConnectionRefusedError": "nothing is listening there",
    "gaierror": "no machine has that name",
    "TimeoutError": f"no answer came in {CONNECT_SECONDS} s",
    "CommClosedError": "it hung up",
}

T = TypeVar("T")


class Link:
    def __init__(self, address: str, loop: asyncio.AbstractEventLoop) -> None:
        self.address = address
        self._loop = loop
        self._client: Any = None
        self._versions = versions.installed()
        self._session = os.urandom(8).hex()

    def start(self, coroutine: Coroutine[Any, Any, T]) -> concurrent.futures.Future[T]:
        """For the main thread."""
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    async def open(self) -> None:
        security, client = _security(self.address), cast(Any, distributed.Client)
        try:
            # The client would keep trying for half a minute, and then not say what went wrong.
            await asyncio.wait_for(self._knock(security), CONNECT_SECONDS + 1)
            self._client = client(
                self.address,
                security=security,
                asynchronous=True,
                set_as_default=False,
                name="arena",
            )
            await asyncio.wait_for(self._client, ANSWER_SECONDS)
        except Exception as error:
            raise ArenaError(_unreachable(self.address, error)) from error
        if problem := await self.mismatch_of(None):
            raise ArenaError(f"The scheduler at {self.address} cannot be used. {problem}")

    async def close(self) -> None:
        if self._client is not None:
            with suppress(Exception):
                await asyncio.wait_for(self._client.close(), CLOSE_SECONDS)

    async def workers(self) -> dict[str, int]:
        """The threads of each worker, by its address."""
        with suppress(OSError):
            if self._client.status == "running":
                return dict(await asyncio.wait_for(self._client.nthreads(), ANSWER_SECONDS))
        raise ArenaError(
            f"The scheduler at {self.address} has stopped answering. What was stored is safe: "
            "start it again and run the same command to finish."
        )

    async def mismatch_of(self, worker: str | None) -> str | None:
        """None is the scheduler. Ask first: a task that a worker cannot import brings it down."""
        try:
            if worker is None:
                theirs = await self._client.run_on_scheduler(versions.installed)
            else:
                theirs = (await self._client.run(versions.installed, workers=[worker]))[worker]
            problem = versions.mismatch(self._versions, theirs)
        except Exception as error:
            # A worker's error comes through the scheduler as mere text.
            if "ModuleNotFoundError" not in repr(error):
                raise HostError(f"Dask could not tell its versions: {error!r}.") from error
            problem = "It has no arena, or another release."
        return problem and f"{problem} {SAME_VERSIONS}"

    async def require_a_matching_worker(self) -> None:
        """Passes if there is none yet, or if one is slow to say."""

        async def refusal(worker: str) -> str | None:
            with suppress(HostError, TimeoutError):
                return await asyncio.wait_for(self.mismatch_of(worker), CONNECT_SECONDS)
            return None

        workers = list(await self.workers())
        refusals = await asyncio.gather(*map(refusal, workers))
        if workers and all(refusals):
            raise ArenaError(f"No worker can play.\n  {workers[0]}: {refusals[0]}")

    async def send(self, worker: str, request: bytes) -> bytes:
        """Never returns if the worker leaves. Cancelling this stops the request."""
        key = f"arena-{os.urandom(16).hex()}"
        try:
            task = self._client.submit(relay, self._session, request, key=key, workers=[worker])
            try:
                answer: bytes = await task
            finally:
                task.release()
        except Exception as error:
            await self.workers()  # raises if it is the scheduler that has gone
            raise HostError(f"Dask could not run a task there: {error!r}.") from error
        return answer

    async def progress(self, workers: list[str]) -> list[BatchProgress]:
        """Only for show, so a worker that fails to answer is passed over."""
        with suppress(Exception):
            asking = self._client.run(progress, self._session, workers=workers, on_error="ignore")
            answers = await asyncio.wait_for(asking, CONNECT_SECONDS)
            return [news for answer in answers.values() for news in pickle.loads(answer)]
        return []

    async def _knock(self, security: Any) -> None:
        arguments = security.get_connection_args("client")
        connection = await connect(self.address, CONNECT_SECONDS, **arguments)  # type: ignore[no-untyped-call]
        try:
            await connection.write({"op": "identity"})
            kind = (await connection.read())["type"]
        finally:
            connection.abort()
        if "Worker" in kind or "Nanny" in kind:
            raise OSError("that is a worker's address")


@contextmanager
def open_link(address: str) -> Iterator[Link]:
    address, thread = _checked(address), cast(Any, LoopRunner())
    with _dask_silenced():
        thread.start()
        link = Link(address, thread.loop.asyncio_loop)
        try:
            link.start(link.open()).result()
            yield link
        finally:
            link.start(link.close()).result()
            with suppress(TimeoutError):
                thread.stop(CLOSE_SECONDS)  # which cancels what is left


def _checked(typed: str) -> str:
    scheme, _, place = typed.strip().rstrip("/").rpartition("://")
    address = f"{scheme.lower() or 'tcp'}://{place}"
    with suppress(ValueError):
        if address.startswith(("tcp:", "tls:")):
            host, port = get_address_host_port(address, strict=True)
            if host and 0 < port < 65536:
                return address
    raise UsageError(
        "--cluster must be the address that `dask scheduler` prints, such as "
        f"tls://scheduler:8786, not {typed!r}. docs/cluster.md says how to start one."
    )


def _security(address: str) -> Any:
    """From Dask's own configuration."""
    try:
        security: Any = distributed.Security()  # type: ignore[no-untyped-call]
        has_certificate = security.get_connection_args("client")["ssl_context"] is not None
    except (OSError, ValueError) as error:
        raise UsageError(
            f"Dask's TLS settings cannot be used: {error}. Check the files that "
            "distributed.comm.tls names: see docs/cluster.md."
        ) from error
    if address.startswith("tls:") and not has_certificate:
        raise UsageError(
            f"{address} needs a certificate. Set ca-file, client.cert and client.key under "
            "distributed.comm.tls in Dask's configuration: see docs/cluster.md."
        )
    return security


def _unreachable(address: str, error: BaseException) -> str:
    causes = [error]
    while cause := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(cause)
    try:  # a plain connection too, since Dask retries, and its last try may just run out of time
        socket.create_connection(get_address_host_port(address), timeout=0.5).close()
    except (OSError, ValueError) as plain:
        causes.append(plain)
    known = (why for word, why in _CAUSES.items() if word in repr(causes))
    why = next(known, str(error).rstrip(".") or repr(error))
    return (
        f"Cannot reach a Dask scheduler at {address}: {why}. Start one as in docs/cluster.md, "
        "and give the address that it prints, with its tls:// or tcp://."
    )


@contextmanager
def _dask_silenced() -> Iterator[None]:
    """Dask logs a traceback for each lost connection, which arena reports in its own words."""
    with warnings.catch_warnings(), ExitStack() as restoring:
        warnings.filterwarnings("ignore", module="distributed")
        for logger in map(logging.getLogger, ("distributed", "distributed.client", "tornado")):
            restoring.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        yield
