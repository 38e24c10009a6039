"""Decisions a CPU second in arena's training environments, OpenSpiel's and RLCard's.

At each decision the observation is fetched and a random legal action is taken. Dealing is timed
too, but only the players' decisions are counted, and in `SoloEnv` only the learner's. The
contenders take short turns in one process, and each figure is the median of its turns. Games
have two seats unless they say otherwise.

Run it as a script, so that it times the installed arena. Give it an environment without
kaggle-environments, which needs an older and slower OpenSpiel:

    pip install '.[train]' open_spiel==2.0.2 rlcard==1.2.0 && python benchmarks/training.py
"""

import random
import statistics
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
import pyspiel
import rlcard
from open_spiel.python.observation import make_observation
from open_spiel.python.rl_environment import Environment
from tabulate import tabulate

from arena import env
from arena.palace import make_rules
from arena.palace import round as engine

TURNS = 15
SECONDS_A_TURN = 0.1
TERMINAL = int(pyspiel.PlayerId.TERMINAL)
DICE = np.random.default_rng(0)
choice = random.Random(0).choice


def palace(table: Any, from_mask: bool) -> int:
    """Like each of the functions below, plays one game and returns the number of decisions."""
    table.reset()
    decisions = 0
    for _ in table.agent_iter():
        seen, _, over, _, _ = table.last()
        if over:
            table.step(None)
        else:
            legal = seen["action_mask"].nonzero()[0] if from_mask else table.legal_actions()
            table.step(choice(legal))
            decisions += 1
    return decisions


def solo(table: env.SoloEnv) -> int:
    table.reset()
    decisions, over = 0, False
    while not over:
        _, _, over, _, _ = table.step(choice(table.legal_actions()))
        decisions += 1
    return decisions


def many(tables: env.VectorEnv, from_masks: bool) -> int:
    """Twenty steps at every table instead. A game that ends is dealt again within its step."""
    actions: Any = [choice(legal) for legal in tables.legal_actions()]
    for _ in range(20):
        masks = tables.step(actions)[4]["action_mask"]
        actions = sample(masks) if from_masks else [choice(a) for a in tables.legal_actions()]
    return 20 * tables.num_envs


def sample(masks: Any) -> Any:
    """A legal action for each row, each as likely as another."""
    tables, actions = masks.shape
    legal = np.flatnonzero(masks.view(bool))
    starts = legal.searchsorted(np.arange(tables + 1) * actions)
    return legal[starts[:-1] + (DICE.random(tables) * np.diff(starts)).astype(int)] % actions


def vector(count: int, from_masks: bool, **settings: Any) -> Callable[[], int]:
    tables = env.VectorEnv(count, rules="standard", autoreset_mode="SameStep", **settings)
    tables.reset(seed=0)
    return partial(many, tables, from_masks)


def crazy_eights(game: Any, fetch: Callable[[Any, int], object]) -> int:
    state, decisions = game.new_initial_state(), 0
    while (player := state.current_player()) != TERMINAL:
        if player >= 0:
            fetch(state, player)
            decisions += 1
        state.apply_action(choice(state.legal_actions()))  # every card is as likely as another
    return decisions


def many_crazy_eights(game: Any, count: int) -> Callable[[], int]:
    """Its fastest way, made to give what a `VectorEnv` gives: observations and masks in rows."""
    seen, states = make_observation(game), [game.new_initial_state() for _ in range(count)]

    def step() -> int:
        observations = np.empty((count, seen.tensor.size), np.float32)
        masks = np.zeros((count, game.num_distinct_actions()), np.int8)
        for table, state in enumerate(states):
            while (player := state.current_player()) < 0:
                if player == TERMINAL:
                    state = states[table] = game.new_initial_state()
                else:
                    state.apply_action(choice(state.legal_actions()))
            seen.set_from(state, player)
            observations[table], legal, mask = seen.tensor, state.legal_actions(), masks[table].data
            for action in legal:
                mask[action] = 1
            state.apply_action(choice(legal))
        return count

    return step


def as_array(state: Any, player: int) -> object:
    return np.array(state.observation_tensor(player), np.float32)


def crazy_eights_environment(table: Any) -> int:
    step, decisions = table.reset(), 0
    while not step.last():
        seen = step.observations
        step = table.step([choice(seen["legal_actions"][seen["current_player"]])])
        decisions += 1
    return decisions


def uno(table: Any) -> int:
    state, _ = table.reset()
    decisions = 0
    while not table.is_over():
        state, _ = table.step(choice(list(state["legal_actions"])))
        decisions += 1
    return decisions


def rate(play_game: Callable[[], int]) -> float:
    started, decisions = time.process_time(), 0
    while (seconds := time.process_time() - started) < SECONDS_A_TURN:
        decisions += play_game()
    return decisions / seconds


def main() -> None:
    game = pyspiel.load_game("crazy_eights", {"players": 2})
    eights = partial(crazy_eights, game)
    contenders: dict[str, Callable[[], int]] = {
        "arena env(), with legal_actions()": partial(palace, env.env("standard"), False),
        "arena env(), with the mask": partial(palace, env.env("standard"), True),
        "arena env(), five seats": partial(palace, env.env(make_rules(seats=5)), False),
        "arena SoloEnv, against rank_order": partial(solo, env.SoloEnv(rules="standard")),
        "arena VectorEnv, 256 tables, with legal_actions()": vector(256, False),
        "arena VectorEnv, 256 tables, with the masks": vector(256, True),
        "arena VectorEnv, 16 tables, with legal_actions()": vector(16, False),
        "arena VectorEnv, 256 tables of five seats": vector(256, True, seats=5),
        "arena VectorEnv, 256 against rank_order": vector(256, True, opponents="rank_order"),
        "RLCard Uno": partial(uno, rlcard.make("uno", {"seed": 0})),
        "OpenSpiel rl_environment": partial(crazy_eights_environment, Environment(game)),
        "OpenSpiel state, observation as an array": partial(eights, as_array),
        "OpenSpiel state, observation as a list": partial(eights, pyspiel.State.observation_tensor),
        "OpenSpiel state, one reused buffer": partial(eights, make_observation(game).set_from),
        "OpenSpiel state, 256 of them, gathered into rows": many_crazy_eights(game, 256),
    }
    turns = [[rate(play_game) for play_game in contenders.values()] for _ in range(TURNS)]
    rows = [
        (name, statistics.median(rates), min(rates), max(rates))
        for name, *rates in zip(contenders, *turns, strict=True)
    ]
    print(f"OpenSpiel {version('open_spiel')} plays crazy_eights. RLCard is {version('rlcard')}.")
    print(f"arena's engine is {'not ' if engine.__file__.endswith('.py') else ''}compiled.")
    print(tabulate(rows, ["", "decisions a CPU second", "slowest", "fastest"], floatfmt=",.0f"))


if __name__ == "__main__":
    main()
