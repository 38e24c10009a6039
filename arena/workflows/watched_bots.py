"""Follows a bots folder, and reads and builds only the entries that change."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event

from arena.builds import tidy_up
from arena.errors import GameError
from arena.files import locked
from arena.scheduling.prepare import PreparedBot, prepare
from arena.scheduling.timing import sample_moves
from arena.submissions import Submission, read_entries, require_distinct_names, settle_names
from arena.submissions.register import REGISTER, ImportedBot, read_register
from arena.submissions.swap import settle
from arena.text import name_key
from arena.workflows.setup import Setup


class WatchedBots:
    """An entry has changed when it has been replaced. An edit within a bot's folder goes unseen."""

    def __init__(self, setup: Setup, timed: set[tuple[str, str]]) -> None:
        """The names and versions in `timed` need no sample, if they are in the folder now."""
        assert setup.settings.bots is not None
        self._setup, self._folder, self._timed = setup, setup.settings.bots, timed
        self._threads, self._cancel = ThreadPoolExecutor(max(setup.settings.jobs, 2)), Event()
        self._stamps: dict[str, tuple[int, ...]] | None = None
        self._records: dict[str, ImportedBot] = {}
        self._read: dict[Path, Submission] = {}
        self._wanted: dict[Path, tuple[Submission, Future[PreparedBot]]] = {}
        self._ready: dict[Path, PreparedBot] | None = None

    @property
    def preparing(self) -> bool:
        ready = self._ready or {}
        return any(
            not future.done() or ready.get(path) is not future.result()
            for path, (_, future) in self._wanted.items()
        )

    def changes(self) -> list[PreparedBot] | None:
        """All the bots, if any has changed. A version stays until the next one has been built."""
        self._look()
        done = {path: it.result() for path, (_, it) in self._wanted.items() if it.done()}
        if self._ready is None and len(done) < len(self._wanted):
            return None
        names = {name_key(one.entrant.name) for one in done.values()}
        ready = done | {
            path: one
            for path, one in (self._ready or {}).items()
            if path in self._wanted and path not in done
            if name_key(one.entrant.name) not in names
        }
        before, self._ready = self._ready, ready
        if before is not None and set(map(id, before.values())) == set(map(id, ready.values())):
            return None
        tidy_up()
        return sorted(ready.values(), key=lambda one: one.entrant.name)

    def close(self) -> None:
        self._cancel.set()
        self._threads.shutdown(cancel_futures=True)

    def _look(self) -> None:
        if self._stamps == _stamps(self._folder):
            return
        with locked(self._folder, required=False):
            with suppress(OSError):
                settle(self._folder)
            stamps, before = _stamps(self._folder), self._stamps or {}
            changed = {name for name in stamps if stamps[name] != before.get(name)}
            if stamps.get(REGISTER) != before.get(REGISTER):
                records, old = read_register(self._folder).by_name(), self._records
                for path, bot in self._read.items():
                    if records.get(key := name_key(bot.file_name)) != old.get(key):
                        changed.add(path.name)
                self._records = records
            found = read_entries(self._folder, self._setup.languages.suffixes, only=changed)
        same = stamps.keys() - changed
        self._read = {path: bot for path, bot in self._read.items() if path.name in same}
        self._read |= {bot.source: bot for bot in found}
        earlier = [one.entrant for one in (self._ready or {}).values()]
        bots = settle_names(list(self._read.values()), earlier)
        require_distinct_names(bots)
        wanted, self._wanted, self._stamps = self._wanted, {}, stamps
        for bot in bots:
            if bot.source in wanted and wanted[bot.source][0] == bot:
                self._wanted[bot.source] = wanted[bot.source]
            else:
                sample = (bot.name, bot.version) not in self._timed
                self._wanted[bot.source] = bot, self._threads.submit(self._prepare, bot, sample)
        self._timed = set()

    def _prepare(self, submission: Submission, sample: bool) -> PreparedBot:
        conditions = self._setup.conditions
        bot = prepare(submission, self._setup.languages, conditions, self._cancel)
        if bot.program is None:
            self._setup.reporter.warn(bot.why_not())
        elif sample:
            try:
                return bot._replace(sample=sample_moves(bot.program, conditions, self._cancel))
            except GameError as error:  # which must not keep every bot from entering
                self._setup.reporter.warn(str(error))
        return bot


def _stamps(folder: Path) -> dict[str, tuple[int, ...]]:
    stamps: dict[str, tuple[int, ...]] = {}
    with os.scandir(folder) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):  # it has just been moved
                status = entry.stat(follow_symlinks=False)
                stamps[entry.name] = status.st_ino, status.st_ctime_ns, status.st_size
    return stamps
