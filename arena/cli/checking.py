"""The course of a check, for `arena check` and `arena submit`."""

import os
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from arena.builds import Languages, build
from arena.cli.progress import aligned, say, warn
from arena.cli.venue import conditions_of, languages_of
from arena.errors import UsageError
from arena.feedback.diagnose import short_log
from arena.feedback.stored import StoredSeat, stored_seat
from arena.feedback.trial import possible_decisions, rehearse, spar
from arena.feedback.usage import close_calls
from arena.feedback.verdict import judged, unbuilt
from arena.palace.rules import describe_rules
from arena.referee.table import Conditions
from arena.settings import Settings, load_settings
from arena.store import open_results
from arena.submissions import Submission, read_submission
from arena.submissions.filetypes import is_set_aside
from arena.text import printable
from arena.tournament.cores import on_one_core


def run_check(path: Path, flags: Mapping[str, Any], game: str | None, save: Path | None) -> bool:
    if game is None and flags["results"]:
        raise UsageError("--results only says where --game is stored. Add --game, or leave it out.")
    if game is not None and any(flags[name] for name in ("rules", "rule", "seats")):
        raise UsageError("A stored game has its own rules. Leave out --rules, --rule and --seats.")
    if save is not None:
        _require_room(save)
    # For a bot in a club's bots folder, this finds the arena.toml beside that folder.
    settings = replace(load_settings(flags, path.parent), bots=None)
    languages = languages_of(settings)
    bot = read_submission(path)
    stored = None
    if game is not None:
        with open_results(settings.results) as results:
            stored = stored_seat(results, game, bot.name)
        if stored.version != bot.version:
            say(f"This is not the version that played game {stored.game_id}.")
        typed = {name: value for name, value in asdict(settings.limits).items() if flags[name]}
        limits = replace(stored.config.limits, **typed)
        settings = replace(settings, rules=stored.config.rules, limits=limits)
    if is_set_aside(os.path.basename(os.path.abspath(path))):
        warn("a tournament skips names that start with . or _")
    return check_bot(bot, settings, languages, stored, save)


def check_bot(
    bot: Submission,
    settings: Settings,
    languages: Languages,
    stored: StoredSeat | None = None,
    save: Path | None = None,
) -> bool:
    """Print the verdict, and return whether the bot passed."""
    conditions = conditions_of(settings)
    _show_plan(bot, settings, conditions)
    built = build(bot, languages, conditions.sandbox)
    if built.program is None:
        tell(unbuilt(bot.name, built))
        return False
    if log := short_log(built.log):
        say(f"The build said:\n{log}\n")
    with on_one_core():
        if stored is None:
            trial = spar(built.program, conditions)
        else:
            trial = rehearse(built.program, conditions, stored.lines, stored.seat)
    tell(judged(bot.name, built.program, trial, conditions, stored.game_id if stored else None))
    if trial.fault is None:
        for warning in close_calls(trial.spent, conditions.limits):
            warn(warning)
        unmet = [name for name in possible_decisions(conditions.rules) if not trial.met[name]]
        if unmet and stored is None:
            warn(f"these decisions never came up, so they are untested: {', '.join(unmet)}.")
    if save is not None:
        with save.open("wb") as file:
            file.writelines(trial.transcript())
        say(f"What the bot was sent is in {save}.")
    return trial.fault is None


def tell(text: str) -> None:
    click.echo(printable(text, multiline=True).encode())


def _require_room(transcript: Path) -> None:
    if not transcript.parent.is_dir():
        raise UsageError(f"There is no folder {transcript.parent} to save the transcript in.")
    if transcript.is_file():
        with transcript.open("rb") as file:
            if not b'{"type":"hello"'.startswith(file.read(15)):
                raise UsageError(f"{transcript} exists and is no transcript. Name another file.")


def _show_plan(bot: Submission, settings: Settings, conditions: Conditions) -> None:
    rows = {
        "Bot": bot.name,
        "Settings": settings.file,
        "Rules": describe_rules(conditions.rules),
        "Limits": conditions.limits.describe(),
        "Sandbox": conditions.sandbox.name,
    }
    say(f"{aligned(rows)}\n")
