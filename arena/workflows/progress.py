"""How a workflow says what it is doing. Whoever called it decides what to show."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from time import monotonic
from typing import Literal

from arena.text import duration


@dataclass(frozen=True)
class Progress:
    """One piece of news. `str` gives it in words."""

    kind: Literal["note", "warning", "step"]
    text: str  # for a step, what is being done: Building, Playing, ...
    done: int = 0
    total: int = 0
    unit: str = ""
    outlook: str = ""
    finished: bool = False  # whether this is the last news of its step

    def __str__(self) -> str:
        if self.kind == "step":
            return f"{self.text}: {self.done:,} of {self.total:,} {self.unit}, {self.outlook}"
        return f"Warning: {self.text}" if self.kind == "warning" else self.text


OnProgress = Callable[[Progress], object]


class Reporter:
    def __init__(self, on_progress: OnProgress | None = None) -> None:
        self.send: OnProgress = on_progress or (lambda _: None)
        self.started = monotonic()  # a deadline counts from here

    def note(self, text: str) -> None:
        self.send(Progress("note", text))

    def warn(self, text: str) -> None:
        self.send(Progress("warning", text))

    def plan(self, rows: Mapping[str, object]) -> None:
        """A line for each title. Rows with nothing to say are left out."""
        self.note("\n".join(f"{title:<9} {text}" for title, text in rows.items() if text))


class Step:
    """A part of the work that can be counted."""

    def __init__(self, reporter: Reporter, title: str, total: int, unit: str) -> None:
        self.done = 0
        self._reporter, self._title, self._total, self._unit = reporter, title, total, unit
        self._started = monotonic()
        if total:
            self.report("starting")

    def advance(self, count: int = 1) -> None:
        self.done += count
        if self.done >= self._total:
            self.finish()
        else:
            left = (monotonic() - self._started) * (self._total - self.done) / max(self.done, 1)
            self.report(f"ETA {duration(left)}")

    def finish(self) -> None:
        self.done = self._total
        self.report(f"done in {duration(monotonic() - self._started)}", finished=True)

    def report(self, outlook: str, *, finished: bool = False) -> None:
        counts = self.done, self._total, self._unit
        self._reporter.send(Progress("step", self._title, *counts, outlook, finished))
