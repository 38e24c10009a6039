"""One game that waits for a learner's next action. All the environments are built on it."""

import operator
from collections.abc import Mapping
from typing import Any, Final, SupportsIndex

from arena.errors import UsageError
from arena.games.course import dice_seeds
from arena.games.state import Player
from arena.palace.actions import ACTION_COUNT, legal_actions
from arena.palace.adapter.state import PalaceState
from arena.palace.counting import CardCount
from arena.palace.deal import shuffled_deck
from arena.palace.game import Game, resume_game
from arena.palace.observation import OBSERVATION_SIZE, observe
from arena.palace.rules import Rules
from arena.palace.view import without_offers
from arena.records import FORFEITED

NOT_RUNNING = "No game is under way. Call reset() first."
_EVENTS_KEPT: Final = 3  # emptying the list at every step would take a new one each time


class Episode:
    """Makes the forced moves and those of `bots`, which are given by seat. Learners sit elsewhere.

    `seat` is the learner that is to move, and `actions` are its legal ones. Once the game is over
    there are none, and `seat` is the learner that moved last.
    """

    def __init__(self, rules: Rules, seed: int, bots: Mapping[int, Player]) -> None:
        self._key = str(seed).encode()  # as in `Game`, so that a seed deals the same cards
        self._bots, self._has_bots = dict(bots), bool(bots)
        self.state = PalaceState(rules)
        self.seat = 0
        self.actions: list[int] = []
        self._events_counted = 0
        self._deal()
        self._advance()

    def __getnewargs__(self) -> tuple[Rules, int, Mapping[int, Player]]:
        """Compiled, it cannot be unpickled without them."""
        return self.state.rules, 0, {}

    def act(self, action: SupportsIndex | None, strict: bool) -> None:
        self.apply(self.index_of(action, strict))

    def index_of(self, action: SupportsIndex | None, strict: bool) -> int:
        """An illegal action forfeits, as in a tournament, or raises if `strict`."""
        number = action if isinstance(action, int) else _integer(action)
        for index, legal in enumerate(self.actions):
            if legal == number:
                return index
        if not self.actions:
            raise UsageError(NOT_RUNNING)
        if not 0 <= number < ACTION_COUNT:
            raise UsageError(f"There is no action {number}. Choose from 0 to {ACTION_COUNT - 1}.")
        if strict:
            raise UsageError(f"Action {number} is not legal now. Choose from {self.actions}.")
        return FORFEITED

    def apply(self, index: int) -> None:
        self.state.apply(index)
        self._advance()

    def forget_events(self) -> None:
        """Keeping them costs a tenth of a step, and only bots and `game` would miss them."""
        if self._events_counted > _EVENTS_KEPT and not self._has_bots:
            self.state.round.events.clear()
            self._events_counted = 0

    def observation(self, seat: int) -> bytearray:
        row = bytearray(OBSERVATION_SIZE)
        self.write_observation(seat, row, 0)
        return row

    def write_observation(self, seat: int, row: bytearray, at: int) -> None:
        round = self.state.round
        if seat != round.seat:
            round = without_offers(round)
            round.offer_only([])  # its own turn may come next, but has not come yet
        observe(round, seat, self._count, self.state.board.scores, row, at)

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
        self._count, self._events_counted = CardCount(rules, state.round.face_up), 0
        if self._has_bots:
            seeds = dice_seeds(self._key, state.round_number, rules.seats)
            for seat, bot in self._bots.items():
                bot.start_round(state, seat, seeds[seat])
        state.begin()

    def _advance(self) -> None:
        state = self.state
        while (choices := state.choices) < 2 or (self._has_bots and state.seat in self._bots):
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
        self._count.note(events, self._events_counted)
        self._events_counted = len(events)
        self.actions = legal_actions(state.round)
        if self.actions:
            self.seat = state.seat


def _integer(action: Any) -> int:
    try:
        return operator.index(action)
    except TypeError:
        problem = f"An action is a whole number from 0 to {ACTION_COUNT - 1}, not {action!r}."
        raise UsageError(problem) from None
