"""A function or a shipped bot's name, wherever `arena.api` takes a bot."""

import json
import os
import pickle
import threading
from dataclasses import replace
from functools import partial

import pytest

from arena import api
from arena.palace import Game
from arena.referee.function import Function
from arena.referee.table import Coached
from arena.scheduling.trials import play_trials
from arena.settings import load_settings
from arena.store import open_results
from arena.workflows.progress import Reporter
from arena.workflows.setup import Setup
from arena.workflows.variants import read_bot
from tests.support import SEED, add_python_bot, arena, needs


@pytest.fixture(autouse=True)
def club(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    add_python_bot(tmp_path, "one")
    return tmp_path


def first(turn):
    return 0


def broken(turn):
    print("about to fail")
    return 1 // 0


class Picker:
    def __init__(self, at=0):
        self.at, self.callers = at, []
        self.lock = threading.Lock()  # which cannot be pickled

    def __call__(self, turn):
        self.callers.append((os.getpid(), threading.get_ident()))
        return turn.legal[self.at]


def moves(folder="results"):
    games = api.Results(folder).games()
    return sorted(json.dumps([game["bots"], game["rounds"]]) for game in games)


def test_compare_calls_a_function_here_and_repeats_for_any_jobs():
    picker = Picker()
    run = partial(api.compare, picker, ["rank_order", lambda turn: 0], seed=1, max_games=40)
    result = run(jobs=1)
    assert result.to_dict() == run(jobs=3).to_dict()
    assert set(picker.callers) == {(os.getpid(), threading.get_ident())}
    assert result.opponents == ["rank_order", "lambda"]
    assert [one.verdict for one in result.comparisons] == ["b", "undecided"]
    assert result.comparisons[1].score == 0.5


@pytest.mark.parametrize(
    "call",
    [
        lambda: api.compare("random", broken),
        lambda: api.tournament([broken, "random"]),
        lambda: api.check("random", opponent=broken),
    ],
)
def test_an_exception_reaches_the_caller(call):
    with pytest.raises(ZeroDivisionError):
        call()


def test_check_shows_what_a_function_raised_and_printed():
    failed = api.check(broken, log=True)
    assert not failed.ok
    assert "1 // 0" in failed.reason
    assert "protocol.py" not in failed.reason
    assert [(line["message"], line["text"]) for line in failed.log] == [(1, "about to fail")]
    assert "choose returned 'pass'" in api.check(lambda turn: "pass").reason


def test_check_seats_functions_on_both_sides():
    picker = Picker()
    passed = api.check(first, opponent=[picker, "random"], seats=3, games=3)
    assert (passed.ok, passed.language) == (True, "python")
    assert "played 3 games" in passed.text
    assert picker.callers
    assert "a file may take only" in api.check(first, games=1, move_time=1e-9).warnings[0]


def test_a_tournament_of_every_kind_of_bot_claims_no_sandbox_for_a_function(club):
    bots = [lambda turn: 0, lambda turn: 1, "tactician", "bots/one.py", ("mine", first, "s1")]
    board = api.tournament(bots, deals=2, jobs=2).to_dict()
    assert {bot["name"]: bot["games"] for bot in board["bots"]} == dict.fromkeys(
        ["lambda", "lambda (2)", "tactician", "one", "mine"], 16
    )
    with open_results(club / "results") as results:
        assert results.config.sandbox == "auto"  # so no report advises --sandbox off
        confined = {b.lineup.bots for b in results.batches(None, False) if b.sandbox != "off"}
    assert [set(bots) for bots in confined] == [{"tactician", "one"}]
    arena("verify", cwd=club)
    arena("publish", "site", cwd=club)
    assert "), except for bots that were" in (club / "site" / "about.html").read_text("utf-8")


def test_a_function_can_join_a_tournament_but_not_a_cluster():
    api.tournament(["random", "rank_order"], deals=1)
    assert api.tournament([first, "random", "rank_order"], deals=1).to_dict()["games"] == 6
    with pytest.raises(api.UsageError, match="not on a cluster"):
        api.tournament([first, "random"], results="other", cluster="tcp://127.0.0.1:1")


def test_a_second_run_has_the_same_deals_and_none_of_a_functions_old_games(club):
    picker = Picker()
    run = partial(api.tournament, {"mine": picker, "rival": "random"}, deals=3, seed=SEED)
    board, before = run().to_dict(), moves()
    assert run(results="fresh").to_dict() == board
    assert (run().to_dict()["games"], moves()) == (6, before)
    picker.at = -1
    run(), run(results="changed")
    assert moves() == moves("changed") != before
    arena("verify", cwd=club)


def test_kept_comparisons_take_no_old_games_either(club):
    picker = Picker()
    run = partial(api.compare, picker, "random", seed=1, max_games=6)
    run(keep="results")
    before, picker.at = moves(), -1
    run(keep="results"), run(keep="changed")
    assert moves() == moves("changed") != before
    arena("verify", cwd=club)


def test_functions_need_no_sandbox_where_there_is_none(monkeypatch):
    monkeypatch.setenv("ARENA_SANDBOX_BACKEND", "portable")
    assert api.compare(first, "random", max_games=4).games == 4
    with pytest.raises(api.ArenaError, match="no sandbox"):
        api.compare(first, "bots/one.py", max_games=4)


def test_a_function_can_be_a_variant_coached_or_a_coach():
    def choose(turn):
        return turn.legal[int(os.environ.get("PICK", 0))]

    plain = read_bot(choose)
    bots = [plain, replace(plain, variables=(("PICK", "-1"),)), read_bot(Picker(-1))]
    setup = Setup(load_settings({}), [*bots, read_bot("bots/one.py")], Reporter())
    low, high, last, file = (bot.playable() for bot in setup.prepare())
    programs = {"low": low, "high": high, "last": last, "file": file, "rival": "random"}
    programs |= {"coached": Coached(low, last, None), "coaching": Coached(file, last, None)}
    with setup.runner_for({}, programs, 2) as runner:
        wanted = [(name, range(3)) for name in programs]
        played = {one.bot: one.batches[0] for one in play_trials(runner, wanted, "rival", 2, b"s")}
    games = {name: batch.records() for name, batch in played.items()}
    assert games["low"] == games["file"] == games["coached"] != games["high"] == games["last"]
    assert played["coached"].differences == played["coaching"].differences != ()
    assert "PICK" not in os.environ


def test_a_function_that_forfeits_is_benched_as_a_process_is():
    setup = Setup(load_settings({}), [], Reporter())
    programs = {"broken": Function(broken, forfeits=True), "rival": "random"}
    with setup.runner_for({}, programs, 1) as runner:
        (trial,) = play_trials(runner, [("broken", range(5))], "rival", 2, b"s")
    kinds = [fault.kind for game in trial.batches[0].records() for fault in game.faults]
    assert kinds == ["crash"] * 3 + ["benched"] * 2


def own_moves(game, bot):
    seat = game["bots"].index(bot)
    return [(at, move) for at, (by, move) in enumerate(game["rounds"][0]["moves"]) if by == seat]


@pytest.mark.parametrize("bot", ["random", "tactician", "bots/one.py"])
def test_a_bot_that_is_asked_plays_as_it_did(bot):
    api.tournament({"asked": bot, "rival": "rank_order"}, deals=1, seed=SEED)
    results = api.Results()
    game = next(results.games())
    for at, move in own_moves(game, "asked")[:16:3]:
        assert results.ask(bot, game["id"], at) == move


@needs("g++")
def test_the_champion_can_be_asked():
    api.tournament(["random", "rank_order"], deals=1, seed=SEED)
    results = api.Results()
    game = next(results.games())["id"]
    assert results.ask("champion", game, 0) in results.position(game, 0).legal


def test_asking_a_bot_that_faults_or_is_none(club):
    api.tournament(["random", "rank_order"], deals=1, seed=SEED)
    ask = partial(api.Results().ask, game_id=next(api.Results().games())["id"], move=0)
    with pytest.raises(api.ArenaError, match=r"faulted \(illegal\)"):
        ask(add_python_bot(club, "wild", "move = 999"))
    with pytest.raises(api.UsageError, match="Did you mean tactician"):
        ask("tactican")
    with pytest.raises(api.UsageError, match="Give a bot as a function"):
        ask(None)


def test_an_arrangement_is_the_same_move_in_every_form():
    move = Game().legal[1]
    plain = json.loads(json.dumps(move))
    assert (move == plain, plain == move, move != plain, plain != move) == (1, 1, 0, 0)
    assert Game().legal.index(plain) == Game().view()["legal"].index(move) == 1
    assert {move: 1}[pickle.loads(pickle.dumps(move))]
    assert move["face_up"] == plain["face_up"] != Game().legal[0]["face_up"]
    assert {tuple(plain["face_up"]): 1}[move["face_up"]]


PAIRS = """
class Game:
    def __init__(self, rules, seed):
        self.seat, self.places = 0, [1, 2]
        self.legal = [(0, (1, 2)), {"to": (3, 4)}, [5, 6]]
    def apply(self, index):
        self.legal, self.seat = self.legal[:index] + self.legal[index + 1 :], 1 - self.seat
    def view(self, seat):
        return None
"""


@pytest.mark.parametrize("rules", ["standard", "pairs.py"])
def test_a_stored_move_is_among_the_legal_ones(club, rules):
    (club / "pairs.py").write_text(PAIRS)
    api.tournament([first, "random"], deals=1, rules=rules, seed=SEED)
    results = api.Results(rules=rules)
    game = next(results.games())
    assert game == json.loads(json.dumps(game))
    for at, (_, move) in enumerate(game["rounds"][0]["moves"][:20]):
        assert move in results.position(game["id"], at).legal
    for at, move in own_moves(game, "first")[:5]:
        assert results.ask(first, game["id"], at) == move
