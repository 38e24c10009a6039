"""`arena config`"""

from pathlib import Path

import click

from arena.cli import options
from arena.cli.output import show


@click.command("config")
@options.option("--sandbox", "auto|off", "Use off only if you run no one else's bot.")
@click.option(
    "--trust",
    "folder",
    metavar="DIR",
    type=options.PATH,
    help="Let the arena.toml in this folder name programs, even outside an event.",
)
def command(sandbox: str | None, folder: Path | None) -> None:
    """Show or set your own default for --sandbox, or trust a folder's settings.

    The default applies to check, compare, review, tune and play, in every folder, and to no other
    command. On Windows and macOS, which have no sandbox, it saves you typing --sandbox off.
    """
    from arena.settings import OWN_COMMANDS, own_sandbox, save_own_sandbox
    from arena.trust import trust, trusted_list, user_file

    if folder is not None:
        trust(folder)
        show(f"The arena.toml in {folder.resolve()} may run any program as you.")
        show(f"To undo this, remove its line from {trusted_list()}.")
    if sandbox is not None:
        save_own_sandbox(sandbox)
    mode = own_sandbox()
    show(f"sandbox = {mode}, for {OWN_COMMANDS}. It is kept in {user_file()}.")
    if mode == "off":
        show("Any bot that you name there can do whatever you can on this machine.")
        show("To undo this: arena config --sandbox auto")
