"""`arena verify` finds what was altered."""

import hashlib
import json
import shutil
import zlib

import msgspec
import pytest

from arena.records import Fault, GameRecord
from tests.store.damage import forge
from tests.support import SEED, add_shipped, arena, exported, tournament


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    add_shipped(folder, "random.py", "rank_order.py")
    tournament(folder, deals=4)
    return folder


@pytest.fixture
def copy(original, tmp_path):
    shutil.copytree(original / "results", tmp_path / "results")
    return tmp_path


def test_sound_results_verify_and_show_a_commitment_that_anyone_can_check(copy):
    said = arena("verify", cwd=copy).stdout
    assert "Verified 8 games" in said
    assert hashlib.sha256(f"arena:{SEED}".encode()).hexdigest() in said
    assert SEED not in said


def alter_a_move(game):
    game.rounds[0].moves[2] += 1


def make_an_illegal_move(game):
    game.rounds[0].moves[2] = 99


def alter_the_deal(game):
    game.rounds[0].deck = game.rounds[0].deck[::-1]


def alter_a_place(game):
    game.places.reverse()


def alter_both_places(game):
    game.places.reverse()
    game.rounds[0].places.reverse()


def swap_the_seats(game):
    game.seating = game.seating[::-1]


def invent_a_fault(game):
    game.faults.append(Fault(0, "crash", "exited"))


@pytest.mark.parametrize(
    ("alter", "words"),
    [
        (alter_a_move, "round 1"),
        (make_an_illegal_move, "move 3 of round 1 is not legal"),
        (alter_the_deal, "the deal of round 1"),
        (alter_a_place, "the stored places should be"),
        (alter_both_places, "the stored places of round 1"),
        (swap_the_seats, "seating"),
        (invent_a_fault, "at fault"),
    ],
)
def test_an_altered_game_is_named(copy, alter, words):
    name = next(game["id"] for game in exported(copy) if game["id"].endswith("-2-1"))
    (packed,) = forge(copy / "results", "SELECT games FROM batches WHERE rotation = 1")
    games = msgspec.msgpack.decode(zlib.decompress(packed), type=list[GameRecord])
    alter(games[2])
    packed = zlib.compress(msgspec.msgpack.encode(games))
    forge(copy / "results", "UPDATE batches SET games = ? WHERE rotation = 1", packed)
    said = arena("verify", cwd=copy, status=1).stderr
    assert f"Game {name}: " in said
    assert words in said


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("UPDATE batches SET places = x'0101010101010101'", "that the leaderboard counts"),
        ("UPDATE config SET seed = 'another'", "commitment"),
        ("UPDATE lineups SET bots = replace(bots, 'random', 'other')", "does not follow"),
        ("DELETE FROM batches WHERE rotation = 1", "games of leaderboard is 8 and should be 4"),
        ("UPDATE batches SET games = x'00'", "damaged"),
    ],
)
def test_an_altered_table_is_found(copy, statement, words):
    forge(copy / "results", statement)
    assert words in arena("verify", cwd=copy, status=1).stderr


def test_an_altered_leaderboard_is_found(copy):
    path = copy / "results" / "leaderboard.json"
    saved = json.loads(path.read_text())
    saved["bots"][1]["mu"] += 0.5
    path.write_text(json.dumps(saved))
    assert "mu of random" in arena("verify", cwd=copy, status=1).stderr
