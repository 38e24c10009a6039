"""Guesses are checked against the real round, from the very lines that the referee sends."""

import json
import pickle
import random
from collections import Counter

import pytest

from arena.bot import Memory
from arena.games.course import play_game
from arena.limits import Limits
from arena.palace import make_rules
from arena.palace.adapter.ruleset import Palace
from arena.palace.cards import full_deck, spread
from arena.palace.deal import shuffle
from arena.records import FORFEITED
from arena.referee.protocol import Conversation, hello_line
from tests.palace.mixes import pick_move, random_rules


class Guesser:
    """Plays at random, and calls `check(memory, turn, state, board)` at each decision."""

    def __init__(self, rules, rng, check, risk):
        self.rng, self.check, self.risk = rng, check, risk
        self.memory, self.conversation = Memory(), Conversation()
        self.hear(hello_line(Palace(rules), Limits()))

    def hear(self, lines):
        for line in lines.splitlines():
            message = json.loads(line)
            self.memory.observe(message)
        return message

    def start_round(self, state, seat, seed):
        self.conversation.start(state, seat, seed)

    def choose(self, state):
        self.check(self.memory, self.hear(self.conversation.turn(state)), state.round, state.board)
        return FORFEITED if self.rng.random() < self.risk else pick_move(self.rng, state.legal)

    def end_round(self, state):
        self.conversation.end(state)


def watch(rules, seed, check, risk=0.0):
    rng = random.Random(seed)
    play_game(
        Palace(rules), b"%d" % seed, [Guesser(rules, rng, check, risk) for _ in range(rules.seats)]
    )


def cards_in_play(state):
    return Counter(b"".join([*state.hands, *state.face_up, *state.face_down, state.draw]))


@pytest.mark.not_quick
def test_a_guess_shows_the_turn_and_conserves_the_deck():
    dice, phases = random.Random(0), Counter()

    def check(memory, turn, real, board):
        game = memory.guess(dice)
        guessed = game._round
        assert {"type": "turn", "id": turn["id"], **game.view()} == turn
        assert (game.scores, game._board.round_number) == (board.scores, board.round_number)
        for fact in ("playing", "gone_out", "forfeited", "first"):
            assert getattr(guessed, fact) == getattr(real, fact)
        if real.phase in ("again", "jump"):
            assert guessed.player == real.player
        if real.phase == "again":
            assert (guessed.laid, guessed.drawn) == (real.laid, real.drawn)
        if real.forfeited:  # some cards left unseen, so only the burned ones are certain
            burned = [card for e in real.events if e["action"] == "burn" for card in e["cards"]]
            deck = Counter(full_deck(real.rules.decks, real.rules.jokers))
            assert cards_in_play(guessed) + Counter([*burned, *real.pile]) <= deck
        else:
            assert cards_in_play(guessed) == cards_in_play(real)
        phases[real.phase, bool(real.forfeited)] += 1

    for seed in range(70):
        watch(random_rules(random.Random(seed)), seed, check, risk=0.01 * (seed % 3))
    assert len(phases) == 10  # every phase, with and without a forfeit


def test_what_is_remembered_is_really_there_and_stays_in_every_guess():
    dice, remembered = random.Random(0), []

    def check(memory, turn, real, board):
        guessed = memory.guess(dice)._round
        for seat, count in enumerate(memory._count.seats):
            known = Counter(spread(count.in_hand))
            assert known <= Counter(real.hands[seat])
            assert known <= Counter(guessed.hands[seat])
            remembered.append(known.total())

    for seed in range(20):
        watch(random_rules(random.Random(seed), play_again=True, lose_at=0), seed, check, 0.002)
    assert max(remembered) > 10


def test_a_copy_of_a_memory_knows_the_same_actions():
    picked_up = []

    def check(memory, turn, real, board):
        assert pickle.loads(pickle.dumps(memory)).legal_actions() == memory.legal_actions()
        picked_up.append({"action": "pickup"} in turn["legal"])

    watch(make_rules(), 0, check)
    assert any(picked_up)


def test_a_guess_can_be_played_to_the_end():
    dice, finished = random.Random(0), []

    def check(memory, turn, real, board):
        if dice.random() < {"play": 0.005, "arrange": 0.1}.get(real.phase, 0.5):
            game = memory.guess(dice)
            while not game.over:
                game.apply(pick_move(dice, game.legal))
            assert min(game.places) == 1
            assert memory.guess(dice).view()["legal"] == turn["legal"]
            finished.append(real.phase)

    offers = {"jump_in": True, "play_again": True, "powers": {8: "wait"}}
    for seed in range(15):
        watch(random_rules(random.Random(seed), **offers), seed, check, risk=0.005)
    assert set(finished) == {"arrange", "play", "wait", "again", "jump"}


def test_guesses_shuffle_as_the_standard_library_does():
    class Backwards(random.Random):
        def shuffle(self, cards):
            cards.reverse()

    for kind, size in [(Backwards, 5), *((random.Random, size) for size in range(109))]:
        ours, theirs, rng, twin = [*range(size)], [*range(size)], kind(size), kind(size)
        shuffle(ours, rng)
        twin.shuffle(theirs)
        assert (ours, rng.random()) == (theirs, twin.random())


def memory_after(events, their_hand_count, **settings):
    """Seat 0, which faces a seat that was dealt 4 5 6 face up."""
    memory, rules = Memory(), make_rules(**settings)
    mine = {"hand_count": 3, "face_up": [12, 13, 14], "face_down_count": 3}
    theirs = mine | {"face_up": [4, 5, 6]}
    memory.observe({"type": "hello", "seats": 2, "rules": rules.to_dict()})
    memory.observe(
        {"type": "start", "round": 1, "first": 0, "scores": [0, 0], "players": [mine, theirs]}
    )
    row = next((e["face_up"] for e in events if e["action"] == "arrange"), theirs["face_up"])
    memory.observe(
        {
            "type": "turn", "phase": "play", "seat": 0, "hand": [3, 3, 3], "pile": [],
            "players": [mine, theirs | {"hand_count": their_hand_count, "face_up": row}],
            "need": {"min": 2, "max": 14, "count": 1}, "draw_count": 20, "direction": 1,
            "descending": False, "quiet": 1, "events": [{"seat": 1} | event for event in events],
        }
    )  # fmt: skip
    return memory


def always_held(memory):
    dice = random.Random(0)
    hands = [Counter(memory.guess(dice).view(1)["hand"]) for _ in range(100)]
    return [rank for rank in range(16) for _ in range(min(hand[rank] for hand in hands))]


PICKUP = {"action": "pickup", "cards": [7, 7, 9]}
SEVEN = {"action": "play", "rank": 7, "count": 1, "from": "hand"}
DRAW = {"action": "draw", "count": 1}


@pytest.mark.parametrize(
    ("events", "hand_count", "known"),
    [
        ([], 3, []),
        ([{"action": "arrange", "face_up": [6, 10, 10]}], 3, [4, 5]),
        ([PICKUP], 6, [7, 7, 9]),
        ([PICKUP, SEVEN], 5, [7, 9]),
        ([PICKUP, SEVEN, DRAW, SEVEN, DRAW], 3, [7, 9]),  # the second 7 had just been drawn
        ([PICKUP, {"action": "from_a_later_release"}], 6, [7, 7, 9]),
    ],
)
def test_cards_seen_going_into_a_hand_are_guessed_there(events, hand_count, known):
    assert always_held(memory_after(events, hand_count, play_again=True)) == known


def test_the_same_dice_give_the_same_guess():
    views = [memory_after([], 3).guess(random.Random(7)).view(1) for _ in range(2)]
    assert views[0] == views[1]


def test_missing_messages_are_named():
    with pytest.raises(ValueError, match="Observe a turn first"):
        Memory().guess(random.Random(0))
    with pytest.raises(ValueError, match="before its start"):
        Memory().observe({"type": "turn"})
