"""The `arena` command. A subcommand's module is imported only when it runs."""

import gc
import io
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from arena.errors import ArenaError
from arena.version import VERSION

SECTIONS = {
    "Run a tournament": {
        "init": "Make a folder with arena.toml and the reference bots.",
        "doctor": "Test the sandbox and list the toolchains.",
        "rules": "List the rule settings, or print a rule sheet.",
        "tournament": "Play a folder of bots against each other and rate them.",
        "final": "Settle the top places with fresh deals.",
        "exclude": "Exclude or disqualify a bot, or undo that.",
    },
    "Host a competition": {
        "serve": "Run a web site with accounts, uploads and a ladder.",
        "invite": "Make accounts on a server, and print their links.",
        "token": "Print an API token for an account on a server.",
        "backup": "Copy a server, even while it runs.",
    },
    "Grade a class": {
        "import": "Turn a course system's download into a folder of bots.",
        "grade": "Score every bot against baselines, on the same deals.",
        "gradebook": "Fill in a downloaded gradebook.",
        "similar": "List pairs of bots that are much alike.",
    },
    "Read the results": {
        "leaderboard": "Print the ratings.",
        "history": "Print the standings that each run left.",
        "games": "Find stored games by bot, result or fault.",
        "replay": "Tell a stored game move by move.",
        "export": "Write every game as a line of JSON.",
        "verify": "Replay every stored game and check the leaderboard.",
        "publish": "Write the results as a static web site.",
    },
    "Write a bot": {
        "new": "Start a bot from a working template.",
        "check": "Play a bot and explain its mistakes.",
        "compare": "Find out which of two bots is stronger.",
        "review": "Find out why a bot loses, with the help of a coach.",
        "tune": "Find the best values for a bot's settings.",
        "play": "Play against bots yourself.",
        "config": "Show or set your own default for --sandbox.",
        "submit": "Hand a bot in to a bots folder or a server.",
    },
}
YOUNG_OBJECTS = 100_000  # before a search for cycles: more than the imports make
INTERRUPTED = 130


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for commands in SECTIONS.values() for name in commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"arena.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), text) for name, text in commands.items()])


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="arena")
def cli() -> None:
    """Run tournaments between bots that play Palace, or any turn-based game."""


def main() -> NoReturn:
    # The fit's matrices are small: a pool of BLAS threads costs more to start than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(YOUNG_OBJECTS)
    _even_out_the_start()
    try:
        # On Windows, click would otherwise rewrite a seed or a name that holds *, ~, $ or %.
        status = cli.main(prog_name="arena", standalone_mode=False, windows_expand_args=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except (click.Abort, KeyboardInterrupt):
        _leave_at_once(INTERRUPTED)
    except ArenaError as error:
        status = _report(str(error), error.exit_status)
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        status = _report(f"{error.strerror or error}{where}. Put that right and run again.", 1)
        with suppress(OSError):
            sys.stdout.close()  # or Python would try once more to write what is left, and complain
    gc.freeze()  # or Python looks through every object for cycles, just to leave
    sys.exit(status)


def _even_out_the_start() -> None:
    """So that no result depends on the locale, or on how the command was started or stopped."""
    if sys.getfilesystemencoding() != "utf-8":  # then an accented name could not be a file's
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # closed, so the next file to open would take its place
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    if isinstance(raw := getattr(sys.stdout, "buffer", None), io.RawIOBase):
        # Under PYTHONUNBUFFERED, the rest of a short write would be dropped without an error.
        buffered = open(raw.fileno(), "wb", closefd=False)  # noqa: SIM115
        sys.stdout = io.TextIOWrapper(buffered, sys.stdout.encoding, line_buffering=True)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for stream in (sys.stdout, sys.stderr):  # the same bytes as elsewhere, in a file or a pipe
        if sys.platform == "win32" and isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, signal.SIGTERM)
        if signal.getsignal(number) == signal.SIG_DFL:  # and not ignored, as under nohup
            signal.signal(number, signal.default_int_handler)  # to tidy up, as after Ctrl-C


def _leave_at_once(status: int) -> NoReturn:
    """`sys.exit` would wait for the threads that are building bots. The sandbox ends those."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)


def _report(message: str, status: int) -> int:
    from arena.text import printable

    click.echo(f"Error: {printable(message, multiline=True)}", err=True)
    return status
