"""The numbering of actions, against the formulas of docs/training.md."""

from itertools import combinations, permutations

import numpy as np
import pytest

from arena import env
from arena.errors import UsageError
from arena.palace import make_rules
from tests.env.driving import decisions, illegal_action, mixes

ROWS = list(combinations(range(9), 3))
ROWS += [row for row in permutations(range(9), 3) if row not in ROWS]


def meaning(action, view):
    if action < 112:
        return {"action": "play", "rank": action // 8 + 2, "count": action % 8 + 1}
    if action < 115:
        return {"action": "flip", "index": action - 112}
    if action < 117:
        return {"action": "pickup" if action == 115 else "pass"}
    cards = sorted(view["hand"] + view["players"][view["seat"]]["face_up"])
    return {"action": "arrange", "face_up": [cards[place] for place in ROWS[action - 117]]}


@pytest.mark.not_quick
def test_each_legal_move_has_one_action_with_the_documented_meaning():
    used = set()
    for seed, rules in mixes(30):
        for table, _ in decisions(rules, seed):
            view, actions = table.game().view(), table.legal_actions()
            assert [meaning(action, view) for action in actions] == view["legal"]
            assert np.flatnonzero(table.last()[0]["action_mask"]).tolist() == sorted(actions)
            assert len(actions) > 1  # forced moves are made for the agent
            assert rules.castle_order or max(actions) <= 200
            used |= {*actions}
    assert table.action_space("player_0").n == 117 + len(ROWS) == 621
    assert used >= {0, 3, 104, 112, 114, 115, 116, 117, 200, 201, 620}


@pytest.fixture(params=[env.env, env.SoloEnv])
def make(request):
    return request.param


@pytest.mark.parametrize("action", [-1, 621, 10**30, 1.0, "3", None, [117], np.array([117, 118])])
def test_what_is_no_action_is_refused_and_the_game_goes_on(make, action):
    table = make()
    table.reset(seed=0)
    before = table.game().view()
    with pytest.raises(UsageError, match="from 0 to 620"):
        table.step(action)
    assert table.game().view() == before


@pytest.mark.parametrize("kind", [int, np.int64, np.uint8, np.array])
def test_numpy_integers_are_actions(make, kind):
    table = make(on_illegal="raise")
    table.reset(seed=0)
    before = table.game().view()
    table.step(kind(table.legal_actions()[0]))
    assert table.game().view() != before


def test_an_illegal_action_can_raise(make):
    table = make(on_illegal="raise")
    table.reset(seed=0)
    with pytest.raises(UsageError, match=r"Action 0 is not legal now. Choose from \[117, "):
        table.step(0)
    assert table.game().phase == "arrange"


def test_an_illegal_action_forfeits_for_the_whole_side_and_the_others_play_on():
    table = env.env(make_rules(teams=True, seats=6))
    table.reset(seed=0)
    table.step(illegal_action(table))
    results = {}
    for agent in table.agent_iter():
        _, reward, over, _, info = table.last()
        assert over or agent not in ("player_0", "player_3")
        results[agent] = reward
        table.step(None if over else table.legal_actions()[0])
    assert info["forfeited"] == [True, False, False] * 2
    assert results["player_0"] == results["player_3"] == -1
    assert sum(results.values()) == 0


def test_an_illegal_action_loses_a_solo_game_at_once():
    table = env.SoloEnv(rules=make_rules(seats=3, lose_at=10), seat=1)
    table.reset(seed=0)
    _, reward, over, _, info = table.step(illegal_action(table))
    assert (reward, over, info["forfeited"]) == (-1, True, [False, True, False])
    assert not table.action_masks().any()
