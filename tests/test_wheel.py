"""The wheel, installed away from the checkout, compiled and not."""

import os
import re
import subprocess
import sys

import pytest

from tests.support import BOTS, ROOT, SEED, add_python_bot, arena_process, needs

pytestmark = pytest.mark.slow

PIP = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
HOUSE_RULES = [
    *("--seats=3", "--rule=jump_in=true", "--rule=play_again=true", "--rule=lose_at=4"),
    *("--rule=powers.7=under", "--rule=powers.8=wait", "--rule=castle_order=true"),
]
API_TESTS = [
    "palace/test_game.py",
    "palace/test_against_reference.py::test_engines_agree_on_presets",
    "palace/test_settings.py",
    "bot/test_memory.py",
    "env/test_observation.py::test_the_numbers_that_trained_policies_rely_on_have_not_changed",
    "env/test_environments.py::test_a_pettingzoo_game_can_be_copied_half_way",
    "env/test_vector.py",
    "games/test_course.py",
]
# arena is imported before pytest puts the checkout on the path, so the installed copy is tested.
TEST_THE_API = """
import sys, pytest
from arena.palace import round
status = pytest.main(["-q", "-p", "no:cacheprovider", *sys.argv[1:]]) if sys.argv[1:] else 0
print(sys.modules["arena.palace.round"].__file__)
sys.exit(status)
"""
SEARCHER = """
import os
from arena.bot import run
from arena.palace import round

def choose(turn):
    print("the engine ends in", os.path.splitext(round.__file__)[1])
    game = turn.guess()
    for _ in range(20):
        if not game.over:
            game.apply(0)
    return len(game.view()["hand"]) % (len(turn.legal) - 1)

run(choose)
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
    # Uncompiled, these tests would only repeat themselves.
    tests = [ROOT / "tests" / name for name in API_TESTS if suffix == ".so"]
    done = subprocess.run(
        [sys.executable, "-c", TEST_THE_API, *tests],
        cwd=tmp_path,
        env=os.environ | installed,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    engine = done.stdout.splitlines()[-1]
    assert engine.startswith(str(target))
    assert engine.endswith(suffix)

    arena_process("init", "club", cwd=tmp_path, env=installed)
    club = tmp_path / "club"
    assert set(os.listdir(club / "bots")) == set(os.listdir(BOTS)) - {"__pycache__"}
    (club / "bots" / "champion").rename(club / "bots" / "_champion")  # slow, and nothing new here
    (club / "bots" / "searcher.py").write_text(SEARCHER, encoding="utf-8")
    log = arena_process("check", "bots/searcher.py", "--log", "--games=1", cwd=club, env=installed)
    assert f"the engine ends in {suffix}" in log.stdout
    for library in (target / "arena" / "builds" / "python_kit").rglob("*.so"):
        assert not re.search(rb"referee|workflows|adapter|training", library.read_bytes())
    add_python_bot(club, "clumsy", "if message.get('id') == 40: print('oops')")
    exports = []
    for results, env in (("theirs", installed), ("ours", None)):
        flags = ["--results", results, "--seed", SEED, "--deals=2", "--lineups=3", *HOUSE_RULES]
        arena_process("tournament", "club/bots", *flags, cwd=tmp_path, env=env)
        exports.append(arena_process("export", "--results", results, cwd=tmp_path, env=env).stdout)
    assert exports[0] == exports[1]
    assert '"kind":"protocol"' in exports[0]
    arena_process("verify", "--results", "theirs", cwd=tmp_path, env=installed)
