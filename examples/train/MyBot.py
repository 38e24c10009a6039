"""Plays by the network in weights.json, which train.py writes. It needs no NumPy."""

import json
from math import inf, log1p
from operator import mul
from pathlib import Path

from arena.bot import Turn, run

WEIGHTS = json.loads(Path(__file__).with_name("weights.json").read_text(encoding="utf-8"))


def layer(rows: list[list[float]], inputs: list[float]) -> list[float]:
    """Each row has a bias, and then a weight for each input."""
    return [row[0] + sum(map(mul, row[1:], inputs)) for row in rows]


def choose(turn: Turn) -> int:
    inputs = [log1p(number) for number in turn.observation()]
    hidden = [max(unit, 0.0) for unit in layer(WEIGHTS["hidden"], inputs)]
    scores = dict(enumerate(layer(WEIGHTS["actions"], hidden)))
    actions = turn.legal_actions()
    return actions.index(max(actions, key=lambda action: scores.get(action, -inf)))


run(choose)
