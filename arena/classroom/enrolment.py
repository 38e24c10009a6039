"""What a roster adds to the downloads: partners, further ids, and who handed in nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from arena.classroom.importing import Arrival
from arena.classroom.matching import Match, groups_in, match_students, may_be_a_group
from arena.classroom.roster import Roster
from arena.classroom.sheet import Row
from arena.classroom.words import names_agree, squash
from arena.submissions.owners import Owner, describe, read_owner
from arena.submissions.register import Register, Sender, Student


class Enrolment:
    """Goes over earlier imports too, since a roster may come later than a download."""

    def __init__(self, roster: Roster, register: Register, arrivals: Sequence[Arrival]) -> None:
        self._roster, self._register = roster, register
        source = arrivals[0].sender.source if arrivals else ""
        senders = [sender for sender in register.senders if sender.source == source]
        named = {key: student for sender in senders for key, student in sender.named.items()}
        matches = match_students(roster, [Owner([student], source) for student in named.values()])
        self._matches = dict(zip(named, matches, strict=True))
        self._groups = {
            row.number: (name, [other for text, other in members if text.lower() == name.lower()])
            for members in groups_in(roster).values()
            for name, row in members
        }
        self._keys = {  # of those whom a download names
            row.number: key
            for key, match in self._matches.items()
            if not match.group
            for row in match.rows
        }
        self._copies: dict[str, set[str]] = defaultdict(set)  # the digests, by group
        for _, sender, kept in arrivals:
            if group := self._group_of(sender):
                self._copies[group[0]].add(kept.digest)
        for sender in senders:
            self._find_members(sender)
        self._add_ids(senders)

    def first_match(self, sender: Sender) -> Match:
        return self._matches[next(iter(sender.named))]

    def doubts(self, sender: Sender) -> Iterator[str]:
        if sender.is_group:
            return
        for match in (self._matches[key] for key in sender.named):
            who, roster = describe(match.student), self._roster
            if match.doubtful:
                rows = ", ".join(str(row.number) for row in match.doubtful)
                yield (
                    f"{who} cannot be told from others in {roster.path} (row {rows}). "
                    "Add its id there."
                )
            elif not match.rows:
                yield f"{who} handed in, but is not in {roster.path}."
            elif may_be_a_group(match, roster) and not roster.columns("group"):
                yield (
                    f"{who} has the id of {roster.name_in(match.rows[0])}. If it is a group, "
                    "its other members need a Group column in the roster."
                )

    def missing(self) -> list[Student]:
        """A late hand-in may be downloaded alone, and the rest of the class is not missing then."""
        matches = match_students(self._roster, [read_owner(b.owner) for b in self._register.bots])
        seen = {row.number for match in matches for row in (*match.rows, *match.doubtful)}
        rows = [row for row in self._roster.rows if row.number not in seen]
        return list(dict.fromkeys(map(self._roster.student_in, rows)))

    def _group_of(self, sender: Sender) -> tuple[str, list[Row]] | None:
        match = self.first_match(sender)
        if match.group:
            return match.group, match.rows
        # Gradescope names partners itself.
        is_known = match.rows and sender.source != "gradescope"
        return self._groups.get(match.rows[0].number) if is_known else None

    def _find_members(self, sender: Sender) -> None:
        match, roster = self.first_match(sender), self._roster
        group = self._group_of(sender)
        if group is None:
            if sender.group and not sender.is_group and match.rows and roster.columns("group"):
                sender.members, sender.id_source = dict(sender.named), sender.source
                sender.group = None  # they have left it
            return
        sender.group, rows = group
        # An older Moodle has a copy of the group's files for each member, as {group}-{name}.
        is_copy = (
            sender.source == "moodle"
            and squash(match.student.name).startswith(squash(sender.group))
            and "-" in match.student.name
            and len(self._copies[sender.group]) <= 1
        )
        sender.is_group = bool(match.group) or is_copy
        sender.id_source = "roster" if match.column is None and len(rows) > 1 else sender.source
        if match.group and match.column is None:
            sender.id_source = "roster"
        # Other groups have numbers of their own, which may equal a member's.
        has_keys = match.column is not None and (not match.group or sender.source == "canvas")
        before, sender.members = sender.members, {}
        for row in rows:
            student = roster.student_in(row, match.column)
            key = self._keys.get(row.number) or (student.id if has_keys else f"roster {student.id}")
            if key in sender.named and not sender.is_group and sender.id_source != "roster":
                student = sender.named[key]
            old = before.get(key)
            if old and old.id == student.id:
                student = replace(student, other_ids=old.other_ids)
            sender.members.setdefault(key, student)

    def _add_ids(self, senders: list[Sender]) -> None:
        """Those of earlier rosters stay, unless this one gives them to somebody else."""
        roster = self._roster
        people = {(s.id_source, key): one for s in senders for key, one in s.members.items()}
        owners = [Owner([student], source) for (source, _), student in people.items()]
        matches = dict(zip(people, match_students(roster, owners), strict=True))
        listed = Counter(id for row in roster.rows for id in roster.student_in(row).ids)
        for sender in senders:
            for key, student in sender.members.items():
                match = matches[sender.id_source, key]
                if match.group or not match.rows:
                    continue
                name, there = roster.name_in(match.rows[0]), roster.student_in(match.rows[0]).ids
                given = sender.named.get(key, Student(student.id, "")).ids[1:]
                stay = [id for id in student.other_ids if id in there or not listed[id]]
                is_better = name and (
                    student.name == student.id
                    or (sender.source == "canvas" and names_agree(student.name, name))
                )
                ids = tuple(dict.fromkeys((student.id, *given, *stay, *there)))
                sender.members[key] = Student(ids[0], name if is_better else student.name, ids[1:])
