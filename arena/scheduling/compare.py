"""Plays two bots against each other until a sequential test knows which is stronger."""

from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from arena.scheduling.batches import Batch, Runner, play_in_order, spans
from arena.standings.sequential import Comparison, SequentialTest
from arena.store import Lineup, StoredBatch
from arena.store.model import checksums_of
from arena.store.repeats import ONLY_REPEATS, Repeats
from arena.store.seeds import compared_lineup, seating

A, B = "a", "b"  # what the runner knows the two programs by, since their names may be the same


class Match(NamedTuple):
    comparison: Comparison
    games: int
    faults: dict[str, int]  # by A and B
    weight: float = 1.0  # of each game as evidence: less if there are repeats

    @property
    def over(self) -> bool:
        return self.comparison.verdict != "undecided" or self.weight <= ONLY_REPEATS


def games_a_deal(sides: int) -> int:
    return sides * len(tables(sides))


def compare(
    runner: Runner,
    versions: dict[str, str],
    sides: int,
    seed: str,
    margin: float,
    most_deals: int,
    report: Callable[[Match], None],
    on_batch: Callable[[StoredBatch], None] | None = None,
    chance: bool = True,
) -> Match:
    """`versions` are the hashes of A and B. `report` hears how things stand along the way, and
    `on_batch` gets the games that count, in order.

    Deals are judged in order, and any that were played past the deciding one are dropped, so the
    result does not depend on how many workers there are.
    """
    _, secret = compared_lineup(seed, [*versions], [*versions.values()])
    lineups = [Lineup("", bots, tuple(versions[b] for b in bots)) for bots in tables(sides)]
    batches = (
        Batch(lineup, secret, rotation, span)
        for span in spans(most_deals)
        for lineup in lineups
        for rotation in range(sides)
    )
    test, repeats = SequentialTest(margin), Repeats()
    faults = {A: 0, B: 0}
    match = Match(test.result(), 0, faults)
    with closing(play_in_order(runner, batches)) as played:
        while span := list(islice(played, games_a_deal(sides))):
            checksums = [] if chance else [checksums_of(b.packed_games) for b in span]
            for deal in range(span[0].deals):
                game = slice(deal * sides, (deal + 1) * sides)
                test.add(_score_of_a([(b.lineup.bots, b.places[game]) for b in span]))
                for batch in span:
                    for bot, faulted in zip(batch.lineup.bots, batch.faulted[game], strict=True):
                        faults[bot] += faulted
                for batch, by_deal in zip(span, checksums, strict=False):
                    seated = seating(sides, batch.first_deal + deal, batch.rotation)
                    repeats.add(tuple(batch.lineup.bots[bot] for bot in seated), [by_deal[deal]])
                result = test.result(repeats.weight, is_last=test.deals == most_deals)
                match = Match(result, test.deals * len(span), dict(faults), repeats.weight)
                if match.over:
                    break
            if on_batch:
                for batch in span:
                    on_batch(batch.only(range(test.deals)))
            if match.over:
                break
            report(match)
    return match


def tables(sides: int) -> list[tuple[str, ...]]:
    """Copies of each bot fill half the table. An odd table is played both ways round."""
    alternating = (A, B) * sides
    return [alternating[start : start + sides] for start in range(1 + sides % 2)]


def _score_of_a(games: Sequence[tuple[tuple[str, ...], bytes]]) -> float:
    """Over each copy of A against each copy of B: 1 for finishing ahead, and half for a tie."""
    points = [
        (mine < theirs) + (mine <= theirs)
        for bots, places in games
        for bot, mine in zip(bots, places, strict=True)
        for rival, theirs in zip(bots, places, strict=True)
        if (bot, rival) == (A, B)
    ]
    return sum(points) / (2 * len(points))
