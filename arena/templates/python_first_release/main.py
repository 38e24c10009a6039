"""A Palace bot. Edit `choose`; protocol.py lists all that it can see."""

from protocol import Game, Turn, serve

JOKER = 15


def choose(turn: Turn, game: Game) -> int:
    """Return an index into turn.legal. What you print goes to your log."""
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
    serve(choose)
