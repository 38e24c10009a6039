"""OpenSpiel's games, through the one adapter."""

import json
import sys

import pytest

from arena import api
from arena.catalogue import typed_rules
from arena.other_games import openspiel
from tests.other_games.games import two_bots
from tests.support import add_shipped, arena, exported, slow, tournament

pyspiel = pytest.importorskip("pyspiel")
LISTED = [name for name, _ in openspiel.listing() if name != "Refused"]
ALWAYS = "connect_four", "kuhn_poker", "goofspiel"


def turns_of(game, players=2, **settings):
    seen = []

    def watch(turn):
        seen.append(dict(turn))
        return len(turn.legal) - 1

    return api.play([watch] * players, f"openspiel:{game}", **settings), seen


@pytest.mark.parametrize("name", [name if name in ALWAYS else slow(name) for name in LISTED])
def test_every_listed_game_is_played_replayed_and_audited(here, name):
    rules = typed_rules(f"openspiel:{name}", {})
    add_shipped(here, "random.py")
    for seat in range(1, rules.seats):
        (here / "bots" / f"copy{seat}.py").write_bytes((here / "bots/random.py").read_bytes())
    tournament(here, "--rules", f"openspiel:{name}", "--jobs", 1, deals=1)
    games = exported(here)
    assert [game["faults"] for game in games] == [[]] * rules.seats
    assert "Result: 1st" in arena("replay", games[0]["id"], "--seat", 1).stdout
    assert f"Verified {rules.seats} games" in arena("verify").stdout
    assert rules.chance == (pyspiel.load_game(name).get_type().chance_mode.name != "DETERMINISTIC")


@pytest.mark.slow
def test_every_listed_number_of_seats_can_be_had():
    for name in set(LISTED) - {"universal_poker"}:  # which needs a stack and a blind for each
        for seats in openspiel.game_class(f"openspiel:{name}").SEATS:
            assert openspiel._load(name, (("seats", seats),))[0].num_players() == seats, name


def test_the_list_has_settings_and_reasons():
    assert len(LISTED) > 90
    listed = " ".join(arena("rules").stdout.split())
    assert "connect_four: 2 seats. columns=7" in listed
    assert "tarok. For each, it rolls its own dice" in listed


def test_a_game_with_nothing_hidden(here):
    game, turns = turns_of("connect_four", rule={"rows": 5})
    view, history = turns[0]["view"], turns[0]["view"]["history"]
    assert (list(view), len(history)) == (["observation", "information_state", "history"], 2)
    assert len(view["observation"].split()) == 5
    assert turns[0]["legal"][3] == {"action": 3, "name": "x3"}
    assert game.places == [1 if own > 0 else 2 for own in game.state.returns()]


def test_a_game_with_secrets_has_no_history(here):
    _, turns = turns_of("kuhn_poker", players=3)
    assert [list(turn["view"]) for turn in turns] == [["observation", "information_state"]] * 3
    assert list(turns_of("liars_dice")[1][0]["view"]) == ["information_state"]


@pytest.mark.parametrize("name", ["matrix_rps", "goofspiel", "oshi_zumo", "blotto"])
def test_who_moves_second_is_told_nothing_of_a_simultaneous_move(here, name):
    def second_turn(first_move):
        seen = []
        players = [lambda turn: first_move, lambda turn: seen.append(dict(turn)) or 0]
        api.play(players, f"openspiel:{name}", opening=0)
        return seen[0]

    assert second_turn(0) == second_turn(1)


def test_a_game_of_one_move_each_has_no_opening(here):
    assert [turn["seat"] for turn in turns_of("matrix_rps")[1]] == [0, 1]


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("tarok", 2, "cannot be replayed from a seed"),
        ("catch", 2, "only one seat"),
        ("efg_game", 2, "from another game or from a file"),
        ("conect_four", 2, "Did you mean connect_four?"),
        ("hex(board_size=5)", 2, "--rule KEY=VALUE"),
        ("hex --rule size=5", 2, "Unknown rule setting 'size'"),
        ("hex --seats 3", 2, "cannot have 3 seats"),
        ("bargaining --rule instances_file=x", 2, "Unknown rule setting"),
        ("connect_four --rule rows=-1", 1, "Choose other settings"),
        ("universal_poker --seats 3", 1, "need 3"),
    ],
)
def test_a_refusal_says_why(here, flags, status, message):
    assert message in arena("rules", "--rules", *f"openspiel:{flags}".split(), status=status).stderr


def test_another_version_is_refused(here, monkeypatch):
    two_bots(here)
    tournament(here, "--rules", "openspiel:tic_tac_toe", deals=1)
    real = pyspiel.__version__
    assert exported(here)[0]["game_version"] == f"OpenSpiel {real}"
    monkeypatch.setattr(pyspiel, "__version__", "9.0")
    assert f"pip install open_spiel=={real}" in arena("verify", status=2).stderr
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    assert "openspiel extra" in arena("verify", status=2).stderr
    assert json.loads(arena("leaderboard", "--format", "json").stdout)["games"] == 2
