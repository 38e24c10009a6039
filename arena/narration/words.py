"""Short phrases for cards, needs, seats and places."""

from collections.abc import Iterable, Sequence

from arena.palace.cards import ACE, LOWEST, rank_label
from arena.palace.needs import Need
from arena.palace.rules import Rules
from arena.palace.view import Scene
from arena.text import printable

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight")
_ENDINGS = {1: "st", 2: "nd", 3: "rd"}


def number_word(count: int) -> str:
    return _NUMBERS[count]


def ordinal(place: int) -> str:
    ending = "th" if place % 100 in (11, 12, 13) else _ENDINGS.get(place % 10, "th")
    return f"{place}{ending}"


def cards_text(cards: Iterable[int]) -> str:
    return " ".join(map(rank_label, cards))


def listing(items: Sequence[str], last_word: str = "and") -> str:
    """As in `2, 10 and Joker`."""
    return f"{', '.join(items[:-1])} {last_word} {items[-1]}" if items[1:] else "".join(items)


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


def _another(scene: Scene) -> str:
    return f"another {rank_label(scene.pile[-1])}"


def seat_names(bots: Sequence[str]) -> list[str]:
    """A name for each seat. A bot that has several seats is told apart by their numbers."""
    return [
        printable(bot if bots.count(bot) == 1 else f"{bot} (seat {seat})")
        for seat, bot in enumerate(bots)
    ]


def team_name(rules: Rules, seat: int) -> str:
    return f"team {'ABC'[seat % rules.sides]}"


def side_names(rules: Rules, names: Sequence[str]) -> list[str]:
    """From the names of the seats."""
    sides = range(rules.sides)
    return [team_name(rules, side) if rules.teams else names[side] for side in sides]


def places_text(names: Sequence[str], places: Sequence[int]) -> str:
    """As in `1st ada, 2nd bob and eve`."""
    groups = [
        (place, [name for name, own in zip(names, places, strict=True) if own == place])
        for place in sorted(set(places))
    ]
    return ", ".join(f"{ordinal(place)} {listing(sharers)}" for place, sharers in groups)
