"""`arena backup`"""

import time
from pathlib import Path

import click

from arena.cli import options
from arena.cli.output import reporting, show


@click.command("backup")
@click.argument("target", required=False, type=options.PATH)
def command(target: Path | None) -> None:
    """Copy the server in this folder, running or not, to the new folder or archive TARGET.

    A name that ends in .tar.gz or .zip gets an archive, and so does no name. To restore it, unpack
    it if need be and run `arena serve` in the copy. It holds every secret, so keep it private.
    """
    from arena.web.backup import back_up
    from arena.web.folder import ServerFolder

    target = target or Path(time.strftime("backup-%Y%m%dT%H%M%SZ.tar.gz", time.gmtime()))
    with reporting():
        back_up(ServerFolder.existing(Path()), target)
    show(str(target))
