"""Microseconds a move through the public API, dealing included. Prints JSON.

Run it as a script, so that it times the installed arena: python benchmarks/engine.py
"""

import json
import random
import time

from arena.palace import Game, Rules, make_rules

GAMES = 300
REPEATS = 7
MIXES = {
    "standard": make_rules(),
    "seven more settings on": make_rules(
        jump_in=True,
        play_again=True,
        no_special_finish=True,
        four_through_invisible=True,
        burn_obeys_max=True,
        top_card="beat",
        powers={3: "invisible", 7: "under", 8: "wait"},
    ),
}


def record(rules: Rules, seed: int) -> list[int]:
    """Random moves that take the pile only when nothing else is legal."""
    game, dice, moves = Game(rules, seed), random.Random(seed), []
    while legal := game.legal:
        moves.append(dice.randrange(len(legal) - (legal[-1].action == "pickup") or 1))
        game.apply(moves[-1])
    return moves


def microseconds_a_move(rules: Rules) -> float:
    games = [record(rules, seed) for seed in range(GAMES)]
    timings = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        for seed, moves in enumerate(games):
            game = Game(rules, seed)
            for move in moves:
                if game.legal:
                    game.apply(move)
        timings.append(time.perf_counter() - started)
    return sorted(timings)[REPEATS // 2] / sum(map(len, games)) * 1e6


if __name__ == "__main__":
    print(json.dumps({name: microseconds_a_move(rules) for name, rules in MIXES.items()}))
