"""A Palace bot. Edit `choose`; protocol.py lists all that it can see."""

from protocol import GameSoFar, Turn, run

JOKER = 15


def choose(turn: Turn, game: GameSoFar) -> int:
    """Return an index into turn.legal. `arena check --log` shows what you print.

    To look ahead, turn.guess() gives a whole game that you can play on.
    """
    if turn.phase == "arrange":
        return len(turn.legal) - 1  # the highest cards go face up

    # Play every copy of the lowest ordinary rank. Moves come sorted by rank, then by count.
    best = None
    for index, move in enumerate(turn.legal):
        special = move.rank == JOKER or move.rank in game.hello.rules.powers
        if move.action != "play" or special:
            continue
        if best is None or move.rank == turn.legal[best].rank:
            best = index
    return best or 0


if __name__ == "__main__":
    run(choose)
