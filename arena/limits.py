"""What one bot's process may use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    move_time: float = 1.0  # seconds
    start_time: float = 10.0  # seconds
    memory: int = 512  # MiB, resident
    processes: int = 16  # threads aside
    disk: int = 64  # MiB under $TMPDIR
    game_time: float | None = None  # seconds for all of a bot's moves in one round

    def describe(self) -> str:
        a_round = f", {self.game_time:g} s a round" if self.game_time else ""
        return (
            f"{self.move_time:g} s a move{a_round}, {self.start_time:g} s to start, "
            f"{self.memory} MiB of memory, {self.processes} processes, {self.disk} MiB of disk"
        )
