"""From a score to a mark, by the [grading] table of arena.toml. See docs/grading.md."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import pairwise
from typing import Any, TypeGuard, TypeVar

from arena.classroom import lateness
from arena.classroom.lateness import LatePolicy, as_number, by_student, grading_table
from arena.errors import UsageError
from arena.settings import Settings
from arena.standings.grades import MISSING, UNFINISHED, Grade
from arena.submissions.owners import Owner, read_owner
from arena.text import name_key, plural, unknown

CASES = ("failed", "missing", "excluded", "disqualified")
SCORED, UNGRADED, UNTIMED = "scored", "ungraded", "untimed"  # the others that a bot can be in
STARTER_SHARE = 0.5
_KEYS = ("scale", "starter", *CASES, *lateness.KEYS, "marks")
_EXAMPLE = "as in: scale = [[0.0, 0.0], [0.5, 0.5], [0.7, 1.0]]"
_MOST_SHARE = 2  # leaves room for extra credit, and still catches a percentage
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Marking:
    """All the settings that a mark depends on. Each grading stage stores its own."""

    scale: tuple[tuple[float, float], ...] = ()  # (score, share), by rising score
    starter: float | None = None  # the greatest share for an untouched starter
    cases: Mapping[str, float | str] = field(default_factory=dict)  # a share or a word, by case
    own: Mapping[str, float | str] = field(default_factory=dict)  # points or a word, by an id
    late: LatePolicy = field(default_factory=LatePolicy)

    def share(self, score: float, is_starter: bool = False) -> float:
        if is_starter and self.starter is not None:
            return min(self.share(score), self.starter)
        if not self.scale:
            return score
        if score <= self.scale[0][0]:
            return self.scale[0][1]
        for (low, low_share), (high, high_share) in pairwise(self.scale):
            if score <= high:
                return low_share + (high_share - low_share) * (score - low) / (high - low)
        return self.scale[-1][1]

    def own_mark(self, ids: Iterable[str]) -> float | str | None:
        """The teacher's, for the student who has these ids."""
        keys = set(map(name_key, ids))
        marks = {id: mark for id, mark in self.own.items() if name_key(id) in keys}
        if len({*marks.values()}) > 1:
            raise UsageError(
                f"Under [grading.marks], {' and '.join(marks)} are one student. Remove one."
            )
        return next(iter(marks.values()), None)

    def also_by(self, known_as: Mapping[str, str]) -> "Marking":
        """`known_as` leads from ids that only a gradebook had to those that the hand-ins have."""

        def widened(table: Mapping[str, _Value]) -> dict[str, _Value]:
            return {known_as[id]: table[id] for id in table if id in known_as} | dict(table)

        late = replace(self.late, extensions=widened(self.late.extensions))
        return replace(self, own=widened(self.own), late=late)


class Mark:
    """What one hand-in earns, before any mark of the teacher's own."""

    def __init__(
        self, marking: Marking, grade: Grade, submitted: datetime | None, is_starter: bool
    ) -> None:
        self.grade, self.owner, self.is_starter = grade, owner_of(grade), is_starter
        late = marking.late
        self.days_late = late.days_late(self.owner.students, submitted)
        self.is_late = self.days_late > 0 if submitted and late.due else self.owner.late
        self.case = self._case(late, submitted)
        self.penalty = self.days_late * late.penalty if self.case in (SCORED, "failed") else 0

        # Before the penalty: a share of the points, a word, or None for the teacher to decide.
        self.earned = marking.cases.get(self.case)
        if self.case == SCORED and grade.score is not None:
            self.earned = marking.share(grade.score, is_starter)
        self.share = self.earned
        if isinstance(self.earned, int | float):
            self.share = max(self.earned - self.penalty, 0)

    def _case(self, late: LatePolicy, submitted: datetime | None) -> str:
        status = self.grade.status
        if status in ("excluded", "disqualified", MISSING):
            return status
        if not late.accepts(self.owner.students, submitted):
            return "missing"
        if status in (UNFINISHED, "toolchain_missing"):
            return UNGRADED
        # Canvas applies a policy of its own, and a bot that was copied in by hand has no time.
        if late.has_effect and not submitted and self.owner.source not in ("", "canvas"):
            return UNTIMED
        return "failed" if self.grade.score is None else SCORED

    def steps(self, points: float | None) -> list[tuple[str, str]]:
        """Score, scale, penalty and mark, in words. The gradebook and the student get the same."""
        score, earned, share = self.grade.score, self.earned, self.share
        steps = [("Score", "none" if score is None else f"{score:.1%}")]
        if isinstance(earned, int | float):
            why = " for an untouched starter" * (self.is_starter and self.case == SCORED)
            steps.append(("Scale", f"{_out_of(earned, points)}{why}"))
        steps.append(("Penalty", self._penalty_in_words(points)))
        if isinstance(share, int | float):
            return [*steps, ("Mark", _out_of(share, points))]
        return [*steps, ("Mark", share or "for the teacher to decide")]

    def _penalty_in_words(self, points: float | None) -> str:
        late = f"{plural(self.days_late, 'day')} late"
        if self.case == "missing" and self.days_late:
            return f"the hand-in does not count: it was {late}, which is past the last day"
        if self.case == UNTIMED:
            return "not known, since the hand-in has no time"
        if self.penalty:
            return f"{_out_of(self.penalty, points)} off, for being {late}"
        if self.is_late and self.owner.source == "canvas":
            return "none here: Canvas applies its own late policy"
        return "none"


def owner_of(grade: Grade) -> Owner:
    """A bot that was not imported goes by its name."""
    return read_owner(grade.owner or grade.name)


def _out_of(share: float, points: float | None) -> str:
    if points is None:
        return f"{share:.1%} of the points"
    return f"{share * points:.2f} of {points:g} points ({share:.1%})"


def read_marking(settings: Settings, late: LatePolicy | None = None) -> Marking:
    late = late or lateness.read_late_policy(settings, settings.due)
    table, where = grading_table(settings)
    if strange := [key for key in table if key not in _KEYS]:
        raise UsageError(
            f"{where}: {unknown('key', strange[0], _KEYS)} "
            "Other settings go above the first [heading]."
        )
    cases, own = {}, {}
    for case in filter(table.__contains__, CASES):
        wanted = f"{where}: {case} must be a share of the points from 0 to 1"
        cases[case] = _read_mark(as_number(table[case]), 1, wanted)
    for id, mark in by_student(settings, "marks", "17.5").items():
        points = mark if "%" in str(mark) else as_number(mark)  # a share is not points
        own[id] = _read_mark(points, 1e6, f"{where}: the mark of {id} must be a number of points")
    # A scale of the teacher's own is followed to the letter.
    starter = as_number(table.get("starter", None if "scale" in table else STARTER_SHARE))
    if starter is not None and not _is_within(starter, _MOST_SHARE):
        raise UsageError(
            f"{where}: starter must be a share of the points, as in 0.5, not {starter!r}."
        )
    scale = _read_scale(table["scale"], where) if "scale" in table else ()
    return Marking(scale, starter, cases, own, late)


def _read_mark(mark: object, most: float, wanted: str) -> float | str:
    # A word cannot start a spreadsheet's formula.
    if _is_within(mark, most) or (isinstance(mark, str) and re.fullmatch(r"[^\W\d][\w ]*", mark)):
        return mark
    raise UsageError(f'{wanted}, or a word such as "EX", not {mark!r}.')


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
