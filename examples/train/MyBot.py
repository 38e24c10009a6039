"""Plays by the network in weights.json, which train.py writes. It needs no NumPy."""

import json
from math import inf, log1p
from operator import mul
from pathlib import Path

from arena.bot import Turn, run

WEIGHTS = json.loads(Path(__file__).with_name("weights.json").read_text(encoding="utf-8"))


def unit(weights: list[float], inputs: list[float]) -> float:
    return float(sum(map(mul, weights, inputs)))


def choose(turn: Turn) -> int:
    # Each layer's inputs start with a 1, whose weight is the bias.
    inputs = [1.0, *map(log1p, turn.observation())]
    hidden = [1.0, *(max(unit(weights, inputs), 0.0) for weights in WEIGHTS["hidden"])]
    known = WEIGHTS["actions"]  # other rules have actions that it was never trained on
    scores = [unit(known[a], hidden) if a < len(known) else -inf for a in turn.legal_actions()]
    return scores.index(max(scores))


run(choose)
