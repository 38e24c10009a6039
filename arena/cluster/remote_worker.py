"""One Dask worker, as the organiser's machine sees it: what it has, and what it cannot do."""

import asyncio
import pickle
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from arena.builds import Languages, Program
from arena.cluster import tasks
from arena.cluster.link import Link
from arena.cluster.tasks import Unfit
from arena.errors import ArenaError, HostError
from arena.referee.table import Conditions
from arena.scheduling.batches import Batch, play_batches
from arena.store import StoredBatch
from arena.submissions import Submission

FAILURES_ALLOWED = 3  # in a row, before a worker is left out

T = TypeVar("T")


@dataclass(frozen=True)
class Job:
    """All that a worker may be told, besides its batches. The seed is no part of it."""

    submissions: Mapping[str, Submission]
    languages: Languages
    conditions: Conditions


class Gone(HostError):
    """The worker has left the cluster."""


class RemoteWorker:
    def __init__(
        self, address: str, threads: int, link: Link, job: Job, warn: Callable[[str], None]
    ) -> None:
        self.address = address
        self.threads = threads
        self.load = 0  # batches in its hands
        self.left_out: str | None = None  # why it gets no batch at all
        self.gone = asyncio.get_running_loop().create_future()  # done once it has left
        self._link, self._job, self._warn = link, job, warn
        self._refused: dict[str, str] = {}  # why it cannot play a bot, by name
        self._failures = 0
        self._deliveries: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        # Steps that batches share, made when first needed: each bot's, and under None the greeting.
        self._steps: dict[str | None, asyncio.Task[Any]] = {}

    def objection(self, bots: Iterable[str]) -> str | None:
        """Why it cannot play these bots, as far as is known."""
        refusals = (f"{name}: {self._refused[name]}" for name in bots if name in self._refused)
        return self.left_out or next(refusals, None)

    async def attempt(self, action: Callable[["RemoteWorker"], Awaitable[T]]) -> T:
        """Raises Unfit, Gone or another HostError, having said what there is to say."""
        steps = self._steps
        try:
            return await action(self)
        except (Unfit, Gone):
            raise
        except HostError as error:
            if steps is self._steps:  # or else another batch has met the same trouble first
                self._note_failure(error)
            raise

    async def greet(self) -> Conditions:
        return await self._once(None, self._greet)

    async def play(self, batch: Batch, bots: Iterable[str]) -> StoredBatch:
        conditions = await self.greet()
        preparing = [self._once(name, self._prepare, name, conditions) for name in bots]
        programs = dict(zip(batch.lineup.bots, await asyncio.gather(*preparing), strict=True))
        (played,) = await self._run(play_batches, [batch], programs, conditions)
        self._failures = 0
        return played

    def _once(
        self, name: str | None, step: Callable[..., Coroutine[Any, Any, T]], *arguments: Any
    ) -> Awaitable[T]:
        if name not in self._steps:
            self._steps[name] = asyncio.create_task(step(*arguments))
        return asyncio.shield(self._steps[name])

    async def _greet(self) -> Conditions:
        ours = self._job.conditions
        try:
            if problem := await self._unless_gone(self._link.mismatch_of(self.address)):
                raise Unfit(problem)
            mode = "off" if ours.sandbox.name == "off" else "auto"
            return replace(ours, sandbox=await self._run(tasks.choose_sandbox, mode))
        except Unfit as error:
            self._leave_out(str(error))
            raise

    async def _prepare(self, name: str, conditions: Conditions) -> Program:
        ours = self._job.submissions[name]
        submission = replace(ours, source=Path(ours.source.name))
        async with self._deliveries[submission.version]:  # two bots may be copies of each other
            if not await self._run(tasks.has_files, submission):
                await self._run(tasks.unpack, await asyncio.to_thread(tasks.pack, ours))
        try:
            return await self._run(tasks.make_program, submission, self._job.languages, conditions)
        except Unfit as error:
            if str(error) not in self._refused.values():
                self._warn(
                    f"worker {self.address} cannot play {name}, and is left out of its batches. "
                    f"No bot is charged.\n    {error}"
                )
            self._refused[name] = str(error)
            raise

    async def _run(self, function: Callable[..., T], *arguments: Any) -> T:
        """Calls `function` in one of the worker's referee processes."""
        task = pickle.dumps((function, *arguments))
        answer: T = pickle.loads(await self._unless_gone(self._link.send(self.address, task)))
        if isinstance(answer, ArenaError):
            raise answer
        return answer

    async def _unless_gone(self, coroutine: Coroutine[Any, Any, T]) -> T:
        task = asyncio.create_task(coroutine)
        try:
            await asyncio.wait([task, self.gone], return_when=asyncio.FIRST_COMPLETED)
            if not task.done() or task.cancelled():
                raise Gone(f"Worker {self.address} left the cluster.")
            return task.result()
        finally:
            task.cancel()

    def _note_failure(self, error: HostError) -> None:
        self._steps = {}  # it may have been restarted, or have lost its cache
        self._failures += 1
        if self._failures >= FAILURES_ALLOWED:
            self._leave_out(f"It failed {FAILURES_ALLOWED} times in a row. {error}")
        else:
            self._warn(
                f"worker {self.address} failed. {str(error).rstrip('.')}. "
                "No bot is charged, and its batch will be played again."
            )

    def _leave_out(self, reason: str) -> None:
        if self.left_out is None:
            self.left_out = reason.replace("\n", "\n    ")
            self._warn(
                f"worker {self.address} is left out. No bot is charged.\n    {self.left_out}"
            )
