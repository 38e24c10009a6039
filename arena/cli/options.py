"""Flags that several commands share. They pass on text: `arena.settings` gives it meaning."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from arena.limits import Limits

Command = TypeVar("Command", bound=Callable[..., Any])


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _option(flag: str, metavar: str, text: str, default: object = None, **more: Any) -> Any:
    # Shown but not set, so that arena.toml can tell a default from a flag.
    shown = "" if default is None else f"  [default: {default}]"
    return click.option(flag, metavar=metavar, help=text + shown, **more)


def _results_folder(_: click.Context, __: click.Parameter, typed: str | None) -> Path:
    if typed:
        return Path(typed)
    from arena.settings import load_settings

    return load_settings({}).results


def _sandbox(context: click.Context, _: click.Parameter, typed: str | None) -> str | None:
    if context.command.name not in ("check", "compare", "play"):
        return typed
    from arena.settings import with_own_default

    mode: str | None = with_own_default({"sandbox": typed})["sandbox"]
    return mode


def _points(_: click.Context, __: click.Parameter, typed: str) -> float:
    try:
        return float(typed.strip().removesuffix("%"))
    except ValueError:
        raise click.BadParameter(f"give a number of points (2 means 52%), not {typed!r}.") from None


rule_options = _together(
    _option("--rules", "PRESET", "The rules to start from: see `arena rules`.", "standard"),
    _option("--rule", "KEY=VALUE", "Change one rule. May be repeated.", multiple=True),
    _option("--seats", "N", "Players at a table.", "2; 4 with teams"),
)
sandbox_option = _together(
    _option(
        "--sandbox", "auto|off", "Use off only for bots that you trust.", "auto", callback=_sandbox
    )
)
limit_options = _together(
    _option("--move-time", "SECONDS", "CPU time for each move.", Limits.move_time),
    _option("--game-time", "SECONDS", "Time for all of a bot's moves in one round.", "none"),
    _option("--start-time", "SECONDS", "CPU time to start and answer hello.", Limits.start_time),
    _option("--memory", "MIB", "Resident memory for each bot.", Limits.memory),
    _option("--processes", "N", "Processes for each bot, threads aside.", Limits.processes),
    _option("--disk", "MIB", "Temporary files for each bot.", Limits.disk),
    sandbox_option,
)
seed_option = _together(_option("--seed", "TEXT", "Fixes every deal.", "128 random bits"))
jobs_option = _together(_option("--jobs", "N", "Games to play at once.", "usable cores"))
cluster_option = _together(
    _option("--cluster", "ADDRESS", "Play on the workers of this Dask scheduler.")
)
stage_option = _together(_option("--stage", "NAME", "A final or a grading round.", "league"))
margin_option = click.option(
    "--margin",
    metavar="POINTS",
    default="2",
    show_default=True,
    callback=_points,
    help="The least edge that matters: 2 means a score of 52%.",
)
format_option = click.option(
    "--format",
    type=click.Choice(["table", "json"], case_sensitive=False),
    default="table",
    show_default=True,
)
# For commands that only read results. It hands them a Path, from arena.toml if need be.
results_option = _together(
    _option("--results", "DIR", "The results folder.", "results", callback=_results_folder)
)
finish_option = _together(
    _option("--finish-in", "DURATION", "Play as much as fits in this time, such as 20m or 2h.")
)
schedule_options = _together(
    _option("--results", "DIR", "Where games are stored. Never overwritten.", "results"),
    _option("--deals", "N", "Deals for each lineup, each played in every rotation.", 100),
    finish_option,
    _option("--lineups", "N", "With three or more sides, sample this many lineups.", 500),
    seed_option,
    jobs_option,
    cluster_option,
)
server_options = _together(
    _option("--host", "ADDRESS", "Where to listen. 0.0.0.0 means everywhere.", "127.0.0.1"),
    _option("--port", "N", "The port to listen on. 0 takes any free one.", 8000),
    _option("--url", "URL", "The public address, such as https://arena.example.org."),
    _option(
        "--proxy", "ADDRESS", "With --url, where the reverse proxy connects from.", "127.0.0.1"
    ),
)
