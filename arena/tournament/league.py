"""The league: a round robin that is played, resumed and extended in a results folder."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

from arena.errors import ArenaError, UsageError
from arena.limits import Limits
from arena.palace.rules import Rules, flat_settings
from arena.store import Results, ResultsWriter, Run, TournamentConfig
from arena.store.seeds import commitment, form_lineup, random_seed
from arena.tournament.batches import Batch, spans
from arena.tournament.lineups import Lineups, choose_lineups
from arena.tournament.prepare import PreparedBot

# A guess for the warning before a run: bots that answer at once, in an interpreted language.
SECONDS_A_SEAT_A_ROUND = 0.003
POINTS_A_ROUND = 2  # roughly what the losing side of a continuous game gains


@dataclass(frozen=True)
class Plan:
    run: Run
    versions: Mapping[str, str]  # of the bots that play, by name
    lineups: Lineups
    stored_games: int
    missing_games: int

    def missing_batches(self, results: Results) -> Iterator[Batch]:
        """Every lineup gets its early deals first, so that an unfinished run is still even."""
        seed, sides = results.seed, results.config.rules.sides
        for span in spans(self.run.deals):
            for names in self.lineups:
                lineup, secret = form_lineup(seed, {name: self.versions[name] for name in names})
                for rotation in range(sides):
                    # Within a span, deals are only ever added at the end.
                    start = results.next_deal(lineup.id, rotation, span)
                    if start < span.stop:
                        yield Batch(lineup, secret, rotation, range(start, span.stop))

    def least_seconds(self, rules: Rules, jobs: int) -> float:
        rounds = max(1, rules.lose_at / POINTS_A_ROUND)
        return self.missing_games * rounds * rules.seats * SECONDS_A_SEAT_A_ROUND / jobs


def resolve_config(
    store: ResultsWriter, rules: Rules, limits: Limits, sandbox: str, seed: str | None
) -> TournamentConfig:
    """What to play under. Refuses one that differs from what is stored. Writes nothing."""
    if seed is None:
        seed = random_seed() if store.blank else store.config.seed
    wanted = TournamentConfig(rules, limits, sandbox, seed, commitment(seed))
    if not store.blank and (differences := list(_differences(store.config, wanted))):
        raise UsageError(
            f"{store.folder} holds a tournament with other settings: {'; '.join(differences)}. "
            "Use the stored settings, or another --results folder."
        )
    return wanted


def require_enough_bots(bots: Sequence[PreparedBot], rules: Rules) -> None:
    working = sum(bot.program is not None for bot in bots)
    if working >= rules.sides:
        return
    problem = f"A table needs {rules.sides} working bots, and the folder has {working}."
    if len(bots) < rules.sides:
        raise UsageError(f"{problem} Add bots{', or lower --seats' if rules.sides > 2 else ''}.")
    raise ArenaError(f"{problem} Mend those listed above, or add others.")


def record_plan(
    store: ResultsWriter,
    config: TournamentConfig,
    bots: Sequence[PreparedBot],
    deals: int,
    limit: int,
) -> Plan:
    """Make `bots` the current bots, and work out what they have yet to play."""
    sides = config.rules.sides
    versions = {bot.entrant.name: bot.entrant.version for bot in bots if bot.program}
    with store.transaction():
        if store.blank:
            store.create(config)
        store.set_entrants({bot.entrant: bot.log for bot in bots})
        kept = [names for names in store.planned_lineups() if versions.keys() >= set(names)]
        lineups = choose_lineups(list(versions), sides, limit, store.seed, kept)
        if sides > 2:
            store.plan_lineups(lineups)
        stored, missing = store.count_games(len(lineups), deals)
        run = store.add_run(deals, len(lineups), stored + missing)
    return Plan(run, versions, lineups, stored, missing)


def _differences(stored: TournamentConfig, wanted: TournamentConfig) -> Iterator[str]:
    if stored.seed != wanted.seed:
        yield "the seed is another"  # and secret
    before, now = _named_values(stored), _named_values(wanted)
    for name in before | now:
        if before.get(name) != now.get(name):
            yield f"{name} was {before.get(name, 'none')} and is now {now.get(name, 'none')}"


def _named_values(config: TournamentConfig) -> dict[str, object]:
    flags = {"seats": config.rules.seats, **asdict(config.limits), "sandbox": config.sandbox}
    return {f"--{k.replace('_', '-')}": v for k, v in flags.items()} | flat_settings(config.rules)
