"""Numbers and statuses as the pages word and draw them."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from arena.publish.site.bots import Bot
from arena.standings import Rating, Score
from arena.text import plural

STATUSES = {
    "ok": "no games yet",
    "unreadable": "could not be read",
    "toolchain_missing": "its language is not installed",
    "build_failed": "did not build",
    "startup_failed": "did not start",
}
# Where the heat map's colour steps up, in distance from an even score.
_SHADE_STEPS = (0.025, 0.075, 0.175, 0.325)
_MOST_TICKS = 7


class Axis(NamedTuple):
    ticks: list[float]

    def at(self, value: float) -> str:
        """How far along, in CSS."""
        return f"{(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2%}"


def rating_axis(ratings: Iterable[Rating]) -> Axis:
    ends = [end for rating in ratings for end in (rating.low, rating.high)] or [20.0, 30.0]
    low, high = min(ends) - 0.01, max(ends) + 0.01
    power = 10.0 ** math.floor(math.log10((high - low) / _MOST_TICKS))
    for step in (power * factor for factor in (1, 2, 5, 10, 20)):
        steps = range(math.floor(low / step), math.ceil(high / step) + 1)
        if len(steps) <= _MOST_TICKS:
            break
    return Axis([round(number * step, 6) for number in steps])


def shade(score: Score) -> str:
    """The class of a heat map's cell: its colour, and whether the interval takes in 50%."""
    depth = sum(abs(score.score - 0.5) >= step for step in _SHADE_STEPS)
    colour = f"{'w' if score.score > 0.5 else 'l'}{depth}" if depth else "even"
    return f"{colour} open" if _too_close(score) else colour


def verdict(score: Score) -> str:
    """To follow the bot's name."""
    return (
        f"scores {score.score:.1%} over {plural(score.games, 'game')} "
        f"(95% interval: {score.low:.1%} to {score.high:.1%})."
        f"{' That is too close to call.' if _too_close(score) else ''}"
    )


def _too_close(score: Score) -> bool:
    return score.low <= 0.5 <= score.high


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"


def span(low: int, high: int) -> str:
    return str(low) if low == high else f"{low}\N{EN DASH}{high}"


def spans(ranks: Sequence[int]) -> str:
    """As in `2-5, 7`."""
    starts = [rank for rank in ranks if rank - 1 not in ranks]
    ends = [rank for rank in ranks if rank + 1 not in ranks]
    return ", ".join(map(span, starts, ends))


def badge_text(bot: Bot, field: int) -> str:
    if bot.rating is None:
        return "did not play" if bot.standing.rating is None else STATUSES["ok"]
    ranks = span(bot.rating.rank_low, bot.rating.rank_high)
    return f"#{ranks} of {field} \N{MIDDLE DOT} {bot.rating.mu:.1f}"
