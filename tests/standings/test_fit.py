import shutil
import subprocess
import sys

import numpy as np
import pytest
import trueskill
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
@pytest.mark.not_quick
def test_the_fit_settles_whatever_the_results(wins, ties):
    wins, ties = wins * (1 - np.eye(6, dtype=np.int64)), np.triu(ties, 1) + np.triu(ties, 1).T
    fit = fit_skills(wins, ties)
    won = wins * fit.win_pull
    pull = (won - won.T + ties * fit.tie_pull).sum(axis=1)
    step = np.linalg.solve(fit.curvature, pull - PRIOR_PRECISION * (fit.mu - 25))
    assert np.abs(step).max() < 1e-5
    assert abs(fit.mu.mean() - 25) < 1e-5


@pytest.mark.parametrize("module", ["fit", "uncertainty"])
def test_trueskill_without_its_bytecode_gives_no_warning(tmp_path, module):
    no_bytecode = shutil.ignore_patterns("__pycache__")
    shutil.copytree(trueskill.__path__[0], tmp_path / "trueskill", ignore=no_bytecode)
    python = [sys.executable, "-W", "always", "-c", f"import arena.standings.{module}"]
    done = subprocess.run(python, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
