"""Mixes of rules through the protocol, store, export and ratings, judged by the plain engine."""

import random

import pytest

from arena.palace.rules import flat_settings
from tests.palace.mixes import random_rules
from tests.palace.reference import ReferenceGame, ReferenceRound
from tests.support import add_shipped, exported, leaderboard, tournament


@pytest.mark.parametrize(
    "fixed",
    [
        {"seats": 6, "jump_in": True, "play_again": True, "setup": "choose", "lose_at": 0},
        {"seats": 3, "castle_order": True, "top_card_after_burn": True, "lose_at": 4},
    ],
    ids=["teams", "continuous"],
)
def test_an_export_replays_on_the_plain_engine(tmp_path, fixed):
    rules = random_rules(random.Random(0), stall_limit=60, **fixed)
    add_shipped(tmp_path, "random.py", "rank_order.py", "tactician.py")
    flags = [f"--rule={name}={value}" for name, value in flat_settings(rules).items()]
    tournament(tmp_path, "--seats", rules.seats, *flags, deals=2)
    games = exported(tmp_path)
    assert leaderboard(tmp_path)["games"] == len(games) == 6
    for game in games:
        assert (game["rules"], game["faults"]) == (rules.to_dict(), [])
        board = ReferenceGame(game["rules"], rules.seats)
        for played in game["rounds"]:
            assert (played["deal"]["first"], board.places) == (board.first, [])
            table = ReferenceRound(game["rules"], **played["deal"])
            for seat, move in played["moves"]:
                assert seat == table.seat
                table.make(move)
            assert not table.legal
            assert (table.places(), table.stalled) == (played["places"], played["stalled"])
            board.add(table)
        assert board.places == game["places"]
