"""What the shipped bots choose in set positions."""

import json
import subprocess
import sys

import pytest

from arena.palace import make_rules
from tests.support import BOTS, needs

RANK_ORDER = [sys.executable, BOTS / "rank_order.py"]
TACTICIAN = [sys.executable, BOTS / "tactician.py"]
PICKUP = {"action": "pickup"}
STRONG = [13, 14, 14]


def play(rank, count=1):
    return {"action": "play", "rank": rank, "count": count}


def player(hand_count, face_up, face_down_count=3):
    return {"hand_count": hand_count, "face_up": face_up, "face_down_count": face_down_count}


def turn(hand, pile, draw_count=0, face_up=STRONG, rival=None, events=()):
    """Seat 0's turn, with 2s and 10s wild and an ordinary card on top of any pile."""
    least = pile[-1] if pile else 2
    fitting = [rank for rank in sorted(set(hand)) if rank >= least or rank in (2, 10)]
    plays = [play(rank, count + 1) for rank in fitting for count in range(hand.count(rank))]
    return {
        "phase": "play",
        "seat": 0,
        "hand": hand,
        "players": [player(len(hand), face_up), rival or player(3, [11, 12, 12])],
        "pile": pile,
        "need": {"min": least, "max": 14, "count": 1},
        "draw_count": draw_count,
        "direction": 1,
        "descending": False,
        "quiet": 1,
        "legal": plays + [PICKUP] * bool(pile),
        "events": list(events),
    }


def choices(command, turns, preset="standard"):
    start = {key: turns[0][key] for key in ("seat", "hand", "players")}
    messages = [
        {"type": "hello", "id": 0, "seats": 2, "rules": make_rules(preset).to_dict()},
        {"type": "start", "seed": 1, "first": 0, **start},
        *({"type": "turn", "id": number, **one} for number, one in enumerate(turns, 1)),
    ]
    lines = "".join(json.dumps(message, separators=(",", ":")) + "\n" for message in messages)
    output = subprocess.check_output(command, input=lines, text=True, timeout=300)
    answers = [json.loads(line) for line in output.splitlines()[1:]]
    return [one["legal"][answer["move"]] for one, answer in zip(turns, answers, strict=True)]


@pytest.mark.parametrize(
    ("position", "move"),
    [
        (turn([2, 4, 7, 7, 9], [5], draw_count=9), play(7, 2)),
        (turn([4, 12, 12], [5], draw_count=9), play(12)),
        (turn([4, 12, 12], [5]), play(12, 2)),
        (turn([4, 12, 12], [12, 12], draw_count=9), play(12, 2)),
        (turn([2, 10, 15, 15], [14]), play(15)),
        (turn([2, 4, 10], [14], draw_count=9), play(2)),
    ],
)
def test_rank_order(position, move):
    assert choices(RANK_ORDER, [position]) == [move]


GONE = [{"action": "burn", "seat": 1, "cards": [2, 10, 14] * 4 + [15, 15, 13, 13]}]
ADVICE = {
    "saves a 10 on a harmless pile": (turn([4, 5, 10], [4, 13], draw_count=9), PICKUP),
    "saves a 2 on a harmless pile": (turn([2, 4, 5], [4, 13], draw_count=9), PICKUP),
    "burns a pile that is worth it": (turn([4, 5, 10], [3, 6, 13], draw_count=9), play(10)),
    "sheds low while high cards are about": (turn([8, 13], [3, 4, 5], face_up=[9] * 3), play(8)),
    "plays high once they are gone": (
        turn([8, 13], [3, 4, 5], face_up=[9] * 3, events=GONE),
        play(13),
    ),
    "attacks weak face-up cards": (turn([6, 9], [5], rival=player(0, [7, 8])), play(9)),
    "empties its hand before strong face-up cards": (turn([13, 13], [9]), play(13, 2)),
    "shields a weak one": (turn([13, 13], [9], face_up=[3, 9, 9]), play(13)),
    "unless it can burn and lead it": (turn([13, 13], [13, 13], face_up=[3, 9, 9]), play(13, 2)),
}


@pytest.mark.parametrize(("position", "move"), ADVICE.values(), ids=ADVICE)
def test_tactician(position, move):
    assert choices(TACTICIAN, [position]) == [move]


def test_tactician_presses_with_multiples_only_where_they_must_be_matched():
    position = turn([5, 7, 7], [3, 4], rival=player(0, [9, 11, 12]))
    assert choices(TACTICIAN, [position], "pressure") == [play(7, 2)]
    assert choices(TACTICIAN, [position], "standard") == [play(5)]


@pytest.fixture(scope="module")
def champion(tmp_path_factory):
    """Built to the oldest standard that it claims, and so that any bad index ends it."""
    program = tmp_path_factory.mktemp("champion") / "champion"
    flags = ["-std=c++17", "-D_GLIBCXX_ASSERTIONS"]
    subprocess.run(["g++", *flags, "-o", program, BOTS / "champion/main.cpp"], check=True)
    return [program]


def endgame(hand, pile, rival_hand, face_down):
    """No card is face up, the rival's hand is known, and each seat has one card face down."""
    burned = [rank for rank in range(2, 15) for _ in range(4)] + [15, 15]
    for rank in hand + pile + rival_hand + face_down:
        burned.remove(rank)
    events = [
        {"action": "burn", "seat": 1, "cards": burned},
        {"action": "pickup", "seat": 1, "cards": rival_hand},
    ]
    players = [player(len(hand), [], 1), player(len(rival_hand), [], 1)]
    return turn(hand, pile, events=events) | {"players": players}


@needs("g++")
def test_champion_finds_a_forced_win(champion):
    # Both face-down cards are aces. After the 3 the rival sheds its 9 and is first to flip.
    assert choices(champion, [endgame([3, 13], [], [9], [14, 14])]) == [play(13)]


@needs("g++")
def test_champion_leaves_a_cycle_when_ahead(champion):
    ahead = endgame([2, 10, 13, 14], [], [3, 4, 5, 6, 7], [8, 9])
    first, *later = choices(champion, [ahead, *[ahead | {"events": []}] * 3])
    assert any(move != first for move in later)
