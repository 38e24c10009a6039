"""The shipped bots, in seeded tournaments."""

import random
import shutil

import pytest

from arena.palace.rules import flat_settings
from tests.palace.mixes import random_rules
from tests.support import ROOT, add_shipped, exported, leaderboard, needs, tournament

SHIPPED = ("champion", "tactician.py", "rank_order.py", "lowest.c", "random.py")
compiled = needs("gcc", "g++")


def score(folder, name):
    """The bot's share of the points in its two-seat games."""
    points = []
    for game in exported(folder, "--bot", name):
        assert game["faults"] == []
        mine = game["places"][game["bots"].index(name)]
        points.append(0.5 if game["places"] == [1, 1] else mine == 1)
    return sum(points) / len(points)


@compiled
@pytest.mark.parametrize(
    ("stronger", "weaker", "deals", "least"),
    [
        ("lowest.c", "random.py", 25, 0.7),
        ("rank_order.py", "lowest.c", 50, 0.7),
        ("tactician.py", "rank_order.py", 200, 0.54),
        ("champion", "tactician.py", 10, 0.65),
        ("champion", "rank_order.py", 10, 0.85),
    ],
)
def test_the_order_of_strength(tmp_path, stronger, weaker, deals, least):
    add_shipped(tmp_path, stronger, weaker)
    tournament(tmp_path, deals=deals)
    assert score(tmp_path, stronger.partition(".")[0]) >= least


@compiled
def test_the_champion_beats_flat_monte_carlo(tmp_path):
    add_shipped(tmp_path, "champion")
    shutil.copy(ROOT / "benchmarks/flat_mc.cpp", tmp_path / "bots")
    tournament(tmp_path, deals=6)
    assert score(tmp_path, "champion") >= 0.55


@compiled
@pytest.mark.parametrize(("flags", "deals"), [(["--rules", "pressure"], 5), (["--seats", 3], 8)])
def test_the_champion_leads_without_its_network(tmp_path, flags, deals):
    add_shipped(tmp_path, "champion", "tactician.py", "rank_order.py")
    tournament(tmp_path, *flags, deals=deals)
    assert leaderboard(tmp_path)["bots"][0]["name"] == "champion"


@compiled
def test_games_repeat(tmp_path):
    for jobs in (1, 2):
        add_shipped(tmp_path / str(jobs), "champion", "tactician.py", "random.py")
        tournament(tmp_path / str(jobs), "--jobs", jobs, deals=2)
    assert exported(tmp_path / "1") == exported(tmp_path / "2")


@compiled
@pytest.mark.parametrize("seed", range(5))
def test_no_fault_under_a_random_mix_of_settings(tmp_path, seed):
    rules = random_rules(random.Random(seed), seats=2 + seed % 5)
    settings = [f"--rule={name}={value}" for name, value in flat_settings(rules).items()]
    add_shipped(tmp_path, *SHIPPED)
    tournament(tmp_path, "--seats", rules.seats, "--lineups", 3, *settings, deals=1)

    games = exported(tmp_path)
    assert games[0]["rules"] == rules.to_dict()
    assert len({bot for game in games for bot in game["bots"]}) == len(SHIPPED)
    assert [fault for game in games for fault in game["faults"]] == []
