"""How often `arena compare` is right, and how soon: `python -m benchmarks.ratings_compare`."""

import random
from collections import Counter
from statistics import median
from typing import NamedTuple

from tabulate import tabulate

from arena.standings.sequential import SequentialTest

MARGIN = 0.02
MOST_DEALS = 10_000
RUNS = 2000


class Outcome(NamedTuple):
    a: float  # the share of runs with this verdict
    b: float
    equal: float
    undecided: float
    covered: float  # the share of runs whose interval holds the true score
    games: float  # the median


def simulate(
    true_score: float,
    decisive: float,
    most_deals: int = MOST_DEALS,
    runs: int = RUNS,
    margin: float = MARGIN,
) -> Outcome:
    """In a `decisive` share of the deals one bot wins both games. The others are split."""
    dice = random.Random(f"{true_score} {decisive}")
    a_sweeps = decisive / 2 + true_score - 0.5
    verdicts: Counter[str] = Counter()
    covered, games = 0, []
    for _ in range(runs):
        test = SequentialTest(margin)
        while test.result().verdict == "undecided" and test.deals < most_deals:
            roll = dice.random()
            test.add(1 if roll < a_sweeps else 0 if roll < decisive else 0.5)
        result = test.result(is_last=True)
        verdicts[result.verdict] += 1
        covered += result.low <= true_score <= result.high
        games.append(2 * test.deals)
    a, b, equal, undecided = (verdicts[v] / runs for v in ("a", "b", "equal", "undecided"))
    return Outcome(a, b, equal, undecided, covered / runs, median(games))


def main() -> None:
    cases = [(0.5, 0.4), (0.52, 0.4), (0.48, 0.4), (0.55, 0.4), (0.6, 0.4), (0.7, 0.5)]
    cases += [(0.5, 0.05), (0.52, 0.05)]  # two versions that mostly play alike
    runs = [(*case, MOST_DEALS) for case in cases]
    runs += [(0.5, 0.4, deals) for deals in (30, 100, 500, 1000, 2000, 3000, 5000)]  # cut short
    rows = [(*run, *simulate(*run)) for run in runs]
    headers = ["A's true score", "Decisive deals", "Most deals", *Outcome._fields[:4]]
    formats = [".0%"] * 2 + [""] + [".1%"] * 5 + [",.0f"]
    print(tabulate(rows, [*headers, "Interval holds", "Games"], "github", floatfmt=formats))


if __name__ == "__main__":
    main()
