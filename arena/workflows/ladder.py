"""A league that goes on while its bots change: it plays whatever the bots folder holds."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from time import monotonic

from arena import cache, cluster
from arena.builds import Program
from arena.scheduling.batches import Batch, Runner
from arena.scheduling.ladder import LadderQueue, Version
from arena.scheduling.league import league_schedule, playing_bots, resolve_config
from arena.scheduling.pool import LocalPool
from arena.scheduling.prepare import PreparedBot
from arena.settings import Settings
from arena.standings import compute_standings
from arena.standings.history import keep_standings
from arena.store import Lineup, ResultsWriter, Run, claim_results
from arena.store.live import open_live
from arena.store.model import DISQUALIFIED, REINSTATED
from arena.submissions import Submission
from arena.text import name_key, printable
from arena.workflows.progress import Reporter
from arena.workflows.setup import Setup
from arena.workflows.tournament import DEALS, conclude
from arena.workflows.watched_bots import WatchedBots

# A run is a line in the history. It ends once it is so old and nothing is left to play, or so old.
SHORTEST_RUN_SECONDS = 300
LONGEST_RUN_SECONDS = 3600


@contextmanager
def open_ladder(settings: Settings, reporter: Reporter) -> Iterator["Ladder"]:
    """Holds the results folder's lock. After an exception, open it anew: no stored game is lost."""
    with claim_results(settings.results) as store:
        setup = Setup(settings, [], reporter)
        ladder = Ladder(setup, store)
        with closing(ladder):
            yield ladder


def require_same_settings(settings: Settings) -> None:
    """Raises if the stored games were played under others. It takes no lock."""
    with open_live(settings.results) as results:
        if results:
            asked = settings.rules, settings.limits, settings.sandbox, settings.seed
            resolve_config(results, *asked)


class Ladder:
    """For one thread. Call `update` often, and `play` whenever there are `games_left`."""

    def __init__(self, setup: Setup, store: ResultsWriter) -> None:
        settings = self._settings = setup.settings
        self._setup, self._store = setup, store
        self._config = resolve_config(
            store, settings.rules, settings.limits, settings.sandbox, settings.seed
        )
        self._deals = settings.deals or DEALS
        self._queue = LadderQueue(self._deals, settings.rules.sides)
        self._run: Run | None = None
        self._run_began = monotonic()
        self._bots: list[PreparedBot] | None = None  # until all have been built
        self._by_key: dict[str, PreparedBot] = {}  # those, and any that a batch still needs
        self._programs: dict[str, Program] = {}
        self._submissions: dict[str, Submission] = {}
        self._lineups = 0
        self._rulings: dict[str, str] = {}  # that are still to be made
        self.busy_cores = 0  # that other work needs just now
        if not store.blank:
            self._resume()
        self._watched = WatchedBots(setup, self._queue.knows_pace)

    @property
    def games_left(self) -> int:
        return self._queue.games_left

    @property
    def up_to_date(self) -> bool:
        """Whether the league's bots are those that the last `update` found in the folder."""
        return self._bots is not None and not self._watched.preparing

    def update(self) -> None:
        """Enters the bots that have changed, once they are built. It waits for none."""
        if (found := self._watched.changes()) is not None:
            for bot, game_seconds in found:
                if game_seconds is not None and not self._queue.knows_pace(_version(bot)):
                    self._queue.set_pace(_version(bot), game_seconds)
            self._enter([bot for bot, _ in found])
        if self._bots is not None and self._make_rulings():
            self._enter(self._bots, changed=True)
        longest = LONGEST_RUN_SECONDS if self.games_left else SHORTEST_RUN_SECONDS
        if self._run and self._bots is not None and monotonic() - self._run_began > longest:
            keep_standings(self._store, self._run, compute_standings(self._store))
            self._run = None
            if self.games_left:
                self._plan_run()

    def disqualify(self, reasons: Mapping[str, str]) -> None:
        """Bars these bots from every stage, as of the next `update`. No game is removed.

        An empty reason lets a disqualified bot back, but not one that `arena exclude` left out.
        """
        self._rulings |= reasons

    def play(self, on_pause: Callable[[], None]) -> None:
        """Until no games are left. Calls `on_pause` twice a second, which may raise to stop it."""
        real: dict[str, Lineup] = {}
        paused = monotonic()

        def take() -> Batch | None:
            cores = runner.cores if self._settings.cluster else self._free_cores()
            if (batch := self._queue.take(cores, monotonic())) is None:
                return None
            # The runner knows a bot by its version too, as two may be playing for a while.
            lineup = real[f"{batch.lineup.id}-{batch.rotation}-{batch.deals.start}"] = batch.lineup
            keys = map(_key, zip(lineup.bots, lineup.versions, strict=True))
            return batch._replace(lineup=lineup._replace(bots=tuple(keys)))

        def pause(_: object = None) -> None:
            nonlocal paused
            paused = monotonic()
            self._store.require_in_place()
            on_pause()

        with self._runner() as runner, closing(runner.play(_Asking(take), pause)) as played:
            for batch in played:
                lineup = real.pop(f"{batch.lineup.id}-{batch.rotation}-{batch.first_deal}")
                self._store.add_batch(batch := batch._replace(lineup=lineup))
                self._queue.finish(batch)
                if monotonic() - paused > 1:  # a runner watches only while batches are under way
                    pause()

    def conclude(self) -> None:
        """Leaves the leaderboard files and reports. A run with games left goes on next time."""
        if self._bots is not None:
            sources = {bot.entrant.name: bot.submission.source for bot in self._bots}
            finished = None if self.games_left else self._run
            conclude(self._store, finished, sources, self._setup.reporter)

    def close(self) -> None:
        self._watched.close()

    def _resume(self) -> None:
        store = self._store
        with store.transaction():  # which ends the snapshot, and converts an older format
            self._run = store.resume_run()
        store.begin_playing()
        versions = {bot.name: bot.version for bot in store.entrants}
        for tally in store.tallies():
            played = [(name, versions[name]) for name in tally.bots]
            self._queue.add_usage(played, tally.deals, tally.usage)

    def _make_rulings(self) -> bool:
        wanted, self._rulings, made = self._rulings, {}, False
        barred = self._store.barred() if wanted else {}
        for name, typed in wanted.items():
            reason, last = printable(" ".join(typed.split())) or None, barred.get(name_key(name))
            if reason != (last.reason if last and last.action == DISQUALIFIED else None):
                self._store.add_ruling(None, name, DISQUALIFIED if reason else REINSTATED, reason)
                made = True
        return made

    def _enter(self, bots: list[PreparedBot], changed: bool = False) -> None:
        store, is_new = self._store, self._store.blank
        before = [] if is_new else store.versions(everything=False)
        changed |= {bot._replace(added=None) for bot in before} != {bot.entrant for bot in bots}
        with store.transaction():
            if is_new:
                store.create(self._config)
            schedule = league_schedule(store, bots, self._settings.lineups)
            versions = dict(map(_version, playing_bots(store, bots)))
            self._queue.set_schedule(schedule, versions, store.stored_deals)
        self._bots, self._lineups = bots, len(schedule.lineups)
        if changed or self.games_left or not store.runs:
            self._plan_run()
        if is_new:
            store.begin_playing()
        self._keep_programs(bots)

    def _plan_run(self) -> None:
        if self._run:
            self._store.revise_plan(self._deals, self._queue.planned_games)
            return
        with self._store.transaction():
            self._run = self._store.add_run(self._deals, self._lineups, self._queue.planned_games)
        self._run_began = monotonic()

    def _keep_programs(self, bots: list[PreparedBot]) -> None:
        """Forgets the versions that are out of play, so that the cache may drop their builds."""
        self._by_key |= {_key(_version(bot)): bot for bot in bots}
        needed = set(map(_key, [*map(_version, bots), *self._queue.versions_in_play]))
        for key, bot in list(self._by_key.items()):
            if key not in needed:
                for table in self._by_key, self._programs, self._submissions:
                    table.pop(key, None)
            elif bot.program:
                self._programs[key], self._submissions[key] = bot.program, bot.submission
        if not self._watched.preparing:
            sources = [bot.submission.snapshot for bot in self._by_key.values()]
            cache.keep_only([*sources, *(one.folder.parent for one in self._programs.values())])

    def _free_cores(self) -> int:
        return max(self._settings.jobs - self.busy_cores, 1)

    def _runner(self) -> AbstractContextManager[Runner]:
        setup, address, warn = self._setup, self._settings.cluster, self._setup.reporter.warn
        if address:
            return cluster.connect(
                address, self._submissions, setup.languages, setup.conditions, warn
            )
        # The spare workers are started only if batches turn out to be far slower than expected.
        # The queue counts each batch that it hands out as a busy core, so none are grouped.
        workers = 2 * self._settings.jobs + 2
        return LocalPool(self._programs, setup.conditions, workers, warn, group_seconds=0)


class _Asking(Iterator[Batch]):
    """Unlike a generator, it may have another batch after it has had none."""

    def __init__(self, take: Callable[[], Batch | None]) -> None:
        self._take = take

    def __next__(self) -> Batch:
        if (batch := self._take()) is None:
            raise StopIteration
        return batch


def _version(bot: PreparedBot) -> Version:
    return bot.entrant.name, bot.entrant.version


def _key(version: Version) -> str:
    return f"{version[0]} ({version[1][:16]})"
