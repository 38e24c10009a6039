"""How many deals each lineup of a server's ladder is to have. docs/ladder.md gives the rule.

All deals are allotted at once, by the ratings as they are, and again as the games change those.
A bot whose rank is in doubt plays all its lineups alike. Favouring its neighbours would narrow its
rank a little more, but its rating would then rest on a few opponents, and its interval would fail.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from arena.scheduling.backlog import Backlog, Schedule
from arena.scheduling.batch_queue import Plan
from arena.scheduling.batches import Batch
from arena.standings import compute_standings
from arena.standings.provisional import deals_each, is_rough
from arena.store import ResultsWriter

FIRST_DEALS = 4
BATCH_SECONDS = 2.0  # so that a core is soon free for a newcomer
_FEWEST_GAMES = 500  # that are worth rating the field again for


def ladder_plan(
    schedule: Schedule, store: ResultsWriter, deals: int, in_hand: Iterable[Batch]
) -> Plan:
    each, first = deals_each(Counter(chain.from_iterable(schedule.lineups)), deals), FIRST_DEALS
    if each < deals:
        first = min(first, max(each // 4, 1))
        rated, begun = compute_standings(store).rated, _begun(schedule, store, in_hand)
        clear = {bot.name for bot, rating in rated if not (rating.level_with or is_rough(bot))}
        allotted = {
            names: max(first if clear.issuperset(names) else each, begun[frozenset(names)])
            for names in schedule.lineups
        }
        schedule = schedule._replace(allotted=allotted)
    return Plan(Backlog(schedule, store), range(deals), BATCH_SECONDS, first)


def is_stale(plan: Plan, games: int, games_left: int) -> bool:
    """Whether enough of the plan's `games` have been played to allot the rest anew."""
    enough = min(max(games / 4, _FEWEST_GAMES), games)
    return plan.backlog.schedule.allotted is not None and games - games_left >= enough > 0


def _begun(
    schedule: Schedule, store: ResultsWriter, in_hand: Iterable[Batch]
) -> Counter[frozenset[str]]:
    """No lineup may be allotted fewer deals, or one would not be played from every seat."""
    begun: Counter[frozenset[str]] = Counter()
    for bots, batches in store.counting_deals():
        begun[frozenset(bots)] = max(map(sum, batches), default=0)
    for batch in in_hand:
        if schedule.has_bots_of(batch.lineup):
            key = frozenset(batch.lineup.bots)
            begun[key] = max(begun[key], batch.deals.stop)
    return begun
