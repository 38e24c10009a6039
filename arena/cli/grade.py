"""`arena grade`"""

import click


@click.command("grade")
def command() -> None:
    """Not written yet."""
    raise click.UsageError("Not written yet.")
