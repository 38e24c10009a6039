"""Finds out what each kind of a bot's decisions costs it. docs/review.md explains the method.

An *arm* is one way to fill the bot's seat: the bot alone, the coach alone, or the bot with a
coach in charge of one topic. Arms play the same deals, and a topic's gain is its arm's score less
the bot's. A search picks the most promising topics, and only fresh deals say what they are worth.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from arena.builds import Program
from arena.games import Ruleset
from arena.records import Difference, Topic
from arena.referee.function import Function
from arena.referee.table import Coached, Playable
from arena.scheduling.batches import Runner
from arena.scheduling.deadline import Deadline
from arena.scheduling.trials import Trial, play_trials
from arena.standings.paired import Estimate, interval
from arena.store.model import checksums_of
from arena.store.repeats import Repeats
from arena.text import plural

BOT, COACH, SECOND_COACH, OPPONENT = "bot", "coach", "second coach", "opponent"
USUAL_DEALS = 400
_SPAN = 50  # deals in a batch
_WATCHED_DEALS = 15
_MOST_TOPICS = 16  # a game may name any number, and the commonest are tried
# Each round of the search: its share of the deals, the share of the time by which it ends, and
# how many topics go on.
_SEARCH = (1 / 8, 0.25, 8), (1 / 8, 0.33, 6), (1 / 4, 0.45, 4)


class Takeover(NamedTuple):
    coach: str  # its role
    topic: Topic


class Watching(NamedTuple):
    coach: str


Arm = Takeover | Watching | str


class Played(NamedTuple):
    """The trials of several arms on the same deals."""

    trials: dict[Arm, list[Trial]]
    chance: bool

    def scores(self, arm: Arm) -> np.ndarray:
        return np.concatenate([trial.scores() for trial in self.trials[arm]])

    def gain(self, arm: Takeover, tests: int = 1) -> Estimate:
        return interval(self.scores(arm) - self.scores(BOT), self.weight(arm), tests)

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
    gains: Sequence[tuple[Takeover, Estimate]] = ()  # those that are shown, largest first
    stages: Sequence[tuple[Topic, Estimate]] = ()  # in the order of the game


class Reviewer:
    """`seats` is what the runner knows: the roles, to which the other arms are added. `watch` hears
    of every trial, with its arm, the title of the step and the deals that it may take.
    """

    def __init__(
        self,
        runner: Runner,
        seats: dict[str, Playable],
        playing: Mapping[str, Program | Function | str],
        rules: Ruleset,
        secret: bytes,
        deadline: Deadline | None,
        watch: Callable[[Arm, Trial, str, int], None],
    ) -> None:
        self._runner, self._seats, self._playing = runner, seats, playing
        self._sides, self._chance, self._secret = rules.sides, rules.chance, secret
        self._deadline, self._watch = deadline, watch
        self._next_deal = self._deals_played = 0
        self._thought = 0.0  # seconds, on those deals

    def measure(self, deals: int) -> Measured:
        """On so many fresh deals, or as many as fit."""
        watchers = [Watching(role) for role in (COACH, SECOND_COACH) if role in self._playing]
        watched = self._play("", [*watchers, BOT], 1, 0)  # which shows the pace
        watched = watched.then(self._play("Watching", [*watchers, BOT], _WATCHED_DEALS - 1, 0.1))
        batches = [batch for trial in watched.trials[BOT] for batch in trial.batches]
        if np.mean([fault for batch in batches for fault in batch.faulted[:: self._sides]]) > 0.5:
            return Measured(watched, watched)
        takeovers = [arm for watcher in watchers for arm in _commonest(watched, watcher)]
        seen = sorted(watched.differences(watchers[0]), key=lambda one: one.move)
        stages = list(dict.fromkeys(Takeover(COACH, one.stage) for one in seen))
        if not takeovers:  # so more time would show no more
            deals = min(deals, USUAL_DEALS)
        best = self._search(takeovers, deals)

        arms: list[Arm] = [COACH, *stages, *best, BOT]
        fresh = overall = self._play("Measuring", arms, -(-deals // 2), 0.82)
        if best and deals > 1:
            fresh = overall.then(self._play("Making sure", [*best, BOT], deals // 2, 0.96))
        gains = {arm: fresh.gain(arm, len(best)) for arm in best}
        shown = sorted((it for it in gains.items() if it[1].low > 0), key=lambda it: -it[1].mean)
        by_stage = [(it.topic, gains.get(it) or overall.gain(it, len(stages))) for it in stages]
        return Measured(overall, fresh, len(_by_topic(takeovers)), shown, by_stage)

    def _search(self, arms: list[Takeover], deals: int) -> list[Takeover]:
        """A topic goes on with the coach that makes most of it, which may be the weaker: the
        strongest often breaks a good rule of thumb, for reasons that the bot cannot follow up."""
        played = Played({}, self._chance)
        for share, ends, kept in _SEARCH:
            if len(arms) > min(topics := len(_by_topic(arms)), kept):
                title = f"Trying {plural(topics, 'kind')} of decision"
                more = self._play(title, [*arms, BOT], max(int(share * deals), 1), ends)
                played = played.then(more)
                arms = _by_topic(sorted(arms, key=lambda arm: -played.gain(arm).mean))[:kept]
        return arms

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
            self._watch(names[trial.bot], trial, title, deals)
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
        if isinstance(arm, str):
            return arm
        topic = arm.topic if isinstance(arm, Takeover) else None
        name = repr((arm.coach, topic and (topic.kind, topic.detail)))
        self._seats.setdefault(name, Coached(self._playing[BOT], self._playing[arm.coach], topic))
        return name


def _commonest(watched: Played, watcher: Watching) -> list[Takeover]:
    topics = Counter(one.topic for one in watched.differences(watcher))
    return [Takeover(watcher.coach, topic) for topic, _ in topics.most_common(_MOST_TOPICS)]


def _by_topic(arms: Sequence[Takeover]) -> list[Takeover]:
    """The first of each."""
    first: dict[Topic, Takeover] = {}
    for arm in arms:
        first.setdefault(arm.topic, arm)
    return list(first.values())
