"""Guesses the hidden cards, plays a few likely moves out on each guess, and takes the best."""

from arena.bot import Turn, run
from arena.palace import Game, Move

BUDGET = 12_000  # simulated moves for one decision; a count and not a clock, so that games repeat
WILD = (2, 10, 15)


def cost(move: Move) -> tuple[int, int]:
    """The rule of thumb: best cards face up, lowest rank first, all copies, wild cards last."""
    if move.action == "arrange":
        return 0, -sum(20 if rank in WILD else rank for rank in move["face_up"])
    if move.rank in WILD:
        return 20, move.count
    return (30, 0) if move.action in ("pickup", "pass") else (move.rank, -move.count)


def play_out(game: Game, move: int) -> tuple[int, int]:
    """Finish the round after `move`. Returns the mover's result (lower is better) and the work."""
    seat, scores, length = game.seat, game.scores, 1
    game.apply(move)
    while not game.over and game.scores == scores:
        costs = [cost(move) for move in game.legal]
        game.apply(costs.index(min(costs)))
        length += 1
    return (game.scores if game.rules.lose_at else game.places)[seat], length


def choose(turn: Turn) -> int:
    legal = turn.guess().legal
    candidates = sorted(range(len(legal)), key=lambda move: cost(legal[move]))[:3]
    totals, work = dict.fromkeys(candidates, 0), 0
    totals[candidates[0]] = -4  # a small lead may be luck, so the rule of thumb keeps close calls
    while work < BUDGET and turn["phase"] != "arrange":
        guess = turn.guess()
        for move in candidates:
            result, length = play_out(guess.copy(), move)
            totals[move] += result
            work += length
    return min(candidates, key=lambda move: totals[move])


run(choose)
