"""How often `arena compare --against` is right, and how many games pairing saves.

`python -m benchmarks.ratings_paired` first simulates differences of known shapes. Then it plays
`rank_order` and small changes of it against `tactician`, and runs the test on deals drawn from
those: the same for both versions, or different ones. (Against itself, `rank_order` would score a
half on every deal, so its deals would not matter.)
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from tabulate import tabulate

from arena.scheduling.batches import spans
from arena.scheduling.compare import games_a_deal
from arena.scheduling.trials import play_trials
from arena.settings import load_settings
from arena.standings.sequential import SequentialTest
from arena.workflows.progress import Reporter
from arena.workflows.setup import Setup
from arena.workflows.variants import read_bot
from benchmarks.measuring import BOTS
from benchmarks.ratings_compare import MARGIN, RUNS, Outcome

MOST_DEALS = 20_000 // games_a_deal(2, paired=True)  # as with the usual --max-games
DEALS_PLAYED = 5000
CHANGES = {  # of rank_order.py
    "holds back jacks too": ("QUEEN, JOKER = 12, 15", "QUEEN, JOKER = 11, 15"),
    "spends a 10 before a 2": ('"reset": 17, "burn": 18', '"reset": 18, "burn": 17'),
    "never holds back high cards": ("rank >= QUEEN and", "False and"),
}
Draw = Callable[[random.Random], float]  # A's score less B's, on one deal


def simulate(
    draw: Draw, truth: float, most_deals: int = MOST_DEALS, runs: int = RUNS, margin: float = MARGIN
) -> Outcome:
    dice, verdicts, covered, games = random.Random(0), Counter[str](), 0, []
    for _ in range(runs):
        test = SequentialTest(margin, paired=True)
        while test.result().verdict == "undecided" and test.deals < most_deals:
            test.add(draw(dice))
        result = test.result(is_last=True)
        verdicts[result.verdict] += 1
        covered += result.low <= truth <= result.high
        games.append(games_a_deal(2, paired=True) * test.deals)
    a, b, equal, undecided = (verdicts[v] / runs for v in ("a", "b", "equal", "undecided"))
    return Outcome(a, b, equal, undecided, covered / runs, median(games))


def shaped(truth: float, share: float, size: float = 0.5) -> Draw:
    """On a `share` of the deals, the scores differ by `size`: 0.5 is one game of the two."""

    def draw(dice: random.Random) -> float:
        roll = dice.random()
        return size if roll < (share + truth / size) / 2 else -size if roll < share else 0

    return draw


def simulated_rows() -> Iterator[tuple[object, ...]]:
    cases = [(truth, share, 0.5, MOST_DEALS) for truth in (0, 0.02) for share in (0.04, 0.2, 0.5)]
    cases += [(0, 0.02, 1, MOST_DEALS), (0.02, 0.02, 1, MOST_DEALS), (0.05, 0.2, 0.5, MOST_DEALS)]
    cases += [(0, 0.2, 0.5, deals) for deals in (30, 100, 300, 1000)]  # cut short
    for truth, share, size, most in cases:
        title = f"{share:.0%} of deals differ by {size}, in at most {most:,}"
        yield title, truth, *simulate(shaped(truth, share, size), truth, most)


def played_scores() -> dict[str, list[float]]:
    """By deal, of each change and of the `unchanged` bot."""
    source = (BOTS / "rank_order.py").read_text(encoding="utf-8")
    with TemporaryDirectory() as folder:
        bots = {"unchanged": read_bot("rank_order")}
        for number, (title, (old, new)) in enumerate(CHANGES.items()):
            assert old in source
            (path := Path(folder, f"{number}.py")).write_text(source.replace(old, new), "utf-8")
            bots[title] = read_bot(path)
        setup = Setup(load_settings({}), [*bots.values()], Reporter())
        programs = {name: bot.playable() for name, bot in zip(bots, setup.prepare(), strict=True)}
        scores: dict[str, list[float]] = {name: [] for name in bots}
        wanted = ((name, span) for span in spans(DEALS_PLAYED) for name in bots)
        programs["tactician"] = "tactician"
        with setup.runner_for(bots, programs, setup.settings.jobs) as runner:
            for trial in play_trials(runner, wanted, "tactician", 2, b"pairing"):
                scores[trial.bot] += trial.scores().tolist()
    return scores


def _drawn(new: list[float], old: list[float], paired: bool, dice: random.Random) -> float:
    deal = dice.randrange(len(new))
    return new[deal] - old[deal if paired else dice.randrange(len(old))]


def played_rows() -> Iterator[tuple[object, ...]]:
    scores = played_scores()
    old = scores.pop("unchanged")
    for title, new in scores.items():
        truth = float(np.mean(new) - np.mean(old))
        for paired, deals in (True, "same deals"), (False, "different deals"):
            draw = partial(_drawn, new, old, paired)
            yield f"{title}, {deals}", truth, *simulate(draw, truth, 10**6, RUNS // 4)


def main() -> None:
    headers = ["Case", "True difference", *Outcome._fields[:4], "Interval holds", "Games"]
    for rows in simulated_rows(), played_rows():
        print(tabulate(rows, headers, "github", floatfmt=["", *[".1%"] * 6, ",.0f"]), flush=True)


if __name__ == "__main__":
    main()
