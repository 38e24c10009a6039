"""`arena.bot.run`, in a process of its own."""

import json
import pickle
import random
import shlex
import subprocess
import sys

import numpy
import pytest

from arena.bot import Memory, protocol
from arena.palace import Game, Rules
from arena.templates import create_bot
from tests.support import ROOT

VIEW = Game().view()


def messages(seed=1, **hello):
    start = {"seed": seed, "round": 1, "first": 0, "scores": [0, 0], "players": VIEW["players"]}
    return [
        {"type": "hello", "id": 0, "seats": 2, "rules": Rules().to_dict() | {"newer": 1}} | hello,
        {"type": "start", **start},
        {"type": "from_a_later_release"},
        {"type": "turn", "id": 1, **VIEW},
    ]


def run_bot(body, seed=1, sent=None):
    source = f"import os\nfrom arena.bot import run\ndef choose(turn):\n    {body}\nrun(choose)"
    return subprocess.run(
        [sys.executable, "-c", source],
        input="".join(f"{json.dumps(message)}\r\n\n" for message in sent or messages(seed)),
        capture_output=True,
        text=True,
        timeout=120,
    )


def answers(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize(
    "body",
    [
        "return 2",
        "return turn['legal'][2]",
        "return turn.guess().legal[2]",
        "turn['legal'].reverse(); return turn['legal'][-3]",
        "return turn.rules.seats",
    ],
)
def test_choose_returns_an_index_or_a_move(body):
    assert answers(run_bot(body)) == [{"id": 0}, {"id": 1, "move": 2}]


def test_stray_output_goes_to_stderr():
    done = run_bot("print('mine'); os.system('echo a child'); return 0")
    assert answers(done) == [{"id": 0}, {"id": 1, "move": 0}]
    assert done.stderr == "mine\na child\n"


@pytest.mark.parametrize("choice", ["None", "True", "-1", "1.0", "{'action': 'pickup'}"])
def test_a_wrong_choice_is_explained(choice):
    done = run_bot(f"return {choice}")
    assert done.returncode == 1
    assert f'choose returned {choice}. Return one of turn["legal"]' in done.stderr


def test_the_dice_follow_the_rounds_seed():
    rolls = [run_bot("print(turn.rng.random()); return 0", seed).stderr for seed in (1, 1, 2)]
    assert rolls[0] == rolls[1] != rolls[2]


def test_the_bot_keeps_its_own_clock_for_each_round():
    hello, start, _, turn = messages(move_time=2.0, game_time=50.0)
    body = "print(turn.game_time_left()); __import__('time').sleep(0.3); return 0"
    done = run_bot(body, sent=[hello, start, turn, turn, start, turn])
    first, second, fresh = map(float, done.stderr.split())
    assert 40 < second <= first - 0.3
    assert second < fresh <= 50


@pytest.mark.parametrize("game_time", [{}, {"game_time": 9.0}])
def test_a_turn_knows_the_time_limits(game_time):
    body = "print(turn.move_time, turn.game_time, turn.game_time_left() is None); return 0"
    shown = run_bot(body, sent=messages(move_time=2.0, **game_time)).stderr
    assert shown == ("2.0 9.0 False\n" if game_time else "2.0 None True\n")


def test_a_wait_for_a_core_is_free_but_work_and_sleep_are_not(monkeypatch):
    now = [0.0, 0.0, 0]
    monkeypatch.setattr(protocol, "_clocks", lambda: tuple(now))
    session = protocol.Session(lambda turn: 0)
    hello, start, _, turn = (json.dumps(m).encode() for m in messages(game_time=50.0))

    def after(cpu, wall, sleeps, *lines):
        now[:] = now[0] + cpu, now[1] + wall, now[2] + sleeps
        for line in lines:
            session.read(line)
        return session.round_time()

    after(3, 9, 1, hello)
    assert after(0, 9, 1, start, turn) == 0
    assert after(1, 4, 0) == 1  # on a busy machine
    assert after(0, 2, 1) == 3  # asleep
    assert after(1, 9, 1, turn) == 4  # thinking while the others move


def test_the_debuggers_recipe_works_as_printed(tmp_path):
    page = (ROOT / "docs" / "writing-a-bot.md").read_text(encoding="utf-8")
    (recipe,) = (line for line in page.splitlines() if "-m pdb" in line)
    create_bot(tmp_path / "greedy", "python")
    (tmp_path / "sent.jsonl").write_text("\n".join(map(json.dumps, messages())))
    recipe = recipe.replace(" python ", f" {shlex.quote(sys.executable)} ")
    typed = "p turn.hand\nquit\n"
    done = subprocess.run(
        recipe, shell=True, cwd=tmp_path, input=typed, capture_output=True, text=True, timeout=120
    )
    assert f"(Pdb) {VIEW['hand']}" in done.stdout + done.stderr


def in_another_game(choose, legal=(1, 2)):
    session = protocol.Session(choose)
    for message in [
        {"type": "hello", "id": 0, "game": "nim", "seats": 3, "rules": {"powers": ["x"]}},
        {"type": "end", "places": [2, 1, 3]},
        {"type": "start", "seat": 2, "seed": 7},
        {"type": "turn", "id": 1, "seat": 2, "view": {"rules": None}, "legal": legal},
    ]:
        read = session.read(json.dumps(message).encode())
    return session.answer(read), session


def test_a_turn_of_another_game_is_plain_json():
    def choose(turn, game):
        assert (turn.seat, turn.view, turn.legal) == (2, {"rules": None}, ["ab", {"a": 1}, 3])
        assert type(turn.legal[1]) is type(turn.rules) is type(game.hello.rules) is dict
        assert (game.hello.game, game.hello.rules) == ("nim", {"powers": ["x"]})
        assert (game.end.places, game.history) == ([2, 1, 3], [])
        assert (turn.move_time, turn.game_time_left()) == (1.0, None)
        assert turn.rng.random() == random.Random(7).random()
        assert pickle.loads(pickle.dumps(turn)).view == turn.view
        return 1

    move, session = in_another_game(choose, ["ab", {"a": 1}, 3])
    assert (move, session._unremembered) == (1, [])


MOVES = [1, 0, True, None, "é", 1.0, [1, [0]], [True, [0]], {"a": [1], "b": 2}, 99]


@pytest.mark.parametrize(
    ("choice", "index"),
    [
        (0, 0),
        (1, 1),
        (numpy.int64(1), 1),
        *((move, index) for index, move in enumerate(MOVES) if type(move) is not int),
        ((numpy.int8(1), (0,)), 6),
        ({"b": 2, "a": (1,)}, 8),
    ],
)
def test_in_another_game_an_integer_is_an_index_and_all_else_is_a_move(choice, index):
    assert in_another_game(lambda turn: turn.legal.reverse() or choice, MOVES)[0] == index


@pytest.mark.parametrize("choice", [99, -1, False, 0.0, "e", [1, [False]], {1, 2}, numpy.True_])
def test_in_another_game_a_wrong_choice_is_explained(choice):
    with pytest.raises(ValueError, match=r"from 0 to 9, .* An integer is always an index"):
        in_another_game(lambda turn: choice, MOVES)


@pytest.mark.parametrize(
    "asked",
    [".guess()", ".observation()", ".legal_actions()", ".action_mask()", ".hand", "['hand']"],
)
def test_what_only_palace_has_says_so(asked):
    with pytest.raises(Exception, match=r"only for Palace, and this game is nim\. Read turn.view"):
        in_another_game(eval(f"lambda turn: turn{asked}"))


def test_memory_refuses_another_game():
    with pytest.raises(ValueError, match="only for Palace, and this game is nim"):
        Memory().observe({"type": "hello", "game": "nim", "seats": 2, "rules": {}})
