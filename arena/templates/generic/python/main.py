"""A bot that plays at random. Edit `choose`."""

from protocol import GameSoFar, GenericTurn, run


def choose(turn: GenericTurn, game: GameSoFar) -> int:
    """Return an index into turn.legal. `arena check --log` shows what you print.

    turn.view is all that you (turn.seat) may know, and turn.legal lists your moves.
    game.hello has the game's name, seats, rules and move_time.

    AN INTEGER IS ALWAYS AN INDEX, even where the moves are integers.
    So to make the move 3, return turn.legal.index(3).
    """
    return turn.rng.randrange(len(turn.legal))


if __name__ == "__main__":
    run(choose)
