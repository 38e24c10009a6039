"""How a round ended: a stall, and the points."""

from collections.abc import Sequence

from arena.games.words import listing, ordinal, side_names
from arena.palace.round import Round
from arena.palace.scoring import Scoreboard
from arena.text import plural

LAST_PROGRESS = "The last progress before the stall."


def stall_text(state: Round, names: Sequence[str]) -> str:
    rules, sides = state.rules, side_names(state.rules.sides, names)
    left = [side for side in range(rules.sides) if side not in state.gone_out + state.forfeited]
    sentences = [f"The round stalled after {plural(rules.stall_limit, 'turn')} without progress."]
    if rules.lose_at:  # all who hold cards get the same points, whatever their places
        return sentences[0]
    if rules.stall_result == "fewest_cards":
        held = (f"{sides[side]} had {state.side_cards(side)}" for side in left)
        sentences.append(f"The fewest cards decided it: {', '.join(held)}.")
    for place in sorted({state.places[side] for side in left}):
        level = [sides[side] for side in left if state.places[side] == place]
        if level[1:]:
            sentences.append(f"It is a tie for {ordinal(place)} between {listing(level)}.")
    return " ".join(sentences)


def points_text(state: Round, before: Scoreboard, names: Sequence[str]) -> str:
    """What a finished round adds to the score `before` it. Empty unless the game is continuous."""
    rules, after = state.rules, before.copy()
    if not rules.lose_at:
        return ""
    after.record(state.places, state.gone_out, state.forfeited)
    sides = side_names(rules.sides, names)
    gains = (
        f"{name} got {after.scores[side] - before.scores[side]} for {_why(state, side)}"
        for side, name in enumerate(sides)
    )
    totals = (f"{name} {after.scores[side]}" for side, name in enumerate(sides))
    end = f"The game ends at {rules.lose_at}, and the fewest points win."
    if state.forfeited:
        end = "A forfeit ends the game, and places that side last."
    return f"Round {before.round_number}: {', '.join(gains)}. Points: {', '.join(totals)}. {end}"


def _why(state: Round, side: int) -> str:
    if side in state.gone_out:
        return f"going out {ordinal(state.gone_out.index(side) + 1)}"
    return "forfeiting" if side in state.forfeited else "holding cards"
