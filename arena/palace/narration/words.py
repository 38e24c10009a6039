"""Short phrases for cards and needs."""

from collections.abc import Iterable

from arena.palace.cards import ACE, LOWEST, rank_label
from arena.palace.needs import Need
from arena.palace.view import Scene

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight")


def number_word(count: int) -> str:
    return _NUMBERS[count]


def cards_text(cards: Iterable[int]) -> str:
    return " ".join(map(rank_label, cards))


def need_text(need: Need) -> str:
    """As in `7 or higher` or `anything, at least two alike`. Wild cards go without saying."""
    if need.max < need.min:
        ranks = "wild cards only"
    elif need.min == need.max:
        ranks = rank_label(need.min)
    elif need.max < ACE:
        ranks = f"{rank_label(need.max)} or lower"
    elif need.min > LOWEST:
        ranks = f"{rank_label(need.min)} or higher"
    else:
        ranks = "anything"
    return _at_least(need.count, ranks)


def _at_least(count: int, ranks: str) -> str:
    return ranks if count == 1 else f"{ranks}, at least {number_word(count)} alike"


def asked_text(scene: Scene) -> str:
    """What the seat to move may lay. Only on an ordinary turn is that what the pile needs."""
    match scene.phase:
        case "play":
            return need_text(scene.need)
        case "wait":
            return f"{_at_least(scene.need.count, _another(scene))}, or a pass"
        case "again":
            return f"{_another(scene)}, or a pass"
        case "jump":
            return f"four alike ({rank_label(scene.pile[-1])}), or a pass"
    return ""


def why_asked(scene: Scene) -> str:
    """Said to the seat to move, once the cards are arranged."""
    match scene.phase:
        case "wait":
            return f"You must match the {rank_label(scene.pile[-1])} or pass"
        case "again":
            return f"You drew {_another(scene)} and may play again"
        case "jump":
            return "You may jump in to make four alike"
    return "Your move"


def _another(scene: Scene) -> str:
    return f"another {rank_label(scene.pile[-1])}"
