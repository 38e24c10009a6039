"""The wheel, installed away from the checkout, compiled and not."""

import os
import subprocess
import sys

import pytest

from tests.support import BOTS, ROOT, SEED, add_python_bot, arena, needs

PIP = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
HOUSE_RULES = [
    *("--seats=3", "--rule=jump_in=true", "--rule=play_again=true", "--rule=lose_at=4"),
    *("--rule=powers.7=under", "--rule=powers.8=wait", "--rule=castle_order=true"),
]
USE_THE_API = """
import copy, pickle
from arena.palace import Game, round
game = Game(seed=1)
for _ in range(20):
    game.apply(0)
assert pickle.loads(pickle.dumps(game)).view() == copy.deepcopy(game).view() == game.view()
print(round.__file__)
"""


@pytest.mark.parametrize(
    ("compiler", "suffix"),
    [pytest.param({}, ".so", marks=needs("cc")), ({"CC": "false"}, ".py")],
    ids=["compiled", "compiler fails"],
)
def test_an_installed_copy_plays_the_same_games(tmp_path, compiler, suffix):
    target = tmp_path / "installed"
    subprocess.run([*PIP, "--target", target, ROOT], env=os.environ | compiler, check=True)
    installed = {"PYTHONPATH": str(target)}
    engine = subprocess.check_output(
        [sys.executable, "-c", USE_THE_API], cwd=tmp_path, env=os.environ | installed, text=True
    ).strip()
    assert engine.startswith(str(target))
    assert engine.endswith(suffix)

    arena("init", "club", cwd=tmp_path, env=installed)
    club = tmp_path / "club"
    assert set(os.listdir(club / "bots")) == set(os.listdir(BOTS)) - {"__pycache__"}
    (club / "bots" / "champion").rename(club / "bots" / "_champion")  # slow, and nothing new here
    add_python_bot(club, "clumsy", "if message.get('id') == 40: print('oops')")
    exports = []
    for results, env in (("theirs", installed), ("ours", None)):
        flags = ["--results", results, "--seed", SEED, "--deals=2", "--lineups=3", *HOUSE_RULES]
        arena("tournament", "club/bots", *flags, cwd=tmp_path, env=env)
        exports.append(arena("export", "--results", results, cwd=tmp_path, env=env).stdout)
    assert exports[0] == exports[1]
    assert '"kind":"protocol"' in exports[0]
    arena("verify", "--results", "theirs", cwd=tmp_path, env=installed)
