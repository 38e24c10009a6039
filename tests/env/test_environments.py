"""Both environments, against their libraries' own checks and as users drive them."""

import copy
import pickle
import random
import subprocess
import sys
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, render_test, seed_test

from arena import env
from arena.errors import ArenaError, UsageError
from arena.palace import Game, make_rules
from arena.palace.settings import PRESETS
from tests.env.driving import decisions, keen_action, mixes, play_alone

TABLES = [*PRESETS, *(rules for _, rules in mixes(14))]
# api_test gives these to every game with a mask that is not on its own list of PettingZoo's games.
pytestmark = pytest.mark.filterwarnings(
    "error",
    "ignore:Observation space for each agent probably",
    "ignore:Observation is not a NumPy array",
    "ignore:Action mask numpy array is all zeros",
)


def label(rules):
    return rules if isinstance(rules, str) else f"{rules.seats} seats"


@pytest.mark.parametrize("rules", TABLES, ids=label)
def test_pettingzoo_accepts_it(rules):
    api_test(env.env(rules), num_cycles=60)
    seed_test(partial(env.env, rules), num_cycles=15)


@pytest.mark.parametrize("rules", TABLES, ids=label)
def test_gymnasium_accepts_it(rules):
    check_env(gymnasium.make("arena/Palace-v0", rules=rules).unwrapped, skip_render_check=True)


def test_the_libraries_accept_the_rendering_and_a_whole_game():
    render_test(env.env)
    api_test(env.env(make_rules(voluntary_pickup=False)), num_cycles=2000)
    check_env(gymnasium.make("arena/Palace-v0", render_mode="ansi").unwrapped)


def test_the_spaces_are_the_same_at_every_table():
    for rules in TABLES:
        table, alone = env.env(rules), env.SoloEnv(rules=rules)
        last = table.possible_agents[-1]
        assert table.action_space(last) == alone.action_space == env.SoloEnv().action_space
        assert table.observation_space(last)["observation"] == alone.observation_space
        assert alone.observation_space.shape == (318,)


def test_a_seed_deals_as_game_does_and_rewards_follow_the_places():
    results = set()
    for seed, rules in mixes(40):
        game = Game(rules, seed)
        for table, action in decisions(rules, seed):
            assert table.last()[1:] == (0, False, False, {})
            while len(game.legal) == 1:
                game.apply(0)
            assert table.agent_selection == f"player_{game.seat}"
            game.apply(table.legal_actions().index(action))
        while not game.over:
            game.apply(0)
        for agent in table.agent_iter():
            _, reward, over, _, info = table.last()
            seat = table.possible_agents.index(agent)
            own, sides = game.places[seat], game.places[: rules.sides]
            score = (sum(own < p for p in sides) + (sides.count(own) - 1) / 2) / (rules.sides - 1)
            assert reward == pytest.approx(2 * score - 1)
            assert (over, info["places"]) == (True, game.places)
            results.add(reward)
            table.step(None)
    assert results >= {-1, -0.75, 0, 0.25, 1}


@pytest.mark.parametrize("make", [env.env, env.SoloEnv])
def test_later_games_differ_but_follow_from_the_seed(make):
    def deals(seed):
        table = make()
        table.reset(seed=seed)
        return [(table.reset(), table.game()._round.draw)[1] for _ in range(3)]

    assert deals(1) == deals(1)
    assert len({*deals(1), *deals(2), *deals(None), *deals(None)}) == 12


def test_a_game_with_no_choice_in_it_is_dealt_again():
    rules = make_rules(setup="none", stall_limit=1, top_card="beat", voluntary_pickup=False)
    table = env.env(rules)
    redealt = 0
    for seed in range(30):
        table.reset(seed=seed)
        assert len(table.legal_actions()) > 1
        redealt += table.game()._key != b"%d" % seed
    assert redealt
    never = make_rules(seats=5, setup="none", stall_limit=1, hand_size=6, jokers=False)
    with pytest.raises(ArenaError, match="before the learner had a choice"):
        env.SoloEnv(["random"], never, seat=4).reset(seed=0)


def test_a_pettingzoo_game_can_be_copied_half_way():
    table, rng = env.env("continuous"), random.Random(0)
    table.reset(seed=0)
    for _ in range(100):
        table.step(keen_action(table, rng))
    twins = [pickle.loads(pickle.dumps(table)), copy.deepcopy(table)]
    for _ in range(100):
        action = keen_action(table, rng)
        for each in (table, *twins):
            each.step(action)
        assert len({each.last()[0]["observation"].tobytes() for each in (table, *twins)}) == 1


def test_a_copy_of_a_solo_environment_has_the_same_arguments():
    table = env.SoloEnv(["tactician", "random"], "pressure", seat=2, on_illegal="raise")
    twin = pickle.loads(pickle.dumps(table))
    assert play_alone(twin, 3)[:2] == play_alone(table, 3)[:2]
    assert twin.reset()[1]["seat"] == 2
    with pytest.raises(UsageError, match="not legal"):
        twin.step(0)


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_vector_environments_play_on_through_many_games(mode):
    tables = gymnasium.make_vec("arena/Palace-v0", 2, mode, on_illegal="raise")
    try:
        (_, info), games = tables.reset(seed=0), 0
        while games < 4:
            masks = info["action_mask"]
            assert np.array_equal(masks, tables.call("action_masks"))
            _, _, over, _, info = tables.step(masks.argmax(axis=1))
            games += over.sum()
    finally:
        tables.close()


@pytest.mark.parametrize("make", [env.env, env.SoloEnv])
def test_rendering_hides_cards_until_the_end(make, capsys):
    table = make(rules=make_rules(lose_at=1), render_mode="ansi")
    table.reset(seed=0)
    assert table.render().count("?") == 9  # the other hand, and both face-down rows
    while table.legal_actions():
        table.step(table.legal_actions()[0])
    assert "?" not in table.render()
    assert "Points: " in table.render()
    assert "1st " in table.render()
    assert capsys.readouterr().out == ""
    make(render_mode="human").reset(seed=0)
    assert capsys.readouterr().out.count("?") == 9


@pytest.mark.parametrize("make", [env.env, env.SoloEnv])
def test_calls_out_of_order_are_explained(make):
    table = make()
    for call in (partial(table.step, 0), table.legal_actions, table.game):
        with pytest.raises(UsageError, match=r"Call reset\(\) first"):
            call()
    table.reset(seed=0)
    with pytest.raises(UsageError, match="render_mode='ansi'"):
        table.render()
    table.step(0)
    for _ in getattr(table, "possible_agents", ()):
        table.step(None)
    with pytest.raises(UsageError, match=r"Call reset\(\) first"):
        table.step(0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rules": "presure"}, "Did you mean pressure"),
        ({"rules": {"jokers": False}}, "come from make_rules"),
        ({"render_mode": "rgb_array"}, "Choose from: ansi, human"),
        ({"on_illegal": "ignore"}, "Choose from: forfeit, raise"),
    ],
)
@pytest.mark.parametrize("make", [env.env, env.SoloEnv])
def test_wrong_arguments_are_explained(make, arguments, message):
    with pytest.raises(UsageError, match=message):
        make(**arguments)


def test_a_missing_extra_is_explained():
    code = "import sys; sys.modules['pettingzoo'] = None; from arena import env"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stderr.endswith("pip install '.[train]'.\n")
