"""The observation holds what a seat may know and no more, and a bot can work out the same."""

import hashlib
import json
import random
from collections import Counter, deque

import numpy as np
import pytest

from arena import env
from arena.bot import Memory
from arena.games.course import play_game
from arena.limits import Limits
from arena.palace import make_rules
from arena.palace.adapter.ruleset import Palace
from arena.palace.cards import RANKS, full_deck, tally
from arena.records import FORFEITED
from arena.referee.protocol import Conversation, hello_line
from tests.env.driving import decisions, mixes

PHASES = ["arrange", "play", "wait", "again", "jump"]
OFFERS = {"jump_in": True, "play_again": True}


def counts(cards):
    return [list(cards).count(rank) for rank in RANKS]


def fields(observation):
    return {name: observation[part].astype(int).tolist() for name, part in env.FIELDS.items()}


class Follower:
    """Hears the referee's real lines, and answers with the actions that the environment got."""

    def __init__(self, rules, steps):
        self.steps, self.memory, self.conversation = steps, Memory(), Conversation()
        self.hear(hello_line(Palace(rules), Limits()))

    def hear(self, lines):
        for line in lines.splitlines():
            self.memory.observe(json.loads(line))

    def start_round(self, state, seat, seed):
        self.conversation.start(state, seat, seed)

    def choose(self, state):
        self.hear(self.conversation.turn(state))
        seen, action = self.steps.popleft()
        assert self.memory.observation() == seen["observation"].tolist()
        assert self.memory.action_mask() == seen["action_mask"].tolist()
        actions = self.memory.legal_actions()
        return actions.index(action) if action in actions else FORFEITED

    def end_round(self, state):
        self.conversation.end(state)


@pytest.mark.not_quick
def test_a_bot_works_out_the_same_numbers_from_its_messages():
    met = set()
    for seed, rules in mixes(50):
        steps = deque()
        for table, action in decisions(rules, seed, risk=0.01 * (seed % 3)):
            steps.append((table.last()[0], action))
            state = table.game()._round
            met.add((state.phase, bool(state.forfeited)))
        _, ending = play_game(
            Palace(rules), b"%d" % seed, [Follower(rules, steps) for _ in state.hands]
        )
        assert not steps
        assert ending.places == table.last()[4]["places"]
    assert len(met) == 10  # every phase, with and without a forfeit


def shuffle_hidden_cards(state, viewer, rng):
    """Even those that were seen to be picked up: they are to be remembered, not looked up."""
    others = [seat for seat in range(len(state.hands)) if seat != viewer]
    cards = [*b"".join([*(state.hands[seat] for seat in others), *state.face_down, state.draw])]
    rng.shuffle(cards)

    def take(row):
        return bytes(cards.pop() for _ in row)

    for seat in others:
        state.held[seat].cards = tally(take(state.hands[seat]))
        state.arranged[seat] = bytes(rng.choice(RANKS) for _ in state.arranged[seat])
    state.face_down, state.draw = [*map(take, state.face_down)], take(state.draw)


@pytest.mark.not_quick
def test_shuffling_the_hidden_cards_changes_nothing():
    rng, shuffled = random.Random(0), Counter()
    for seed, rules in mixes(40):
        for table, _ in decisions(rules, seed, risk=0.003):
            game, viewer = table._episode.state, rng.randrange(rules.seats)
            real, agent = game.round, f"player_{viewer}"
            before = table.observe(agent)
            game.round = real.copy()
            shuffle_hidden_cards(game.round, viewer, rng)
            after = table.observe(agent)
            shuffled[real.phase, viewer == real.seat] += game.round.hands != real.hands
            game.round = real
            assert all(np.array_equal(before[key], after[key]) for key in before)
    assert len(+shuffled) == 10  # every phase, for the seat to move and for one that waits


def test_a_waiting_seat_cannot_tell_that_another_has_an_offer():
    compared = 0
    for seed, rules in mixes(40, **OFFERS, lose_at=0):
        before = {}
        for table, action in decisions(rules, seed):
            waiting = set(table.agents) - {table.agent_selection}
            now = {agent: table.observe(agent)["observation"].tolist() for agent in waiting}
            if before and table.game()._round.events == before["events"]:
                assert all(now[agent] == before[agent] for agent in waiting & before.keys())
                compared += len(waiting & before.keys())
            declines = action == 116 and table.game().phase in ("again", "jump")
            before = now | {"events": table.game()._round.events} if declines else {}
    assert compared > 20


@pytest.mark.not_quick
def test_each_field_means_what_its_name_says():
    remembered = 0
    for seed, rules in mixes(12):
        for table, _ in decisions(rules, seed):
            seen, game = table.last()[0], table.game()
            assert seen in table.observation_space(table.agent_selection)
            got, view, state = fields(seen["observation"]), game.view(), game._round
            pile, need = view["pile"], view["need"]
            burned = [card for e in state.events if e["action"] == "burn" for card in e["cards"]]
            expected = {
                "phase": [phase == view["phase"] for phase in PHASES],
                "hand": counts(view["hand"]),
                "pile": counts(pile),
                "gone": counts(burned),
                "top_card": counts(pile[-1:]),
                "top_ranks": [*pile[::-1], *[0] * 6][:6],
                "top_run": [sum(pile[-n:] == pile[-1:] * n != [] for n in (1, 2, 3))],
                "pile_count": [len(pile)],
                "reversed": [view["direction"] == -1],
                **{name: [view[name]] for name in ("draw_count", "descending", "quiet")},
                **{f"need_{name}": [value] for name, value in need.items()},
            }
            layers = [e["seat"] for e in state.events if e["action"] in ("play", "flip")]
            unseen = np.array(counts(full_deck(rules.decks, rules.jokers)))
            unseen -= counts(view["hand"] + pile + burned)
            for place in range(rules.seats):
                seat = (game.seat + place * view["direction"]) % rules.seats
                player, known = view["players"][seat], got[f"seat{place}.known_hand"]
                assert all(np.array(known) <= counts(state.hands[seat]))
                remembered = max(remembered, sum(known))
                unseen -= np.array(counts(player["face_up"])) + np.array(known) * (place > 0)
                own = {
                    "playing": [state.playing[seat]],
                    "own_side": [seat % rules.sides == game.seat % rules.sides],
                    "first": [seat == state.first],
                    "played_last": [layers[-1:] == [seat]],
                    "score": [game.scores[seat]],
                    "hand_count": [player["hand_count"]],
                    "face_down_count": [player["face_down_count"]],
                    "face_up_row": [*player["face_up"], 0, 0, 0][:3],
                    "face_up": counts(player["face_up"]),
                    "known_hand": known,
                }
                expected |= {f"seat{place}.{name}": value for name, value in own.items()}
            expected["unseen"] = unseen.tolist()
            assert got == {name: expected.get(name, [0] * len(got[name])) for name in got}
    assert remembered > 10


def test_numbers_with_no_limit_stop_at_255():
    table = env.env(make_rules(setup="none", lose_at=1000, stall_limit=1000))
    table.reset(seed=0)
    table._episode.state.round.quiet, table._episode.state.board.scores = 999, [300, 3]
    got = fields(table.last()[0]["observation"])
    assert (got["quiet"], got["seat0.score"], got["seat1.score"]) == ([255], [255], [3])


def test_the_numbers_that_trained_policies_rely_on_have_not_changed():
    digest = hashlib.sha256()
    for rules in ("standard", "teams", make_rules(seats=3, castle_order=True, lose_at=4, **OFFERS)):
        table = env.env(rules)
        table.reset(seed=1)
        for move in range(300):
            if not (actions := table.legal_actions()):
                break
            digest.update(repr((table.last()[0]["observation"].tolist(), actions)).encode())
            table.step(actions[move % (len(actions) - 1)])
    assert digest.hexdigest()[:16] == "1abc595655089f74"
