"""`arena serve`"""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.cli.output import say, show


@click.command("serve")
@click.argument("folder", metavar="[DIR]", type=options.PATH, default=".")
@options.option("--host", "ADDRESS", "Where to listen. 0.0.0.0 means everywhere.", "127.0.0.1")
@options.option("--port", "N", "The port to listen on. 0 takes any free one.", 8000)
@options.option("--url", "URL", "The public address, such as https://arena.example.org.")
@options.option(
    "--proxy", "ADDRESS", "With --url, where the reverse proxy connects from.", "127.0.0.1"
)
def command(folder: Path, **flags: Any) -> None:
    """Run a competition in DIR: accounts, uploads and a ladder. DIR defaults to here.

    The first start sets the folder up, and prints a link that makes you the organiser.
    """
    from arena.sandbox import require_linux
    from arena.web import require_extra

    require_linux("arena serve")
    require_extra()
    from arena.web.server import run_server

    with suppress(KeyboardInterrupt):
        run_server(folder, flags, show, say)
