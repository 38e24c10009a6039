"""A league that goes on while its bots change: it plays whatever the bots folder holds."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from time import monotonic

from arena import cache
from arena.builds import Program
from arena.scheduling.allotment import is_stale, ladder_plan
from arena.scheduling.backlog import Schedule
from arena.scheduling.batches import version_key
from arena.scheduling.league import league_schedule
from arena.scheduling.pace import Pace
from arena.scheduling.prepare import PreparedBot
from arena.scheduling.scheduler import Scheduler
from arena.settings import Settings
from arena.standings import compute_standings
from arena.standings.history import keep_standings
from arena.store import ResultsWriter, Ruling, Run, claim_results
from arena.submissions import Submission
from arena.workflows.exclude import add_rulings
from arena.workflows.progress import Reporter
from arena.workflows.setup import Setup, config_for
from arena.workflows.tournament import DEALS, conclude
from arena.workflows.watched_bots import WatchedBots

# A run is a line in the history. It ends once it is so old and nothing is left to play, or so old.
SHORTEST_RUN_SECONDS = 300
LONGEST_RUN_SECONDS = 3600


@contextmanager
def open_ladder(settings: Settings, reporter: Reporter) -> Iterator["Ladder"]:
    """Holds the results folder's lock. After an exception, open it anew: no stored game is lost."""
    with claim_results(settings.results, game_file=settings.game_file) as store:
        ladder = Ladder(Setup(settings, [], reporter), store)
        with closing(ladder.watched):
            yield ladder


class Ladder:
    """For one thread. Call `update` often, and `play` whenever there are `games_left`."""

    def __init__(self, setup: Setup, store: ResultsWriter) -> None:
        self.busy_cores = 0  # that other work needs just now
        self._setup, self._settings, self._store = setup, setup.settings, store
        self._config = config_for(setup.settings, store)
        self._deals = setup.settings.deals or DEALS
        self._scheduler = Scheduler(pace := Pace(setup.settings.rules))
        self._run: Run | None = None
        self._run_began = monotonic()
        self._games_wanted = 0  # when the plan was made
        self._bots: list[PreparedBot] | None = None  # until all have been built
        # By `version_key`: those bots, and any that a batch in hand still needs.
        self._programs: dict[str, Program] = {}
        self._submissions: dict[str, Submission] = {}
        timed = set()
        if not store.blank:
            with store.transaction():  # which ends the snapshot, and converts an older format
                self._run = store.resume_run()
            store.begin_playing()
            pace.add_stored(store.tallies())
            timed = {(bot.name, bot.version) for bot in store.entrants if pace.knows(bot.name)}
        self.watched = WatchedBots(setup, timed)

    @property
    def games_left(self) -> int:
        return self._scheduler.unstored.games

    @property
    def up_to_date(self) -> bool:
        """Whether the league's bots are those that the last `update` found in the folder."""
        return self._bots is not None and not self.watched.preparing

    def update(self) -> None:
        """Enters the bots that have changed, once they are built. It waits for none."""
        if (found := self.watched.changes()) is not None:
            entered = {bot.entrant for bot in self._bots or ()}
            new = [bot for bot in found if bot.entrant not in entered]
            self._scheduler.pace.add_samples({b.entrant.name: b.sample for b in new if b.sample})
            self._enter(found)
        self._revise()
        longest = LONGEST_RUN_SECONDS if self.games_left else SHORTEST_RUN_SECONDS
        if self._run and self._bots is not None and monotonic() - self._run_began > longest:
            keep_standings(self._store, self._run, compute_standings(self._store))
            self._run = None
            if self.games_left:
                self._plan_run()

    def rule(self, rulings: Sequence[Ruling]) -> bool:
        """False while there are no results to hold them. No game is removed."""
        if self._store.blank:
            return False
        add_rulings(self._store, rulings, self._setup.reporter)
        if self._bots is not None:
            self._enter(self._bots, changed=True)
        return True

    def play(self, on_pause: Callable[[], None]) -> None:
        """Until no games are left. Calls `on_pause` twice a second, which may raise to stop it."""
        jobs, queue = self._settings.jobs, self._scheduler.queue

        def share_cores() -> None:
            queue.cores = runner.cores if self._settings.cluster else max(jobs - self.busy_cores, 1)

        def pause() -> None:
            on_pause()
            share_cores()

        # The spare workers are started only if batches turn out to be far slower than expected.
        with self._setup.runner_for(self._submissions, self._programs, 2 * jobs + 2) as runner:
            share_cores()
            while self.games_left:
                self._scheduler.play(runner, pause)
                self._revise()

    def conclude(self) -> None:
        """Leaves the leaderboard files and reports. A run with games left goes on next time."""
        if self._bots is not None:
            sources = {bot.entrant.name: bot.submission.source for bot in self._bots}
            finished = None if self.games_left else self._run
            conclude(self._store, finished, sources, self._setup.reporter)

    def _enter(self, bots: list[PreparedBot], changed: bool = False) -> None:
        store, is_new = self._store, self._store.blank
        before = [] if is_new else store.versions(everything=False)
        changed |= {bot._replace(added=None) for bot in before} != {bot.entrant for bot in bots}
        with store.transaction():
            if is_new:
                store.create(self._config)
            schedule = league_schedule(store, bots, self._settings.lineups)
        self._want(schedule)
        self._bots = bots
        planned = self._scheduler.queue.plan.backlog.games_at(self._deals)
        if changed or self.games_left or not store.runs or planned != store.planned_games:
            self._plan_run()
        if is_new:
            store.begin_playing()
        self._keep_programs(bots)

    def _want(self, schedule: Schedule) -> None:
        in_hand = self._scheduler.queue.in_hand.values()
        self._scheduler.want(ladder_plan(schedule, self._store, self._deals, in_hand))
        self._games_wanted = self.games_left

    def _revise(self) -> None:
        queue = self._scheduler.queue
        if self._games_wanted and is_stale(queue.plan, self._games_wanted, self.games_left):
            self._want(queue.plan.backlog.schedule)
            self._plan_run()

    def _plan_run(self) -> None:
        backlog = self._scheduler.queue.plan.backlog
        lineups, games = len(backlog.schedule.lineups), backlog.games_at(self._deals)
        if self._run:
            self._store.revise_plan(self._deals, games, lineups)
            return
        with self._store.transaction():
            self._run = self._store.add_run(self._deals, lineups, games)
        self._run_began = monotonic()

    def _keep_programs(self, bots: list[PreparedBot]) -> None:
        """Forgets the versions that are out of play, so that the cache may drop their builds."""
        current = {version_key(bot.entrant.name, bot.entrant.version): bot for bot in bots}
        in_hand = [
            batch.keys_in(self._programs) for batch in self._scheduler.queue.in_hand.values()
        ]
        for key in set(self._programs).difference(current, *in_hand):
            del self._programs[key], self._submissions[key]
        for key, bot in current.items():
            if bot.program:
                self._programs[key], self._submissions[key] = bot.program, bot.submission
        if not self.watched.preparing:
            sources = [*self._submissions.values(), *(bot.submission for bot in bots)]
            builds = [program.folder.parent for program in self._programs.values()]
            cache.keep_only([*(source.snapshot for source in sources), *builds])
