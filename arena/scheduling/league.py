"""The league: a round robin that is played, resumed and extended in a results folder."""

from collections.abc import Sequence
from dataclasses import asdict

from arena.errors import ArenaError, UsageError
from arena.games import Ruleset
from arena.scheduling.backlog import Schedule
from arena.scheduling.lineups import choose_lineups
from arena.scheduling.prepare import PreparedBot
from arena.store import Results, ResultsWriter, TournamentConfig
from arena.text import name_key


def require_same_config(store: Results, wanted: TournamentConfig) -> None:
    before, now = _named_values(store.config), _named_values(wanted)
    if (game := store.config.rules.title) != wanted.rules.title:
        before, now = {"the game": game}, {"the game": wanted.rules.title}
    differences = ["the seed is another"] if store.config.seed != wanted.seed else []  # and secret
    differences += [
        f"{name} was {before.get(name, 'none')} and is now {now.get(name, 'none')}"
        for name in before | now
        if before.get(name) != now.get(name)
    ]
    if differences:
        raise UsageError(
            f"{store.folder} holds a tournament with other settings: {'; '.join(differences)}. "
            "Use the stored settings, or another --results folder."
        )


def playing_bots(store: Results, bots: Sequence[PreparedBot]) -> list[PreparedBot]:
    barred = store.barred()
    return [bot for bot in bots if bot.can_play and name_key(bot.entrant.name) not in barred]


def require_enough_bots(store: Results, bots: Sequence[PreparedBot], rules: Ruleset) -> None:
    working = len(playing_bots(store, bots))
    if working >= rules.sides:
        return
    problem = f"A table needs {rules.sides} working bots, and the folder has {working}."
    if len(bots) < rules.sides:
        raise UsageError(f"{problem} Add bots{', or lower --seats' if rules.sides > 2 else ''}.")
    raise ArenaError(f"{problem} Mend those listed above, or add others.")


def league_schedule(store: ResultsWriter, bots: Sequence[PreparedBot], limit: int) -> Schedule:
    """Make `bots` the current bots, and choose their lineups. `limit` bounds a sample."""
    seed, sides = store.seed, store.config.rules.sides
    versions = {bot.entrant.name: bot.entrant.version for bot in playing_bots(store, bots)}
    store.set_entrants({bot.entrant: bot.log for bot in bots})
    kept = [names for names in store.planned_lineups() if versions.keys() >= set(names)]
    lineups = choose_lineups(list(versions), sides, limit, seed, kept)
    if sides > 2:
        store.plan_lineups(lineups)
    return Schedule(lineups, versions)


def _named_values(config: TournamentConfig) -> dict[str, object]:
    flags = {"seats": config.rules.seats, **asdict(config.limits), "sandbox": config.sandbox}
    return {f"--{k.replace('_', '-')}": v for k, v in flags.items()} | config.rules.settings()
