import tracemalloc
from collections import Counter
from itertools import combinations, islice
from math import ceil, comb

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.scheduling.lineups import choose_lineups


def field(size):
    return [f"bot{number:04}" for number in range(size)]


def appearances(lineups):
    return Counter(name for lineup in lineups for name in lineup)


def meetings(lineups):
    return Counter(pair for lineup in lineups for pair in combinations(lineup, 2))


def reachable(lineups, start):
    reached = {start}
    for _ in lineups:
        reached.update(*(lineup for lineup in lineups if reached.intersection(lineup)))
    return reached


@pytest.mark.parametrize("size", range(10))
def test_with_two_sides_every_pair_plays_whatever_the_limit(size):
    lineups = choose_lineups(field(size)[::-1], 2, 1, "seed")
    assert sorted(lineups) == list(combinations(field(size), 2))
    assert len(lineups) == comb(size, 2)
    assert list(lineups) == list(lineups)
    assert all(lineup in lineups and lineup[::-1] not in lineups for lineup in lineups)


@pytest.mark.parametrize("size", [6, 7, 30])
def test_an_interrupted_round_robin_has_met_all_bots_about_evenly(size):
    played = Counter(dict.fromkeys(field(size), 0))
    for pair in choose_lineups(field(size), 2, 500, "seed"):
        played.update(pair)
        assert max(played.values()) - min(played.values()) <= 1 + size % 2


def test_the_pairs_of_a_thousand_bots_are_never_listed():
    bots = field(1000)
    tracemalloc.start()
    lineups = choose_lineups(bots, 2, 500, "seed")
    first_round = list(islice(lineups, 500))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (len(lineups), len(appearances(first_round))) == (499_500, 1000)
    assert peak < 200_000


def test_up_to_the_limit_every_combination_plays():
    assert sorted(choose_lineups(field(7), 3, 35, "seed")) == list(combinations(field(7), 3))


@pytest.mark.parametrize("seed", "abcdefgh")
def test_a_sample_is_balanced(seed):
    lineups = choose_lineups(field(40), 4, 260, seed)
    met = meetings(lineups)
    assert len(set(lineups)) == len(lineups) == 260
    assert appearances(lineups) == dict.fromkeys(field(40), 26)
    assert len(met) >= 0.99 * comb(40, 2)
    assert max(met.values()) <= 4


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(3, 5), st.integers(1, 12), st.integers(1, 130), st.text(max_size=3))
def test_any_sample_is_even_linked_and_stable(sides, extra, limit, seed):
    bots = field(sides + extra)
    lineups = choose_lineups(bots, sides, limit, seed)
    fewest_that_link = ceil((len(bots) - 1) / (sides - 1))
    size = min(max(limit, fewest_that_link), comb(len(bots), sides))
    assert len(set(lineups)) == len(lineups) == size
    assert set(lineups) <= set(combinations(bots, sides))
    played = appearances(lineups).values()
    assert max(played) - min(played) <= 1
    assert reachable(lineups, bots[0]) == set(bots)
    assert choose_lineups(bots[::-1], sides, limit, seed, kept=set(lineups)) == lineups


def test_the_seed_alone_decides_the_sample():
    sample = [tuple(names) for names in ["cde", "aef", "abc", "dfg"]]
    assert choose_lineups(list("abcdefg"), 3, 4, "seed") == sample
    assert choose_lineups(list("abcdefg"), 3, 4, "another") != sample


def test_a_larger_limit_extends_a_sample_and_a_smaller_keeps_it():
    before = choose_lineups(field(40), 4, 260, "seed")
    after = choose_lineups(field(40), 4, 400, "seed", before)
    assert set(before) < set(after)
    assert set(appearances(after).values()) == {40}
    assert choose_lineups(field(40), 4, 10, "seed", before) == before


def test_a_new_bot_gets_its_share_in_new_lineups_only():
    before = choose_lineups(field(40), 4, 260, "seed")
    after = choose_lineups([*field(40), "new"], 4, 260, "seed", before)
    played = appearances(after)
    assert set(after) - set(before) == {lineup for lineup in after if "new" in lineup}
    assert set(before) < set(after)
    assert played["new"] == 28 == max(played.values()) - 1
    assert choose_lineups([*field(40), "new"], 4, 260, "seed", after) == after


def test_many_new_bots_meet_the_old_ones_and_not_just_each_other():
    before = choose_lineups(field(50), 4, 500, "seed")
    met = meetings(choose_lineups(field(60), 4, 500, "seed", before))
    assert len(met) >= 0.99 * comb(60, 2)
    assert max(met.values()) <= 7


def test_a_ladder_that_began_with_every_combination_does_not_keep_to_them():
    lineups = ()
    for size in range(6, 31):
        lineups = choose_lineups(field(size), 4, 20, "seed", lineups)
        assert appearances(lineups)[field(size)[-1]] >= min(20 * 4 // size, comb(size - 1, 3))
    assert len(lineups) < 400  # of 27,405


def test_the_lineups_of_a_removed_bot_are_replaced():
    before = choose_lineups(field(20), 4, 50, "seed")
    after = choose_lineups(field(19), 4, 50, "seed", before)
    assert len(after) == 50
    assert set(after) & set(before) == {lineup for lineup in before if "bot0019" not in lineup}
