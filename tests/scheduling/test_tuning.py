import numpy as np
import pytest

from arena.scheduling.tuning import PLACES, first_candidates, search
from benchmarks.tuning import Hill, Model


def searched(sizes, top, seed):
    hill, dice = Hill(sizes, top, 1), np.random.default_rng(seed)
    model, first = Model(hill, dice), first_candidates(sizes, dice)
    best = search(sizes, first, model.play, dice)[0]
    return hill.loss(best), min(map(hill.loss, first)), model.records


def test_a_sample_of_a_huge_grid_has_every_short_lists_values_and_each_ranges_ends():
    columns = np.transpose(first_candidates([40, 1000, *[9] * 18], np.random.default_rng(1)))
    assert columns.shape == (20, PLACES)
    assert set(columns[0]) == set(range(40))
    assert (min(columns[1]), max(columns[1])) == (0, 999)


@pytest.mark.parametrize("top", [(30, 70, 10, 50), (0, 100, 0, 100)])
def test_it_narrows_in_beyond_its_first_sample(top):
    found, sampled = np.mean([searched([101] * 4, top, seed)[:2] for seed in range(10)], axis=0)
    assert found < sampled


def test_it_stops_once_the_answer_is_settled():
    loss, _, records = searched([2], [1], seed=1)
    assert loss == 0
    assert max(len(record.scores) for record in records.values()) <= 200
