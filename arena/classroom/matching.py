"""Finds the rows of a roster or gradebook that belong to each hand-in.

A mark in the wrong row is worse than none, so whatever could be two people's is left unmatched.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.classroom.headings import kind_of
from arena.classroom.roster import Roster
from arena.classroom.sheet import Row
from arena.classroom.words import fold, names_agree, spellings, squash, words_of
from arena.submissions.owners import Owner
from arena.submissions.register import SERVER, Student

# Their downloads have numbers of the system's own, which may equal somebody's student number.
_PRIVATE_IDS = ("moodle", "brightspace")
_NO_GROUP = ("", "none", "nogroup", "nogroups", "noteam", "na", "unassigned")
_FORMATTED = re.compile(r"(\d{1,3}(?:[,. ]\d{3})+|\d+)(?:[.,]00?)?")


@dataclass
class Match:
    """One student of one hand-in."""

    hand_in: int  # an index
    student: Student
    source: str
    rows: list[Row] = field(default_factory=list)  # all its members', if it is a group
    column: int | None = None  # where the id was found
    group: str | None = None
    by_name: bool = False
    doubtful: list[Row] = field(default_factory=list)  # the rows that it could be, if it has none


class _Hit(NamedTuple):
    is_main_id: bool
    column: int
    is_number: bool
    rows: list[Row]


def match_students(roster: Roster, owners: Sequence[Owner]) -> list[Match]:
    matches = [
        Match(index, student, owner.source)
        for index, owner in enumerate(owners)
        for student in owner.students
    ]
    groups = groups_in(roster)
    for match in matches:
        _match_group(match, groups, roster)
    people = [match for match in matches if not match.rows]
    _match_ids(people, roster, roster.id_columns, guessing=False)
    if not any(match.rows or match.doubtful for match in people) and roster.own_column is None:
        # The heading of the ids may be in a language that is not known here.
        others = [c for c, heading in enumerate(roster.headings[:20]) if not kind_of(heading)]
        _match_ids(people, roster, others, guessing=bool(roster.id_columns))
    _match_ids_in_names(people, roster)
    _match_names(people, roster)
    return matches


def may_be_a_group(match: Match, roster: Roster) -> bool:
    """Canvas gives a group's files the group's name, and one member's id."""
    if match.source != "canvas" or match.group or not match.rows:
        return False
    name = roster.name_in(match.rows[0])
    return bool(name) and not names_agree(match.student.name, name)


def groups_in(roster: Roster, kind: str = "group") -> dict[str, list[tuple[str, Row]]]:
    groups = defaultdict(list)
    for column in roster.columns(kind)[:1]:
        for row in roster.rows:
            if squash(row[column]) not in _NO_GROUP:
                groups[squash(row[column])].append((row[column], row))
    return groups


def _match_group(match: Match, groups: dict[str, list[tuple[str, Row]]], roster: Roster) -> None:
    """Only a hand-in that has a group's name is the group's: others are one member's own work."""
    name = match.student.name
    # Brightspace adds who sent it.
    members = groups.get(squash(name)) or groups.get(squash(name.partition(" - ")[0])) or []
    if len({group for group, _ in members}) > 1:  # such as 1.11 and 11.1
        ids = {group for group, row in members if match.student.id in row.cells}
        named = {group for group, _ in members if words_of(group) == words_of(name)} or ids
        members = [(group, row) for group, row in members if {group} == named]
    if members:
        match.group, match.rows = members[0][0], [row for _, row in members]
        with_id = (  # Canvas names a group's files after one member
            column
            for column in roster.id_columns
            if match.source == "canvas"
            and any(row[column] == match.student.id for row in match.rows)
        )
        match.column = roster.own_column if match.source == roster.system else next(with_id, None)


def _match_ids(matches: list[Match], roster: Roster, columns: list[int], guessing: bool) -> None:
    """When `guessing` at columns, a short number is more likely a mark than an id."""
    ids = {fold(id) for match in matches for id in match.student.ids}
    indexes = {column: _Index(roster, column, ids) for column in columns}
    hits = [list(_hits(match, roster, indexes, guessing)) for match in matches]
    # One student's number in one column may be another's in the next, so only one column counts.
    votes: dict[str, Counter[tuple[bool, int]]] = defaultdict(Counter)
    for match, found in zip(matches, hits, strict=True):
        votes[match.source].update(hit[:2] for hit in found if hit.is_number)
    names = {spelling for row in roster.rows for spelling in spellings(roster.name_in(row))}
    for match, found in zip(matches, hits, strict=True):
        links = votes[match.source]
        numbers = max(links, key=lambda link: (links[link], link[0], -link[1]), default=None)
        name = match.student.name
        usable = [
            hit
            for hit in found
            if not hit.is_number
            or hit[:2] == numbers
            or (match.source == SERVER and names_agree(name, roster.name_in(hit.rows[0])))
        ]
        if match.source != roster.system and squash(name) in names:
            # The number of one student under the name of another is of some other kind.
            usable = [
                hit
                for hit in usable
                if not hit.is_number or names_agree(name, roster.name_in(hit.rows[0]))
            ]
        if sure := next((hit for hit in usable if _is_one_person(hit.rows, roster)), None):
            match.rows, match.column = sure.rows, sure.column
        elif usable:
            match.doubtful = usable[0].rows


def _hits(
    match: Match, roster: Roster, indexes: dict[int, "_Index"], guessing: bool
) -> Iterator[_Hit]:
    is_own_sheet = match.source == roster.system
    for position, id in enumerate(match.student.ids):
        is_number = id.isdecimal()
        if guessing and is_number and len(id) < 4:
            continue
        for column, index in indexes.items():
            # The system's own ids stand in their own column, and nothing else does.
            is_own_id, is_own_column = is_own_sheet and position == 0, column == roster.own_column
            may_be_any = not match.source or (match.source, roster.system) == (SERVER, "canvas")
            if not may_be_any and is_own_id != is_own_column:
                continue
            rows = index.find(fold(id))
            # A Moodle group's number may be a participant's too.
            could_be_chance = not is_own_sheet or roster.columns("group")
            if position == 0 and is_number and match.source in _PRIVATE_IDS and could_be_chance:
                rows = [row for row in rows if _could_be(match.student, row, column, roster)]
            if rows:  # a server's students have all the ids of their rosters, in no certain order
                yield _Hit(position == 0 or match.source == SERVER, column, is_number, rows)


def _could_be(student: Student, row: Row, column: int, roster: Roster) -> bool:
    """Whether the names have a word in common. An anonymous one has that of `Participant 7`."""
    name = roster.name_in(row)
    there = squash(name + row[column])
    return not name or any(w in there for w in words_of(student.name) if not w.isdecimal())


def _is_one_person(rows: list[Row], roster: Roster) -> bool:
    """A student in two sections may be listed twice."""
    return len({roster.student_in(row) for row in rows}) == 1


class _Index:
    """The rows of one column, by id."""

    def __init__(self, roster: Roster, column: int, ids: set[str]) -> None:
        """Only a row that has none of the `ids` can be found by one that is nearly its own."""
        self._exact: dict[str, list[Row]] = defaultdict(list)
        self._near: dict[str, list[Row]] = defaultdict(list)
        for row in roster.rows:
            if id := fold(roster.id_in(row, column)):
                self._exact[id].append(row)
                if id not in ids:  # an address often starts with the login
                    self._near[plain_id(id.partition("@")[0])].append(row)

    def find(self, id: str) -> list[Row]:
        return self._exact.get(id) or self._near.get(plain_id(id)) or []


def plain_id(id: str) -> str:
    """A spreadsheet may save 01001 as 1001, or as 1,001.00."""
    number = _FORMATTED.fullmatch(id)
    return re.sub(r"\D", "", number[1]).lstrip("0") if number else id


def _match_ids_in_names(matches: list[Match], roster: Roster) -> None:
    """Sites add logins or numbers to a name. A login may be a name too, so the rest must fit."""
    indexes = {column: _Index(roster, column, set()) for column in roster.id_columns}
    for match in matches:
        if match.rows or match.doubtful or match.source not in _PRIVATE_IDS:
            continue
        name, found = fold(match.student.name), {}
        for id in {*re.findall(r"[^\s,()\[\]]+", name), *re.findall(r"[^\s,()\[\]_-]+", name)}:
            rest = set(words_of(name.replace(id, " ", 1)))
            for index in indexes.values():
                for row in index.find(id):
                    if rest.issuperset(words_of(roster.name_in(row))):
                        found[row.number] = row
        rows = [found[number] for number in sorted(found)]
        if _is_one_person(rows, roster):
            match.rows = rows


def _match_names(matches: list[Match], roster: Roster) -> None:
    """The last resort, for rows with no id of the kind that the download has."""
    linking = {match.column for match in matches if match.column is not None}
    if roster.own_column is not None and any(match.source == roster.system for match in matches):
        linking.add(roster.own_column)
    taken = {row.number for match in matches for row in match.rows}
    by_name = defaultdict(list)
    for row in roster.rows:
        if row.number not in taken and not any(row[column] for column in linking):
            for spelling in spellings(roster.name_in(row)):
                by_name[spelling].append(row)
    waiting = [match for match in matches if not (match.rows or match.doubtful)]
    for match in waiting:
        match.doubtful = by_name.get(squash(match.student.name), [])
    claims = Counter(row.number for match in waiting for row in match.doubtful)
    for match in waiting:
        if len(match.doubtful) == 1 and claims[match.doubtful[0].number] == 1:
            match.rows, match.doubtful, match.by_name = match.doubtful, [], True
