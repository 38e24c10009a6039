import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.standings.sequential import SequentialTest
from benchmarks import ratings_paired
from benchmarks.ratings_compare import simulate


def run(pattern, margin=0.02, most=5000, paired=False):
    test = SequentialTest(margin, paired)
    while test.result().verdict == "undecided" and test.deals < most:
        test.add(pattern[test.deals % len(pattern)])
    return test.result(is_last=True), test.deals


def test_even_a_rout_takes_fifty_deals():
    assert [(result.verdict, deals) for result, deals in map(run, ([1], [0]))] == [
        ("a", 50),
        ("b", 50),
    ]


def test_bots_that_split_every_deal_are_equal_once_a_rare_edge_would_have_shown():
    result, deals = run([0.5])
    assert (result.verdict, result.score) == ("equal", 0.5)
    assert 100 < deals < 200


def test_when_the_deals_run_out_the_interval_decides():
    assert run([1], most=30)[0].verdict == "a"
    assert run([0, 0.5, 0.5, 0, 0.5, 0.5, 1, 0, 0.5, 0], most=100)[0].verdict == "b"
    assert run([1], most=3)[0].verdict == "undecided"


def test_before_any_deal_nothing_is_known():
    assert SequentialTest(0.02).result() == ("undecided", 0.5, 0, 1)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.lists(st.sampled_from([0, 0.25, 0.5, 0.75, 1]), min_size=1, max_size=30),
    st.floats(0.02, 0.45),
    st.sampled_from([1, 7, 30, 99, 5000]),
)
def test_the_interval_never_contradicts_the_verdict(pattern, margin, most):
    (verdict, score, low, high), _ = run(pattern, margin, most)
    assert 0 <= low <= score <= high <= 1
    assert {
        "a": low > 0.5,
        "b": high < 0.5,
        "equal": low > 0.5 - margin and high < 0.5 + margin,
        "undecided": low <= 0.5 <= high,
    }[verdict]


# The quick form of `python -m benchmarks.ratings_compare`: a wider margin takes fewer deals.
@pytest.mark.not_quick
@pytest.mark.parametrize("most_deals", [100, 400, 10_000])
def test_equal_bots_seldom_produce_a_winner(most_deals):
    outcome = simulate(0.5, 0.4, most_deals, runs=1000, margin=0.05)
    assert outcome.a + outcome.b <= 0.06
    assert (outcome.undecided == 0) == (most_deals == 10_000)


@pytest.mark.parametrize(("true_score", "winner"), [(0.55, "a"), (0.45, "b")])
def test_an_edge_of_the_margin_is_found(true_score, winner):
    assert getattr(simulate(true_score, decisive=0.4, runs=500, margin=0.05), winner) >= 0.93


def test_a_clear_edge_takes_a_few_hundred_games():
    outcome = simulate(0.6, decisive=0.4, runs=100)
    assert outcome.a == 1
    assert outcome.games < 500


@pytest.mark.not_quick
@pytest.mark.parametrize("most_deals", [30, 10_000])
def test_paired_equals_seldom_produce_a_winner(most_deals):
    outcome = ratings_paired.simulate(ratings_paired.shaped(0, 0.3), 0, most_deals, 1000, 0.05)
    assert outcome.a + outcome.b <= 0.06


def test_a_paired_difference_of_the_margin_is_found():
    assert ratings_paired.simulate(ratings_paired.shaped(-0.05, 0.3), 0, 10_000, 500, 0.05).b > 0.93


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.lists(st.sampled_from([-1, -0.5, 0, 0, 0.5, 1]), min_size=1, max_size=30),
    st.floats(0.05, 0.45),
    st.sampled_from([1, 7, 30, 99, 5000]),
)
def test_the_interval_of_a_difference_never_contradicts_the_verdict(pattern, margin, most):
    (verdict, difference, low, high), _ = run(pattern, margin, most, paired=True)
    assert -1 <= low <= difference <= high <= 1
    assert {
        "a": low > 0,
        "b": high < 0,
        "equal": -margin < low <= 0 <= high < margin,
        "undecided": low <= 0 <= high,
    }[verdict]
