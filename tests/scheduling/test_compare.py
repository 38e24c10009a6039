import random
from collections import Counter
from itertools import islice

import pytest

from arena.scheduling.compare import A, B, compare, games_a_deal
from arena.store import StoredBatch
from arena.store.seeds import seating


class Dice:
    """A runner that rolls for the places, A with a bonus, and finishes batches out of order."""

    def __init__(self, bonus, at_once):
        self.bonus, self.at_once = bonus, at_once
        self.seats = Counter()
        self.closed = False

    def play(self, batches, watch=None):
        try:
            while running := list(islice(batches, self.at_once)):
                yield from map(self.roll, reversed(running))
        finally:
            self.closed = True

    def roll(self, batch):
        bots, places = batch.lineup.bots, []
        for deal in batch.deals:
            self.seats.update(enumerate(bots[i] for i in seating(len(bots), deal, batch.rotation)))
            dice = random.Random(f"{batch.secret} {deal} {batch.rotation} {bots}")
            rolls = [dice.random() + self.bonus * (bot == A) for bot in bots]
            places += [sum(other >= roll for other in rolls) for roll in rolls]
        header = (batch.lineup, batch.rotation, batch.deals.start, len(batch.deals), "off")
        return StoredBatch(*header, bytes(places), b"", bytes(len(places)), b"", b"", b"")


def run(runner, sides, most_deals=10_000, report=lambda _: None):
    return compare(runner, {A: "1", B: "2"}, sides, "seed", 0.02, most_deals, report)


@pytest.mark.parametrize("sides", [2, 3, 4, 5])
def test_the_order_in_which_batches_finish_changes_nothing(sides):
    runner = Dice(0.05, at_once=23)
    match = run(runner, sides)
    assert match == run(Dice(0.05, at_once=1), sides)
    assert match.comparison.verdict == "a"
    assert match.comparison.low < 1 - 0.95**2 / 2 < match.comparison.high
    assert runner.closed


@pytest.mark.parametrize("sides", [2, 3, 4, 5])
def test_both_bots_hold_every_seat_equally_often(sides):
    runner = Dice(0, at_once=1)
    match = run(runner, sides, most_deals=7)
    assert match.games == 7 * games_a_deal(sides)
    assert runner.seats == {
        (seat, bot): match.games // 2 for seat in range(sides) for bot in (A, B)
    }


def test_progress_is_reported_until_the_verdict():
    reports = []
    match = run(Dice(0, at_once=4), 2, report=reports.append)
    assert match.comparison.verdict == "equal"
    assert [report.games for report in reports[:3]] == [100, 200, 400]
    assert 0 < match.games - reports[-1].games <= 200
