"""`arena config`"""

import click


@click.command("config")
@click.option("--sandbox", metavar="auto|off", help="Use off only if you run no one else's bot.")
def command(sandbox: str | None) -> None:
    """Show or set your own default for --sandbox.

    It applies to check, compare and play, in every folder, and to no other command. On Windows
    and macOS, which have no sandbox, it saves you typing --sandbox off each time.
    """
    from arena.cli.output import show
    from arena.settings import own_sandbox, save_own_sandbox, user_file

    if sandbox is not None:
        save_own_sandbox(sandbox)
    mode = own_sandbox()
    show(f"sandbox = {mode}, for check, compare and play. It is kept in {user_file()}.")
    if mode == "off":
        show("Any bot that you name there can do whatever you can on this machine.")
        show("To undo this: arena config --sandbox auto")
