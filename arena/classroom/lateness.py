"""An assignment's late policy: the deadline, extensions, the last day and the penalty."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from math import ceil
from typing import Any

from arena.classroom.times import read_due
from arena.errors import UsageError
from arena.settings import Settings
from arena.submissions.register import Student
from arena.text import name_key
from arena.tomlfile import plain_key

KEYS = ("late_penalty", "late_days", "extensions")
_MOST_DAYS = 36_500  # which keeps a date within the calendar


@dataclass(frozen=True)
class LatePolicy:
    due: str | None = None  # times are kept as they were typed
    penalty: float = 0.0  # a share of the points, for each day begun
    days: int | None = None  # after which an attempt is ignored
    extensions: Mapping[str, str] = field(default_factory=dict)  # by a student's id

    @property
    def has_effect(self) -> bool:
        return self.due is not None and (self.penalty > 0 or self.days is not None)

    def days_late(self, students: Iterable[Student], submitted: datetime | None) -> int:
        """The days begun since their deadline. 0 if there is none, or the time is not known."""
        if submitted is None or self.due is None:
            return 0
        times = self.due, *map(self.extensions.__getitem__, self.extended(students))
        return min(_days_after(self._read(time), submitted) for time in times)

    def extended(self, students: Iterable[Student]) -> list[str]:
        """Their ids under `extensions`. One member's extension holds for the group."""
        ids = {name_key(id) for student in students for id in student.ids}
        return [id for id in self.extensions if name_key(id) in ids]

    def deadline(self, extended: Iterable[str] = (), days_later: int = 0) -> datetime | None:
        """The latest of `due` and of the extensions with these ids."""
        if self.due is None:
            return None
        times = self.due, *map(self.extensions.__getitem__, extended)
        return max((self._read(time) + timedelta(days_later)).astimezone(UTC) for time in times)

    def last_moment(self, extended: Iterable[str] = ()) -> datetime | None:
        """Of the days on which late work can earn something. With no late policy there are none."""
        days = [ceil(round(1 / self.penalty, 9)) - 1] if self.penalty else []
        days += [] if self.days is None else [self.days]
        return self.deadline(extended, min(*days, _MOST_DAYS) if days else 0)

    def accepts(self, students: Iterable[Student], submitted: datetime | None) -> bool:
        return self.days is None or self.days_late(students, submitted) <= self.days

    def _read(self, text: str) -> datetime:
        """An extension that names no time zone is in the deadline's."""
        moment = read_due(text)
        zone = read_due(self.due).tzinfo if self.due else None
        return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _days_after(due: datetime, submitted: datetime) -> int:
    """On the deadline's clock, so that a day ends at the same hour when summer time begins.

    A hand-in's time with no zone is in the deadline's, and a deadline's in this machine's.
    """
    if submitted.tzinfo:
        submitted = submitted.astimezone(due.tzinfo)
    overdue = submitted.replace(tzinfo=None) - due.replace(tzinfo=None)
    return max(ceil(overdue / timedelta(days=1)), 0)


def read_late_policy(settings: Settings, due: str | None) -> LatePolicy:
    """`due` is the deadline in force, which an import may have been given as a flag."""
    table, where = grading_table(settings)
    penalty, days = as_number(table.get("late_penalty", 0)), as_number(table.get("late_days"))
    if type(penalty) not in (int, float) or not 0 <= penalty <= 1:
        raise UsageError(
            f"{where}: late_penalty must be a share of the points from 0 to 1, as in 0.1 for "
            f"10% a day, not {penalty!r}."
        )
    if days is not None and (type(days) is not int or days < 0):
        raise UsageError(f"{where}: late_days must be a whole number, 0 or more, not {days!r}.")
    extensions = {}
    for id, until in by_student(settings, "extensions", '"2027-03-04 23:59"').items():
        extensions[id] = until.isoformat() if isinstance(until, date) else str(until)
        read_due(extensions[id], f"{where}: the extension of {id}")
    if due:
        read_due(due, "The deadline (due, or --due)")
    return LatePolicy(due, penalty, days, extensions)


def grading_table(settings: Settings) -> tuple[dict[str, Any], str]:
    """With its keys in one spelling, and the words by which an error points to it."""
    table = {plain_key(key): value for key, value in settings.grading.items()}
    return table, f"{settings.file or 'arena.toml'}, under [grading]"


def as_number(value: Any) -> Any:
    """People also put a number in quotation marks, as in "17,5" or "10%". The rest is unchanged."""
    found = isinstance(value, str) and re.fullmatch(r" *(\d{1,9})(\.\d+|,\d\d?)? *(%?)", value)
    if not found:
        return value
    number = float(found[1] + found[2].replace(",", ".")) if found[2] else int(found[1])
    return number / 100 if found[3] else number


def by_student(settings: Settings, key: str, example: str) -> dict[str, object]:
    """A table under [grading] whose keys are ids. TOML splits one like first.last at its dots."""

    def joined(table: Mapping[str, object], start: str) -> Iterable[tuple[str, object]]:
        for id, value in table.items():
            if isinstance(value, Mapping):
                yield from joined(value, f"{start}{id}.")
            else:
                yield start + id, value

    table = grading_table(settings)[0].get(key, {})
    where = settings.file or "arena.toml"
    if not isinstance(table, Mapping):
        raise UsageError(
            f"{where}: put {key} under a heading [grading.{key}], one a line, as in: "
            f"1001 = {example}"
        )
    entries = list(joined(table, ""))
    ids = [name_key(id) for id, _ in entries]
    if twice := [id for id in ids if ids.count(id) > 1]:
        raise UsageError(f"{where}: {twice[0]} is under [grading.{key}] twice. Remove one.")
    return dict(entries)
