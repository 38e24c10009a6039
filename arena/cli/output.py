"""Results go to stdout. Progress goes to stderr: a bar on a terminal, and plain lines elsewhere."""

import json
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from time import monotonic

import click

from arena.files import write_output
from arena.text import duration, printable
from arena.workflows.progress import Progress, Reporter

SECONDS_BETWEEN_LINES = 5.0
SECONDS_BETWEEN_FRAMES = 0.1
LONGEST_SILENCE = 20.0


def show(text: str) -> None:
    click.echo(printable(text, multiline=True).encode())  # UTF-8 in any locale


def show_as(format: str, document: object, text: str) -> None:
    show(json.dumps(document) if format == "json" else text)


def headed(heading: str, lines: Iterable[str]) -> str:
    return "\n  ".join([f"{heading}:", *map(printable, lines)])


def deliver(content: bytes | Iterable[bytes], output: Path | None) -> None:
    """To the file of `--output`, whole or not at all. Without one, or for `-`, to stdout."""
    chunks = [content] if isinstance(content, bytes) else content
    if output is None or str(output) == "-":
        sys.stdout.flush()
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    else:
        write_output(output, chunks)


def say(text: str) -> None:
    # Not click's own stream, which would bypass a bar that is being drawn.
    with suppress(OSError):  # that nobody is listening is no reason to stop a run
        click.echo(printable(text, multiline=True), file=sys.stderr)


def warn(text: str) -> None:
    say(f"Warning: {text}")


@contextmanager
def reporting() -> Iterator[Reporter]:
    with ExitStack() as bars:
        display, finished = _Display(bars), threading.Event()
        threading.Thread(target=display.break_silences, args=[finished], daemon=True).start()
        try:
            yield Reporter(display.update)
        finally:
            finished.set()


class _Display:
    def __init__(self, bars: ExitStack) -> None:
        self._bars = bars
        self._on_terminal = sys.stderr.isatty()
        self._pause = SECONDS_BETWEEN_FRAMES if self._on_terminal else SECONDS_BETWEEN_LINES
        self._shown: float | None = None  # None between steps
        self._started = self._spoke = monotonic()

    def break_silences(self, finished: threading.Event) -> None:
        while not finished.wait(self._spoke + LONGEST_SILENCE - monotonic()):
            if monotonic() - self._spoke >= LONGEST_SILENCE:
                self._spoke = monotonic()
                say(f"Still working, after {duration(self._spoke - self._started)}.")

    def update(self, news: Progress) -> None:
        if news.kind != "step":
            self._spoke = monotonic()
            say(str(news))
            return
        if self._shown is None:
            self._shown = monotonic()
            if self._on_terminal:
                self._open_bar(news)
        if news.finished or monotonic() - self._shown >= self._pause:
            self._spoke = monotonic()
            self._shown = None if news.finished else self._spoke
            if self._on_terminal:
                self._draw(news)
            else:
                say(str(news))

    def _open_bar(self, news: Progress) -> None:
        from rich import progress
        from rich.console import Console

        columns = news.text, progress.BarColumn(), "{task.description}"
        bar = progress.Progress(*columns, console=Console(stderr=True), redirect_stdout=False)
        self._bar = self._bars.enter_context(bar)
        self._task = bar.add_task(f"0/{news.total:,} {news.unit}", total=news.total)

    def _draw(self, news: Progress) -> None:
        text = f"{news.done:,}/{news.total:,} {news.unit}, {news.outlook}"
        self._bar.update(self._task, completed=news.done, description=text, refresh=True)
        if news.finished:
            self._bars.close()
