"""Who sits where in a `SoloEnv`, and that a policy sees the same numbers once it is a bot."""

import copy
import json
import random
import zlib
from pathlib import Path

import psutil
import pytest

from arena import api, env
from arena.errors import ArenaError, UsageError
from arena.palace import make_rules
from tests.env.driving import mixes, play_alone
from tests.support import add_python_bot

# Any difference in any number changes its moves.
FUSSY_BOT = """
import json, zlib
from arena.bot import run

def choose(turn):
    numbers = [turn.observation(), turn.action_mask(), turn.legal_actions()]
    moves = len(turn.legal) - (turn.legal[-1].action == "pickup")
    return zlib.crc32(json.dumps(numbers).encode()) % moves

run(choose)
"""


def first_move(turn):
    return 0


def fussy_action(table):
    seen, actions = table.last()[0], table.legal_actions()
    numbers = [seen["observation"].astype(int), seen["action_mask"].astype(bool)]
    text = json.dumps([*(row.tolist() for row in numbers), actions])
    return actions[zlib.crc32(text.encode()) % (len(actions) - (actions[-1] == 115))]


def cards(game):
    return [game.view(seat) | {"events": []} for seat in range(game.rules.seats)], game.scores


def test_a_policy_plays_the_same_games_in_the_sandbox(tmp_path):
    (tmp_path / "fussy.py").write_text(FUSSY_BOT, encoding="utf-8")
    everything = {"jump_in": True, "play_again": True, "castle_order": True, "lose_at": 4}
    for seed, rules in [(0, make_rules()), *mixes(1, teams=True, seats=4, **everything)]:
        table = env.env(rules)
        table.reset(seed=seed)
        moves = 0
        while table.legal_actions():
            table.step(fussy_action(table))
            moves += 1
        game = api.play([tmp_path / "fussy.py"] * rules.seats, rules, seed, move_time=10)
        assert moves > 30
        assert (game.places, cards(game)) == (table.game().places, cards(table.game()))


def test_a_solo_game_is_the_game_that_api_play_gives():
    for seed, rules in mixes(12):
        opponents = random.Random(seed).choices(["rank_order", "tactician", "random"], k=5)
        opponents = opponents[: rules.seats - 1]
        table, turns = env.SoloEnv(opponents, rules), []
        (observation, info), seen, over = table.reset(seed=seed), [], False
        while not over:
            seen.append([observation.tolist(), table.action_masks().tolist()])
            observation, _, over, _, info = table.step(table.legal_actions()[0])

        def learner(turn, turns=turns):
            turns.append([turn.observation(), turn.action_mask()])
            return 0

        players, seat = [learner, *opponents], info["seat"]
        game = api.play(players[-seat:] + players[:-seat], rules, seed)
        assert (turns, game.places) == (seen, info["places"])


def test_the_learner_takes_every_seat_and_the_opponents_set_the_size():
    table = env.SoloEnv(["random", first_move, "rank_order"], "pressure")
    assert table.rules == make_rules("pressure", seats=4)
    assert {table.reset(seed=seed)[1]["seat"] for seed in range(30)} == {0, 1, 2, 3}
    assert env.SoloEnv("random", "teams").rules.seats == 4


def test_a_submission_plays_the_same_after_a_dropped_game_and_stops_on_close(tmp_path):
    bot = add_python_bot(tmp_path, "zero")
    expected = play_alone(env.SoloEnv(first_move), 1)[:2]
    with env.SoloEnv(bot, move_time=10) as table:
        table.reset(seed=5)
        table.step(table.legal_actions()[0])
        assert play_alone(table, 1)[:2] == expected
        running = psutil.Process().children(recursive=True)
        bots = [process for process in running if Path(process.cwd(), "zero.py").exists()]
        assert bots
    assert not psutil.wait_procs(bots, timeout=60)[1]
    table.close()


def test_an_opponents_fault_is_a_win_with_a_warning(tmp_path):
    bot = add_python_bot(tmp_path, "frail", "if message.get('id') == 2: sys.exit(3)")
    with env.SoloEnv(bot, seat=0, move_time=10) as table:
        with pytest.warns(RuntimeWarning, match=r"frail.py faulted \(crash\)"):
            _, reward, info = play_alone(table, 0)
        assert (reward, info["forfeited"]) == (1, [False, True])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"opponents": []}, "takes 1 opponent, not 0"),
        ({"opponents": ["random"] * 2, "rules": make_rules(seats=4)}, "takes 3 opponents, not 2"),
        ({"opponents": ["random"] * 5}, "seats must be 2 to 5"),
        ({"opponents": ["rank_ordr"]}, "rank_order"),
        ({"opponents": [None]}, "An opponent is"),
        ({"opponents": 3}, "An opponent is"),
        ({"seat": 2}, "no seat 2"),
        ({"move_tim": 1}, "Did you mean move_time"),
    ],
)
def test_wrong_tables_are_explained(arguments, message):
    with pytest.raises((UsageError, ArenaError), match=message):
        env.SoloEnv(**arguments)


def test_the_rules_come_from_arena_toml_unless_they_are_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "arena.toml").write_text('rules = "pressure"\nseats = 3\n', encoding="utf-8")
    for make in (env.env, env.SoloEnv):
        assert make().rules == make_rules("pressure", seats=3)
        assert make(rules=make_rules()).rules == make_rules()
        changed = make(seats=4, rule={"jokers": True})
        assert changed.rules == make_rules("pressure", seats=4, jokers=True)
        assert copy.deepcopy(changed).rules == changed.rules
