"""What one bot's process may use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    move_time: float = 1.0  # seconds
    start_time: float = 10.0  # seconds
    memory: int = 512  # MiB, resident
    processes: int = 16  # threads aside
    disk: int = 64  # MiB under $TMPDIR

    def describe(self) -> str:
        return (
            f"{self.move_time:g} s a move, {self.start_time:g} s to start, {self.memory} MiB of "
            f"memory, {self.processes} processes, {self.disk} MiB of disk"
        )
