"""Text for the terminal: in colour there, and plain anywhere else."""

import io
import sys
from collections.abc import Callable
from typing import TextIO

from rich.console import Console
from rich.text import Text

from arena.text import printable


class Screen:
    """Everything goes out as `Text`, so that no bot's name is ever read as markup."""

    def __init__(self, file: TextIO | None = None) -> None:
        if file is None and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # a name that the locale cannot spell
        self.console = Console(
            highlight=False,
            file=file,
            force_jupyter=False if file else None,
            # Rich takes a pipe on Windows for an old console, which is a column narrower.
            legacy_windows=None if file is None and sys.stdout.isatty() else False,
        )

    def say(self, text: str | Text = "", style: str = "", end: str = "\n") -> None:
        self.console.print(Text.assemble(text, style=style), end=end, soft_wrap=True)

    def ask(self, question: str, read_line: Callable[[], str]) -> str:
        self.say(question, "bold cyan")
        self.say("> ", end="")
        typed = read_line()
        if not (sys.stdin.isatty() and sys.stdout.isatty()):  # a terminal has shown it already
            self.say(printable(typed))
        return typed
