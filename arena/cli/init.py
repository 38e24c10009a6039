"""`arena init`"""

import os
from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.cli.output import say, show, warn
from arena.errors import ArenaError, UsageError
from arena.tables import table
from arena.text import shell_word


@click.command("init")
@click.argument("folder", metavar="DIR", type=options.PATH, required=False)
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
@options.path(
    "--like",
    "OTHER",
    "Begin with that event's settings and roster, but not its seed, deadline, column, "
    "extensions, marks, bots or results.",
)
@options.rule_options
def command(
    folder: Path | None, github: bool, course: bool, like: Path | None, **flags: Any
) -> None:
    """Make DIR/arena.toml, and DIR/bots with the reference bots. Overwrites nothing of yours.

    The rule flags go into arena.toml, and a game's file is copied beside it.
    """
    from arena.settings import load_settings
    from arena.workflows.event import settings_of
    from arena.workflows.init import own_source, set_up_class, set_up_club, start_like

    if github and course:
        raise click.UsageError("Choose --class or --github: a ladder on GitHub is public.")
    if folder is None and not (github or course):
        raise click.UsageError("Name the folder to make, as in: arena init club")
    folder, source = folder or Path(), own_source() if github else None
    if any(flags.values()) and not flags["rules"] and like:
        raise UsageError("With --like, give --rules too, or change the new arena.toml afterwards.")
    rules = load_settings(flags, path=Path(os.devnull)).rules if any(flags.values()) else None
    changes: dict[Path, str] = {}
    if like is not None:
        other = settings_of(like)
        course = course or (not github and (bool(other.grading) or (like / "handout").is_dir()))
        changes = dict(start_like(folder, other, rules))
        if not changes:
            say(f"{folder} has settings already, so --like changes none.")
    made = set_up_class(folder, rules) if course else set_up_club(folder, source, rules)
    for path, change in made:
        changes.setdefault(path, change)
    for path, change in changes.items():
        if change == "Edited":
            show(f"Kept {path}, though you changed arena's part. Merge the next in.")
        else:
            show(f"{change} {path}")
    if course:
        _show_earnings(folder)
        wheel = "" if own_source() else ", with arena's wheel in it (see docs/README.md)"
        show(
            f"Next: edit {folder / 'arena.toml'}, and run `arena init --class` there. "
            f"Then give the students {folder / 'handout'}{wheel}."
        )
    elif github:
        click.echo(
            "Next, in the repository's settings on GitHub (see docs/github.md):\n"
            "  Pages: choose GitHub Actions as the source.\n"
            "  Secret ARENA_RESULTS_KEY: the output of `openssl rand -hex 32`. Keep a copy."
        )
        if not source:
            show("  Variable ARENA_SOURCE: where pip finds arena, as git+https://HOST/arena.git")
    elif len(list((folder / "bots").iterdir())) < 2:
        show(f"Next, in {folder}: `arena new bots/mybot`, and then `arena tournament`.")
    else:
        show(f"Next: arena tournament {shell_word(folder / 'bots')}")


def _show_earnings(folder: Path) -> None:
    from arena.workflows.event import settings_of
    from arena.workflows.preview import earnings

    say("Grading the starter and the shipped bots, to show you the scale. Ctrl-C skips this.")
    try:
        earned = earnings(settings_of(folder))
    except ArenaError as error:  # such as a baseline that is yet to be written
        warn(f"they cannot be graded here yet. {error}")
        return
    rows = [
        (grade.name, f"{grade.score:.0%}", f"{share:.0%}", f"{low:.0%} to {high:.0%}", grade.deals)
        for grade, share, low, high in earned
    ]
    headings = "Bot", "Score", "Would earn", "95% interval", "Deals"
    show(f"\n{table(headings, rows, left=['Bot'])}\n")
