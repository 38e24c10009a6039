import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from arena.standings.fit import PRIOR_PRECISION, fit_skills

COUNTS = arrays(np.int64, (6, 6), elements=st.sampled_from([0, 0, 0, 1, 30, 1_000_000]))
CHAIN = 1_000_000 * np.eye(6, k=1, dtype=np.int64)


@settings(max_examples=200)
@given(COUNTS, COUNTS)
@example(CHAIN, 0 * CHAIN)
@example(CHAIN + np.eye(6, k=-5, dtype=np.int64), 0 * CHAIN)  # an upset across a vast gap
def test_the_fit_settles_whatever_the_results(wins, ties):
    wins, ties = wins * (1 - np.eye(6, dtype=np.int64)), np.triu(ties, 1) + np.triu(ties, 1).T
    fit = fit_skills(wins, ties)
    won = wins * fit.win_pull
    pull = (won - won.T + ties * fit.tie_pull).sum(axis=1)
    step = np.linalg.solve(fit.curvature, pull - PRIOR_PRECISION * (fit.mu - 25))
    assert np.abs(step).max() < 1e-5
    assert abs(fit.mu.mean() - 25) < 1e-5
