"""Opens an event in a results folder, or extends the one that is there."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from arena.errors import ArenaError, UsageError
from arena.limits import Limits
from arena.palace.rules import Rules, flat_settings
from arena.store import Event, ResultsWriter, Run
from arena.tournament.field import Contender
from arena.tournament.lineups import choose_lineups
from arena.tournament.schedule import Schedule
from arena.tournament.seeds import commitment, random_seed
from arena.version import VERSION

# A guess for the warning before a run: bots that answer at once, in an interpreted language.
SECONDS_A_SEAT_A_ROUND = 0.003
POINTS_A_ROUND = 2  # roughly what the losing side of a continuous game gains


@dataclass(frozen=True)
class Plan:
    event: Event
    schedule: Schedule
    stored_games: int
    missing_games: int

    def least_seconds(self, jobs: int) -> float:
        rules = self.event.rules
        rounds = max(1, rules.lose_at / POINTS_A_ROUND)
        return self.missing_games * rounds * rules.seats * SECONDS_A_SEAT_A_ROUND / jobs


def agree_event(
    store: ResultsWriter, rules: Rules, limits: Limits, sandbox: str, seed: str | None
) -> Event:
    """The event to play. Refuses one that differs from what is stored. Writes nothing."""
    if seed is None:
        seed = random_seed() if store.blank else store.event.seed
    wanted = Event(rules, limits, sandbox, seed, commitment(seed))
    if not store.blank and (differences := list(_differences(store.event, wanted))):
        raise UsageError(
            f"{store.folder} holds a tournament with other settings: {'; '.join(differences)}. "
            "Use the stored settings, or another --results folder."
        )
    return wanted


def require_enough_bots(contenders: Sequence[Contender], rules: Rules) -> None:
    working = sum(contender.program is not None for contender in contenders)
    if working >= rules.sides:
        return
    problem = f"A table needs {rules.sides} working bots, and the folder has {working}."
    if len(contenders) < rules.sides:
        raise UsageError(f"{problem} Add bots{', or lower --seats' if rules.sides > 2 else ''}.")
    raise ArenaError(f"{problem} Mend those listed above, or add others.")


def record_plan(
    store: ResultsWriter, event: Event, contenders: Sequence[Contender], deals: int, limit: int
) -> Plan:
    """Make `contenders` the current bots, and work out what they have yet to play."""
    sides = event.rules.sides
    versions = {c.entrant.name: c.entrant.version for c in contenders if c.program is not None}
    with store.transaction():
        if store.blank:
            store.found(event)
        store.enter({contender.entrant: contender.log for contender in contenders})
        kept = [names for names in store.planned_lineups() if versions.keys() >= set(names)]
        lineups = choose_lineups(list(versions), sides, limit, event.seed, kept)
        if sides > 2:
            store.plan_lineups(lineups)
        schedule = Schedule(event.seed, versions, lineups, sides, deals)
        stored, missing = schedule.count_games(store)
        started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        store.add_run(Run(started, VERSION, deals, len(lineups), stored + missing))
    return Plan(event, schedule, stored, missing)


def _differences(stored: Event, wanted: Event) -> Iterator[str]:
    if stored.seed != wanted.seed:
        yield "the seed is another"  # and secret
    before, now = _named_values(stored), _named_values(wanted)
    for name in before | now:
        if before.get(name) != now.get(name):
            yield f"{name} was {before.get(name, 'none')} and is now {now.get(name, 'none')}"


def _named_values(event: Event) -> dict[str, object]:
    flags = {"seats": event.rules.seats, **asdict(event.limits), "sandbox": event.sandbox}
    return {f"--{k.replace('_', '-')}": v for k, v in flags.items()} | flat_settings(event.rules)
