"""A bot's own clock, since no message says how much time is left."""

from collections.abc import Mapping
from time import monotonic, process_time
from typing import Any


class Clock:
    """Counts as the referee does, but also counts waiting for a busy machine, so it errs early."""

    def __init__(self) -> None:
        self.move_time = 1.0
        self.game_time: float | None = None
        self._round = 0.0  # seconds on the finished moves of this round
        self._asked = monotonic()
        self._cpu_at_answer = process_time()

    def observe(self, message: Mapping[str, Any]) -> None:
        self._asked = monotonic()
        if message["type"] == "hello":
            self.move_time = message.get("move_time", self.move_time)
            self.game_time = message.get("game_time")
        elif message["type"] == "start":
            self._round = 0.0

    def end_move(self) -> None:
        self._round += self._this_move()
        self._cpu_at_answer = process_time()

    def game_time_left(self) -> float | None:
        if self.game_time is None:
            return None
        return max(self.game_time - self._round - self._this_move(), 0.0)

    def _this_move(self) -> float:
        return max(monotonic() - self._asked, process_time() - self._cpu_at_answer)
