"""From the starter to a search: `api.play`, `Results.position` and `Results.ask`."""

import functools
import json
import pickle
import runpy
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from arena import api
from arena.catalogue import DEFAULT_RULES
from arena.games.course import play_game
from arena.palace import Game, Rules, make_rules
from arena.palace.adapter.ruleset import Palace
from arena.templates import create_bot
from arena.workflows.players import Players
from tests.support import BOTS, SEED, add_python_bot, add_shipped

BUSY = make_rules(
    seats=3, play_again=True, jump_in=True, lose_at=4, powers={8: "wait", 7: "invert"}
)
SEARCH = """\
    guess = turn.guess()
    assert guess.view()["hand"] == turn.hand == turn["hand"]
    if turn.rng.random() < 0.3:
        return guess.legal[len(guess.view(turn.seat - 1)["hand"]) % len(turn.legal)]
    if turn.phase == "arrange":
"""


def choose_of(folder):
    sys.path.insert(0, str(folder))
    try:
        return runpy.run_path(str(folder / "main.py"))["choose"]
    finally:
        sys.path.remove(str(folder))
        sys.modules.pop("protocol", None)


def ending(game):
    return game.places, game.scores, [game.view(seat) for seat in range(game.rules.seats)]


@pytest.fixture(autouse=True)
def no_bytecode(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)


def test_a_starters_choose_plays_the_same_here_and_in_the_sandbox(tmp_path):
    main = create_bot(tmp_path / "bot", "python")
    main.write_text(main.read_text().replace('    if turn.phase == "arrange":\n', SEARCH))
    here = api.play([choose_of(main.parent), "tactician", "random"], BUSY, seed=5)
    news = []
    there = api.play([main.parent, "tactician", "random"], BUSY, seed=5, on_progress=news.append)
    assert here.over
    assert ending(here) == ending(there)
    assert not [one for one in news if "faulted" in one.text]


def test_the_starter_runs_where_arena_is_not_installed(tmp_path):
    main = create_bot(tmp_path / "bot", "python")
    hello = {"type": "hello", "id": 0, "seats": 2, "rules": Rules().to_dict()}
    sent = f"{json.dumps(hello)}\n{json.dumps({'type': 'turn', 'id': 1, **Game().view()})}\n"
    command = [sys.executable, "-SE", main]
    answers = subprocess.check_output(command, input=sent, text=True, cwd=tmp_path)
    assert json.loads(answers.splitlines()[1]) == {"id": 1, "move": len(Game().legal) - 1}


@pytest.mark.parametrize("rules", [BUSY, make_rules("pressure", seats=3, castle_order=True)])
def test_the_shipped_bots_play_here_as_their_files_do(rules):
    def games(entries):
        with Players(entries, Palace(rules)) as players:
            return [
                play_game(Palace(rules), b"%d" % key, players.for_next_game())[0]
                for key in range(8)
            ]

    names = ["random", "rank_order", "tactician"]
    assert games(names) == games([BOTS / f"{name}.py" for name in names])


def test_a_game_has_the_engines_deal_and_repeats_in_any_thread(capfd):
    def first(turn):
        return np.int64(0)

    game = Game(BUSY, seed="x")
    while not game.over:
        game.apply(0)
    with ThreadPoolExecutor() as threads:
        played = threads.submit(api.play, [first] * 3, BUSY, "x").result()
    assert ending(played) == ending(game)
    assert ending(api.play([first] * 3, BUSY, "y")) != ending(game)
    assert capfd.readouterr() == ("", "")


def test_a_decorated_function_gets_what_it_takes_and_can_pickle_its_turn():
    def choose(turn, game):
        assert game.start.seat == turn.seat
        assert pickle.loads(pickle.dumps(turn)).guess().view() == turn.guess().view()
        return 0

    passes_on = functools.wraps(choose)(lambda *arguments: choose(*arguments))
    supplies = functools.wraps(choose)(lambda turn: 0)
    assert api.play([passes_on, supplies]).over


def test_the_table_fits_the_players():
    assert api.play(["random"] * 3).rules == make_rules(seats=3)
    assert api.play(["random", "tactician"], "teams").places == [2, 1, 2, 1]
    numpy_rules = Rules(seats=np.int64(3), decks=np.int8(2), jokers=np.True_)
    assert repr(api.play(["random"] * 3, numpy_rules, np.int64(1)).rules) == repr(
        make_rules(seats=3)
    )


def test_a_submission_is_confined_and_its_fault_is_a_forfeit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    canary = tmp_path / "canary"
    # It has a shipped bot's name, which must not get it into this process.
    source = f"if message['type'] == 'turn': open({str(canary)!r}, 'w')"
    (tmp_path / "tactician").mkdir()
    shutil.copy(add_python_bot(tmp_path, "main", source), tmp_path / "tactician")
    news = []
    assert api.play(["tactician", "random"], on_progress=news.append).places == [2, 1]
    assert "tactician faulted (crash)" in news[-1].text
    assert not canary.exists()


def test_a_process_never_hears_of_a_new_game_before_the_end_of_the_last(tmp_path):
    check = """
    if message["type"] in ("start", "end"):
        assert playing != (playing := message["type"] == "start")
    """
    with Players(
        [add_python_bot(tmp_path, "tidy", check, "playing = False")], DEFAULT_RULES
    ) as players:
        with pytest.raises(ZeroDivisionError), Players([lambda _: 1 / 0], DEFAULT_RULES) as others:
            play_game(DEFAULT_RULES, b"", players.for_next_game() + others.for_next_game())
        with Players(["random"], DEFAULT_RULES) as others:
            (record,), _ = play_game(
                DEFAULT_RULES, b"", players.for_next_game() + others.for_next_game()
            )
    assert min(record.moves) == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["random"], "list of 2 to 6 players"),
        ([["random"] * 3, Rules()], "2 seats, and there are 3 players"),
        ([["random", "tactican"]], "Did you mean tactician"),
        ([["random", 7]], "not 7"),
        ([["random", "random"], "presure"], "Did you mean pressure"),
        ([[lambda _: np.array([0.0]), "random"]], "choose returned array"),
    ],
)
def test_mistakes(arguments, words):
    with pytest.raises(ValueError, match=words):
        api.play(*arguments)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    add_shipped(folder, "rank_order.py")
    create_bot(folder / "bots" / "starter", "python")
    add_python_bot(folder, "quitter", "move = -1 if message.get('id') == 120 else 0")
    api.tournament(folder / "bots", results=folder / "results", rules=BUSY, deals=1, seed=SEED)
    return api.Results(folder / "results")


def test_every_position_leads_to_the_next_by_the_stored_move(results):
    games = list(results.games())
    assert any(game["faults"] for game in games)
    assert any(len(game["rounds"]) > 1 for game in games)
    for stored in games:
        expected = None
        for round, played in enumerate(stored["rounds"]):
            for number, (seat, move) in enumerate(played["moves"]):
                game = results.position(stored["id"], np.int64(number), round=round)
                assert game.seat == seat
                assert expected is None or ending(game) == ending(expected)
                expected = None
                if move["action"] != "forfeit":
                    game.apply(game.view()["legal"].index(move))
                    expected = game
        assert expected is None or expected.places == stored["places"]


def test_a_bot_that_is_asked_again_makes_the_stored_moves(results, tmp_path):
    choose, turns = choose_of(create_bot(tmp_path / "bot", "python").parent), []

    def watching(turn, game):
        turns.append((turn.guess().view(), len(game.history) >= len(turn.events)))
        return choose(turn, game)

    stored = next(results.games())
    for number, (seat, move) in enumerate(stored["rounds"][0]["moves"]):
        if stored["bots"][seat] == "starter":
            assert json.loads(json.dumps(results.ask(watching, stored["id"], number))) == move
            game = results.position(stored["id"], number)
            assert turns == [(game.view(), True)] * (len(game.legal) > 1)
            turns.clear()


@pytest.mark.parametrize(("move", "round"), [(-1, 0), (10**6, 0), (1.0, 0), (0, 99), (0, "1")])
def test_a_position_that_is_not_there(results, move, round):
    with pytest.raises(api.UsageError, match="Choose from 0 to"):
        results.position(next(results.games())["id"], move, round)
