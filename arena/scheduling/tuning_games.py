"""Plays the candidates of a search on the same deals, as far as the time allows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from math import ceil
from time import monotonic

from arena.games import Ruleset
from arena.scheduling.batches import BATCH_DEALS, BatchProgress, Runner
from arena.scheduling.trials import Trial, play_trials
from arena.scheduling.tuning import Candidate, Record
from arena.store import Incident, StoredBatch
from arena.store.repeats import ONLY_REPEATS

OPPONENT = "opponent"
_FEWEST_BATCHES = 8  # in the time that is left, so that a wrong estimate loses little


class _OutOfTime(Exception):
    pass


@dataclass
class Heats:
    """One series of deals. A candidate plays no more of them once it has faulted."""

    runner: Runner
    rules: Ruleset
    secret: bytes
    enter: Callable[[Candidate], str]  # makes it known to the runner, by the name that it returns
    ends: float  # by `monotonic`
    on_games: Callable[[int], None] = lambda _: None
    records: dict[Candidate, Record] = field(default_factory=dict)
    faults: dict[Candidate, tuple[StoredBatch, Incident]] = field(default_factory=dict)
    thinking: dict[Candidate, float] = field(default_factory=dict)  # seconds a game, of late
    opponents_faults: int = 0
    was_cut: bool = False  # whether anything went unplayed for lack of time
    # From the latest step: the seconds that the bots think in a deal, and all else in a trial.
    _pace: tuple[float, float] | None = None

    @property
    def games(self) -> int:
        return self.rules.sides * sum(len(record.scores) for record in self.records.values())

    def games_missing(self, playing: Sequence[Candidate], games: int) -> int:
        deals = ceil(games / self.rules.sides)
        return self.rules.sides * sum(deals - at for at in self._behind(playing, deals).values())

    def play(
        self, playing: Sequence[Candidate], games: int, share: float = 1.0
    ) -> Mapping[Candidate, Record]:
        """Takes each up to so many games, in at most this share of the time that is left."""
        deals, allowed = ceil(games / self.rules.sides), share * (self.ends - monotonic())
        until = monotonic() + allowed
        while behind := self._behind(playing, deals):
            level, left = min(behind.values()), until - monotonic()
            fitting = self._fitting(left, len(behind))
            stop = min(deals, level + max(fitting // len(behind), 1))
            # At the very end, little but starting the bots would fit.
            if left <= 0 or (stop < deals and left < allowed / 5):
                self.was_cut = True
                break
            if not self.rules.chance:  # so that repeats show early
                stop = min(stop, 4 * max(level, _FEWEST_BATCHES))
            self._step(behind, stop, min(max(fitting // _FEWEST_BATCHES, 1), BATCH_DEALS), until)
        return self.records

    def _fitting(self, seconds: float, candidates: int) -> int:
        """The deals that they can play between them. At first none: one each shows the pace."""
        if self._pace is None:
            return 0
        thinking, rest = self._pace
        return int((seconds - candidates * rest) / thinking)

    def _behind(self, playing: Sequence[Candidate], deals: int) -> dict[Candidate, int]:
        """Those with more to play, and the deal that each has come to."""
        records = {one: self.records.setdefault(one, Record()) for one in playing}
        return {
            one: len(record.scores)
            for one, record in records.items()
            if len(record.scores) < deals
            and not record.faulted
            and record.repeats.weight > ONLY_REPEATS
        }

    def _step(self, behind: Mapping[Candidate, int], stop: int, batch: int, until: float) -> None:
        named = {self.enter(one): one for one in behind}

        def wanted() -> Iterator[tuple[str, range]]:
            for done in range(0, stop, batch):
                for name, one in named.items():
                    deals = range(behind[one], stop)[done : done + batch]
                    if deals and not self.records[one].faulted and monotonic() < until:
                        yield name, deals

        def watch(_: Sequence[BatchProgress]) -> None:
            if monotonic() > self.ends:
                raise _OutOfTime  # which gives up the games under way

        began, thought, sizes = monotonic(), 0.0, []
        trials = play_trials(self.runner, wanted(), OPPONENT, self.rules.sides, self.secret, watch)
        with suppress(_OutOfTime), closing(trials):
            for trial in trials:
                sizes.append(trial.batches[0].deals)
                thought += sum(u.cpu + u.asleep for one in trial.batches for u in one.spending())
                # How many batches follow a fault depends on the workers, so none counts.
                if not self.records[named[trial.bot]].faulted:
                    self._take(named[trial.bot], trial)
        if sizes:
            # Twice, as the referee needs time too, and not every core is busy to the end.
            thought = max(2 * thought / self.runner.cores, 1e-6)
            self._pace = thought / sum(sizes), max(monotonic() - began - thought, 0) / len(sizes)

    def _take(self, candidate: Candidate, trial: Trial) -> None:
        record, games = self.records[candidate], [batch.records() for batch in trial.batches]
        record.scores += trial.scores().tolist()
        used = trial.batches[0].spending()[0]
        self.thinking[candidate] = (used.cpu + used.asleep) / trial.batches[0].deals
        for rotations in zip(*games, strict=True):
            rounds = [one for game in rotations for one in game.rounds]
            record.courses.append(hash(tuple(tuple(one.moves) for one in rounds)))
            for game in () if self.rules.chance else rotations:
                checksum = sum(one.checksum for one in game.rounds)
                record.repeats.add(game.seating.index(0), [checksum])
        for batch in trial.batches:
            for incident in batch.incidents():
                self.opponents_faults += incident.bot != 0
                if incident.bot == 0:
                    record.faulted = True
                    self.faults.setdefault(candidate, (batch, incident))
        self.on_games(sum(batch.deals for batch in trial.batches))
