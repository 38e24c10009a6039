"""The short form of `python -m benchmarks.ratings`."""

import pytest

from benchmarks.ratings import coverage, modelled_field, real_field
from tests.support import slow

pytestmark = pytest.mark.not_quick


@pytest.mark.parametrize(
    ("sides", "deals", "spread", "stall_rate"),
    [slow(2, 30, 6, 0), slow(2, 30, 0, 0), (2, 30, 6, 0.3), (4, 8, 6, 0), slow(5, 16, 0, 0)],
)
def test_intervals_and_rank_ranges_hold_the_truth(sides, deals, spread, stall_rate):
    held = coverage(modelled_field(6, sides, deals, spread, stall_rate), 300)
    assert 0.93 <= held.intervals <= 0.97
    assert 0.93 <= held.head_to_head <= 0.97
    assert held.rank_ranges >= 0.95


@pytest.mark.slow
def test_they_hold_on_real_games_between_copies_of_one_bot():
    # Only 240 intervals, so the bounds are looser than the full benchmark's.
    held = coverage(real_field(6, 5), 40)
    assert 0.91 <= held.intervals <= 0.99
    assert held.rank_ranges >= 0.92
