"""`arena token`"""

import click

from arena.cli.output import show


@click.command("token")
@click.argument("name")
def command(name: str) -> None:
    """Print a new API token for the account NAME. Run it in the server's folder."""
    from arena.web import open_accounts

    with open_accounts():
        from arena.web.accounts import issue_token

        show(issue_token(name))
