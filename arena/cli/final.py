"""`arena final`"""

import click


@click.command("final")
def command() -> None:
    """Not written yet."""
    raise click.UsageError("Not written yet.")
