"""The final's schedule: given its games so far, the next round or none. It plays nothing."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from arena.scheduling.lineups import Names
from arena.standings.podium import FinalConfig, judge
from arena.store import Tally

# A round adds about this share to the deals of the open bot that has had fewest. More would play
# on past the point of decision, and less would stop to look more often.
GROWTH = 0.25
# Where a lineup's deals can stop. Few places, so that few batches are cut short.
_FIRST_STOPS = (4, 10)
_STOP_EVERY = 20


class FinalRound(NamedTuple):
    lineups: list[Names]
    deals: int  # each lineup is to have this many, with those of earlier rounds
    open_bots: list[str]  # best first


def rounds(
    config: FinalConfig, sides: int, stored: Callable[[], Iterable[Tally]]
) -> Iterator[FinalRound]:
    """Every round from the first. Each must be `stored` before the next is asked for.

    A round is chosen from the games of earlier rounds only, whatever else is stored. So a final
    that is resumed makes the choices that it would have made in one go.
    """
    planned: Counter[Names] = Counter()
    while True:
        earlier = [it for it in stored() if it.first_deal < planned[tuple(sorted(it.bots))]]
        if (chosen := next_round(config, sides, earlier)) is None:
            return
        yield chosen
        planned |= Counter(dict.fromkeys(chosen.lineups, chosen.deals))


def next_round(config: FinalConfig, sides: int, tallies: Sequence[Tally]) -> FinalRound | None:
    """`tallies` are those of all earlier rounds, lineup by lineup."""
    verdict = judge(config, tallies)
    if not verdict.open_pairs:
        return None
    lineups = seat_pairs(verdict.open_pairs, [bot.name for bot in config.finalists], sides)

    played: Counter[Names] = Counter()
    for tally in tallies:
        if tally.rotation == 0:
            played[tuple(sorted(tally.bots))] += tally.deals
    in_doubt = {name for pair in verdict.open_pairs for name in pair}
    open_bots = [bot for bot in verdict.ranking if bot.name in in_doubt]
    tables = Counter(name for lineup in lineups for name in lineup)
    more = GROWTH * min(bot.games / sides / tables[bot.name] for bot in open_bots)
    deals = _next_stop(min(played[lineup] for lineup in lineups) + int(more))
    behind = [lineup for lineup in lineups if played[lineup] < deals]
    return FinalRound(behind, deals, [bot.name for bot in open_bots])


def seat_pairs(pairs: Sequence[tuple[str, str]], bots: Sequence[str], sides: int) -> list[Names]:
    """Few lineups, such that every pair shares one. Spare seats go to the first of `bots`."""
    waiting: dict[str, set[str]] = {name: set() for name in bots}
    for a, b in pairs:
        waiting[a].add(b)
        waiting[b].add(a)
    lineups = []
    for a, b in pairs:
        if b in waiting[a]:
            table = {a, b}
            while len(table) < sides:
                others = (name for name in bots if name not in table)
                table.add(max(others, key=lambda n: (len(waiting[n] & table), bool(waiting[n]))))
            for one, other in combinations(table, 2):
                waiting[one].discard(other)
                waiting[other].discard(one)
            lineups.append(tuple(sorted(table)))
    return lineups


def _next_stop(deals: int) -> int:
    later = (stop for stop in _FIRST_STOPS if stop > deals)
    return next(later, (deals // _STOP_EVERY + 1) * _STOP_EVERY)
