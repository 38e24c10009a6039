"""`arena import`"""

import click


@click.command("import")
def command() -> None:
    """Not written yet."""
    raise click.UsageError("Not written yet.")
