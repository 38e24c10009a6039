"""Tells a program that sleeps from one that waits for a core, where the system will not say."""

from collections import deque
from time import monotonic

import psutil

WINDOW = 0.05  # seconds: three ticks of the clock by which Windows counts CPU time
PATIENCE = 2.0  # seconds that a busy machine excuses of one answer
_WORKING_SHARE = 0.1  # of a core. Less is a sleeper that wakes now and then
_IDLE_SHARE = 0.5


class WaitEstimate:
    """A program that is getting CPU time is working, and the rest of its time is a wait for a core.

    One that gets none is asleep if a core is idle. If none is, the doubt goes to the program.
    """

    def __init__(self) -> None:
        self.seconds = 0.0
        self._readings = deque([(monotonic(), 0.0, idle_seconds())])
        self._worked_at = 0.0

    def update(self, cpu: float, asked: float | None) -> bool:
        """Whether it seems runnable. `asked` is since when it has owed an answer, if it does."""
        readings, now, idle = self._readings, monotonic(), idle_seconds()
        last_time, last_cpu, _ = readings[-1]
        while len(readings) > 1 and now - readings[1][0] >= WINDOW:
            readings.popleft()
        then, cpu_then, idle_then = readings[0]
        readings.append((now, cpu, idle))

        if runnable := cpu - cpu_then > _WORKING_SHARE * (now - then):
            self._worked_at = now
        elif asked is not None and idle - idle_then <= _IDLE_SHARE * (now - then):
            runnable = now - max(asked, self._worked_at) < PATIENCE
        if runnable:
            self.seconds += max(now - last_time - (cpu - last_cpu), 0.0)
        return runnable


def idle_seconds() -> float:
    """Of all the machine's cores together."""
    return float(psutil.cpu_times().idle)
