"""The practice deals of a grading stage, which are all that its feedback shows.

A late or mended bot meets the same deals as the others, and a class can pool its pages. So no page
shows a deal that counts. Each bot also plays a few that count for nobody, and one that faulted
plays on until its faults have come again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from arena.cache import key_of
from arena.records import Fault
from arena.scheduling.batches import STAGE_BATCH_DEALS
from arena.standings.grades import Grade
from arena.store import Incident, Lineup, Results
from arena.store.memory import Memory

CAUSES_SHOWN = 3  # for each bot
FIRST_DEALS = 8  # which every bot plays. Lost games are looked for in these


@dataclass
class Practice:
    """What one bot's page may show."""

    deals: int  # that it has played in every seat, against every baseline
    lineups: list[Lineup]
    kinds: Counter[str]  # of all the faults that count
    examples: list[tuple[str, Incident]]  # from practice games: each main cause that came again
    unseen: list[Fault]  # from games that count, so only the kind and detail are told

    def deals_wanted(self, graded: int) -> int:
        """After the first come whole batches, since a fault may need a long-lived process."""
        if self.deals < (first := min(FIRST_DEALS, graded)):
            return first
        if not self.unseen:
            return self.deals
        most = (-(-graded // STAGE_BATCH_DEALS) + 1) * STAGE_BATCH_DEALS
        return max(min(2 * max(self.deals, STAGE_BATCH_DEALS), most), self.deals)


def unpractised(stage: Results, grades: list[Grade], memory: Memory) -> dict[str, int]:
    """By name, how many practice deals each bot that lacks some should have next."""
    counting, practising = lineups_by_bot(stage), lineups_by_bot(stage.practice)

    def wanted_by(grade: Grade) -> int:
        practice = one_practice(stage, grade, counting[grade.name], practising[grade.name])
        wanted = practice.deals_wanted(grade.deals)
        return wanted if wanted > practice.deals else 0

    return {
        grade.name: wanted
        for grade, key in with_keys(stage, grades)
        if grade.score is not None and (wanted := memory.get(key, partial(wanted_by, grade)))
    }


def with_keys(stage: Results, grades: list[Grade]) -> Iterator[tuple[Grade, str]]:
    """Each with a key for what follows from that bot's own games."""
    played, practised = stage.batch_counts(), stage.practice.batch_counts()
    for grade in grades:
        stored = played.get(grade.name), practised.get(grade.name)
        yield grade, key_of(replace(grade, rank=None), stored)


def one_practice(
    stage: Results, grade: Grade, counting: list[Lineup], practising: list[Lineup]
) -> Practice:
    """Of one bot, from its own lineups."""
    apart = stage.practice
    stored = _faults(stage, counting) if grade.faults else []
    faults = [one for _, one in stored if one.deal < grade.deals]
    again = _faults(apart, practising) if faults else []
    causes = Counter(one.diagnostics.cause for one in faults)
    del causes["benched"]
    examples, unseen = [], []
    for cause, _ in causes.most_common(CAUSES_SHOWN):
        if repeats := [(game, one) for game, one in again if one.diagnostics.cause == cause]:
            examples.append(repeats[0])
        else:
            unseen.append(next(one.fault for one in faults if one.diagnostics.cause == cause))
    deals = min(_levels(apart, practising)) if len(practising) == len(stage.baselines) else 0
    return Practice(deals, practising, Counter(one.fault.kind for one in faults), examples, unseen)


def lineups_by_bot(stage: Results) -> defaultdict[str, list[Lineup]]:
    lineups = defaultdict(list)
    for lineup in stage.lineups():
        lineups[lineup.bots[0]].append(lineup)
    return lineups


def _levels(stage: Results, lineups: list[Lineup]) -> Iterator[int]:
    """For each rotation of each lineup, how many deals it has before the first gap."""
    for lineup in lineups:
        reached = [0] * stage.config.rules.sides
        for rotation, deals in stage.stored_deals(lineup.id):
            if deals.start == reached[rotation]:
                reached[rotation] = deals.stop
        yield from reached


def _faults(stage: Results, lineups: list[Lineup]) -> list[tuple[str, Incident]]:
    """The graded bot's own, earliest first, each with the id of its game."""
    own = (pair for lineup in lineups for pair in stage.incidents(lineup) if pair[1].bot == 0)
    return sorted(own, key=lambda pair: (pair[1].deal, pair[0], pair[1].fault.seat))
