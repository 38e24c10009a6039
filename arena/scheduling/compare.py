"""Plays two bots until a sequential test knows which is stronger.

They play each other, or else they are *paired*: each plays a third on the same deals, seats and
dice, and the test is of the difference of their scores.
"""

from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from arena.scheduling.batches import Batch, Runner, play_in_order, spans
from arena.standings.sequential import Comparison, SequentialTest
from arena.store import Lineup, StoredBatch
from arena.store.model import checksums_of
from arena.store.repeats import ONLY_REPEATS, Repeats
from arena.store.seeds import compared_lineup, paired_lineup, seating

A, B, C = "abc"  # what the runner knows the programs by, since their names may be the same


class Match(NamedTuple):
    comparison: Comparison
    games: int
    faults: dict[str, int]  # by A, B and any C
    weight: float = 1.0  # of each game as evidence: less if there are repeats
    score_b: float = 0.0  # against C

    @property
    def over(self) -> bool:
        return self.comparison.verdict != "undecided" or self.weight <= ONLY_REPEATS


def games_a_deal(sides: int, paired: bool = False) -> int:
    return sides * len(tables(sides, paired))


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
    """`versions` are the hashes of A, B and any C. `report` hears how things stand along the way,
    and `on_batch` gets the games that count, in order.

    Deals are judged in order, and any that were played past the deciding one are dropped, so the
    result does not depend on how many workers there are.
    """
    paired = C in versions
    form = paired_lineup if paired else compared_lineup
    _, secret = form(seed, [*versions], [*versions.values()])
    lineups = [Lineup("", one, tuple(versions[b] for b in one)) for one in tables(sides, paired)]
    batches = (
        Batch(lineup, secret, rotation, span)
        for span in spans(most_deals)
        for lineup in lineups
        for rotation in range(sides)
    )
    test, repeats = SequentialTest(margin, paired), Repeats()
    faults, points_b = dict.fromkeys(versions, 0), 0.0
    match = Match(test.result(), 0, faults)
    with closing(play_in_order(runner, batches)) as played:
        while span := list(islice(played, games_a_deal(sides, paired))):
            checksums = [] if chance else _checksums(span, paired)
            for deal in range(span[0].deals):
                game = slice(deal * sides, (deal + 1) * sides)
                games = [(b.lineup.bots, b.places[game]) for b in span]
                of_b = _score(games, B, C) if paired else 0.0
                test.add(_score(games, A, C if paired else B) - of_b)
                points_b += of_b
                for batch in span:
                    for bot, faulted in zip(batch.lineup.bots, batch.faulted[game], strict=True):
                        faults[bot] += faulted
                for batch, by_deal in zip(span, checksums, strict=False):
                    seated = seating(sides, batch.first_deal + deal, batch.rotation)
                    repeats.add(tuple(batch.lineup.bots[bot] for bot in seated), [by_deal[deal]])
                result = test.result(repeats.weight, is_last=test.deals == most_deals)
                counts = test.deals * len(span), dict(faults), repeats.weight
                match = Match(result, *counts, points_b / test.deals)
                if match.over:
                    break
            if on_batch:
                for batch in span:
                    on_batch(batch.only(range(test.deals)))
            if match.over:
                break
            report(match)
    return match


def tables(sides: int, paired: bool = False) -> list[tuple[str, ...]]:
    """Copies of each bot fill half the table, and an odd one is played both ways round.

    Paired bots each sit alone among copies of C, as in grading.
    """
    if paired:
        return [(bot, *[C] * (sides - 1)) for bot in (A, B)]
    alternating = (A, B) * sides
    return [alternating[start : start + sides] for start in range(1 + sides % 2)]


def _checksums(span: Sequence[StoredBatch], paired: bool) -> list[list[int]]:
    """By batch and deal. A's game and B's in its place count as one: a repeat only if both are."""
    each = [checksums_of(batch.packed_games) for batch in span]
    if not paired:
        return each
    pairs = zip(each, each[len(each) // 2 :], strict=False)
    return [list(map(hash, zip(of_a, of_b, strict=True))) for of_a, of_b in pairs]


def _score(games: Sequence[tuple[tuple[str, ...], bytes]], one: str, other: str) -> float:
    """Over each copy of one against each of the other: 1 for finishing ahead, half for a tie."""
    points = [
        (mine < theirs) + (mine <= theirs)
        for bots, places in games
        for bot, mine in zip(bots, places, strict=True)
        for rival, theirs in zip(bots, places, strict=True)
        if (bot, rival) == (one, other)
    ]
    return sum(points) / (2 * len(points))
