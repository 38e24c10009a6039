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
@click.option(
    "--class",
    "course",
    is_flag=True,
    help="Write a course's settings and the students' handout. Run it again to bring the handout "
    "up to date. DIR defaults to here.",
)
def command(folder: Path | None, github: bool, course: bool) -> None:
    """Make DIR/arena.toml, and DIR/bots with the reference bots. Overwrites nothing of yours."""
    from arena.text import printable, shell_word
    from arena.workflows.init import own_source, set_up_class, set_up_club

    if github and course:
        raise click.UsageError("Choose --class or --github: a ladder on GitHub is public.")
    if folder is None and not (github or course):
        raise click.UsageError("Name the folder to make, as in: arena init club")
    folder, source = folder or Path(), own_source() if github else None
    for path, change in set_up_class(folder) if course else set_up_club(folder, source):
        if change == "Edited":
            click.echo(
                printable(f"Kept {path}, though you changed arena's part. Merge the next in.")
            )
        else:
            click.echo(printable(f"{change} {path}"))
    if course:
        wheel = "" if own_source() else ", with arena's wheel in it (see docs/organiser-guide.md)"
        click.echo(
            printable(f"Next: edit {folder / 'arena.toml'} and run this again. ")
            + printable(f"Then give the students {folder / 'handout'}{wheel}.")
        )
        return
    if not github:
        click.echo(printable(f"Next: arena tournament {shell_word(folder / 'bots')}"))
        return
    click.echo(
        "Next, in the repository's settings on GitHub (see docs/github.md):\n"
        "  Pages: choose GitHub Actions as the source.\n"
        "  Secret ARENA_RESULTS_KEY: the output of `openssl rand -hex 32`. Keep a copy."
    )
    if not source:
        click.echo("  Variable ARENA_SOURCE: where pip finds arena, as git+https://HOST/arena.git")
