"""docs/training.md and the example that it describes."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest

from arena import api, env
from arena.palace.observation import SEAT_FIELDS, TABLE_FIELDS
from tests.support import ROOT

PAGE = (ROOT / "docs" / "training.md").read_text(encoding="utf-8")
*SCRIPTS, BOT = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
EXAMPLE = ROOT / "examples" / "train" / "train.py"


def test_the_public_names_are_pinned_and_documented():
    assert env.__all__ == ["FIELDS", "SoloEnv", "VectorEnv", "env"]
    assert all(f"env.{name}" in PAGE for name in env.__all__)


def test_the_page_lists_the_fields_as_they_are():
    rows = re.findall(r"^\| `(\w+)` \| (\d+) \| (\d+) \|", PAGE, re.MULTILINE)
    listed = [(name, int(size), int(high)) for name, size, high in rows]
    assert listed == [*TABLE_FIELDS, *SEAT_FIELDS]


@pytest.mark.parametrize("script", SCRIPTS, ids=["solo", "every seat", "many tables"])
def test_the_scripts_play_a_game(script, capsys):
    exec(script, {})
    assert re.search(r"-?[01]\.0", capsys.readouterr().out)


def test_the_bot_passes_the_check(tmp_path):
    (tmp_path / "policy.py").write_text(BOT, encoding="utf-8")
    assert api.check(tmp_path / "policy.py", games=2).ok


def train(folder, steps):
    """Runs the example. Returns the weights that it wrote, as a policy that uses NumPy."""
    subprocess.run([sys.executable, EXAMPLE, folder, "--steps", str(steps)], check=True)
    weights = json.loads((folder / "weights.json").read_text(encoding="utf-8"))
    first, second = np.array(weights["hidden"]), np.array(weights["actions"])
    assert np.isfinite(second).all()
    assert second[:, 1:].any()  # they start at zero

    def policy(observation, actions):
        inputs = np.log1p(observation[: first.shape[1] - 1], dtype=float)
        hidden = np.maximum(first[:, 0] + first[:, 1:] @ inputs, 0)
        return actions[(second[actions, 0] + second[actions, 1:] @ hidden).argmax()]

    return policy


def test_the_example_writes_a_submission_that_plays_as_its_network_does(tmp_path):
    folder = tmp_path / "trained"
    policy, table = train(folder, 20_000), env.SoloEnv(seat=0)
    check = api.check(folder, games=2)
    assert (check.ok, check.warnings) == (True, [])

    (observation, _), over = table.reset(seed=0), False
    while not over:
        observation, _, over, _, _ = table.step(policy(observation, table.legal_actions()))
    game = api.play([folder, "rank_order"], seed=0, move_time=10)
    assert game._round.events == table.game()._round.events

    again = subprocess.run([sys.executable, EXAMPLE, folder], capture_output=True, text=True)
    assert "exists already" in again.stderr
