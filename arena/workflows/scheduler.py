"""Plays what a stage lacks: all of it, or as much as fits in the time that is given."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from itertools import islice
from math import inf
from threading import Event
from time import monotonic

from arena.errors import ArenaError
from arena.scheduling.batch_queue import BatchQueue
from arena.scheduling.batches import BATCH_DEALS, Batch, BatchProgress, Runner, spans
from arena.scheduling.pace import Pace, sample_moves
from arena.scheduling.prepare import PreparedBot
from arena.scheduling.schedule import STAGE_BATCH_DEALS, Backlog, Schedule, Work
from arena.store import LEAGUE, ResultsWriter, Run
from arena.store.seeds import GUESSABLE_BELOW
from arena.text import duration, plural
from arena.workflows.progress import Step
from arena.workflows.setup import Setup

LONG_RUN_SECONDS = 2 * 3600
SAMPLING_SECONDS = 20  # for all new bots together
FIRST_ESTIMATE_SECONDS = 2  # by when quick bots have played, and so need no sample
BATCH_SECONDS = 120  # under a deadline, where the league's batches need not be the usual ones
MOST_DEALS = 10**9
_STORED_BATCHES_A_BOT = 20  # which show its pace well enough, and are quick to read
# Shares of the time that is given: for the first step, for the last, for rating and reports, and
# the most that the last deal may run over.
_FIRST_STEP, _LAST_STEP, _RESERVE, _OVERRUN = 0.03, 0.1, 0.03, 0.05


@contextmanager
def open_scheduler(
    setup: Setup, bots: Sequence[PreparedBot], store: ResultsWriter
) -> Iterator["Scheduler"]:
    with setup.runner(bots) as runner:
        try:
            yield (scheduler := Scheduler(setup, bots, store, runner))
        except KeyboardInterrupt:
            setup.reporter.note(
                "Interrupted. What was stored is safe: run the same command to finish."
            )
            raise
    scheduler.report_time_taken()


class Scheduler:
    """Under a deadline it goes in steps, each of which takes every lineup to the same deal.

    A step is at most three times as long as those before it, and half of the time that is left.
    So a wrong estimate is found out while there is still time to make up for it.
    """

    def __init__(
        self, setup: Setup, bots: Sequence[PreparedBot], store: ResultsWriter, runner: Runner
    ) -> None:
        self.runner = runner
        self._setup, self._store, self._reporter = setup, store, setup.reporter
        self._unsampled = {bot.entrant.name: bot.program for bot in bots if bot.program}
        self._allowed = setup.settings.finish_in or inf
        self._batch_deals = BATCH_DEALS if store.stage == LEAGUE else STAGE_BATCH_DEALS
        self._pace = Pace(setup.conditions.rules)
        self._latest: tuple[Schedule, Backlog] | None = None
        self._warned = self._has_read_the_store = False

    def backlog(self, schedule: Schedule) -> Backlog:
        if self._latest is None or self._latest[0] is not schedule:
            self._latest = schedule, Backlog(schedule, self._store)
        return self._latest[1]

    def fits(self, schedule: Schedule, deals: int) -> bool:
        work = self.backlog(schedule).work(0, deals)
        return self._allowed == inf or self._seconds(work) <= max(self._time_left(_OVERRUN), 0)

    def add_run(self, schedule: Schedule, deals: int | None) -> Run:
        """Call this in the transaction that sets the entrants, which a refusal then undoes."""
        backlog = self.backlog(schedule)
        if not self.fits(schedule, 1):
            raise self._too_slow(backlog.work(0, 1))
        planned = deals if deals and self._allowed == inf else 1
        games = backlog.stored_games + backlog.work(0, planned).games
        return self._store.add_run(planned, len(schedule.lineups), games)

    def report_plan(
        self, rows: Mapping[str, object], schedule: Schedule, deals: int | None
    ) -> None:
        """`rows` are the stage's own, and come first."""
        settings, backlog, cores = self._setup.settings, self.backlog(schedule), self.runner.cores
        rules, lineups = settings.rules, len(schedule.lineups)
        games = backlog.work(0, deals or 1).games
        to_play, each, longest = f"{games:,} to play", plural(deals or 1, "deal"), None
        if settings.finish_in:
            to_play = f"as many as fit in {duration(settings.finish_in)}"
            each = f"up to {each}" if deals else "some deals"
        elif (game_time := settings.limits.game_time) and games:
            seconds = games * rules.most_rounds * rules.seats * game_time
            at_once = min(cores, lineups * rules.sides)
            longest = f"{duration(seconds / at_once)}, if every bot uses all of its game time"
        shape = f"{plural(lineups, 'lineup')} x {each} x {rules.sides} rotations"
        rows = {
            **rows,
            "Games": f"{to_play}, {backlog.stored_games:,} stored ({shape})",
            "Longest": longest,
            **self._setup.describe(),
            "Settings": settings.file or "no arena.toml; flags and defaults",
            "Workers": f"{cores} on the cluster at {settings.cluster}"
            if settings.cluster
            else cores,
            "Results": settings.results,
            "Seed": f"commitment {self._store.config.commitment}",
        }
        self._reporter.plan(rows)
        if settings.seed is not None and len(settings.seed) < GUESSABLE_BELOW:
            self._reporter.warn(
                "a short seed can be guessed, and with it every hidden card. "
                "For grading, leave --seed out: a random one is stored with the results."
            )

    def play(self, schedule: Schedule, deals: int | None, *, whole: bool = False) -> int:
        """Returns the deals that every lineup then has. With `whole`, no deadline cuts it short."""
        backlog = self.backlog(schedule)
        timed = self._allowed < inf and not whole
        if timed and not self.fits(schedule, 1):
            raise self._too_slow(backlog.work(0, 1))
        self._store.begin_playing()
        try:
            if timed:
                return self._play_in_steps(backlog, deals or MOST_DEALS)
            assert deals is not None
            self._play_step(backlog, 0, deals, "Playing")
            return deals
        finally:
            self._latest = None

    def practise(self, schedule: Schedule, deals: int) -> bool:
        """Plays the stage's practice deals up to so many. False if they do not fit in the time."""
        store, self._store = self._store, self._store.practice
        try:
            if fits := self.fits(schedule, deals):
                store.begin_playing()
                self._play_step(self.backlog(schedule), 0, deals, "Practising, for the feedback")
            return fits
        finally:
            self._store, self._latest = store, None

    def report_time_taken(self) -> None:
        if self._pace.spent.total() >= 10_000 and (slowest := _slowest(self._pace.spent)):
            self._reporter.note(f"Most of the bots' time went to {slowest}.")

    def _play_in_steps(self, backlog: Backlog, most: int) -> int:
        level, began = min(backlog.level, most), monotonic()
        while True:
            seconds = left = self._time_left()
            if left > _LAST_STEP * self._allowed:
                seconds = min(left / 2, max(3 * (monotonic() - began), _FIRST_STEP * self._allowed))
            levels = self._levels(level, most)
            reach = bisect_right(
                levels, seconds, key=lambda n: self._seconds(backlog.work(level, n))
            )
            if not reach and levels:
                least = self._seconds(backlog.work(level, levels[0]))
                reach = not level or (left > 0 and least <= self._time_left(_OVERRUN))
            target = levels[reach - 1] if reach else level
            if level < (whole_batches := _last_bound(target)) < target < most:
                target = whole_batches if self._store.stage == LEAGUE else target
            self._store.revise_plan(target, backlog.stored_games + backlog.work(0, target).games)
            if target == level:
                break
            self._play_step(backlog, level, target, f"Playing to deal {target:,}", timed=True)
            level = target
        self._reporter.note(f"Every lineup has {plural(level, 'deal')}.")
        if level < min(backlog.highest_level, most):
            self._reporter.warn(
                f"some have up to {backlog.highest_level:,} from earlier runs. "
                "Run again to let the others catch up."
            )
        return level

    def _levels(self, level: int, most: int) -> Sequence[int]:
        """Where a step may end. Outside the league a latecomer stops only where the others did."""
        bounds = () if self._store.stage == LEAGUE else self._store.batch_bounds()
        return sorted(bound for bound in bounds if level < bound <= most) or range(
            level + 1, most + 1
        )

    def _play_step(
        self, backlog: Backlog, start: int, stop: int, title: str, *, timed: bool = False
    ) -> None:
        work = backlog.work(start, stop)
        if not work.games:
            return
        step = Step(self._reporter, title, work.games, "games")
        queue = BatchQueue(backlog.batches(start, stop), self._parts if timed else lambda b: [b])
        unstored, watched = work.copy(), monotonic()
        first_estimate = watched + (0 if timed else FIRST_ESTIMATE_SECONDS)

        def watch(running: Sequence[BatchProgress]) -> None:
            nonlocal watched
            self._store.require_in_place()
            now = monotonic()
            self._pace.update(running, (now - watched) * min(queue.in_hand, self.runner.cores))
            watched, rest = now, unstored.copy()
            for batch, games, *_ in running:
                rest.subtract(batch.lineup.bots, games)
            step.done = max(step.done, work.games - rest.games)
            if now < first_estimate:
                step.report("starting")
                return
            queue.sort(self._pace.lineup_seconds(queue.upcoming))
            seconds = self._seconds(rest, queue.waiting(running))
            watched = monotonic()  # if that took samples, the workers may have had to wait
            if timed and not start and seconds > 1.5 * self._time_left(2 * _OVERRUN) + 5:
                raise self._too_slow(work)
            self._warn_if_long(rest, seconds, timed)
            step.report(self._outlook(rest, seconds, timed))

        with closing(self.runner.play(queue, watch)) as played:
            for batch in played:
                self._store.add_batch(batch)
                self._pace.add_batch(batch)
                queue.note_stored(batch)
                unstored.subtract(batch.lineup.bots, batch.deals)
        self._pace.update((), monotonic() - watched)
        step.finish()

    def _parts(self, batch: Batch) -> Iterator[Batch]:
        deals = len(batch.deals)
        if self._store.stage == LEAGUE and (game := self._pace.game_seconds(batch.lineup.bots)):
            deals = max(int(BATCH_SECONDS / game), 1)
        for first in range(0, len(batch.deals), deals):
            yield batch._replace(deals=batch.deals[first : first + deals])

    def _seconds(self, work: Work, waiting: Sequence[Batch] = ()) -> float:
        if not self._has_read_the_store:
            self._has_read_the_store = True
            enough = _STORED_BATCHES_A_BOT * len(self._unsampled)
            self._pace.add_stored(islice(self._store.tallies(), enough))
        if unknown := [b for b in work.by_bot if b in self._unsampled and not self._pace.knows(b)]:
            self._sample(unknown)
        return self._pace.seconds(work, self._batch_deals, self.runner.cores, waiting)

    def _sample(self, bots: list[str]) -> None:
        """Time a few moves of each, as a slow bot's first batch may be hours away."""
        programs = {bot: self._unsampled.pop(bot) for bot in bots}
        conditions, cancel = self._setup.conditions, Event()

        def sample(bot: str) -> None:
            if not cancel.is_set():
                self._pace.add_sample(bot, sample_moves(programs[bot], conditions, cancel))

        with ThreadPoolExecutor(self._setup.settings.jobs) as threads:
            try:
                samples = [threads.submit(sample, bot) for bot in programs]
                wait(samples, min(SAMPLING_SECONDS, _LAST_STEP * self._allowed))
            finally:
                cancel.set()  # one move may last longer than that, or than a Ctrl-C should wait
        for done in samples:
            done.result()

    def _time_left(self, overrun: float = 0.0) -> float:
        return self._allowed * (1 - _RESERVE + overrun) - (monotonic() - self._reporter.started)

    def _outlook(self, rest: Work, seconds: float, timed: bool) -> str:
        outlook = f"ETA {duration(seconds)}"
        if timed:
            outlook = f"{duration(max(self._time_left(_RESERVE), 0))} to the deadline"
        slowest = _slowest(self._pace.shares(rest))
        return f"{outlook}, mostly for {slowest}" if slowest else outlook

    def _warn_if_long(self, work: Work, seconds: float, timed: bool) -> None:
        if seconds >= LONG_RUN_SECONDS and not (self._warned or timed):
            self._warned = True
            self._reporter.warn(
                f"this will take about {duration(seconds)}{self._blame(work)}. Ctrl-C loses "
                "nothing that is stored. To shorten it, give --finish-in, fewer --deals, more "
                "--jobs or a --cluster."
            )

    def _too_slow(self, work: Work) -> ArenaError:
        fewer = "fewer --lineups, " if self._setup.conditions.rules.sides > 2 else ""
        return ArenaError(
            f"Even one deal for each lineup cannot fit in {duration(self._allowed)}: its "
            f"{plural(work.games, 'game')} would take about {duration(self._seconds(work))}"
            f"{self._blame(work)}. Give a longer --finish-in, {fewer}more --jobs or a --cluster, "
            "or leave out the slowest bots. In a new results folder you can also lower "
            "--move-time or set --game-time."
        )

    def _blame(self, work: Work) -> str:
        slowest = _slowest(self._pace.shares(work))
        return f", mostly for {slowest}" if slowest else ""


def _slowest(times: Mapping[str, float]) -> str:
    """The few bots that take most of the time, with their shares. Empty if it is spread widely."""
    total, named, share = sum(times.values()), [], 0.0
    for bot, own in Counter(times).most_common(min(3, len(times) - 1)) if total > 0 else ():
        named.append(f"{bot} ({own / total:.0%})")
        if (share := share + own / total) > 0.6:
            return ", ".join(named)
    return ""


def _last_bound(deals: int) -> int:
    """Where the league's last whole batch among so many deals ends."""
    return max(span.start for span in spans(deals + 1))
