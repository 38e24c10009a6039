"""The engine and the plain one, move for move, under random mixes of all settings."""

import random
from collections import Counter
from itertools import combinations, product

import pytest

from arena.errors import RuleError
from arena.palace import make_rules
from arena.palace.cards import full_deck, spread
from arena.palace.deal import deal_out, shuffled_deck
from arena.palace.needs import needs_for
from arena.palace.round import dealt_round
from arena.palace.scoring import Scoreboard
from arena.palace.settings import POWERS, PRESETS
from tests.palace.lockstep import assert_same_position
from tests.palace.mixes import VALUES, pick_move, random_rules
from tests.palace.reference import FORFEIT, ReferenceGame, ReferenceRound
from tests.support import slow

MIXES = [random_rules(random.Random(seed)) for seed in range(600)]
PARTS = 3


def compare_game(rules, rng):
    """Returns the phases, actions and endings that the game had."""
    board, slow_board = Scoreboard(rules), ReferenceGame(rules.to_dict(), rules.seats)
    risk = rng.choice([0, 0, 0.002, 0.02])
    seen = set()
    while not slow_board.places:
        deal = deal_out(rules, shuffled_deck(rules, rng.randbytes(8), 1), board.first)
        fast, slow = dealt_round(needs_for(rules), deal), ReferenceRound(rules.to_dict(), *deal)
        fast.begin()
        while slow.legal:
            assert_same_position(fast, slow)
            if rng.random() < risk * (1 if slow.phase == "play" else 10):  # other phases are rare
                seen.add((slow.phase, "forfeit"))
                fast.forfeit()
                slow.make(FORFEIT)
            else:
                index = pick_move(rng, slow.legal)
                seen.add((slow.phase, slow.legal[index]["action"]))
                fast.apply(index)
                slow.make(slow.legal[index])
        assert_same_position(fast, slow)
        assert fast.events == slow.events
        assert (fast.places, fast.stalled) == (slow.places(), slow.stalled)
        seen.add(("over", "stalled" if slow.stalled else "decided"))
        board.record(fast.places, fast.gone_out, fast.forfeited)
        slow_board.add(slow)
        assert (board.scores, board.places) == (slow_board.scores, slow_board.places)
        assert board.places or board.first == slow_board.first
    return seen


@pytest.mark.not_quick
@pytest.mark.parametrize("part", [0, *map(slow, range(1, PARTS))])
def test_engines_agree_on_random_mixes(part):
    seen = set()
    for seed in range(part, len(MIXES), PARTS):
        seen |= compare_game(MIXES[seed], random.Random(seed))
    assert seen >= {
        *product(["arrange"], ["arrange", "forfeit"]),
        *product(["play"], ["play", "flip", "pickup", "pass", "forfeit"]),
        *product(["wait"], ["play", "flip", "pass", "forfeit"]),
        *product(["again", "jump"], ["play", "pass", "forfeit"]),
        *product(["over"], ["stalled", "decided"]),
    }


@pytest.mark.parametrize("preset", PRESETS)
def test_engines_agree_on_presets(preset):
    rng = random.Random(preset)
    for seats in (4, 6) if preset == "teams" else (2, 3, 4, 5):
        compare_game(make_rules(preset, seats=seats), rng)


def can_be_played(settings):
    """Whether some choice of the settings that limit one another makes these ones work."""
    linked = ("seats", "teams", "top_card", "hand_size")
    for values in product(*(VALUES[name] for name in linked)):
        try:
            make_rules(**{"decks": 2} | dict(zip(linked, values, strict=True)) | settings)
        except RuleError:
            continue
        return True
    return False


def test_random_play_covers_every_pair_of_settings():
    features = [(name, value) for name, values in VALUES.items() for value in values]
    features += [("power", power) for power in POWERS]
    covered = set()
    for rules in MIXES:
        powers = dict(rules.powers).values()
        present = [
            (name, value)
            for name, value in features
            if (value in powers if name == "power" else getattr(rules, name) == value)
        ]
        covered.update(combinations(present, 2))
    for pair in set(combinations(features, 2)) - covered:
        settings = {name: value for name, value in pair if name != "power"}
        same_setting = pair[0][0] == pair[1][0] != "power"
        assert same_setting or not can_be_played(settings), f"never played together: {pair}"


def test_random_play_tries_every_power_on_every_rank():
    tried = {pair for rules in MIXES for pair in rules.powers}
    assert tried == set(product(range(2, 15), POWERS))


def test_random_play_conserves_every_card():
    for seed, rules in enumerate(MIXES[:150]):
        rng = random.Random(seed)
        state = dealt_round(
            needs_for(rules), deal_out(rules, shuffled_deck(rules, b"%d" % seed, 1), 0)
        )
        state.begin()
        deck, gone = Counter(full_deck(rules.decks, rules.jokers)), b""
        while state.legal:
            told = len(state.events)
            if rng.random() < 0.002:
                side = slice(state.seat % rules.sides, None, rules.sides)
                gone += b"".join([*state.hands[side], *state.face_up[side], *state.face_down[side]])
                state.forfeit()
            else:
                state.apply(pick_move(rng, state.legal))
            for event in state.events[told:]:
                gone += bytes(event["cards"]) if event["action"] == "burn" else b""
            held = b"".join([*state.hands, *state.face_up, *state.face_down])
            assert Counter(held + bytes(state.pile) + state.draw + gone) == deck
            assert [hand.size for hand in state.held] == list(map(len, state.hands))
            assert spread(state.piled) == sorted(state.pile)
