"""The connection to a Dask scheduler. Its coroutines run on an event loop in another thread."""

import asyncio
import concurrent.futures
import itertools
import logging
import os
import pickle
import socket
import ssl
import threading
import warnings
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import distributed
from distributed.comm.addressing import get_address_host_port
from distributed.comm.core import connect

from arena.cluster import versions
from arena.cluster.relay import progress, relay
from arena.errors import ArenaError, HostError, UsageError
from arena.scheduling.batches import BatchProgress

CONNECT_SECONDS = 4
ANSWER_SECONDS = 60  # for a scheduler that has been reached, and may be busy
CLOSE_SECONDS = 2
SAME_VERSIONS = "Install the same arena, Python and Dask on every machine, and restart Dask there."

T = TypeVar("T")


class Link:
    def __init__(self, address: str, loop: asyncio.AbstractEventLoop) -> None:
        self.address = address
        self._loop = loop
        self._client: Any = None
        self._versions = versions.installed()
        self._session = os.urandom(8).hex()
        self._numbers = itertools.count()

    def start(self, coroutine: Coroutine[Any, Any, T]) -> concurrent.futures.Future[T]:
        """For the main thread."""
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    async def open(self) -> None:
        security = _security(self.address)
        try:
            # The client would keep trying for half a minute, and then not say what went wrong.
            await asyncio.wait_for(self._knock(security), CONNECT_SECONDS + 1)
            self._client = _new_client(self.address, security)
            await asyncio.wait_for(self._client, ANSWER_SECONDS)
        except Exception as error:
            raise ArenaError(_unreachable(self.address, error)) from error
        if problem := await self._mismatch(self._client.run_on_scheduler(versions.installed)):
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
        raise self._lost()

    async def mismatch_of(self, worker: str) -> str | None:
        """Ask before any task, since a task that a worker cannot import would bring it down."""

        async def ask() -> Any:
            return (await self._client.run(versions.installed, workers=[worker]))[worker]

        return await self._mismatch(ask())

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
        key = f"arena-{self._session}{next(self._numbers):016x}"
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

    async def _knock(self, security: distributed.Security) -> None:
        arguments = _connection_arguments(security)
        connection = await connect(self.address, CONNECT_SECONDS, **arguments)  # type: ignore[no-untyped-call]
        try:
            await connection.write({"op": "identity"})
            kind = (await connection.read())["type"]
        finally:
            connection.abort()
        if "Worker" in kind or "Nanny" in kind:
            raise OSError("that is a worker's address")

    async def _mismatch(self, answer: Awaitable[dict[str, str]]) -> str | None:
        try:
            problem = versions.mismatch(self._versions, await answer)
        except Exception as error:
            # A worker's error comes through the scheduler as mere text.
            if "ModuleNotFoundError" not in repr(error):
                raise HostError(f"Dask could not tell its versions: {error!r}.") from error
            problem = "It has no arena, or another release."
        return problem and f"{problem} {SAME_VERSIONS}"

    def _lost(self) -> ArenaError:
        return ArenaError(
            f"The scheduler at {self.address} has stopped answering. What was stored is safe: "
            "start it again and run the same command to finish."
        )


@contextmanager
def open_link(address: str) -> Iterator[Link]:
    address = _checked(address)
    with _dask_silenced(), _loop_in_a_thread() as loop:
        link = Link(address, loop)
        try:
            link.start(link.open()).result()
            yield link
        finally:
            link.start(link.close()).result()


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


def _security(address: str) -> distributed.Security:
    """From Dask's own configuration."""
    try:
        security = distributed.Security()  # type: ignore[no-untyped-call]
        has_certificate = _connection_arguments(security)["ssl_context"] is not None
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


def _connection_arguments(security: Any) -> dict[str, Any]:
    return dict(security.get_connection_args("client"))


def _new_client(address: str, security: distributed.Security) -> Any:
    client: Callable[..., Any] = distributed.Client
    return client(address, security=security, asynchronous=True, set_as_default=False, name="arena")


def _plain_failure(address: str) -> OSError | None:
    """Why a plain connection fails. Dask retries, and its last try may just run out of time."""
    try:
        place = urlsplit(address)
        socket.create_connection((place.hostname, place.port or 0), timeout=0.5).close()
    except OSError as error:
        return error
    except ValueError:
        pass
    return None


def _unreachable(address: str, error: BaseException) -> str:
    causes = [error]
    while cause := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(cause)
    text = " ".join(map(repr, [*causes, _plain_failure(address)]))
    if any(isinstance(cause, ssl.SSLError) for cause in causes) or "SSL" in text:
        why = "TLS failed, so check that one authority signed both certificates"
    elif "ConnectionRefusedError" in text:
        why = "nothing is listening there"
    elif "gaierror" in text:
        why = "no machine has that name"
    elif isinstance(error, TimeoutError) or isinstance(error.__cause__, TimeoutError):
        why = f"no answer came in {CONNECT_SECONDS} s"
    elif "CommClosedError" in text:
        why = "it hung up"
    else:
        why = str(error).rstrip(".") or repr(error)
    return (
        f"Cannot reach a Dask scheduler at {address}: {why}. Start one as in docs/cluster.md, "
        "and give the address that it prints, with its tls:// or tcp://."
    )


@contextmanager
def _dask_silenced() -> Iterator[None]:
    """Dask logs a traceback for each lost connection, which arena reports in its own words."""
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client", "tornado")]
    levels = [logger.level for logger in loggers]
    try:
        for logger in loggers:
            logger.setLevel(logging.CRITICAL + 1)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="distributed")
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


@contextmanager
def _loop_in_a_thread() -> Iterator[asyncio.AbstractEventLoop]:
    loop = asyncio.new_event_loop()

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop):  # which cancels what is left at the end
            loop.run_forever()

    thread = threading.Thread(target=run, name="cluster", daemon=True)
    thread.start()
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join(CLOSE_SECONDS)
