"""Guesses the hidden cards, plays every move out on each guess, and takes the one that did best."""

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


def rule_of_thumb(game: Game) -> int:
    costs = [cost(move) for move in game.legal]
    return costs.index(min(costs))


def play_out(game: Game, move: int) -> tuple[int, int]:
    """Finish the round after `move`. Returns the mover's result (lower is better) and the work."""
    seat, scores, length = game.seat, game.scores, 1
    game.apply(move)
    while not game.over and game.scores == scores:
        game.apply(rule_of_thumb(game))
        length += 1
    return (game.scores if game.rules.lose_at else game.places)[seat], length


def choose(turn: Turn) -> int:
    usual = rule_of_thumb(turn.guess())
    totals, work = [0] * len(turn["legal"]), 0
    while work < BUDGET and turn["phase"] != "arrange":
        guess = turn.guess()
        for move in range(len(totals)):
            result, length = play_out(guess.copy(), move)
            totals[move] += result
            work += length
    totals[usual] -= 2  # a small lead may be luck, so the rule of thumb keeps close calls
    return totals.index(min(totals))


run(choose)
