"""Which of a grading stage's deals its feedback may show.

A late or regraded bot meets the same deals, and a class can pool its pages. So all the pages of a
stage draw on one small allowance. It is spent run by run, in an order that the stored results fix,
and so a page that is written again shows no deal beyond it either.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import isqrt
from typing import NamedTuple

from arena.standings.grades import games_a_deal
from arena.store import Lineup, Results
from arena.store.model import game_id
from arena.tournament.schedule import STAGE_BATCH_DEALS

CAUSES_SHOWN = 3  # for each bot
MOST_WATCHED = 8  # the deals, from the first, in which lost games are looked for


def allowance(deals: int) -> int:
    """Winning every game of so many, where it won half, moves a score by about its interval."""
    return max(min(isqrt(2 * deals), deals // 3), 1)


class Occurrence(NamedTuple):
    """One fault of a graded bot."""

    deal: int
    game: str
    seat: int
    kind: str
    cause: str
    heard: range  # the deals that its process had been sent, ending with this one; none at hello


class Example(NamedTuple):
    fault: Occurrence
    shown: range | None  # the deals of its transcript; None if there may be no transcript

    @property
    def whole(self) -> bool:
        """If not, the bot's own output is withheld too: it could tell of the deals left out."""
        return self.shown == self.fault.heard


@dataclass
class Disclosure:
    """What one bot's page may show."""

    watched: int = 0  # the first so many deals
    kinds: Counter[str] = field(default_factory=Counter)  # of all its faults
    examples: list[Example] = field(default_factory=list)


def disclosures(stage: Results) -> dict[tuple[str, str], Disclosure]:
    """By the name and version of each bot that has had a grade."""
    lineups = defaultdict(list)
    for lineup in stage.lineups(everything=True):
        lineups[lineup.bots[0], lineup.versions[0]].append(lineup)
    opened: set[int] = set()
    graded_on: dict[tuple[str, str], int] = {}
    found: dict[tuple[str, str], Disclosure] = {}
    for run in stage.runs:
        standings = stage.standings_after(run)
        fresh = {
            (bot.name, bot.version): deals
            for bot in (standings.bots if standings else ())
            if (deals := bot.games // games_a_deal(stage))
            > graded_on.get((bot.name, bot.version), 0)
        }
        graded_on |= fresh
        faults = {
            bot: sorted(f for one in lineups[bot] for f in _faults(stage, one) if f.deal < deals)
            for bot, deals in sorted(fresh.items())
        }
        found |= _spend(opened, allowance(max(graded_on.values(), default=0)), faults)
    return found


def _faults(stage: Results, lineup: Lineup) -> Iterator[Occurrence]:
    sides = stage.config.rules.sides
    for batch in stage.batches_of(lineup, faults_only=True):
        started: dict[int, int] = {}  # with teams, each partner has a process of its own
        for incident in batch.incidents():
            if incident.bot == 0:
                deal, fault, partner = incident.deal, incident.fault, incident.fault.seat // sides
                first = started.get(partner, batch.first_deal) if fault.greeted else deal + 1
                started[partner] = deal + 1
                game, cause = game_id(lineup.id, deal, batch.rotation), incident.diagnostics.cause
                yield Occurrence(deal, game, fault.seat, fault.kind, cause, range(first, deal + 1))


def _spend(
    opened: set[int], most: int, faults: dict[tuple[str, str], list[Occurrence]]
) -> dict[tuple[str, str], Disclosure]:
    """Adds to `opened`. The cheap and the widely useful come first."""

    def cost(deals: range) -> int:
        return sum(deal not in opened for deal in deals)

    def open_up(deals: range) -> bool:
        if fits := len(opened) + cost(deals) <= most:
            opened.update(deals)
        return fits

    watched = min(-(-most // 2), MOST_WATCHED)
    while not open_up(range(watched)):
        watched -= 1
    # One fault for each cause. Every bot's commonest cause comes before anybody's second.
    by_cause = []
    for bot, own in faults.items():
        causes = Counter(fault.cause for fault in own if fault.cause != "benched")
        for place, (cause, _) in enumerate(causes.most_common(CAUSES_SHOWN)):
            by_cause.append((place, bot, [fault for fault in own if fault.cause == cause]))
    by_cause.sort(key=lambda item: item[:2])
    # A fault that takes some games to come on does so in the first batch, for every such bot.
    for _, _, (earliest, *_) in by_cause:
        if earliest.deal < STAGE_BATCH_DEALS:
            open_up(earliest.heard)
    chosen = []
    for _, bot, alike in by_cause:
        fault = min(alike, key=lambda one: (cost(one.heard[-1:]), cost(one.heard)))
        open_up(fault.heard[-1:])
        chosen.append((bot, fault))
    for _, fault in sorted(chosen, key=lambda item: cost(item[1].heard)):
        open_up(fault.heard)

    found = {bot: Disclosure(watched, Counter(f.kind for f in own)) for bot, own in faults.items()}
    for bot, fault in chosen:
        shown = next((deals for deals in (fault.heard, fault.heard[-1:]) if not cost(deals)), None)
        found[bot].examples.append(Example(fault, shown))
    return found
