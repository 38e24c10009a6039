"""`VectorEnv`, step for step against `env()` and against Gymnasium's vector of `SoloEnv`."""

import copy
import pickle
import random

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from arena import env
from arena.errors import UsageError
from arena.palace import make_rules
from tests.env.driving import illegal_action, keen_action, mixes

SHORT = make_rules(seats=3, stall_limit=6, jump_in=True, play_again=True)


def lowest(info):
    return info["action_mask"].argmax(axis=1)


@pytest.mark.parametrize(("seed", "rules"), mixes(16, stall_limit=8), ids=range(16))
def test_each_table_shows_what_env_shows(seed, rules):
    tables, singles = env.VectorEnv(2, rules=rules), [env.env(rules), env.env(rules)]
    rng, games = random.Random(seed), 0
    for at, single in enumerate(singles):
        single.reset(seed=seed + at)
    observations, info = tables.reset(seed=seed)
    while games < 4:
        assert tables.legal_actions() == [single.legal_actions() for single in singles]
        actions, movers = [], info["seat"]
        for at, single in enumerate(singles):
            seen = single.observe(f"player_{movers[at]}")
            assert np.array_equal(observations[at], seen["observation"])
            assert np.array_equal(info["action_mask"][at], seen["action_mask"])
            if single.legal_actions():
                assert single.agent_selection == f"player_{movers[at]}"
                clumsy = rng.random() < 0.01
                actions.append(illegal_action(single) if clumsy else keen_action(single, rng))
                single.step(actions[-1])
            else:
                actions.append(-1)
                single.reset()
        observations, rewards, over, truncated, info = tables.step(np.array(actions))
        assert observations in tables.observation_space
        assert not truncated.any()
        for at, single in enumerate(singles):
            mover = f"player_{movers[at]}"
            assert (rewards[at], over[at]) == (single.rewards[mover], single.terminations[mover])
            if over[at]:
                games += 1
                assert info["seat"][at] == movers[at]
                assert info["rewards"][at].tolist() == list(single.rewards.values())
                assert {key: info[key][at] for key in single.infos[mover]} == single.infos[mover]


@pytest.mark.parametrize("mode", AutoresetMode)
def test_with_opponents_it_is_gymnasiums_own_vector_of_solo_environments(mode):
    arguments = {"opponents": ["random", "rank_order"], "rules": SHORT}
    ours = env.VectorEnv(3, autoreset_mode=mode, **arguments)
    theirs = gymnasium.make_vec(
        "arena/Palace-v0", 3, vector_kwargs={"autoreset_mode": mode}, **arguments
    )
    assert ours.metadata["autoreset_mode"] == mode
    assert ours.action_space == theirs.action_space
    assert ours.observation_space == theirs.observation_space

    def both(call):
        got, expected = call(ours), call(theirs)
        last = got[-1].get("final_info", got[-1])
        if "places" in last:
            del last["rewards"], last["_rewards"]  # which a SoloEnv does not give
        assert data_equivalence(got, expected, exact=True)
        return got

    (_, info), games = both(lambda tables: tables.reset(seed=[4, 9, 2])), 0
    while games < 8:
        _, _, over, _, info = both(lambda tables, info=info: tables.step(lowest(info)))
        games += over.sum()
        if mode is AutoresetMode.DISABLED and over.any():
            with pytest.raises(UsageError, match="has ended its game"):
                ours.step(lowest(info))
            observations, info = ours.reset(options={"reset_mask": over})
            assert np.array_equal(observations, theirs.reset(options={"reset_mask": over})[0])


def test_gymnasium_makes_it_and_wraps_it():
    tables = RecordEpisodeStatistics(gymnasium.make_vec("arena/PalaceSelfPlay-v0", 4, rules=SHORT))
    (_, info), steps = tables.reset(seed=0), 0
    while "episode" not in info:
        _, rewards, over, _, info = tables.step(lowest(info))
        steps += 1
    assert info["episode"]["l"].tolist() == (over * steps).tolist()
    assert info["episode"]["r"].tolist() == rewards.tolist()


def test_what_a_step_gave_is_not_changed_by_the_next():
    tables = env.VectorEnv(2)
    first = tables.step(lowest(tables.reset(seed=0)[1]))
    kept = copy.deepcopy(first)
    tables.step(lowest(first[4]))
    assert data_equivalence(first, kept, exact=True)


def test_a_copy_goes_on_unless_there_are_opponents():
    tables, against = env.VectorEnv(2, rules=SHORT), env.VectorEnv(2, "random")
    _, info = tables.reset(seed=0)
    twin = pickle.loads(pickle.dumps(tables))
    for _ in range(150):
        step = tables.step(lowest(info))
        assert data_equivalence(step, twin.step(lowest(info)), exact=True)
        info = step[4]
    start = against.reset(seed=0)
    twin = pickle.loads(pickle.dumps(against))
    with pytest.raises(UsageError, match=r"Call reset\(\) first"):
        twin.step([0, 0])
    assert data_equivalence(start, twin.reset(seed=0), exact=True)


@pytest.mark.parametrize(
    ("rest", "message"),
    [([0], "not legal"), ([621], "no action 621"), ([0.5], "whole number"), ([], "each of the 2")],
)
def test_a_refused_step_moves_no_table(rest, message):
    tables = env.VectorEnv(2, on_illegal="raise")
    tables.reset(seed=0)
    legal = tables.legal_actions()
    with pytest.raises(UsageError, match=message):
        tables.step([legal[0][0], *rest])
    assert tables.legal_actions() == legal


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"num_envs": 0}, "1 or more"),
        ({"autoreset_mode": "same"}, "SameStep"),
        ({"on_illegal": "ignore"}, "Choose from: forfeit, raise"),
        ({"seat": 0}, "only with opponents"),
        ({"render_mode": "ansi", "opponents": "random"}, "no render_mode"),
    ],
)
def test_wrong_arguments_are_explained(arguments, message):
    with pytest.raises(UsageError, match=message):
        env.VectorEnv(**{"num_envs": 2} | arguments)
