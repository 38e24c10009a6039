"""`arena review`: false findings in a simulation, and how often a planted flaw comes first.

python -m benchmarks.review [--coach champion] [--reviews 10] [--simulated 1000]

With --reviews 5 the flaws' mean gains, in points, were: the worst cards face up 27, middling ones
11; one card at a time 16; powers spent at once 19; the highest plain card 28, the second lowest 28;
taking the pile to save a power 46, and taking every small pile 36.
"""

import argparse
import statistics
import time
from collections.abc import Generator, Iterable
from pathlib import Path

import numpy as np

from arena.catalogue import DEFAULT_RULES
from arena.records import Difference, GameRecord, Topic, UsageTotals
from arena.referee.table import Coached, Playable
from arena.scheduling.batches import Batch, Watcher
from arena.scheduling.review import BOT, COACH, USUAL_DEALS, Measured, Reviewer
from arena.store import StoredBatch
from arena.workflows.progress import Reporter
from arena.workflows.review import review_path

FLAWED_BOT = Path(__file__).with_name("flawed_bot.py")
# Each flaw, and the kind of finding that names it.
FLAWS = {
    "worst_up": "arrange",
    "middling_up": "arrange",
    "one_at_a_time": "count",
    "spends_powers": "special",
    "highest": "rank",
    "second_lowest": "rank",
    "hoards_powers": "pickup",
    "grabs_piles": "pickup",
}
# For each of 14 topics, the share of games in which it comes up.
OCCURRING = [1, 1, 1, 0.9, 0.8, 0.6, 0.5, 0.3, 0.2, 0.1, 0.1, 0.05, 0.05, 0.02]


class Simulated:
    """A `Runner` whose games are coin tosses. One in which a move is overruled is tossed anew."""

    cores = 1

    def __init__(self, seats: dict[str, Playable], seed: int, gain: float) -> None:
        self._seats, self._seed, self._gain = seats, seed, gain
        self._dice = np.random.default_rng(seed)
        self._topics = {Topic("rank", str(n), ""): share for n, share in enumerate(OCCURRING)}

    def play(
        self, batches: Iterable[Batch], watch: Watcher = lambda _: None
    ) -> Generator[StoredBatch, None, None]:
        for batch in batches:
            deals, arm = len(batch.deals), self._seats[batch.lineup.bots[0]]
            same = np.random.default_rng([self._seed, batch.rotation, batch.deals.start])
            wins = same.random(deals) < 0.5
            if isinstance(arm, Coached) and arm.topic in self._topics:
                chance = 0.5 + self._gain * (arm.topic.detail == "0")
                overruled = self._dice.random(deals) < self._topics[arm.topic]
                wins = np.where(overruled, self._dice.random(deals) < chance, wins)
            records = [GameRecord((0, 1), [2 - won, 1 + won], [], []) for won in wins.tolist()]
            header = batch.lineup, batch.rotation, batch.deals.start, ""
            stage = Topic("stage", "", "")
            seen = [[Difference(topic, stage, 1, 0, 0, 0, 1) for topic in self._topics]]
            yield StoredBatch.pack(*header, records, [UsageTotals()], [])._replace(differences=seen)


def simulated_review(seed: int, deals: int = USUAL_DEALS, gain: float = 0.0) -> Measured:
    """The topic whose detail is "0" is worth `gain`, and the others nothing."""
    playing = {BOT: "", COACH: ""}
    seats: dict[str, Playable] = {**playing}
    runner = Simulated(seats, seed, gain)
    reviewer = Reviewer(runner, seats, playing, DEFAULT_RULES, b"", None, lambda *_: None)
    return reviewer.measure(deals)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--coach")
    parser.add_argument("--reviews", type=int, default=10, help="of each flaw")
    parser.add_argument("--simulated", type=int, default=1000, help="reviews of each kind")
    options = parser.parse_args()
    for deals, gain in ((USUAL_DEALS, 0), (40, 0), (USUAL_DEALS, 0.1)) * bool(options.simulated):
        found = sum(bool(simulated_review(n, deals, gain).gains) for n in range(options.simulated))
        print(f"A gain of {gain:.0%} at {deals} deals: a finding in {found} of {options.simulated}")
    for flaw, kind in FLAWS.items() if options.reviews else ():
        firsts, gains, seconds = [], [], []
        for seed in range(options.reviews):
            began, bot = time.perf_counter(), f"FLAW={flaw} '{FLAWED_BOT}'"
            review = review_path(bot, None, options.coach, {"seed": f"{flaw} {seed}"}, Reporter())
            seconds.append(time.perf_counter() - began)
            firsts += [finding["kind"] for finding in review.findings[:1]]
            gains += [it["gain"] for it in review.findings if it["kind"] == kind][:1]
        print(
            f"{flaw}: first in {firsts.count(kind)}, listed in {len(gains)} of {options.reviews},",
            f"gaining {statistics.mean(gains or [0]):.0%}, in {max(seconds):.0f} s at most.",
            f"Other firsts: {[first for first in firsts if first != kind]}",
            flush=True,
        )


if __name__ == "__main__":
    main()
