"""Finds out which of two bots is stronger."""

import os
from dataclasses import dataclass, replace
from typing import Any

from arena.errors import UsageError
from arena.settings import Settings
from arena.standings.leaderboard import DIGITS
from arena.standings.sequential import Verdict
from arena.store.seeds import random_seed
from arena.submissions import read_submission
from arena.text import plural
from arena.tournament.compare import A, B, Match, compare, games_a_deal
from arena.workflows.progress import Reporter, Step
from arena.workflows.setup import Setup, find_bot


@dataclass(frozen=True)
class Comparison:
    """`score` is A's share of the points. `str` gives it all as `arena compare` prints it."""

    verdict: Verdict
    score: float
    low: float
    high: float
    games: int
    faults: dict[str, int]  # of "a" and "b"
    text: str

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "text"}

    def __str__(self) -> str:
        return self.text


def compare_bots(
    bot_a: str | os.PathLike[str],
    bot_b: str | os.PathLike[str],
    settings: Settings,
    reporter: Reporter,
    margin: float,
    max_games: int,
) -> Comparison:
    """`margin` is the least edge that matters, in points: 2 means a score of 52%."""
    if not (isinstance(margin, int | float) and 0 < margin < 50):
        raise UsageError(f"--margin must be above 0 and under 50 (2 means 52%), not {margin!r}.")
    sides = settings.rules.sides
    most_deals = max_games // games_a_deal(sides)
    if most_deals < 1:
        raise UsageError(f"One deal takes {games_a_deal(sides)} games. Raise --max-games.")
    labels = {A: os.fspath(bot_a), B: os.fspath(bot_b)}
    entries = [replace(read_submission(find_bot(path)), name=bot) for bot, path in labels.items()]
    setup = Setup(replace(settings, cluster=None), entries, reporter)
    bots = setup.prepare()
    for bot in bots:
        bot.require_program(labels[bot.entrant.name])
    seed, points = settings.seed or random_seed(), f"{margin:g} point{'s' * (margin != 1)}"
    shown_seed = None if settings.seed else seed  # one from arena.toml may be a tournament's secret
    reporter.plan(
        {"A": labels[A], "B": labels[B], **setup.describe(), "Margin": points, "Seed": shown_seed}
    )

    step = Step(reporter, "Comparing", most_deals * games_a_deal(sides), "games at most")

    def report(match: Match, finished: bool = False) -> None:
        step.done = match.games
        step.report(f"A scores {_score(match)}", finished=finished)

    versions = {bot.name: bot.version for bot in entries}
    with setup.runner(bots) as runner:
        match = compare(runner, versions, sides, seed, margin / 100, most_deals, report)
    report(match, finished=True)
    for name, count in match.faults.items():
        if count:
            reporter.warn(
                f"{labels[name]} faulted {plural(count, 'time')}. `arena check` says why."
            )

    verdict, *figures = match.comparison
    a, b = (f"{bot.upper()} ({label})" for bot, label in labels.items())
    sentence = {
        "a": f"{a} is stronger than {b}.",
        "b": f"{b} is stronger than {a}.",
        "equal": f"{a} and {b} are equal: any edge is under {points}.",
        "undecided": f"{a} against {b} is undecided. Raise --max-games or --margin.",
    }[verdict]
    text = f"{sentence}\nA scored {_score(match)} in {plural(match.games, 'game')}."
    score, low, high = (round(figure, DIGITS) for figure in figures)
    return Comparison(verdict, score, low, high, match.games, match.faults, text)


def _score(match: Match) -> str:
    _, score, low, high = match.comparison
    return f"{score:.1%} ({low:.1%} to {high:.1%})"
