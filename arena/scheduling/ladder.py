"""Which batch a league that never ends plays next. docs/ladder.md explains the order."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.records import UsageTotals
from arena.scheduling.batches import Batch, spans
from arena.scheduling.schedule import Schedule, gaps
from arena.store import Lineup, StoredBatch

FIRST_DEALS = 4  # that a new version gets against everybody before it gets more against anybody
BATCH_SECONDS = 2.0  # a lineup is slow if one game takes longer
_FIRST_DEALS_WEIGHT = 3  # how many times as much time they get as all other games
_OVERDUE_SECONDS = 10.0

Version = tuple[str, str]  # a bot's name and hash


@dataclass
class _Unfinished:
    lineup: Lineup
    secret: bytes
    missing: list[tuple[int, range]]  # rotations and deals, the earliest deals first

    @property
    def versions(self) -> list[Version]:
        return _versions(self.lineup)

    @property
    def lacks_first_deals(self) -> bool:
        return bool(self.missing) and self.missing[0][1].start < FIRST_DEALS


class _Running(NamedTuple):
    batch: Batch
    started: float
    slow: bool


class LadderQueue:
    """Hands out each missing game once. It reads no clock and starts no process."""

    def __init__(self, deals: int, sides: int) -> None:
        self._deals, self._sides = deals, sides
        self._games: dict[frozenset[Version], int] = {}  # that each lineup will have in the end
        self._unfinished: deque[_Unfinished] = deque()
        self._newcomers: dict[Version, deque[_Unfinished]] = {}  # those that lack first deals
        self._running: dict[tuple[str, int, int], _Running] = {}
        self._game_seconds: dict[Version, float] = {}
        self._start_seconds: dict[Version, float] = {}
        self._time_given: dict[Version, float] = {}
        self._timed_games: Counter[Version] = Counter()
        # For slow and for quick lineups: by how many seconds first deals have passed their share.
        self._lead = {False: 0.0, True: 0.0}
        self._waiting_games = 0

    @property
    def planned_games(self) -> int:
        return sum(self._games.values())

    @property
    def games_left(self) -> int:
        return self._waiting_games + sum(len(one.batch.deals) for one in self._running.values())

    @property
    def versions_in_play(self) -> set[Version]:
        return {v for one in self._running.values() for v in _versions(one.batch.lineup)}

    def set_schedule(
        self,
        schedule: Schedule,
        versions: Mapping[str, str],
        stored_deals: Callable[[str], list[tuple[int, range]]],
    ) -> None:
        """Only the lineups that are new are looked up with `stored_deals`."""
        wanted = {frozenset((n, versions[n]) for n in names): names for names in schedule.lineups}
        kept = [
            one for one in self._unfinished if one.missing and frozenset(one.versions) in wanted
        ]
        self._games = {key: games for key, games in self._games.items() if key in wanted}
        new = []
        for key, names in wanted.items():
            if key not in self._games:
                lineup, secret = schedule.form(names)
                taken = stored_deals(lineup.id) + self._deals_in_play(lineup)
                taken.sort(key=lambda batch: batch[1].start)
                missing = [
                    (rotation, gap)
                    for rotation in range(self._sides)
                    for gap in gaps(range(self._deals), taken, rotation)
                ]
                self._games[key] = sum(len(deals) for _, deals in taken + missing)
                if missing:
                    new.append(_Unfinished(lineup, secret, sorted(missing, key=_earliest)))
        self._unfinished = deque(kept + new)
        self._waiting_games = sum(len(gap) for one in self._unfinished for _, gap in one.missing)
        self._newcomers = {}
        for one in kept + new:
            for version in one.versions if one.lacks_first_deals else ():
                self._newcomers.setdefault(version, deque()).append(one)
        for table in self._game_seconds, self._start_seconds, self._time_given, self._timed_games:
            for version in table.keys() - versions.items():
                del table[version]

    def knows_pace(self, version: Version) -> bool:
        return version in self._game_seconds

    def set_pace(self, version: Version, game_seconds: float) -> None:
        self._game_seconds[version] = game_seconds

    def add_usage(
        self, versions: Iterable[Version], games: int, usage: Sequence[UsageTotals]
    ) -> None:
        for version, used in zip(versions, usage, strict=True):
            self._game_seconds[version] = (used.cpu + used.asleep) / games
            self._start_seconds[version] = used.slowest_start
            self._timed_games[version] += games

    def finish(self, batch: StoredBatch) -> None:
        del self._running[batch.lineup.id, batch.rotation, batch.first_deal]
        self.add_usage(_versions(batch.lineup), batch.deals, batch.spending())

    def take(self, cores: int, now: float) -> Batch | None:
        """None if nothing more should start just now.

        Slow lineups get half of the cores, or all but one if nothing else is waiting. One quick
        batch may always run, so a newcomer never waits for a slow game to end.
        """
        self._notice_overdue(now)
        slow = sum(one.slow for one in self._running.values())
        quick, batch = len(self._running) - slow, None
        if slow < max(cores // 2, 1) and slow + quick < max(cores, 2):
            batch = self._take(now, slow=True)
        if batch is None and quick < max(cores - slow, 1):
            batch = self._take(now, slow=False)
        if batch is None and slow < cores - 1 and slow + quick < cores:
            batch = self._take(now, slow=True)
        return batch

    def _notice_overdue(self, now: float) -> None:
        """A bot has slowed down. Until the batch says which, suspect the least known."""
        for key, one in self._running.items():
            if not one.slow and now - one.started > _OVERDUE_SECONDS:
                self._running[key] = one._replace(slow=True)
                suspect = min(_versions(one.batch.lineup), key=self._timed_games.__getitem__)
                self._game_seconds[suspect] = now - one.started

    def _take(self, now: float, *, slow: bool) -> Batch | None:
        first = self._newcomer_line(slow)
        line = first if first and self._lead[slow] <= 0 else self._unfinished
        if not self._bring_forward(line, slow, lambda one: bool(one.missing)):
            return None
        one = line[0]
        rotation, gap = one.missing.pop(0)
        game = self._seconds(one, self._game_seconds)
        bound = next(span.stop for span in spans(gap.stop) if span.stop > gap.start)
        stop = min(FIRST_DEALS if gap.start < FIRST_DEALS else bound, gap.stop)
        deals = range(gap.start, stop)[: max(int(BATCH_SECONDS / max(game, 1e-6)), 1)]
        if deals.stop < gap.stop:
            one.missing = sorted([*one.missing, (rotation, gap[len(deals) :])], key=_earliest)
        # It stays in front until these deals have been handed out in every rotation.
        if not one.missing or one.missing[0][1].start > deals.start:
            line.rotate(-1)

        seconds = game * len(deals) + self._seconds(one, self._start_seconds) + 0.01
        for version in one.versions:
            self._time_given[version] = self._time_given.get(version, 0) + seconds
        lead = self._lead[slow] + (seconds if line is first else -seconds * _FIRST_DEALS_WEIGHT)
        self._lead[slow] = lead if first else 0
        self._waiting_games -= len(deals)
        batch = Batch(one.lineup, one.secret, rotation, deals)
        self._running[one.lineup.id, rotation, deals.start] = _Running(batch, now, slow)
        return batch

    def _newcomer_line(self, slow: bool) -> deque[_Unfinished] | None:
        """That of the version which has had the least time, among those that lack first deals."""
        for version in sorted(self._newcomers, key=lambda v: self._time_given.get(v, 0)):
            line = self._newcomers[version]
            if self._bring_forward(line, slow, lambda one: one.lacks_first_deals):
                return line
            if not line:
                del self._newcomers[version]
        return None

    def _bring_forward(
        self, line: deque[_Unfinished], slow: bool, belongs: Callable[[_Unfinished], bool]
    ) -> bool:
        """Moves the first lineup of that speed to the front, and drops those that are done."""
        while line and not belongs(line[0]):
            line.popleft()
        slow_bots = {v for v, s in self._game_seconds.items() if s * self._sides > BATCH_SECONDS}
        for place, one in enumerate(line if slow_bots or not slow else ()):
            is_slow = bool(slow_bots) and self._seconds(one, self._game_seconds) > BATCH_SECONDS
            if is_slow == slow and belongs(one):
                del line[place]
                line.appendleft(one)
                return True
        return False

    def _seconds(self, one: _Unfinished, table: Mapping[Version, float]) -> float:
        return sum(table.get(version, 0) for version in one.versions)

    def _deals_in_play(self, lineup: Lineup) -> list[tuple[int, range]]:
        """An author may go back to a version while one of its batches is still being played."""
        batches = (one.batch for one in self._running.values())
        return [(batch.rotation, batch.deals) for batch in batches if batch.lineup == lineup]


def _versions(lineup: Lineup) -> list[Version]:
    return list(zip(lineup.bots, lineup.versions, strict=True))


def _earliest(gap: tuple[int, range]) -> tuple[int, int]:
    return gap[1].start, gap[0]
