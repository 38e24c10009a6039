"""Palace as an environment of kaggle-environments. Its arguments: BOT GAMES fields|text."""

import json
import runpy
import sys
import time
from collections.abc import Callable
from typing import Any

import kaggle_environments

from arena.palace import Game

SPECIFICATION = {
    "name": "palace",
    "title": "Palace",
    "description": "The card game, for two.",
    "version": "1.0.0",
    "agents": [2],
    "configuration": {"episodeSteps": 100_000},
    "observation": {"turn": {"type": ["object", "string"], "default": ""}},
    "action": {"type": "integer", "minimum": 0, "default": 0},
    "reward": {"type": "integer", "default": 0},
    "status": {"defaults": ["ACTIVE", "INACTIVE"]},
}


class Dealer:
    """The environment's interpreter. It keeps the game to itself, so that none of it is copied."""

    def __init__(self, encode: Callable[[Any], Any]) -> None:
        self.encode = encode
        self.game = Game()
        self.games = self.turns = 0

    def interpret(self, state: Any, env: Any) -> Any:
        if env.done:  # which is how the library asks for a new game
            self.game = Game(seed=self.games)
        else:
            self.turns += 1
            self.game.apply(state[self.game.seat].action)
        game = self.game
        while len(game.legal) == 1:
            game.apply(0)
        for seat, agent in enumerate(state):
            if game.over:
                agent.status, agent.reward = "DONE", -game.places[seat]
            elif seat == game.seat:
                agent.status, agent.observation.turn = "ACTIVE", self.encode(game.view())
            else:
                agent.status, agent.observation.turn = "INACTIVE", ""
        self.games += game.over
        return state


def main(bot: str, games: int, as_text: bool) -> None:
    dealer = Dealer(json.dumps if as_text else dict)
    choose, rules = runpy.run_path(bot)["choose"], Game().rules.to_dict()

    def agent(observation: Any) -> Any:
        turn = json.loads(observation.turn) if as_text else observation.turn
        return turn["legal"].index(choose(turn, rules))

    environment = {
        "specification": SPECIFICATION,
        "interpreter": lambda state, env: dealer.interpret(state, env),
        "renderer": lambda: "",
        "html_renderer": lambda: "",
    }
    kaggle_environments.register("palace", environment)
    started = time.perf_counter()
    kaggle_environments.evaluate("palace", [agent, agent], num_episodes=games)
    seconds = time.perf_counter() - started
    print(json.dumps({"games": dealer.games, "turns": dealer.turns, "seconds": seconds}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3] == "text")
