"""A seat at which a coach overrules a bot in one kind of decision. Both see only that seat."""

from typing import Any

from arena.games.analyst import Analyst
from arena.games.state import GameState, Player
from arena.records import FORFEITED, Difference, Topic

COACHS_FAULT = Topic("fault", "", "")


class CoachedPlayer:
    """Adds to `differences` each move that is overruled. With no `topic` the coach only watches,
    and then every move that it would have changed is added.
    """

    def __init__(
        self,
        bot: Player,
        coach: Player,
        topic: Topic | None,
        analyst: Analyst[Any],
        differences: list[Difference],
    ) -> None:
        self._bot, self._coach, self._topic = bot, coach, topic
        self._analyst, self._differences = analyst, differences
        self._seat = self._told = 0  # the events that had passed when the coach was last asked

    def start_round(self, state: GameState, seat: int, seed: int) -> None:
        self._seat, self._told = seat, 0
        self._bot.start_round(state, seat, seed)
        self._coach.start_round(state, seat, seed)

    def choose(self, state: GameState) -> int:
        own, topic = self._bot.choose(state), self._topic  # the bot misses no turn
        if own == FORFEITED:
            return own
        stage, difference = self._analyst.stage(state), self._analyst.difference
        is_all = topic is None or topic == stage
        # A strong coach is slow, so it is asked only where its answer can matter.
        others = (difference(state, own, other) for other in range(state.choices) if other != own)
        if not (any(others) if is_all else topic in others):
            return own
        state.told[self._seat], self._told = self._told, state.events_so_far()
        better = self._coach.choose(state)
        if better == own:
            return own
        found = COACHS_FAULT if better == FORFEITED else difference(state, own, better)
        if not found or not (is_all or found in (topic, COACHS_FAULT)):
            return own
        where = state.round_number, len(state.moves), self._seat
        self._differences.append(Difference(found, stage, *where, own, better))
        return better if topic or better == FORFEITED else own

    def end_round(self, state: GameState) -> None:
        self._bot.end_round(state)
        state.told[self._seat] = self._told
        self._coach.end_round(state)
