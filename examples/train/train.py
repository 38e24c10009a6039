"""Trains a small network against rank_order, and writes it as a submission.

    python examples/train/train.py trained && arena compare trained rank_order

The method is advantage actor-critic. The network scores each action, and also predicts the reward.
An action is made more likely when things then went better than predicted.
"""

import argparse
import json
import os
import shutil
from pathlib import Path
from typing import Any

os.environ["OMP_NUM_THREADS"] = "1"  # on arrays this small, more threads only get in the way

import numpy as np

from arena import env
from arena.palace import make_rules

Array = np.ndarray[Any, Any]

TABLES, MOVES = 64, 8  # each update learns from this many moves at each of this many tables
HIDDEN = 64
RATE = 0.005
TRACE = 0.8  # the share of a surprise that is put down to the move before
EXPLORATION = 0.03  # the bonus for keeping several actions in play
PREDICTION = 5.0  # the weight of the predicted reward's error
# Two seats under the standard rules use only the start of the observation and of the actions.
INPUTS, ACTIONS, PLAYS, PICKUP = env.FIELDS["seat2.playing"].start, 201, 112, 115

# What is learned about one play carries over to others: its score is the sum of an output for its
# rank and one for each card laid. Every other action, and the prediction, has an output to itself.
OUTPUTS = np.zeros((14 + 8 + ACTIONS - PLAYS + 1, ACTIONS + 1), np.float32)
OUTPUTS[14 + 8 :, PLAYS:] = np.eye(ACTIONS - PLAYS + 1)
for play in range(PLAYS):
    OUTPUTS[play // 8, play] = OUTPUTS[14 : 15 + play % 8, play] = 1


class Network:
    """One hidden layer, trained with Adam."""

    def __init__(self, rng: np.random.Generator) -> None:
        shapes = [(INPUTS, HIDDEN), (HIDDEN,), (HIDDEN, len(OUTPUTS)), (len(OUTPUTS),)]
        self.weights, self.means, self.squares = (
            [np.zeros(shape, np.float32) for shape in shapes] for _ in range(3)
        )
        self.weights[0] += rng.normal(0, INPUTS**-0.5, shapes[0])
        self.weights[3] -= 3 * OUTPUTS[:, PICKUP]  # or the first games would hardly ever end
        self.updates = 0

    def forward(self, inputs: Array) -> tuple[Array, Array, Array]:
        """The hidden units, the actions' scores and the predicted reward."""
        first, first_bias, second, second_bias = self.weights
        hidden = np.maximum(inputs @ first + first_bias, 0)
        outputs = (hidden @ second + second_bias) @ OUTPUTS
        return hidden, outputs[:, :-1], outputs[:, -1]

    def learn(self, inputs: Array, hidden: Array, pull: Array, rate: float) -> None:
        """`pull` says which way, and how hard, to move each score and the prediction."""
        pull = pull @ OUTPUTS.T
        back = (pull @ self.weights[2].T) * (hidden > 0)
        gradients = inputs.T @ back, back.sum(0), hidden.T @ pull, pull.sum(0)
        self.updates += 1
        for at, gradient in enumerate(gradients):
            self.means[at] += 0.1 * (gradient - self.means[at])
            self.squares[at] += max(0.005, 1 / self.updates) * (gradient**2 - self.squares[at])
            self.weights[at] += rate * self.means[at] / (np.sqrt(self.squares[at]) + 0.001)

    def save(self, path: Path) -> None:
        first, first_bias, second, second_bias = self.weights
        hidden = np.vstack([first_bias, first]).T
        actions = (np.vstack([second_bias, second]) @ OUTPUTS).T[:-1]
        weights = {"hidden": hidden.tolist(), "actions": actions.tolist()}
        path.write_text(json.dumps(weights), encoding="utf-8")


def pulls(chances: Array, actions: Array, advantages: Array) -> Array:
    """The gradient of the actor-critic objective, for the scores and then for the prediction."""
    surprise = (advantages - advantages.mean()) / (advantages.std() + 1e-6)
    pull = -chances * surprise[:, None]
    pull[np.arange(len(actions)), actions] += surprise
    logs = np.log(chances + 1e-9)
    pull -= EXPLORATION * chances * (logs - (chances * logs).sum(1, keepdims=True))
    return np.column_stack([pull, PREDICTION * advantages])


def train(steps: int, seed: int) -> Network:
    rng = np.random.default_rng(seed)
    network = Network(rng)
    tables = env.VectorEnv(TABLES, "rank_order", make_rules(), autoreset_mode="SameStep")
    seen, info = tables.reset(seed=seed * TABLES)
    updates, results = max(steps // (TABLES * MOVES), 1), []
    for update in range(updates):
        played, predictions = [], []
        rewards, going_on = np.zeros((2, MOVES, TABLES), np.float32)
        for move in range(MOVES):
            inputs = np.log1p(seen[:, :INPUTS])
            hidden, scores, predicted = network.forward(inputs)
            scores[info["action_mask"][:, :ACTIONS] == 0] = -np.inf
            chances = np.exp(scores - scores.max(1, keepdims=True))
            chances /= chances.sum(1, keepdims=True)
            running = chances.cumsum(1)
            actions = (running > rng.random((TABLES, 1)) * running[:, -1:]).argmax(1)
            seen, rewards[move], over, _, info = tables.step(actions)
            going_on[move] = ~over
            results += rewards[move, over].tolist()
            played.append((inputs, hidden, chances, actions))
            predictions.append(predicted)

        # An advantage is how much better than predicted a move turned out.
        predictions.append(network.forward(np.log1p(seen[:, :INPUTS]))[2])
        advantages = np.zeros((MOVES + 1, TABLES), np.float32)
        for move in reversed(range(MOVES)):
            later = going_on[move] * (predictions[move + 1] + TRACE * advantages[move + 1])
            advantages[move] = rewards[move] + later - predictions[move]
        inputs, hidden, chances, actions = map(np.concatenate, zip(*played, strict=True))
        pull = pulls(chances, actions, advantages[:-1].ravel())
        network.learn(inputs, hidden, pull, RATE * (1 - update / updates))

        if len(results) >= 5000:
            print(f"{update / updates:4.0%} done, scoring {(np.mean(results) + 1) / 2:.1%}")
            results.clear()
    return network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train a bot against rank_order.")
    parser.add_argument("folder", type=Path, help="a new folder for the submission")
    parser.add_argument("--steps", type=int, default=4_000_000, help="moves to learn from")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.folder.exists():
        parser.error(f"{options.folder} exists already. Name a new folder.")
    network = train(options.steps, options.seed)
    options.folder.mkdir(parents=True)
    network.save(options.folder / "weights.json")
    shutil.copy(Path(__file__).with_name("MyBot.py"), options.folder)
    print(f"Now try: arena compare {options.folder} rank_order")
