"""The course of `arena compare`, and what it says along the way."""

import json
from pathlib import Path
from time import monotonic

import click

from arena.cli.progress import aligned, progress, say, warn
from arena.cli.venue import conditions_of, languages_of
from arena.errors import UsageError
from arena.palace.rules import describe_rules
from arena.referee.table import Conditions
from arena.settings import Settings
from arena.standings.leaderboard import DIGITS
from arena.standings.sequential import Comparison
from arena.store.seeds import random_seed
from arena.submissions import read_submission
from arena.text import plural, printable
from arena.tournament.compare import A, B, Match, compare, games_a_deal
from arena.tournament.pool import LocalPool
from arena.tournament.prepare import prepare_all


def run_comparison(
    settings: Settings, bot_a: Path, bot_b: Path, margin: float, max_games: int, format: str
) -> None:
    sides = settings.rules.sides
    most_deals = max_games // games_a_deal(sides)
    if not most_deals:
        raise UsageError(f"One deal takes {games_a_deal(sides)} games. Raise --max-games.")
    paths = {A: bot_a, B: bot_b}
    pool, versions = _get_ready(settings, paths)
    seed = settings.seed or random_seed()
    _show_plan(settings, paths, pool.conditions, margin, seed)

    with progress("Comparing", most_deals * games_a_deal(sides), "games at most") as bar:
        shown = monotonic() - bar.pause

        def report(match: Match) -> None:
            nonlocal shown
            if monotonic() - shown >= bar.pause:
                shown, bar.done = monotonic(), match.games
                bar.show(f"A scores {_score(match.comparison)}")

        match = compare(pool, versions, sides, seed, margin, most_deals, report)
        bar.done = match.games
        bar.show("stopped")

    for bot, count in match.faults.items():
        if count:
            warn(f"{paths[bot]} faulted {plural(count, 'time')}. `arena check` says why.")
    text = _as_json(match) if format == "json" else _in_words(match, paths, margin)
    click.echo(text.encode())


def _get_ready(settings: Settings, paths: dict[str, Path]) -> tuple[LocalPool, dict[str, str]]:
    """A pool that plays the two bots, and their hashes."""
    languages = languages_of(settings)
    submissions = [read_submission(path) for path in paths.values()]
    conditions = conditions_of(settings, *paths.values())
    contenders = prepare_all(submissions, languages, conditions, settings.jobs)
    programs, versions = {}, {}
    for (bot, path), contender in zip(paths.items(), contenders, strict=True):
        programs[bot], versions[bot] = contender.require_program(path), contender.entrant.version
    return LocalPool(programs, conditions, settings.jobs, warn), versions


def _show_plan(
    settings: Settings, paths: dict[str, Path], conditions: Conditions, margin: float, seed: str
) -> None:
    rows = {
        "A": paths[A],
        "B": paths[B],
        "Settings": settings.file,
        "Rules": describe_rules(conditions.rules),
        "Limits": conditions.limits.describe(),
        "Sandbox": conditions.sandbox.name,
        "Margin": _points(margin),
        # One from arena.toml may be a tournament's secret.
        "Seed": None if settings.seed else seed,
    }
    say(aligned(rows))


def _as_json(match: Match) -> str:
    verdict, score, low, high = match.comparison
    figures = {"score": score, "low": low, "high": high}
    rounded = {name: round(figure, DIGITS) for name, figure in figures.items()}
    return json.dumps({"verdict": verdict, **rounded, "games": match.games, "faults": match.faults})


def _in_words(match: Match, paths: dict[str, Path], margin: float) -> str:
    a, b = (f"{bot.upper()} ({printable(str(path))})" for bot, path in paths.items())
    verdict = {
        "a": f"{a} is stronger than {b}.",
        "b": f"{b} is stronger than {a}.",
        "equal": f"{a} and {b} are equal: any edge is under {_points(margin)}.",
        "undecided": f"{a} against {b} is undecided. Raise --max-games or --margin.",
    }[match.comparison.verdict]
    return f"{verdict}\nA scored {_score(match.comparison)} in {plural(match.games, 'game')}."


def _score(comparison: Comparison) -> str:
    return f"{comparison.score:.1%} ({comparison.low:.1%} to {comparison.high:.1%})"


def _points(margin: float) -> str:
    return "1 point" if margin == 0.01 else f"{margin * 100:g} points"
