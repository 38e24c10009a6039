"""`arena invite`"""

import click

from arena.cli.output import show


@click.command("invite")
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--organiser", is_flag=True, help="Make them organisers.")
@click.option("--reset", is_flag=True, help="The accounts exist: let them set a new password.")
def command(names: tuple[str, ...], organiser: bool, reset: bool) -> None:
    """Make an account for each NAME, and print the link with which its owner sets a password.

    Run it in the server's folder. Each link works once.
    """
    from arena.web import open_accounts

    with open_accounts():
        from arena.web.accounts import invite

        links = invite(names, organiser=organiser, reset=reset)
    width = max(map(len, links))
    for name, link in links.items():
        show(f"{name:<{width}}  {link}")
