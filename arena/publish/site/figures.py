"""Numbers and statuses as the pages word and draw them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from os.path import commonprefix
from typing import NamedTuple

from arena import tables
from arena.publish.site.bots import Bot
from arena.standings import Rating, Score
from arena.store.model import Placing
from arena.text import plural

STATUSES = {
    "ok": "no games yet",
    "unreadable": "could not be read",
    "toolchain_missing": "its language is not installed",
    "build_failed": "did not build",
    "startup_failed": "did not start",
    "rejected": "no upload passed the check",
    "excluded": "left out by the organiser",
    "disqualified": "ruled out by the organiser",
}
# Where the heat map's colour steps up, in distance from an even score.
_SHADE_STEPS = (0.025, 0.075, 0.175, 0.325)
_MOST_TICKS = 7
_LABEL_LENGTH = 9  # characters that a phone's heat map has room for
_WORD_START = re.compile(r"^|(?<=[\W_])(?=[^\W_])|(?<=[a-z])(?=[A-Z])")
span = partial(tables.span, dash="\N{EN DASH}")


class Axis(NamedTuple):
    ticks: list[float]

    def at(self, value: float) -> str:
        """How far along, in CSS."""
        return f"{(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2%}"


def rating_axis(ratings: Iterable[Rating | Placing]) -> Axis:
    ends = [end for it in ratings for end in (it.low, it.high) if end is not None] or [20.0, 30.0]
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


def lean(score: Score) -> str:
    return "open" if _too_close(score) else "ahead" if score.score > 0.5 else "behind"


def _too_close(score: Score) -> bool:
    return score.low <= 0.5 <= score.high


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"


def spans(ranks: Sequence[int]) -> str:
    """As in `2-5, 7`."""
    among = set(ranks)
    starts = [rank for rank in ranks if rank - 1 not in among]
    ends = [rank for rank in ranks if rank + 1 not in among]
    return ", ".join(map(span, starts, ends))


def short_labels(names: Sequence[str]) -> list[str]:
    """Long names without the start that they share, as in `…alice` for `cs101_hw3_alice`."""

    def labels_of(name: str) -> list[str]:
        """From the one that leaves out most."""
        others = (other for other in names if other != name)
        shared = max((len(commonprefix([name, o])) for o in others), default=0)  # noqa: RUF071
        cuts = [m.start() for m in _WORD_START.finditer(name) if m.start() <= shared][::-1]
        if shared - cuts[0] > _LABEL_LENGTH - 3:  # one long word
            cuts.insert(0, shared - 3)
        cuts = [cut for cut in cuts if cut > 1 and len(name) > _LABEL_LENGTH]
        return [f"\N{HORIZONTAL ELLIPSIS}{name[cut:]}" for cut in cuts] + [name]

    choices = list(map(labels_of, names))
    while True:  # `hw3_ada` and `hw4_ada` need a word more
        taken = Counter(own[0] for own in choices)
        if not (clashing := [own for own in choices if taken[own[0]] > 1 and len(own) > 1]):
            return [own[0] for own in choices]
        for own in clashing:
            del own[0]


def badge_text(bot: Bot, field: int) -> str:
    if bot.rating is None:
        return "did not play" if bot.standing.rating is None else STATUSES["ok"]
    ranks = span(bot.rating.rank_low, bot.rating.rank_high)
    return (
        f"#{ranks} of {field} \N{MIDDLE DOT} {bot.rating.mu:.1f}{', provisional' * bot.provisional}"
    )
