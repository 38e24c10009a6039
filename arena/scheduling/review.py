"""Finds out what each kind of a bot's decisions costs it. docs/review.md explains the method.

An *arm* is one way to fill the bot's seat: the bot alone, the coach alone, or the bot with the
coach in charge of one topic. Arms play the same deals, and a topic's gain is its arm's score less
the bot's. A search picks the most promising topics, and only fresh deals say what they are worth.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from arena.games import Ruleset
from arena.records import Difference, Topic
from arena.referee.table import Coached, Playable
from arena.scheduling.batches import Runner
from arena.scheduling.deadline import Deadline
from arena.scheduling.trials import Trial, play_trials
from arena.standings.paired import Estimate, interval
from arena.store.model import checksums_of
from arena.store.repeats import Repeats

BOT, COACH, WATCHED, OPPONENT = "bot", "coach", "watched", "opponent"
Arm = Topic | str

USUAL_DEALS = 400
_SPAN = 50  # deals in a batch
_WATCHED_DEALS = 15
_MOST_TOPICS = 16  # a game may name any number, and the commonest are tried
# Each round of the search: its share of the deals, the share of the time by which it ends, and
# how many topics go on.
_SEARCH = (1 / 8, 0.25, 8), (1 / 8, 0.33, 6), (1 / 4, 0.45, 4)


class Played(NamedTuple):
    """The trials of several arms on the same deals."""

    trials: dict[Arm, list[Trial]]
    chance: bool

    def scores(self, arm: Arm) -> np.ndarray:
        return np.concatenate([trial.scores() for trial in self.trials[arm]])

    def gain(self, topic: Topic, tests: int = 1) -> Estimate:
        return interval(self.scores(topic) - self.scores(BOT), self.weight(topic), tests)

    def weight(self, arm: Arm) -> float:
        """Of each deal. One that goes just as another did is no fresh evidence."""
        repeats = Repeats()
        for pair in zip(self.trials[BOT], self.trials[arm], strict=True) if not self.chance else ():
            games = (checksums_of(batch.packed_games) for one in pair for batch in one.batches)
            repeats.add(None, map(hash, zip(*games, strict=True)))
        return repeats.weight

    def differences(self, arm: Arm) -> list[Difference]:
        batches = (batch for trial in self.trials[arm] for batch in trial.batches)
        return [one for batch in batches for game in batch.differences for one in game]

    def then(self, more: "Played") -> "Played":
        """The arms of `more`, with the deals of both."""
        trials = {arm: self.trials.get(arm, []) + later for arm, later in more.trials.items()}
        return Played(trials, self.chance)


class Measured(NamedTuple):
    overall: Played  # the bot, and if it could be reviewed the coach and each stage
    fresh: Played  # the bot and the topics that the search picked
    tried: int = 0  # topics
    gains: Sequence[tuple[Topic, Estimate]] = ()  # those that are shown, largest first
    stages: Sequence[tuple[Topic, Estimate]] = ()  # in the order of the game


class Reviewer:
    """`seats` is what the runner knows, and gains the coached arms. `watch` hears of every trial,
    with the title of the step and the deals that it may take.
    """

    def __init__(
        self,
        runner: Runner,
        seats: dict[str, Playable],
        watched: Coached,
        rules: Ruleset,
        secret: bytes,
        deadline: Deadline | None,
        watch: Callable[[Trial, str, int], None],
    ) -> None:
        self._runner, self._seats, self._watched = runner, seats, watched
        self._sides, self._chance, self._secret = rules.sides, rules.chance, secret
        self._deadline, self._watch = deadline, watch
        self._next_deal = self._deals_played = 0
        self._thought = 0.0  # seconds, on those deals

    def measure(self, deals: int) -> Measured:
        """On so many fresh deals, or as many as fit."""
        watched = self._play("", [WATCHED, BOT], 1, 0)  # which shows the pace
        watched = watched.then(self._play("Watching", [WATCHED, BOT], _WATCHED_DEALS - 1, 0.1))
        batches = [batch for trial in watched.trials[BOT] for batch in trial.batches]
        if np.mean([fault for batch in batches for fault in batch.faulted[:: self._sides]]) > 0.5:
            return Measured(watched, watched)
        seen = sorted(watched.differences(WATCHED), key=lambda one: one.move)
        topics = [topic for topic, _ in Counter(d.topic for d in seen).most_common(_MOST_TOPICS)]
        stages = list(dict.fromkeys(one.stage for one in seen))
        if not topics:  # so more time would show no more
            deals = min(deals, USUAL_DEALS)
        best = self._search(topics, deals)

        arms: list[Arm] = [COACH, *stages, *best, BOT]
        fresh = overall = self._play("Measuring", arms, -(-deals // 2), 0.82)
        if best and deals > 1:
            fresh = overall.then(self._play("Making sure", [*best, BOT], deals // 2, 0.96))
        gains = {topic: fresh.gain(topic, len(best)) for topic in best}
        shown = sorted((it for it in gains.items() if it[1].low > 0), key=lambda it: -it[1].mean)
        by_stage = [(one, gains.get(one) or overall.gain(one, len(stages))) for one in stages]
        return Measured(overall, fresh, len(topics), shown, by_stage)

    def _search(self, topics: list[Topic], deals: int) -> list[Topic]:
        played = Played({}, self._chance)
        for share, ends, kept in _SEARCH:
            if len(topics) > kept:
                title = f"Trying {len(topics)} kinds of decision"
                more = self._play(title, [*topics, BOT], max(int(share * deals), 1), ends)
                played = played.then(more)
                topics = sorted(topics, key=lambda topic: -played.gain(topic).mean)[:kept]
        return topics

    def _play(self, title: str, arms: Sequence[Arm], deals: int, ends: float) -> Played:
        """The next deals, until the share `ends` of the time has passed. At least one."""
        names = {self._name(arm): arm for arm in arms}
        played = Played({arm: [] for arm in arms}, self._chance)
        wanted = ((name, span) for span in self._spans(deals, len(names), ends) for name in names)
        for trial in play_trials(self._runner, wanted, OPPONENT, self._sides, self._secret):
            played.trials[names[trial.bot]].append(trial)
            self._deals_played += trial.batches[0].deals
            for used in (used for batch in trial.batches for used in batch.spending()):
                self._thought += used.cpu + used.asleep + used.slowest_start
            self._watch(trial, title, deals)
        return played

    def _spans(self, deals: int, arms: int, ends: float) -> Iterator[range]:
        first, limit = self._next_deal, self._deadline
        while left := first + deals - self._next_deal:
            seconds = limit.seconds_left - (1 - ends) * limit.allowed if limit else inf
            each = arms * self._thought / max(self._deals_played, 1) / self._runner.cores
            fits = seconds / (1.5 * each + 1e-9)
            if fits < 1 and self._next_deal > first:
                return
            span = range(self._next_deal, self._next_deal + max(int(min(left, _SPAN, fits)), 1))
            self._next_deal = span.stop
            yield span

    def _name(self, arm: Arm) -> str:
        name = arm if isinstance(arm, str) else repr((arm.kind, arm.detail))
        if name not in self._seats:
            self._seats[name] = self._watched._replace(topic=None if isinstance(arm, str) else arm)
        return name
