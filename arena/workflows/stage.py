"""Plays a stage for somebody who is waiting: with a plan, progress, an ETA and a deadline."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from math import inf
from time import monotonic

from arena.errors import ArenaError
from arena.scheduling.backlog import Backlog, Work
from arena.scheduling.batch_queue import Plan
from arena.scheduling.batches import Batch, Runner
from arena.scheduling.deadline import BATCH_SECONDS, Deadline
from arena.scheduling.pace import Pace
from arena.scheduling.prepare import PreparedBot
from arena.scheduling.scheduler import Scheduler
from arena.scheduling.timing import sample_bots
from arena.store import Run
from arena.store.seeds import GUESSABLE_BELOW
from arena.text import duration, plural
from arena.workflows.progress import Step
from arena.workflows.setup import Setup

LONG_RUN_SECONDS = 2 * 3600
SAMPLING_SECONDS = 20  # for all new bots together, or a tenth of the time that is given
FIRST_ESTIMATE_SECONDS = 2  # by when quick bots have played, and so need no sample
MOST_DEALS = 10**9
_STORED_BATCHES_A_BOT = 20  # which show its pace well enough, and are quick to read


@contextmanager
def open_stage(setup: Setup, bots: Sequence[PreparedBot]) -> Iterator["StagePlay"]:
    with setup.runner(bots) as runner:
        try:
            yield (stage := StagePlay(setup, bots, runner))
        except KeyboardInterrupt:
            setup.reporter.note(
                "Interrupted. What was stored is safe: run the same command to finish."
            )
            raise
    if stage.pace.spent.total() >= 10_000 and (slowest := _slowest(stage.pace.spent)):
        setup.reporter.note(f"Most of the bots' time went to {slowest}.")


class StagePlay:
    """A backlog serves for one `play`: after that it is out of date."""

    def __init__(self, setup: Setup, bots: Sequence[PreparedBot], runner: Runner) -> None:
        self.runner, self.pace = runner, Pace(setup.conditions.rules)
        self._setup, self._reporter = setup, setup.reporter
        self._unsampled = {bot.entrant.name: bot.program for bot in bots if bot.program}
        allowed = setup.settings.finish_in
        self._deadline = Deadline(allowed, self._reporter.started) if allowed else None
        self._warned = self._has_read_the_store = False

    def fits(self, backlog: Backlog, deals: int) -> bool:
        deadline = self._deadline
        return not deadline or deadline.allows(self._seconds(backlog, backlog.work(range(deals))))

    def add_run(self, backlog: Backlog, deals: int | None) -> Run:
        """Call this in the transaction that sets the entrants, which a refusal then undoes."""
        self._require_time(backlog)
        level = deals if deals and not self._deadline else 1
        return backlog.store.add_run(level, len(backlog.schedule.lineups), backlog.games_at(level))

    def report_plan(self, rows: Mapping[str, object], backlog: Backlog, deals: int | None) -> None:
        """`rows` are the stage's own, and come first."""
        settings, cores = self._setup.settings, self.runner.cores
        rules, lineups = settings.rules, len(backlog.schedule.lineups)
        games = backlog.work(range(deals or 1)).games
        to_play, each, longest = f"{games:,} to play", plural(deals or 1, "deal"), None
        if settings.finish_in:
            to_play = f"as many as fit in {duration(settings.finish_in)}"
            each = f"up to {each}" if deals else "some deals"
        elif (game_time := settings.limits.game_time) and games:
            seconds = games * rules.most_rounds * rules.seats * game_time
            at_once = min(cores, lineups * rules.sides)
            longest = f"{duration(seconds / at_once)}, if every bot uses all of its game time"
        shape = f"{plural(lineups, 'lineup')} x {each} x {rules.sides} rotations"
        where = f" on the cluster at {settings.cluster}" if settings.cluster else ""
        rows = {
            **rows,
            "Games": f"{to_play}, {backlog.stored_games:,} stored ({shape})",
            "Longest": longest,
            **self._setup.describe(),
            "Settings": settings.file or "no arena.toml; flags and defaults",
            "Workers": f"{cores}{where}",
            "Results": settings.results,
            "Seed": f"commitment {backlog.store.config.commitment}",
        }
        self._reporter.plan(rows)
        if settings.seed is not None and len(settings.seed) < GUESSABLE_BELOW:
            self._reporter.warn(
                "a short seed can be guessed, and with it every hidden card. "
                "For grading, leave --seed out: a random one is stored with the results."
            )

    def play(self, backlog: Backlog, deals: int | None) -> int:
        """As many of them as fit in the time. Returns the deals that every lineup then has."""
        if self._deadline:
            return self._play_in_steps(backlog, deals or MOST_DEALS, self._deadline)
        assert deals is not None
        self.play_all(backlog, deals)
        return deals

    def play_all(self, backlog: Backlog, deals: int, title: str = "Playing") -> None:
        """Whatever the deadline."""
        backlog.store.begin_playing()
        self._play(Plan(backlog, range(deals)), title)

    def _play_in_steps(self, backlog: Backlog, most: int, deadline: Deadline) -> int:
        def estimate(deals: range) -> float:
            return self._seconds(backlog, backlog.work(deals))

        self._require_time(backlog)
        backlog.store.begin_playing()
        level, began = min(backlog.level, most), monotonic()
        while True:
            target = deadline.next_level(backlog, range(level, most), monotonic() - began, estimate)
            backlog.store.revise_plan(target, backlog.games_at(target))
            if target == level:
                break
            plan = Plan(backlog, range(level, target), BATCH_SECONDS)
            self._play(plan, f"Playing to deal {target:,}", deadline)
            level = target
        self._reporter.note(f"Every lineup has {plural(level, 'deal')}.")
        if level < min(backlog.highest_level, most):
            self._reporter.warn(
                f"some have up to {backlog.highest_level:,} from earlier runs. "
                "Run again to let the others catch up."
            )
        return level

    def _play(self, plan: Plan, title: str, deadline: Deadline | None = None) -> None:
        backlog, work = plan.backlog, plan.backlog.work(plan.deals)
        if not work.games:
            return
        step, began = Step(self._reporter, title, work.games, "games"), monotonic()
        scheduler = Scheduler(self.pace)

        def report() -> None:
            rest = scheduler.unplayed()
            step.done = max(step.done, work.games - rest.games)
            if not deadline and monotonic() - began < FIRST_ESTIMATE_SECONDS:
                return step.report("starting")
            seconds = self._seconds(backlog, rest, scheduler.queue.waiting())
            if not deadline:
                self._warn_if_long(rest, seconds)
                return step.report(f"ETA {duration(seconds)}{self._blame(rest)}")
            if plan.deals.start == 0 and deadline.rules_out(seconds):
                raise self._too_slow(backlog, work)
            left = duration(max(deadline.seconds_left, 0))
            return step.report(f"{left} to the deadline{self._blame(rest)}")

        scheduler.want(plan)
        scheduler.play(self.runner, report)
        step.finish()

    def _seconds(self, backlog: Backlog, work: Work, waiting: Sequence[Batch] = ()) -> float:
        """Times the bots that are unknown, as a slow one's first batch may be hours away."""
        pace, settings = self.pace, self._setup.settings
        if not self._has_read_the_store:
            self._has_read_the_store = True
            enough = _STORED_BATCHES_A_BOT * len(self._unsampled)
            pace.add_stored(islice(backlog.store.tallies(), enough))
        if unknown := [b for b in work.by_bot if b in self._unsampled and not pace.knows(b)]:
            programs = {bot: self._unsampled.pop(bot) for bot in unknown}
            seconds = min(SAMPLING_SECONDS, (settings.finish_in or inf) / 10)
            pace.add_samples(sample_bots(programs, self._setup.conditions, settings.jobs, seconds))
        return pace.seconds(work, backlog.batch_deals, self.runner.cores, waiting)

    def _warn_if_long(self, work: Work, seconds: float) -> None:
        if seconds >= LONG_RUN_SECONDS and not self._warned:
            self._warned = True
            self._reporter.warn(
                f"this will take about {duration(seconds)}{self._blame(work)}. Ctrl-C loses "
                "nothing that is stored. To shorten it, give --finish-in, fewer --deals, more "
                "--jobs or a --cluster."
            )

    def _require_time(self, backlog: Backlog) -> None:
        if not self.fits(backlog, 1):
            raise self._too_slow(backlog, backlog.work(range(1)))

    def _too_slow(self, backlog: Backlog, work: Work) -> ArenaError:
        allowed, needed = self._setup.settings.finish_in or 0, self._seconds(backlog, work)
        fewer = "fewer --lineups, " if backlog.sides > 2 else ""
        return ArenaError(
            f"Even one deal for each lineup cannot fit in {duration(allowed)}: its "
            f"{plural(work.games, 'game')} would take about {duration(needed)}"
            f"{self._blame(work)}. Give a longer --finish-in, {fewer}more --jobs or a --cluster, "
            "or leave out the slowest bots. In a new results folder you can also lower "
            "--move-time or set --game-time."
        )

    def _blame(self, work: Work) -> str:
        slowest = _slowest(self.pace.shares(work))
        return f", mostly for {slowest}" if slowest else ""


def _slowest(times: Mapping[str, float]) -> str:
    """The few bots that take most of the time, with their shares. Empty if it is spread widely."""
    total, named, share = sum(times.values()), [], 0.0
    for bot, own in Counter(times).most_common(min(3, len(times) - 1)) if total > 0 else ():
        named.append(f"{bot} ({own / total:.0%})")
        if (share := share + own / total) > 0.6:
            return ", ".join(named)
    return ""
