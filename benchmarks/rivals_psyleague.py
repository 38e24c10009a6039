"""psyleague's play_game script: one game between the bots named, with as little work as will do."""

import json
import os
import sys
from subprocess import PIPE, Popen
from typing import Any

from arena.palace import Game


def ask(bot: Popen[bytes], message: dict[str, Any]) -> Any:
    assert bot.stdin is not None
    assert bot.stdout is not None
    bot.stdin.write(json.dumps(message).encode() + b"\n")
    bot.stdin.flush()
    return json.loads(bot.stdout.readline())


def main() -> None:
    game = Game(seed=os.urandom(8).hex())
    bots = [Popen([sys.executable, path], stdin=PIPE, stdout=PIPE) for path in sys.argv[1:]]
    for bot in bots:
        ask(bot, {"type": "hello", "id": 0, "rules": game.rules.to_dict()})
    turns = 0
    while not game.over:
        move = 0
        if len(game.legal) > 1:
            turns += 1
            move = ask(bots[game.seat], {"type": "turn", "id": turns, **game.view()})["move"]
        game.apply(move)
    for bot in bots:
        bot.kill()
        bot.wait()
    outcome = {"ranks": game.places, "errors": [0, 0], "player_data": [{}, {}]}
    print(json.dumps(outcome | {"test_data": {"turns": turns}}))


if __name__ == "__main__":
    main()
