"""`arena submit`"""

import sys
from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.cli.output import reporting, show, warn
from arena.errors import ArenaError, UsageError


@click.command("submit")
@click.argument("source", type=options.PATH)
@options.option(
    "--to",
    "BOTS|URL",
    "The tournament's folder of bots, or the address of an event on a server.",
    required=True,
)
@options.option(
    "--token",
    "TEXT",
    "From your account on the server.",
    "the variable ARENA_TOKEN, or else it asks",
    envvar="ARENA_TOKEN",
)
@click.option(
    "--replace", is_flag=True, help="Take the place of a bot of that name, whoever it belongs to."
)
@options.rule_options
@options.limit_options
def command(source: Path, to: str, token: str | None, replace: bool, **flags: Any) -> None:
    """Check the bot SOURCE, and install it in the folder BOTS if it passes. Or upload it to a
    server, and wait for the verdict.

    An earlier version of the same name is kept in BOTS/_replaced. A failed check changes nothing.
    """
    if not to.strip().lower().startswith(("http://", "https://")):
        _install(source, Path(to), replace, flags)
    elif given := [name for name, value in (flags | {"replace": replace}).items() if value]:
        raise UsageError(f"The server decides that. Leave out --{given[0].replace('_', '-')}.")
    else:
        _upload(source, to, token or _ask_for_token())


def _ask_for_token() -> str:
    if not sys.stdin.isatty():
        raise UsageError(
            "A server needs your token. Make one on your account's page there, and put it in the "
            "variable ARENA_TOKEN or after --token."
        )
    return str(click.prompt("Your token, from your account's page", hide_input=True, err=True))


def _upload(source: Path, url: str, token: str) -> None:
    from arena.workflows.upload import upload_bot

    with reporting() as reporter:
        upload = upload_bot(source, url, token, reporter)
    for warning in upload.warnings:
        warn(warning)
    if upload.status != "accepted":
        show(upload.reason or upload.status)
        raise ArenaError("The server rejected it. Your last accepted version, if any, plays on.")
    show(f"Accepted, as version {(upload.version or '')[:12]}.")


def _install(source: Path, bots: Path, replace: bool, flags: dict[str, Any]) -> None:
    from arena.settings import load_settings
    from arena.workflows.submit import submit_bot

    with reporting() as reporter:
        settings = load_settings(flags, bots, named=[source])
        bot, check, installed = submit_bot(source, bots, settings, reporter, replace=replace)
    show(check.text)
    for warning in check.warnings:
        warn(warning)
    if installed is None:
        raise ArenaError(f"Nothing was submitted, and {bots} is unchanged. Mend the bot first.")
    if not installed.changed:
        show(f"\nThis version of {bot.name} is already there, as {installed.path}.")
        return
    show(f"\nInstalled {bot.name} as {installed.path} (version {bot.version[:12]}).")
    for old in installed.replaced:
        show(f"{old.source.name}, which it replaces, is kept in {installed.kept_in}.")
        if old.author not in (None, bot.author):
            warn(f"the {old.name} that was there is by {old.author}.")
