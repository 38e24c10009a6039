"""Plays games in the environments."""

import random

from arena import env
from tests.palace.mixes import pick_move, random_rules


def mixes(count, **fixed):
    return [(seed, random_rules(random.Random(seed), **fixed)) for seed in range(count)]


def keen_action(table, rng):
    return table.legal_actions()[pick_move(rng, table.game().legal)]


def illegal_action(table):
    legal = table.legal_actions()
    return next(action for action in range(len(legal) + 1) if action not in legal)


def decisions(rules, seed, risk=0.0):
    """Yields the PettingZoo environment before each move of a game, and the action to come."""
    table, rng = env.env(rules), random.Random(seed)
    table.reset(seed=seed)
    while table.legal_actions():
        action = illegal_action(table) if rng.random() < risk else keen_action(table, rng)
        yield table, action
        table.step(action)


def play_alone(table, seed):
    """Every observation of one game in a `SoloEnv`, then the reward and the last info."""
    rng, over = random.Random(seed), False
    seen = [table.reset(seed=seed)[0].tolist()]
    while not over:
        observation, reward, over, truncated, info = table.step(keen_action(table, rng))
        assert not truncated
        assert over or reward == 0
        seen.append(observation.tolist())
    return seen, reward, info
