"""The command that plays a stored config again."""

import shlex
from dataclasses import asdict

from arena.palace.rules import nearest_preset
from arena.store import Results
from arena.text import printable


def reproducing_command(results: Results, seed: str | None) -> list[str]:
    """In pieces that belong on one line. Every setting is spelled out, as defaults may change."""
    config, runs = results.config, results.runs
    preset, changes = nearest_preset(config.rules)
    pieces = ["arena tournament bots", f"--rules {preset}", f"--seats {config.rules.seats}"]
    pieces += [f"--rule {key}={value}" for key, value in changes.items()]
    if runs:
        pieces.append(f"--deals {max(run.deals for run in runs)}")
        if config.rules.sides > 2:
            pieces.append(f"--lineups {runs[-1].lineups}")
    for name, value in asdict(config.limits).items():
        pieces.append(f"--{name.replace('_', '-')} {value}".removesuffix(".0"))
    pieces.append(f"--sandbox {config.sandbox}")
    pieces.append(f"--seed {'SEED' if seed is None else shlex.quote(printable(seed))}")
    return pieces
