"""How strong the shipped bots are, in real tournaments: `python -m benchmarks.strength`."""

import secrets
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
from tabulate import tabulate

from arena.standings import Standings, compute_standings
from arena.store import open_results

ROOT = Path(__file__).resolve().parent.parent
SOURCES = {
    "champion": ROOT / "bots/champion",
    "tactician": ROOT / "bots/tactician.py",
    "rank_order": ROOT / "bots/rank_order.py",
    "lowest": ROOT / "bots/lowest.c",
    "random": ROOT / "bots/random.py",
    "flat_mc": ROOT / "benchmarks/flat_mc.cpp",
}
SHIPPED = ("champion", "tactician", "rank_order", "lowest", "random")


class Contest(NamedTuple):
    bots: tuple[str, ...]  # The first is the one that is measured.
    deals: int
    rules: str = "standard"
    seats: int = 2


CONTESTS = {
    "rank_order": Contest(("champion", "rank_order"), 1000),
    "flat_mc": Contest(("champion", "flat_mc"), 1000),
    "yardstick": Contest(("flat_mc", "rank_order"), 250),
    "advice": Contest(("tactician", "rank_order"), 1000),
    "habit": Contest(("rank_order", "lowest"), 1000),
    "two": Contest(SHIPPED, 100),
    "three": Contest(SHIPPED, 30, seats=3),
    "four": Contest(SHIPPED, 150, seats=4),
    "pressure": Contest(SHIPPED, 50, rules="pressure"),
}
HEADERS = ("rules", "seats", "bot", "rank", "against", "games", "score", "95%", "stalls", "ms/move")


def play(contest: Contest, flags: list[str]) -> Standings:
    with TemporaryDirectory() as scratch:
        bots = Path(scratch, "bots")
        bots.mkdir()
        for source in (SOURCES[name] for name in contest.bots):
            (shutil.copytree if source.is_dir() else shutil.copy)(source, bots / source.name)
        command = [sys.executable, "-m", "arena", "tournament", "bots", *flags]
        command += ["--rules", contest.rules, "--seats", str(contest.seats)]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if done.returncode:
            raise click.ClickException(done.stderr)
        with open_results(Path(scratch, "results")) as results:
            standings = compute_standings(results)
    for bot in standings.bots:
        if bot.status != "ok" or bot.faults:
            raise click.ClickException(f"{bot.name}: {bot.reason or f'{bot.faults} faults'}")
    return standings


def rows(contest: Contest, standings: Standings) -> Iterator[tuple[object, ...]]:
    """One for each opponent. Rank, stalls and time are the bot's over the whole contest."""
    name, *opponents = contest.bots
    bot, rating = next(rated for rated in standings.rated if rated[0].name == name)
    for opponent in opponents:
        score = standings.score(name, opponent)
        assert score is not None
        yield (
            contest.rules,
            contest.seats,
            name,
            rating.rank,
            opponent,
            score.games,
            f"{score.score:.1%}",
            f"{score.low:.1%} to {score.high:.1%}",
            f"{bot.stalls / bot.games:.1%}",
            f"{(bot.think_time or 0) * 1000:.2f}",
        )


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(CONTESTS)))
@click.option("--seed", default=lambda: secrets.token_hex(8), help="[default: a fresh one]")
@click.option("--jobs", type=click.IntRange(min=1), help="[default: every core]")
@click.option("--deals", type=click.IntRange(min=2), help="In place of each contest's own number.")
def main(names: tuple[str, ...], seed: str, jobs: int | None, deals: int | None) -> None:
    """Play the named contests, or all of them, and print the scores."""
    table: list[tuple[object, ...]] = []
    for name in names or CONTESTS:
        click.echo(f"Playing {name} with seed {seed}", err=True)
        contest = CONTESTS[name]
        flags = ["--seed", seed, "--deals", str(deals or contest.deals)]
        table += rows(contest, play(contest, flags + (["--jobs", str(jobs)] if jobs else [])))
    click.echo(tabulate(table, HEADERS, tablefmt="github", disable_numparse=True))


if __name__ == "__main__":
    main()
