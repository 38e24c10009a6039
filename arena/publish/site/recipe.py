"""The command that plays a stored event again."""

import shlex
from dataclasses import asdict

from arena.palace.rules import nearest_preset
from arena.store import Results
from arena.text import printable


def reproducing_command(results: Results, seed: str | None) -> list[str]:
    """In pieces that belong on one line. Every setting is spelled out, as defaults may change."""
    event, runs = results.event, results.runs
    preset, changes = nearest_preset(event.rules)
    pieces = ["arena tournament bots", f"--rules {preset}", f"--seats {event.rules.seats}"]
    pieces += [f"--rule {key}={value}" for key, value in changes.items()]
    if runs:
        pieces.append(f"--deals {max(run.deals for run in runs)}")
        if event.rules.sides > 2:
            pieces.append(f"--lineups {runs[-1].lineups}")
    for name, value in asdict(event.limits).items():
        pieces.append(f"--{name.replace('_', '-')} {value}".removesuffix(".0"))
    pieces.append(f"--sandbox {event.sandbox}")
    pieces.append(f"--seed {'SEED' if seed is None else shlex.quote(printable(seed))}")
    return pieces
