"""One game that waits for a learner's next action. Both environments are built on it."""

import operator
from collections.abc import Mapping
from typing import Any, SupportsIndex

from arena.errors import UsageError
from arena.games.course import dice_seeds
from arena.games.state import Player
from arena.palace.actions import ACTION_COUNT, legal_actions
from arena.palace.adapter.state import PalaceState
from arena.palace.counting import CardCount
from arena.palace.deal import shuffled_deck
from arena.palace.game import Game, resume_game
from arena.palace.observation import observe
from arena.palace.rules import Rules
from arena.palace.view import without_offers
from arena.records import FORFEITED

NOT_RUNNING = "No game is under way. Call reset() first."


class Episode:
    """Makes the forced moves and those of `bots`, which are given by seat. Learners sit elsewhere.

    `actions` are the legal ones of the learner in `state.seat`, and empty once the game is over.
    """

    def __init__(self, rules: Rules, seed: int, bots: Mapping[int, Player]) -> None:
        self._key = str(seed).encode()  # as in `Game`, so that a seed deals the same cards
        self._bots = bots
        self.state = PalaceState(rules)
        self.actions: list[int] = []
        self._deal()
        self._advance()

    def __getnewargs__(self) -> tuple[Rules, int, Mapping[int, Player]]:
        """Compiled, it cannot be unpickled without them."""
        return self.state.rules, 0, {}

    def act(self, action: SupportsIndex | None, strict: bool) -> None:
        """An illegal action forfeits, as in a tournament, or raises if `strict`."""
        number = action if type(action) is int else _integer(action)
        if number in self.actions:
            self.state.apply(self.actions.index(number))
        elif not self.actions:
            raise UsageError(NOT_RUNNING)
        elif not 0 <= number < ACTION_COUNT:
            raise UsageError(f"There is no action {number}. Choose from 0 to {ACTION_COUNT - 1}.")
        elif strict:
            raise UsageError(f"Action {number} is not legal now. Choose from {self.actions}.")
        else:
            self.state.apply(FORFEITED)
        self._advance()

    def observation(self, seat: int) -> bytes:
        round = self.state.round
        if seat != round.seat:
            round = without_offers(round)
            round.legal = []  # its own turn may come next, but has not come yet
        return observe(round, seat, self._count, self.state.board.scores)

    def reward(self, seat: int) -> float:
        """The sides that finished behind, less those ahead, as a share of all the other sides."""
        own, sides = self.state.places[seat], self.state.rules.sides
        others = self.state.places[:sides]
        return sum((place > own) - (place < own) for place in others) / (sides - 1)

    def outcome(self) -> dict[str, Any]:
        rules, sides = self.state.rules, self.state.round.forfeited
        return {
            "places": self.state.places[:],
            "forfeited": [seat % rules.sides in sides for seat in range(rules.seats)],
        }

    def game(self) -> Game:
        round, board = self.state.round, self.state.board
        return resume_game(round.copy(), board.copy(), self._key)

    def _deal(self) -> None:
        state, rules = self.state, self.state.rules
        state.deal(shuffled_deck(rules, self._key, state.round_number + 1))
        self._count = CardCount(rules, state.round.face_up)
        self._events_counted = 0
        seeds = dice_seeds(self._key, state.round_number, rules.seats)
        for seat, bot in self._bots.items():
            bot.start_round(state, seat, seeds[seat])
        state.begin()

    def _advance(self) -> None:
        state = self.state
        while (choices := len(state.legal)) < 2 or state.seat in self._bots:
            if choices:
                state.apply(self._bots[state.seat].choose(state) if choices > 1 else 0)
                continue
            state.end_round()
            for bot in self._bots.values():
                bot.end_round(state)
            if state.places:
                break
            self._deal()
        events = state.round.events
        self._count.note(events[self._events_counted :])
        self._events_counted = len(events)
        self.actions = legal_actions(state.round)


def _integer(action: Any) -> int:
    try:
        return operator.index(action)
    except TypeError:
        problem = f"An action is a whole number from 0 to {ACTION_COUNT - 1}, not {action!r}."
        raise UsageError(problem) from None
