"""What a seat is sent, over random mixes of the rules, with no process involved."""

import json
import random

import msgspec
import pytest

from arena.games.course import play_game
from arena.limits import Limits
from arena.palace.adapter.ruleset import Palace
from arena.palace.adapter.state import BUILT_IN_C
from arena.palace.cards import tally
from arena.palace.view import seat_view
from arena.records import FORFEITED
from arena.referee.protocol import Conversation, hello_line
from tests.palace.games import palace
from tests.palace.mixes import pick_move, random_rules

KEYS = {
    "hello": "type id protocol seats rules move_time",
    "start": "type seat seed round scores first hand players",
    "turn": "type id phase seat hand players pile need draw_count direction descending quiet "
    "legal events",
    "end": "type places stalled scores last events",
}


class Listener:
    """Plays at random, and calls `inspect` on each state that it is asked about."""

    def __init__(self, rules, rng, inspect):
        self.rng, self.inspect = rng, inspect
        self.conversation = Conversation()
        self.received = hello_line(Palace(rules), Limits())
        self.public_events = []

    def start_round(self, state, seat, seed):
        self.conversation.start(state, seat, seed)
        self.told = 0

    def choose(self, state):
        told, self.told = self.told, len(state.round.events)
        lines = self.conversation.turn(state)
        self.received += lines
        self.inspect(state, told, lines.splitlines()[-1])
        return FORFEITED if self.rng.random() < 0.002 else pick_move(self.rng, state.legal)

    def end_round(self, state):
        self.conversation.end(state)
        self.public_events += state.round.events

    def lines(self):
        return (self.received + self.conversation.unsent).decode().splitlines()


def play_mixes(count, inspect=lambda *_: None):
    for seed in range(count):
        rng = random.Random(seed)
        rules = random_rules(rng)
        listeners = [Listener(rules, rng, inspect) for _ in range(rules.seats)]
        play_game(Palace(rules), b"%d" % seed, listeners)
        yield from listeners


def test_lines_are_compact_with_keys_in_order_and_ids_counting_up():
    for listener in play_mixes(25):
        ids = []
        for line in listener.lines():
            message = json.loads(line)
            assert " ".join(message) == KEYS[message["type"]]
            assert line == json.dumps(message, separators=(",", ":"))
            assert line.count('"id":') == ("id" in message)
            ids += [message["id"]] if "id" in message else []
            assert message["type"] != "turn" or len(message["legal"]) > 1
        assert ids == list(range(len(ids)))


def test_each_seat_hears_every_event_once():
    for listener in play_mixes(25):
        messages = [json.loads(line) for line in listener.lines()]
        assert [e for m in messages for e in m.get("events", [])] == listener.public_events
        last = [m["last"] for m in messages if m["type"] == "end"]
        assert last == [False] * (len(last) - 1) + [True]


def test_a_turn_is_the_seats_view():
    def inspect(state, told, line):
        turn = json.loads(line)
        del turn["type"], turn["id"]
        assert turn == seat_view(state.round, state.seat, told)

    assert list(play_mixes(25, inspect))


def plain_line(state, message_id):
    return msgspec.json.encode(state.turn_message(message_id)) + b"\n"


@pytest.mark.skipif(not BUILT_IN_C, reason="arena was installed without a C compiler")
def test_the_c_writer_and_the_python_one_agree():
    def inspect(state, told, line):
        assert plain_line(state, json.loads(line)["id"]) == line + b"\n"

    assert list(play_mixes(60, inspect))


def test_a_line_that_is_kept_outlasts_later_ones_of_any_length():
    state, kept, expected = palace().new_game(), [], []
    state.deal(palace().shuffle(b"key", 1))
    state.begin()
    for events in [*range(150), *range(150, 0, -7)]:  # up to some 4 KB
        state.round.events = [{"action": "pass", "seat": events % 2}] * events
        kept.append(state.turn_line(events))
        expected.append(plain_line(state, events))
        # This one is dropped, and written over.
        assert state.turn_line(999) == plain_line(state, 999)
    assert kept == expected


def redealt(state, seat, rng):
    """The same position with all that `seat` cannot see shuffled."""
    twin = state.copy()
    others = [s for s in range(state.rules.seats) if s != seat]
    hidden = list(b"".join([*(state.hands[s] for s in others), *state.face_down, state.draw]))
    rng.shuffle(hidden)

    def take(like):
        return bytes(hidden.pop() for _ in like)

    for other in others:
        twin.held[other].cards = tally(take(state.hands[other]))
    twin.face_down = [take(row) for row in state.face_down]
    twin.draw = take(state.draw)
    twin.offer(state.phase, seat)
    return twin


def test_redealing_the_hidden_cards_changes_no_message():
    rng, changed = random.Random(0), []

    def inspect(state, told, line):
        real, twin = state.round, redealt(state.round, state.seat, rng)
        changed.append((twin.hands, twin.face_down) != (real.hands, real.face_down))
        state.round = twin
        assert state.turn_line(json.loads(line)["id"]) == line + b"\n"
        state.round = real

    list(play_mixes(30, inspect))
    assert sum(changed) > len(changed) / 2


@pytest.mark.parametrize("seed", range(5))
def test_arranging_is_secret_until_all_have_chosen(seed):
    def last_seats_first_turn(choice):
        class Fixed(Listener):
            def choose(self, state):
                index = super().choose(state)
                return choice if state.round.phase == "arrange" else index

        rules = random_rules(random.Random(seed), setup=["swap", "choose"][seed % 2])
        listeners = [Fixed(rules, random.Random(0), lambda *_: None) for _ in range(rules.seats)]
        play_game(Palace(rules), b"key", listeners)
        return listeners[-1].lines()

    one, other = last_seats_first_turn(0), last_seats_first_turn(1)
    assert json.loads(one[2])["phase"] == "arrange"
    assert one[:3] == other[:3]
    assert one != other
