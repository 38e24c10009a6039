from collections import Counter
from itertools import permutations
from math import factorial

import pytest

from arena.store.seeds import seating

SIDES = [2, 3, 4, 5]


def followers(sides, deals):
    counts = Counter(dict.fromkeys(permutations(range(sides), 2), 0))
    for deal in range(deals):
        order = seating(sides, deal, 0)
        counts.update(zip(order, order[1:] + order[:1], strict=True))
    return counts.values()


@pytest.mark.parametrize("sides", SIDES)
def test_in_one_deal_every_bot_holds_every_side_with_the_same_neighbours(sides):
    for deal in range(30):
        games = [seating(sides, deal, rotation) for rotation in range(sides)]
        assert all(sorted(side) == list(range(sides)) for side in zip(*games, strict=True))
        assert games == [games[0][turn:] + games[0][:turn] for turn in range(sides)]


@pytest.mark.parametrize("sides", SIDES)
def test_who_follows_whom_is_even_after_any_number_of_deals(sides):
    for deals in range(60):
        counts = followers(sides, deals)
        # No three orders of four bots have each follow each other exactly once.
        unavoidable = 2 if sides == 4 and deals % 6 == 3 else 1
        assert max(counts) - min(counts) <= unavoidable


@pytest.mark.parametrize("sides", SIDES)
def test_every_seating_comes_up_before_any_repeats(sides):
    deals = range(factorial(sides - 1))
    seen = [seating(sides, deal, rotation) for deal in deals for rotation in range(sides)]
    assert sorted(seen) == list(permutations(range(sides)))


def test_seatings_stay_as_stored_games_were_played():
    assert [seating(4, deal, 1) for deal in range(4)] == [
        (1, 2, 3, 0),
        (3, 2, 1, 0),
        (1, 3, 2, 0),
        (2, 3, 1, 0),
    ]
    assert [seating(5, deal, 0) for deal in (1, 4)] == [(0, 2, 4, 1, 3), (0, 1, 2, 4, 3)]
