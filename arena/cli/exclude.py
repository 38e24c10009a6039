"""`arena exclude`"""

import click


@click.command("exclude")
def command() -> None:
    """Not written yet."""
    raise click.UsageError("Not written yet.")
