"""What a roster adds to a download: partners, further ids, and who handed in nothing."""

from typing import NamedTuple

from msgspec.structs import replace

from arena.classroom.matching import Match, match_students, may_be_a_group, names_agree
from arena.classroom.owners import Owner, describe
from arena.classroom.roster import Roster
from arena.classroom.systems import Contents
from arena.classroom.times import read_written_time
from arena.submissions.register import Register, Student


class Enrolment(NamedTuple):
    owners: list[Owner]  # one for each attempt
    missing: list[Student]
    warnings: list[str]


def enrol(contents: Contents, roster: Roster, register: Register) -> Enrolment:
    """Also gives the attempts their group, and their time if only the roster has it."""
    attempts, source = contents.attempts, contents.source
    keys = {key for attempt in attempts for key in attempt.keys}
    # A late hand-in may be downloaded alone, and the rest of the class is not missing then.
    earlier = [bot for bot in register.bots if bot.source != source or keys.isdisjoint(bot.keys)]
    handed_in = [Owner(attempt.students, source) for attempt in attempts]
    matches = match_students(roster, handed_in + [Owner(b.students, b.source) for b in earlier])

    owners, warnings = [Owner([], source) for _ in attempts], []
    for match in matches:
        if match.hand_in >= len(attempts):
            continue
        attempt, owner = attempts[match.hand_in], owners[match.hand_in]
        if match.group:
            attempt.group = match.group
            owner.students.extend(roster.student_in(row, match.column) for row in match.rows)
            if match.column is None:  # the members' ids are not the course system's own
                owners[match.hand_in] = owner._replace(source="roster")
        else:
            owner.students.append(_completed(match, roster))
            warnings += _doubts(match, roster)
        for row in match.rows[:1]:
            for column in roster.columns("submitted"):
                attempt.submitted = attempt.submitted or read_written_time(row[column])

    seen = {row.number for match in matches for row in (*match.rows, *match.doubtful)}
    missing = [roster.student_in(row) for row in roster.rows if row.number not in seen]
    return Enrolment(owners, list(dict.fromkeys(missing)), warnings)


def _completed(match: Match, roster: Roster) -> Student:
    student = match.student
    if not match.rows:
        return student
    listed, name = roster.student_in(match.rows[0]), roster.name_in(match.rows[0])
    ids = dict.fromkeys((student.id, *student.other_ids, listed.id, *listed.other_ids))
    is_better = name and (
        student.name == student.id or (match.source == "canvas" and names_agree(student.name, name))
    )
    return replace(student, name=name if is_better else student.name, other_ids=tuple(ids)[1:])


def _doubts(match: Match, roster: Roster) -> list[str]:
    who = describe(match.student)
    if match.doubtful:
        rows = ", ".join(str(row.number) for row in match.doubtful)
        return [
            f"{who} cannot be told from others in {roster.path} (row {rows}). Add its id there."
        ]
    if not match.rows:
        return [f"{who} handed in, but is not in {roster.path}."]
    if may_be_a_group(match, roster):
        return [
            f"{who} has the id of {roster.name_in(match.rows[0])}. If it is a group, "
            "its other members need a Group column in the roster."
        ]
    return []
