"""`arena gradebook`"""

import click


@click.command("gradebook")
def command() -> None:
    """Not written yet."""
    raise click.UsageError("Not written yet.")
