"""`arena similar`"""

import click


@click.command("similar")
def command() -> None:
    """Not written yet."""
    raise click.UsageError("Not written yet.")
