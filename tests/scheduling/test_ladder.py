"""A rerun plays only what is missing."""

import json
from collections import Counter

import pytest

from arena.scheduling.batches import spans
from tests.support import add_python_bot, arena, arena_process, exported, leaderboard, tournament


def by_id(folder, *flags):
    return {game["id"]: game for game in exported(folder, *flags)}


def add_field(folder, names):
    for name in names:
        add_python_bot(folder, name, setup=f"# {name}")


def test_adding_changing_and_removing_bots(tmp_path):
    add_field(tmp_path, "abc")
    tournament(tmp_path)
    first = by_id(tmp_path)
    assert "0 to play, 18 stored" in tournament(tmp_path).stderr

    add_field(tmp_path, "d")
    assert "\nNew       d\nGames     18 to play, 18 stored" in tournament(tmp_path).stderr
    second = by_id(tmp_path)
    assert first.items() <= second.items()

    add_python_bot(tmp_path, "a", setup="# a, improved")
    assert "\nChanged   a\nGames     18 to play, 18 stored" in tournament(tmp_path).stderr
    third = by_id(tmp_path)
    assert by_id(tmp_path, "--all") == second | third
    old_deals = [game["rounds"][0]["deal"] for game in second.values()]
    assert all((g["rounds"][0]["deal"] in old_deals) != ("a" in g["bots"]) for g in third.values())
    assert leaderboard(tmp_path)["games"] == 36

    (tmp_path / "bots" / "a.py").unlink()
    assert "\nGone      a\nGames     0 to play, 18 stored" in tournament(tmp_path).stderr
    assert {bot["name"] for bot in leaderboard(tmp_path)["bots"]} == set("bcd")
    assert len(exported(tmp_path, "--all", "--bot", "a")) == 36

    add_field(tmp_path, "a")  # the first version's games count again
    assert "0 to play, 36 stored" in tournament(tmp_path).stderr
    assert by_id(tmp_path) == second
    arena("verify", cwd=tmp_path)

    runs = json.loads(arena("history", "--format", "json", cwd=tmp_path).stdout)["runs"]
    assert [(run["run"], run["games"]) for run in runs] == [*enumerate([18, 18, 36, 36, 18, 36], 1)]
    a = [bot for run in runs for bot in run["bots"] if bot["name"] == "a"]
    assert [bot["version"] == a[0]["version"] for bot in a] == [True, True, True, False, True]
    assert a[-1]["added"] == a[0]["added"] <= runs[0]["started"]
    ranks = [
        [(b["name"], b["rank"], b["mu"]) for b in r["bots"]]
        for r in (runs[2], leaderboard(tmp_path))
    ]
    assert ranks[0] == ranks[1]
    assert "Run 6" in arena("history", cwd=tmp_path).stdout


def test_more_deals_extend_and_fewer_drop_nothing(tmp_path):
    grown, fresh = tmp_path / "grown", tmp_path / "fresh"
    add_field(grown, "ab")
    add_field(fresh, "ab")
    short = "--rule=stall_limit=2"
    tournament(grown, short, deals=7)
    assert "96 to play, 14 stored" in tournament(grown, short, deals=55).stderr
    assert "0 to play, 110 stored" in tournament(grown, short, deals=2).stderr
    tournament(fresh, short, deals=55)
    assert exported(grown) == exported(fresh)
    assert leaderboard(grown) == leaderboard(fresh)


def test_a_sample_keeps_its_lineups_and_gives_a_newcomer_its_share(tmp_path):
    flags = ("--seats", 3, "--lineups", 6, "--rule=stall_limit=2")
    add_field(tmp_path, "abcdef")
    tournament(tmp_path, *flags, deals=1)
    before = by_id(tmp_path)
    assert len(before) == 6 * 3
    add_field(tmp_path, "g")
    tournament(tmp_path, *flags, deals=1, run=arena_process)  # with another order of hashes
    after = by_id(tmp_path)
    assert before.items() <= after.items()
    assert Counter(bot for game in after.values() for bot in game["bots"])["g"] >= 3 * 3
    assert "0 to play" in tournament(tmp_path, *flags, deals=1).stderr


def test_a_bot_with_state_plays_as_in_a_fresh_run_if_the_ladder_grew_at_a_batchs_end(tmp_path):
    remembers = "move = message['id'] % 2 if message.get('phase') == 'arrange' else 0"
    add_python_bot(tmp_path, "a", remembers)
    add_field(tmp_path, "b")
    for results, steps in {"fresh": [53], "at_an_end": [50, 53], "midway": [7, 53]}.items():
        for deals in steps:
            tournament(tmp_path, "--results", results, "--rule=stall_limit=5", deals=deals)
    fresh, midway = by_id(tmp_path, "--results", "fresh"), by_id(tmp_path, "--results", "midway")
    assert by_id(tmp_path, "--results", "at_an_end") == fresh
    # A new process took over at deal 7, and in both runs another at deal 50.
    differing = {int(name.split("-")[1]) for name in fresh if fresh[name] != midway[name]}
    assert differing
    assert differing <= set(range(7, 50))


@pytest.mark.parametrize("deals", [1, 50, 51, 100, 101, 350])
def test_more_deals_never_move_the_start_of_a_batch(deals):
    assert [deal for span in spans(deals) for deal in span] == list(range(deals))
    starts = [span.start for span in spans(deals)]
    assert starts == [0, 50, 100, 200, 300][: len(starts)]
