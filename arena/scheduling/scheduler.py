"""The scheduler: from what a format wants played to stored batches.

A *format* (the league, a round of a final, a grading round, the server's ladder) never handles a
batch. It says who is to play whom, and which deals each of those lineups is to have:

    scheduler.want(Plan(Backlog(Schedule(lineups, versions), store), range(100)))
    scheduler.play(runner, on_news)

Four parts do the rest.

The `Backlog` sets the schedule against the store, and finds the games that are missing. The store
is the only record of what has been played. So going on after a crash, adding a bot and asking for
more deals are all the same thing: make a new backlog. A large field has millions of games, so
they are counted in bulk, and looked up only when their turn comes.

The `BatchQueue` cuts the missing games into batches, and hands these to the runner one at a time.
A bot may remember the earlier games of its batch, so the bounds of batches can change games. They
are therefore fixed (`Backlog.spans`), and depend on the clock only where a plan asks for short
batches. The order of batches changes no game, so the queue is free to choose it.

The `Pace` knows how long each bot takes, from stored games, from a few timed moves of a new bot,
and from the games that are being played. Everything that depends on time asks it: the queue, the
ETA, and a deadline.

`Scheduler.play` is the loop. It stores each batch as it comes back and tells the other parts. Twice
a second it calls `on_news`, from which a caller can report progress, raise to stop, or `want`
something else. Only whole batches are stored, so stopping loses only those that are *in hand*:
handed out, and not yet back.

The formats differ only in the plans that they make:

- The league and a grading round make one plan. A final makes one for each of its rounds.
- Under `--finish-in` they play a series of plans, each a few deals further. `Deadline` says how
  far the next may go.
- The server's ladder makes a new plan whenever its bots change, even in the middle of `play`, and
  asks for `first_deals`. Batches of a replaced version may then still be in hand. They are stored,
  but are no part of the new plan, and say nothing of the new version's pace. In a large field its
  schedule also allots each lineup its own number of deals, and a new plan revises those.

`arena compare` has no backlog: it judges deals in order, and stops at a verdict. It gives its
batches straight to a runner.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from time import monotonic

from arena.scheduling.backlog import Schedule, Work
from arena.scheduling.batch_queue import BatchQueue, Plan
from arena.scheduling.batches import BatchProgress, Runner
from arena.scheduling.pace import Pace


class Scheduler:
    def __init__(self, pace: Pace) -> None:
        self.pace, self.queue = pace, BatchQueue(pace)
        self.unstored = Work(0, Counter(), 0)  # of the plan

    def want(self, plan: Plan) -> None:
        """In place of the last plan. Its backlog must know of every stored game of its deals."""
        self.unstored = plan.backlog.work(plan.deals)
        self._update_pace(self.pace.running, plan.backlog.schedule)
        self.queue.follow(plan)

    def unplayed(self) -> Work:
        """What is unstored, less the games that have ended in the batches under way."""
        rest = self.unstored.copy()
        for progress in self.pace.running:
            rest.subtract(progress.batch.lineup.bots, progress.games)
        return rest

    def play(self, runner: Runner, on_news: Callable[[], None]) -> None:
        """Until the plan is fulfilled and nothing is in hand."""
        queue, watched = self.queue, monotonic()

        def watch(running: Sequence[BatchProgress]) -> None:
            nonlocal watched
            backlog, busy_cores = queue.plan.backlog, min(len(queue.in_hand), runner.cores)
            backlog.store.require_in_place()
            self._update_pace(running, backlog.schedule, (monotonic() - watched) * busy_cores)
            queue.update(running)
            on_news()
            watched = monotonic()  # if that took long, the workers may have had to wait

        with closing(runner.play(queue, watch)) as played:
            for batch in played:
                backlog = queue.plan.backlog
                backlog.store.add_batch(batch)
                queue.note_stored(batch)
                if backlog.schedule.has_bots_of(batch.lineup):
                    self.pace.add_batch(batch)
                    self.unstored.subtract(batch.lineup.bots, batch.deals)
        self.pace.update((), monotonic() - watched)

    def _update_pace(
        self, running: Sequence[BatchProgress], schedule: Schedule, seconds: float = 0
    ) -> None:
        self.pace.update([p for p in running if schedule.has_bots_of(p.batch.lineup)], seconds)
