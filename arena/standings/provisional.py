"""How much a bot plays on a server's ladder, and until when its rating is provisional."""

from collections.abc import Mapping

from arena.standings.leaderboard import Standing, Standings

WIDEST_REACH = 2.0  # of an interval, each way. A bot so far above another scores about 63%
_OPPONENTS, _USUAL_DEALS = 19, 100


def deals_each(lineups: Mapping[str, int], deals: int) -> int:
    """For a lineup, so that no bot plays more than in a club of 20. `lineups` counts each bot's."""
    allowance = _OPPONENTS * max(deals, _USUAL_DEALS)
    return min(deals, max(allowance // max([1, *lineups.values()]), 1))


def is_rough(bot: Standing) -> bool:
    return not bot.rating or bot.rating.high - bot.rating.mu > WIDEST_REACH


def provisional_bots(
    standings: Standings, lineups: Mapping[str, int], sides: int, deals: int
) -> set[str]:
    """Some intervals never grow narrow, so it also ends when a bot has no games to come."""
    games = sides * deals_each(lineups, deals)
    rough = (bot for bot, _ in standings.rated if standings.partial and is_rough(bot))
    return {bot.name for bot in rough if bot.games < lineups[bot.name] * games}
