import pickle
import random

import pytest
from msgspec.structs import replace

from arena.games.course import play_game
from arena.games.replay import replay
from arena.palace.adapter.ruleset import Palace
from arena.records import FORFEITED, Fault, GameRecord, ReplayError
from tests.palace.games import palace
from tests.palace.mixes import pick_move, random_rules


class RandomPlayer:
    """Sits at every seat, forfeits now and then, and notes what it saw."""

    def __init__(self, seed, forfeit_rate):
        self.rng, self.forfeit_rate = random.Random(seed), forfeit_rate
        self.faults, self.hands, self.scores = [], [], {}

    def start_round(self, *_):
        pass

    def end_round(self, state):
        self.events = state.round.events
        self.scores[state.round_number] = state.board.scores

    def choose(self, state):
        self.hands.append(state.round.hands[:])
        if self.rng.random() >= self.forfeit_rate:
            return pick_move(self.rng, state.legal)
        self.faults.append(Fault(state.seat, "crash", "exited"))
        return FORFEITED


def random_game(rules, seed, forfeit_rate=0.005):
    player = RandomPlayer(seed, forfeit_rate)
    rounds, ending = play_game(rules, b"%d" % seed, [player] * rules.seats)
    return GameRecord(tuple(range(rules.sides)), ending.places, player.faults, rounds), player


def test_a_replay_passes_through_the_states_of_the_game():
    for seed in range(30):
        rules = Palace(random_rules(random.Random(seed)))
        game, player = random_game(rules, seed)
        state, hands, scores = rules.new_game(), [], []
        for _, moves in replay(state, game, "g"):
            assert state.round.phase == "deal"
            hands += [state.round.hands[:] for _ in moves if len(state.legal) > 1]
            scores.append(state.board.scores)
        assert (hands, scores) == (player.hands, list(player.scores.values()))
        list(replay(skipping := rules.new_game(), game, "g"))
        assert skipping.places == game.places


def in_round_2(**changes):
    def damage(game):
        old = game.rounds[1]
        game.rounds[1] = replace(old, **{k: f(getattr(old, k)) for k, f in changes.items()})

    return damage


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (in_round_2(moves=lambda moves: [moves[0], 999]), "move 2 of round 2 is not legal"),
        (in_round_2(moves=lambda moves: [-2]), "move 1 of round 2 is not legal"),
        (in_round_2(moves=lambda moves: [*moves, FORFEITED]), "after the round has ended"),
        (in_round_2(moves=lambda moves: moves[:-1]), "moves of round 2 stop before it ends"),
        (in_round_2(deck=lambda deck: deck[:5]), "deal of round 2"),
        (in_round_2(deck=lambda deck: b"\xff" + deck[1:]), "deal of round 2"),
        (in_round_2(deck=lambda deck: b"\x00" + deck[1:]), "deal of round 2"),
        (in_round_2(deck=lambda deck: deck.replace(b"\x02", b"\x03", 1)), "deal of round 2"),
        (in_round_2(deck=lambda deck: deck.replace(b"\x03", b"\x02" * 16, 1)), "deal of round 2"),
        (in_round_2(first=lambda first: 9), "deal of round 2"),
        (in_round_2(places=lambda places: [9, 9]), "places of round 2 should be"),
        (in_round_2(stalled=lambda stalled: not stalled), "stall of round 2 should be"),
        (lambda game: game.rounds.append(game.rounds[0]), "a round after its end"),
        (lambda game: game.rounds.clear(), "rounds stop before it ends"),
        (lambda game: game.places.append(9), "stored places should be"),
        (lambda game: game.faults.append(Fault(7, "crash", "")), "seats at fault should be"),
    ],
)
def test_a_damaged_record_is_refused(damage, problem):
    rules = palace(lose_at=4)
    game, _ = random_game(rules, 1, forfeit_rate=0)
    damage(game)
    with pytest.raises(ReplayError, match=f"^Game abc-0-1: .*{problem}.*arena verify") as caught:
        list(replay(rules.new_game(), game, "abc-0-1"))
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
