"""`arena init`"""

from pathlib import Path

import click


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path), required=False)
@click.option(
    "--github",
    is_flag=True,
    help="Add a workflow that checks pull requests and publishes a ladder. DIR defaults to here.",
)
def command(folder: Path | None, github: bool) -> None:
    """Make DIR/arena.toml, and DIR/bots with the reference bots. Overwrites nothing."""
    import shlex

    from arena.text import printable
    from arena.workflows.init import own_source, set_up_club

    if folder is None and not github:
        raise click.UsageError("Name the folder to make, as in: arena init club")
    folder, source = folder or Path(), own_source() if github else None
    for path, is_new in set_up_club(folder, source):
        click.echo(printable(f"{'Made' if is_new else 'Kept'} {path}"))
    if not github:
        click.echo(printable(f"Next: arena tournament {shlex.quote(str(folder / 'bots'))}"))
        return
    click.echo(
        "Next, in the repository's settings on GitHub (see docs/github.md):\n"
        "  Pages: choose GitHub Actions as the source.\n"
        "  Secret ARENA_RESULTS_KEY: the output of `openssl rand -hex 32`. Keep a copy."
    )
    if not source:
        click.echo("  Variable ARENA_SOURCE: where pip finds arena, as git+https://HOST/arena.git")
