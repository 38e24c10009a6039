"""The shipped bots, in seeded tournaments."""

import random
from pathlib import Path

import pytest

from arena.palace.rules import flat_settings
from tests.palace.mixes import random_rules
from tests.support import (
    add_shipped,
    arena,
    arena_process,
    exported,
    leaderboard,
    needs,
    slow,
    tournament,
)

SHIPPED = ("champion", "tactician.py", "rank_order.py", "lowest.c", "random.py")
FLAT_MONTE_CARLO = "../benchmarks/flat_mc.cpp"
compiled = needs("gcc", "g++")


def assert_beats(folder, stronger, weaker, floor=0.5):
    """The whole 95% interval of the score is above `floor`, so that a lucky seed is no proof."""
    stronger, weaker = Path(stronger).stem, Path(weaker).stem
    bots = {bot["name"]: bot for bot in leaderboard(folder, "--baseline", weaker)["bots"]}
    assert [bot["faults"] for bot in bots.values()] == [0] * len(bots)
    assert bots[stronger]["baseline"]["low"] > floor


@compiled
@pytest.mark.parametrize(
    ("stronger", "weaker", "rules", "deals", "floor"),
    [
        ("lowest.c", "random.py", "standard", 25, 0.7),
        ("rank_order.py", "lowest.c", "standard", 100, 0.7),
        ("tactician.py", "lowest.c", "standard", 25, 0.6),
        slow("tactician.py", "rank_order.py", "standard", 200, 0.52),
        slow("champion", "tactician.py", "standard", 20, 0.5),
        ("champion", "rank_order.py", "standard", 12, 0.7),
        slow("champion", FLAT_MONTE_CARLO, "standard", 12, 0.5),
        # The champion's network is not used under these rules.
        slow("champion", "tactician.py", "pressure", 20, 0.5),
    ],
)
def test_the_order_of_strength(tmp_path, stronger, weaker, rules, deals, floor):
    add_shipped(tmp_path, stronger, weaker)
    tournament(tmp_path, "--rules", rules, deals=deals)
    assert_beats(tmp_path, stronger, weaker, floor)


@compiled
@pytest.mark.slow
def test_the_champion_plays_well_at_three_seats(tmp_path):
    # Its lead over the tactician takes hundreds of games to show: see benchmarks/strength.py.
    add_shipped(tmp_path, "champion", "rank_order.py", "lowest.c")
    tournament(tmp_path, "--seats", 3, deals=14)
    assert_beats(tmp_path, "champion", "lowest.c", 0.6)
    assert_beats(tmp_path, "champion", "rank_order.py")


@compiled
def test_games_repeat(tmp_path):
    for jobs, run in (1, arena), (2, arena_process):  # with another order of hashes
        add_shipped(tmp_path / str(jobs), "champion", "tactician.py", "random.py")
        tournament(tmp_path / str(jobs), "--jobs", jobs, deals=1, run=run)
    assert exported(tmp_path / "1") == exported(tmp_path / "2")


@compiled
@pytest.mark.parametrize("seed", [slow(0), 1, 2, slow(3), slow(4)])
def test_no_fault_under_a_random_mix_of_settings(tmp_path, seed):
    rules = random_rules(random.Random(seed), seats=2 + seed % 5)
    settings = [f"--rule={name}={value}" for name, value in flat_settings(rules).items()]
    add_shipped(tmp_path, *SHIPPED)
    tournament(tmp_path, "--seats", rules.seats, "--lineups", 3, *settings, deals=1)

    games = exported(tmp_path)
    assert games[0]["rules"] == rules.to_dict()
    assert len({bot for game in games for bot in game["bots"]}) == len(SHIPPED)
    assert [fault for game in games for fault in game["faults"]] == []
