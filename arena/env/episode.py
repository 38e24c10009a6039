"""One game that waits for a learner's next action. Both environments are built on it."""

import operator
from collections.abc import Mapping
from typing import Any, SupportsIndex

from arena.bot.actions import ACTION_COUNT, legal_actions
from arena.bot.counting import CardCount
from arena.bot.observation import observe
from arena.errors import UsageError
from arena.palace.deal import deal_out, dice_seeds, shuffled_deck
from arena.palace.game import Game, resume_game
from arena.palace.round import Round
from arena.palace.rules import Rules
from arena.palace.scoring import Scoreboard
from arena.palace.view import without_offers
from arena.records import FORFEITED
from arena.referee.game import Player

NOT_RUNNING = "No game is under way. Call reset() first."


class Episode:
    """Makes the forced moves and those of `bots`, which are given by seat. Learners sit elsewhere.

    `actions` are the legal ones of the learner in `state.seat`, and empty once the game is over.
    """

    def __init__(self, rules: Rules, seed: int, bots: Mapping[int, Player]) -> None:
        self._key = str(seed).encode()  # as in `Game`, so that a seed deals the same cards
        self._bots = bots
        self.board = Scoreboard(rules)
        self.actions: list[int] = []
        self._deal()
        self._advance()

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
            self.state.forfeit()
        self._advance()

    def observation(self, seat: int) -> bytes:
        state = self.state
        if seat != state.seat:
            state = without_offers(state)
            state.legal = []  # its own turn may come next, but has not come yet
        return observe(state, seat, self._count, self.board.scores)

    def reward(self, seat: int) -> float:
        """The sides that finished behind, less those ahead, as a share of all the other sides."""
        own, sides = self.board.places[seat], self.board.rules.sides
        others = self.board.places[:sides]
        return sum((place > own) - (place < own) for place in others) / (sides - 1)

    def outcome(self) -> dict[str, Any]:
        rules, sides = self.board.rules, self.state.forfeited
        return {
            "places": self.board.places[:],
            "forfeited": [seat % rules.sides in sides for seat in range(rules.seats)],
        }

    def game(self) -> Game:
        return resume_game(self.state.copy(), self.board.copy(), self._key)

    def _deal(self) -> None:
        board, rules = self.board, self.board.rules
        deck = shuffled_deck(rules, self._key, board.round_number)
        self.state = state = Round(rules, deal_out(rules, deck, board.first))
        self._count, self._events_counted = CardCount(rules, state.face_up), 0
        seeds = dice_seeds(self._key, board.round_number, rules.seats)
        for seat, bot in self._bots.items():
            bot.start_round(state, board, seat, seeds[seat])
        state.begin()

    def _advance(self) -> None:
        state = self.state
        while (choices := len(state.legal)) < 2 or state.seat in self._bots:
            if choices:
                index = self._bots[state.seat].choose(state) if choices > 1 else 0
                if index == FORFEITED:
                    state.forfeit()
                else:
                    state.apply(index)
                continue
            self.board.record(state.places, state.gone_out, state.forfeited)
            for bot in self._bots.values():
                bot.end_round(state, self.board)
            if self.board.places:
                break
            self._deal()
            state = self.state
        self._count.note(state.events[self._events_counted :])
        self._events_counted = len(state.events)
        self.actions = legal_actions(state)


def _integer(action: Any) -> int:
    try:
        return operator.index(action)
    except TypeError:
        problem = f"An action is a whole number from 0 to {ACTION_COUNT - 1}, not {action!r}."
        raise UsageError(problem) from None
