"""Exported games, replayed by the second engine."""

import random
import subprocess
from collections import Counter

import pytest

from arena.palace.rules import flat_settings
from tests.palace.mixes import random_rules
from tests.palace.reference import ReferenceGame, ReferenceRound
from tests.support import (
    ARENA,
    add_python_bot,
    add_shipped,
    arena,
    exported,
    leaderboard,
    slow,
    tournament,
)


def assert_sound(game):
    seats = len(game["bots"])
    board = ReferenceGame(game["rules"], seats)
    for played in game["rounds"]:
        assert played["deal"]["first"] == board.first
        slow = ReferenceRound(game["rules"], **played["deal"])
        for seat, move in played["moves"]:
            assert seat == slow.seat
            slow.make(move)
        assert (slow.legal, slow.places(), slow.stalled) == (
            [],
            played["places"],
            played["stalled"],
        )
        board.add(slow)
    assert game["places"] == board.places


@pytest.mark.parametrize("mix", [0, 1, 2, slow(3), slow(4)])
def test_any_mix_works_from_flags_to_ratings(tmp_path, mix):
    rules = random_rules(random.Random(mix), seats=mix + 2)
    add_shipped(tmp_path, "random.py")
    add_python_bot(tmp_path, "clumsy", "if message.get('id') == 30: move = None")
    for number in range(rules.sides - 2):
        add_python_bot(tmp_path, f"plain{number}")
    flags = [f"--rule={name}={value}" for name, value in flat_settings(rules).items()]
    tournament(tmp_path, "--seats", rules.seats, *flags, deals=4)

    games = exported(tmp_path)
    assert len(games) == 4 * rules.sides
    for game in games:
        assert game["rules"] == rules.to_dict()
        assert_sound(game)
    board = leaderboard(tmp_path)
    assert [bot["games"] for bot in board["bots"]] == [len(games)] * rules.sides
    assert sum(bot["faults"] for bot in board["bots"]) == sum(len(g["faults"]) for g in games)
    arena("verify", cwd=tmp_path)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    add_shipped(folder, "random.py", "rank_order.py", "tactician.py")
    tournament(folder, deals=10)
    return folder


def test_each_deal_is_played_once_from_each_seat(played):
    games = exported(played)
    assert len(games) == len({game["id"] for game in games}) == 3 * 10 * 2
    seatings = {}
    for game in games:
        assert list(game) == ["id", "rules", "bots", "versions", "places", "faults", "rounds"]
        seatings.setdefault(str(game["rounds"][0]["deal"]), []).append(game["bots"])
    assert len(seatings) == 30
    assert all(one == other[::-1] for one, other in seatings.values())


def test_a_deal_is_a_whole_deck(played):
    for game in exported(played):
        deal = game["rounds"][0]["deal"]
        rows = [*deal["hands"], *deal["face_up"], *deal["face_down"], deal["draw"]]
        assert Counter(c for row in rows for c in row) == dict.fromkeys(range(2, 15), 4) | {15: 2}


def test_one_bots_games(played):
    assert exported(played, "--bot", "Random") == [
        game for game in exported(played) if "random" in game["bots"]
    ]
    assert "rank_order" in arena("export", "--bot", "nobody", cwd=played, status=2).stderr


def test_a_reader_that_stops_early_gets_no_complaint(played):
    with subprocess.Popen(
        [*ARENA, "export"], cwd=played, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as export:
        export.stdout.readline()
        export.stdout.close()
        assert export.stderr.read() == b""
