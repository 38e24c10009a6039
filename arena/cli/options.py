"""Flags that several commands share. They pass on text: `arena.settings` gives it meaning."""

from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path
from typing import Any

import click

from arena.limits import Limits

Decorator = Callable[[Any], Any]
PATH = click.Path(path_type=Path)


def _together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda it, add: add(it), reversed(options), command)


def option(flag: str, metavar: str, text: str, usual: object = None, /, **more: Any) -> Decorator:
    """The `usual` value is shown but not set, so that arena.toml can tell a default from a flag."""
    shown = "" if usual is None else f"  [default: {usual}]"
    return click.option(flag, metavar=metavar, help=text + shown, **more)


path = partial(option, type=PATH)


def formats(*names: str, text: str | None = None) -> Decorator:
    """The first is the default."""
    choice = click.Choice(names, case_sensitive=False)
    return click.option("--format", type=choice, default=names[0], show_default=True, help=text)


def count(flag: str, text: str, default: int, allowed: click.IntRange) -> Decorator:
    return option(flag, "N", text, type=allowed, default=default, show_default=True)


def _results_folder(_: click.Context, __: click.Parameter, typed: str | None) -> Path:
    if typed:
        return Path(typed)
    from arena.settings import load_settings

    return load_settings({}).results


def _sandbox(context: click.Context, _: click.Parameter, typed: str | None) -> str | None:
    if context.command.name not in ("check", "compare", "review", "tune", "play"):
        return typed
    from arena.settings import with_own_default

    mode: str | None = with_own_default({"sandbox": typed})["sandbox"]
    return mode


def _points(_: click.Context, __: click.Parameter, typed: str) -> float:
    try:
        return float(typed.strip().removesuffix("%"))
    except ValueError:
        raise click.BadParameter(f"give a number of points (2 means 52%), not {typed!r}.") from None


game_option = option(
    "--rules", "GAME", "A preset, a game's file or openspiel:NAME. See `arena rules`.", "standard"
)
# For commands that take the game and its settings from the results.
game_file_option = option("--rules", "FILE", "The game's file, if it has one.", "from arena.toml")
rule_options = _together(
    game_option,
    option("--rule", "KEY=VALUE", "Change one rule. May be repeated.", multiple=True),
    option("--seats", "N", "Players at a table.", "2; 4 with teams"),
    option("--opening", "N", "Make the first N moves at random. Not in Palace.", "the game's"),
)
sandbox_option = option(
    "--sandbox", "auto|off", "Use off only for bots that you trust.", "auto", callback=_sandbox
)
limit_options = _together(
    option("--move-time", "SECONDS", "CPU time for each move.", Limits.move_time),
    option("--game-time", "SECONDS", "Time for all of a bot's moves in one round.", "none"),
    option("--start-time", "SECONDS", "CPU time to start and answer hello.", Limits.start_time),
    option("--memory", "MIB", "Resident memory for each bot.", Limits.memory),
    option("--processes", "N", "Processes for each bot, threads aside.", Limits.processes),
    option("--disk", "MIB", "Temporary files for each bot.", Limits.disk),
    sandbox_option,
)
seed_option = option("--seed", "TEXT", "Fixes every deal.", "128 random bits")
jobs_option = option("--jobs", "N", "Games to play at once.", "usable cores")
cluster_option = option("--cluster", "ADDRESS", "Play on the workers of this Dask scheduler.")
stage_option = option("--stage", "NAME", "A final or a grading round.", "league")
margin_option = click.option(
    "--margin",
    metavar="POINTS",
    default="2",
    show_default=True,
    callback=_points,
    help="The least edge that matters: 2 means a score of 52%.",
)
format_option = formats("table", "json")
# For commands that only read results. It hands them a Path, from arena.toml if need be.
results_option = option(
    "--results", "DIR", "The results folder.", "results", callback=_results_folder
)
finish_option = option(
    "--finish-in", "DURATION", "Play as much as fits in this time, such as 20m or 2h."
)
# For the commands that play an author's own bot, and for those that play an event's folder.
author_options = _together(format_option, seed_option, jobs_option, rule_options, limit_options)
event_options = _together(seed_option, jobs_option, cluster_option, rule_options, limit_options)
