"""Finds which of a roster's students are people who are known already.

A wrong match gives one student another's work and mark, so whatever is in doubt is only reported.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.classroom.matching import groups_in, plain_id
from arena.classroom.roster import Roster
from arena.classroom.words import fold, words_of
from arena.text import name_key

_NO_ID = re.compile(r"\W*|n/?a|none|null|unknown|0|\d(?:[.,]\d+)?e\+\d+")  # the last is Excel's


class Known(NamedTuple):
    names: tuple[str, ...]  # the one to show comes first
    ids: tuple[str, ...] = ()
    group: str = ""


@dataclass(eq=False)
class Listed:
    """One student of the roster. One who is neither `known` nor in `doubt` is new."""

    row: int
    name: str
    ids: list[str]
    group: str
    is_named: bool  # or else an id stands in for the name
    unclear_groups: str = ""  # of which none can be taken for their team
    known: int | None = None  # an index
    by_name: bool = False  # no id says so
    doubt: str = ""
    could_be: list[int] = field(default_factory=list)


def id_key(id: str) -> str:
    return plain_id(name_key(id))


def group_key(group: str) -> str:
    return " ".join(name_key(group).split()).removesuffix(".")


def name_words(name: str) -> str:
    """Equal whether the family name comes first or last."""
    return " ".join(sorted(name_key(name).replace(",", " ").replace("\u2019", "'").split()))


def match_known(roster: Roster, people: Sequence[Known], largest_team: int = 1) -> list[Listed]:
    students = _students(roster)
    if not roster.columns("group"):
        _keep_only_teams(students, largest_team)
    _match_ids(students, people)
    _match_names(students, people)
    return students


def _keep_only_teams(students: Sequence[Listed], largest_team: int) -> None:
    """Moodle's `Groups` also has labs and tutorials, whose people must not share their source."""
    sizes = Counter(group_key(group) for one in students for group in one.group.split(","))
    for one in students:
        if one.group and ("," in one.group or sizes[group_key(one.group)] > largest_team):
            one.group, one.unclear_groups = "", one.group


def _students(roster: Roster) -> list[Listed]:
    """A student in two sections may be listed twice. Rows without ids are all different people."""
    kind = "group" if roster.columns("group") else "groups"
    groups = {row.number: name for some in groups_in(roster, kind).values() for name, row in some}
    rows = [(row, roster.own_name_in(row)) for row in roster.rows]
    cells = {
        row.number: [
            (column, id)
            for column in roster.id_columns
            if not _NO_ID.fullmatch(fold(id := roster.id_in(row, column)))
        ]
        for row, _ in rows
    }
    holders = defaultdict(set)
    for row, name in rows:
        for column, id in cells[row.number]:
            holders[column, id_key(id)].add(fold(name))
    students: dict[object, Listed] = {}
    for row, name in rows:
        # What several people have in one column, such as a role or a tutor's address, is no id.
        own = [(c, id) for c, id in cells[row.number] if len(holders[c, id_key(id)]) == 1]
        ids = list(dict.fromkeys(id for _, id in own))
        if not roster.name_columns and not roster.id_columns:
            first_cell = roster.student_in(row).id
            ids, name = ([first_cell], "") if re.search(r"\d|@", first_cell) else ([], first_cell)
        label = name or next(iter(ids), "").partition("@")[0]
        new = Listed(row.number, label, ids, groups.get(row.number, ""), bool(name))
        first = students.setdefault(tuple(own) or row.number, new)
        if not label:
            new.doubt = "The row has no name and no id."
        elif cells[row.number] and not ids:
            new.doubt = f"Another student in the roster has the id {cells[row.number][0][1]} too."
        elif len({group_key(first.group), group_key(new.group)} - {""}) > 1:
            first.doubt = f"They are listed in two groups, {first.group} and {new.group}."
        first.group = first.group or new.group
    return list(students.values())


def _match_ids(students: list[Listed], people: Sequence[Known]) -> None:
    holders = defaultdict(set)
    for index, person in enumerate(people):
        for id in person.ids:
            holders[id_key(id)].add(index)
    by_name = _by_name(people, range(len(people)))
    for student in students:
        keys = set(map(id_key, student.ids))
        found = sorted({index for key in keys for index in holders[key]})
        if student.doubt or not found:
            student.could_be = found
            continue
        # One student's number in one system may be another's in the next.
        namesakes = by_name[_name(student.name)]
        fits = [index for index in found if index in namesakes] or [
            index
            for index in found
            if _is_renamed(student, keys, people[index], has_namesake=bool(namesakes))
        ]
        others = [i for key in keys if not key.isdecimal() for i in holders[key] if i not in fits]
        if len(fits) == 1 and not others:
            student.known = fits[0]
        else:
            _doubt(student, found, people, "They have an id of")
            student.could_be += namesakes
    claims = Counter(student.known for student in students)
    for student in students:
        if student.known is not None and claims[student.known] > 1:
            _doubt(student, [student.known], people, "Another row too has an id of")


def _is_renamed(student: Listed, keys: set[str], person: Known, has_namesake: bool) -> bool:
    """Whether the ids that they share are more than a number that is equal by chance."""
    shared = keys & set(map(id_key, person.ids))
    if len(shared) > 1 or not all(map(str.isdecimal, shared)):
        return True
    words = {word for name in person.names for word in words_of(name)}
    return not has_namesake and (shared == keys or not words.isdisjoint(words_of(student.name)))


def _match_names(students: list[Listed], people: Sequence[Known]) -> None:
    """For a roster that has no ids, or ids of another kind."""
    matched = [student for student in students if student.known is not None]
    free = set(range(len(people))) - {student.known for student in matched}
    by_name = _by_name(people, free)
    if not any(student.is_named for student in students):  # an address often starts with the login
        logins = [Known((*one.names, *(id.partition("@")[0] for id in one.ids))) for one in people]
        by_name = _by_name(logins, free)
    waiting = defaultdict(list)
    for student in students:
        if student.known is None and not student.doubt:
            waiting[_name(student.name)].append(student)
    for name, rows in waiting.items():
        kinds = {_kind(id) for student in rows for id in student.ids}
        rivals = [i for i in by_name[name] if not kinds.isdisjoint(map(_kind, people[i].ids))]
        if rivals and not matched:  # with no id in common, this kind may only look like theirs
            for student in rows:
                _doubt(student, rivals, people, "They have the name, but not the id, of")
        else:
            _pair(rows, [index for index in by_name[name] if index not in rivals], people)


def _pair(rows: list[Listed], namesakes: list[int], people: Sequence[Known]) -> None:
    """Namesakes are told apart by their groups. Those that are alike in all need not be."""

    def pair(some: list[Listed], others: list[int]) -> None:
        differences = {(*student.ids, group_key(student.group)) for student in some}
        is_alike = len(differences) == 1 and not some[0].ids and len(some) >= len(others)
        if is_alike or len(some) == len(others) == 1:
            for student, index in zip(some, others, strict=False):
                student.known, student.by_name = index, True
                rows.remove(student)
                namesakes.remove(index)

    for group in {group_key(student.group) for student in rows}:
        pair(
            [student for student in rows if group_key(student.group) == group],
            [index for index in namesakes if group_key(people[index].group) == group],
        )
    pair(list(rows), list(namesakes))
    for student in rows if namesakes else ():
        _doubt(student, namesakes, people, "No id says whether this is")


def _doubt(student: Listed, could_be: list[int], people: Sequence[Known], why: str) -> None:
    student.known, student.could_be = None, could_be
    student.doubt = f"{why} {' or '.join(people[index].names[0] for index in could_be[:5])}."


def _by_name(people: Sequence[Known], indexes: Iterable[int]) -> dict[str, list[int]]:
    by_name = defaultdict(list)
    for index in sorted(indexes):
        for name in set(map(_name, people[index].names)):
            by_name[name].append(index)
    return by_name


def _name(name: str) -> str:
    return name_words(re.sub(r"['\u2019.]", "", fold(name)))


def _kind(id: str) -> str:
    return f"{len(id)} digits" if id.isdecimal() else id.partition("@")[2].lower() or "login"
