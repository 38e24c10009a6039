"""The [grading] table of arena.toml: from a score to a share of the points."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeGuard

from arena.errors import UsageError
from arena.settings import Settings
from arena.text import unknown
from arena.tomlfile import plain_key

CASES = ("failed", "missing", "excluded", "disqualified")
_EXAMPLE = "as in: scale = [[0.2, 0.4], [0.5, 0.8], [0.7, 1.0]]"
_MOST_SHARE = 2  # leaves room for extra credit, and still catches a percentage


@dataclass(frozen=True)
class Grading:
    scale: tuple[tuple[float, float], ...]  # (score, share), by rising score; may be empty
    marks: Mapping[str, float | str]  # for each of the CASES that has one: a share, or a word

    def share(self, score: float) -> float:
        if not self.scale:
            return score
        if score <= self.scale[0][0]:
            return self.scale[0][1]
        for (low, low_share), (high, high_share) in pairwise(self.scale):
            if score <= high:
                return low_share + (high_share - low_share) * (score - low) / (high - low)
        return self.scale[-1][1]


def read_grading(settings: Settings) -> Grading:
    where = f"{settings.file or 'arena.toml'}, under [grading]"
    table = {plain_key(key): value for key, value in settings.grading.items()}
    if strange := [key for key in table if key not in ("scale", *CASES)]:
        raise UsageError(
            f"{where}: {unknown('key', strange[0], ('scale', *CASES))} "
            "Other settings go above the first [heading]."
        )
    marks = {case: table[case] for case in CASES if case in table}
    for case, mark in marks.items():
        # A word cannot start a spreadsheet's formula.
        if not (
            _is_within(mark, 1) or (type(mark) is str and re.fullmatch(r"[^\W\d][\w ]*", mark))
        ):
            raise UsageError(
                f"{where}: {case} must be a share of the points from 0 to 1, "
                f'or a word such as "EX", not {mark!r}.'
            )
    return Grading(_read_scale(table["scale"], where) if "scale" in table else (), marks)


def _read_scale(scale: Any, where: str) -> tuple[tuple[float, float], ...]:
    are_pairs = type(scale) is list and all(type(p) is list and len(p) == 2 for p in scale)
    if not are_pairs or not scale:
        raise UsageError(f"{where}: scale must be a list of [score, share] pairs, {_EXAMPLE}")
    for score, share in scale:
        if not (_is_within(score, 1) and _is_within(share, _MOST_SHARE)):
            raise UsageError(
                f"{where}: in scale, {[score, share]} must be two fractions, with 1 for 100%, "
                f"{_EXAMPLE}"
            )
    for before, after in pairwise(scale):
        if after[0] <= before[0] or after[1] < before[1]:
            raise UsageError(
                f"{where}: in scale, {after} cannot follow {before}. "
                f"Scores must rise and shares must not fall, {_EXAMPLE}"
            )
    return tuple((score, share) for score, share in scale)


def _is_within(value: object, most: float) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= most
