"""Who sits where. In Palace it matters whom a bot follows, so that changes from deal to deal."""

from functools import cache
from itertools import permutations


def seating(sides: int, deal: int, rotation: int) -> tuple[int, ...]:
    """For each side, the index of the lineup's bot that sits there."""
    orders = _orders(sides)
    order = orders[deal % len(orders)]
    return order[rotation:] + order[:rotation]


@cache
def _orders(sides: int) -> tuple[tuple[int, ...], ...]:
    """Every way round the table, listed so that any prefix spreads the neighbours evenly.

    An order is followed by those that take every second, third, ... of its bots. With 3 or 5
    sides such a group has each bot follow each other exactly once. With 4 no group can, and an
    order is paired with its mirror image, the only one with which it shares no follower.
    """
    orders: dict[tuple[int, ...], None] = {}
    for others in permutations(range(1, sides)):
        base = (0, *others)
        for step in range(1, sides):
            order = tuple(base[place * step % sides] for place in range(sides))
            if len(set(order)) == sides:
                orders[order] = None
    return tuple(orders)
