"""Progress and warnings, on stderr: a bar on a terminal, and plain lines anywhere else."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from time import monotonic

import click

from arena.text import printable

SECONDS_BETWEEN_LINES = 5.0
SECONDS_BETWEEN_FRAMES = 0.1


def say(text: str) -> None:
    # Not click's own stream, which would bypass a bar that is being drawn.
    click.echo(printable(text, multiline=True), file=sys.stderr)


def aligned(rows: Mapping[str, object]) -> str:
    """A plan, as a line for each title. Rows with nothing to say are left out."""
    return "\n".join(f"{title:<9} {text}" for title, text in rows.items() if text)


def warn(text: str) -> None:
    say(f"Warning: {text}")


def duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"


class Progress:
    """Plain lines."""

    pause = SECONDS_BETWEEN_LINES

    def __init__(self, title: str, total: int, unit: str) -> None:
        self.title, self.total, self.unit = title, total, unit
        self.done = 0
        self._started = self._shown = monotonic()

    @property
    def seconds_left(self) -> float:
        return (monotonic() - self._started) * (self.total - self.done) / max(self.done, 1)

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        now = monotonic()
        if self.done >= self.total:
            self.show(f"done in {duration(now - self._started)}")
        elif now - self._shown >= self.pause:
            self._shown = now
            self.show(f"ETA {duration(self.seconds_left)}")

    def show(self, outlook: str) -> None:
        say(f"{self.title}: {self.done:,} of {self.total:,} {self.unit}, {outlook}")


class _Bar(Progress):
    pause = SECONDS_BETWEEN_FRAMES

    def __init__(self, title: str, total: int, unit: str) -> None:
        from rich import progress
        from rich.console import Console

        super().__init__(title, total, unit)
        # No thread to refresh it: workers are forked while it shows.
        self.display = progress.Progress(
            title,
            progress.BarColumn(),
            "{task.description}",
            console=Console(stderr=True),
            auto_refresh=False,
            redirect_stdout=False,
        )
        self._task = self.display.add_task(f"0/{total:,} {unit}", total=total)

    def show(self, outlook: str) -> None:
        text = f"{self.done:,}/{self.total:,} {self.unit}, {outlook}"
        self.display.update(self._task, completed=self.done, description=text, refresh=True)


@contextmanager
def progress(title: str, total: int, unit: str) -> Iterator[Progress]:
    if sys.stderr.isatty() and total:
        bar = _Bar(title, total, unit)
        with bar.display:
            yield bar
    else:
        yield Progress(title, total, unit)
