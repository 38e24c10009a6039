"""The commands that play a league's games again from its seed, if there are any."""

import shlex

import numpy as np

from arena.publish.site.bots import PublicBots
from arena.publish.site.games import GameTable
from arena.scheduling.batches import spans
from arena.scheduling.lineups import choose_lineups
from arena.settings import as_flags
from arena.store import Results
from arena.text import printable

_MOST_COMMANDS = 4


def commands(
    results: Results, public_bots: PublicBots, table: GameTable, seed: str | None
) -> list[list[str]]:
    """Each in pieces that belong on one line. Empty if no commands give just the stored games.

    A bot may carry state through a batch, so the batches must end where the stored ones do. That
    takes a command for each run that stopped within a batch.
    """
    config, bounds = results.config, table.batch_bounds
    if not bounds or not _is_one_schedule(results, public_bots, table):
        return []
    usual = {span.stop for span in spans(bounds[-1])}
    stops = [bound for bound in bounds[:-1] if bound not in usual] + bounds[-1:]
    if len(stops) > _MOST_COMMANDS or not usual.issubset(bounds):
        return []
    flags = as_flags(config.rules, config.limits, config.sandbox, defaults=True)  # they may change
    if table.sides > 2:
        flags.append(f"--lineups {len(table.lineups)}")
    flags.append(f"--seed {'SEED' if seed is None else shlex.quote(printable(seed))}")
    return [["arena tournament bots", f"--deals {deals}", *flags] for deals in stops]


def _is_one_schedule(results: Results, public_bots: PublicBots, table: GameTable) -> bool:
    """Whether the lineups are those of a new results folder, and all have the same batches."""
    count = len(table.lineups)
    if (
        table.batches != count * table.sides * len(table.batch_bounds)
        or public_bots.standings.games != count * table.sides * table.batch_bounds[-1]
    ):
        return False
    names = list(public_bots.by_stored_name)[: len(public_bots.playing)]
    fresh = choose_lineups(names, table.sides, count, results.seed)
    if table.sides == 2:
        return len(fresh) == count
    return set(fresh) == {tuple(sorted(row)) for row in np.array(names, object)[table.members]}
