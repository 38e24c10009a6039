"""`arena init`"""

from pathlib import Path

import click


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Make DIR/arena.toml, and DIR/bots with the reference bots. Overwrites nothing."""
    import shlex

    from arena.club import set_up_club
    from arena.text import printable

    for path, is_new in set_up_club(folder):
        click.echo(printable(f"{'Made' if is_new else 'Kept'} {path}"))
    click.echo(printable(f"Next: arena tournament {shlex.quote(str(folder / 'bots'))}"))
