"""What one bot's process may use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    move_time: float = 1.0  # seconds
    start_time: float = 10.0  # seconds
    memory: int = 512  # MiB, resident
    processes: int = 16  # threads aside
    disk: int = 64  # MiB under $TMPDIR
