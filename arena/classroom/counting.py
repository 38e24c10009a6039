"""Which attempt counts for whom. The order of the imports has no say, unless nothing else tells."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from arena.classroom.lateness import LatePolicy
from arena.submissions.filetypes import stem_of
from arena.submissions.owners import Owner
from arena.submissions.register import UNREADABLE, KeptAttempt, Sender, Student

# How an attempt comes to be a student's. A higher one goes first.
_PARTNERS, _GROUPS, _OWN = range(3)


class Dated(NamedTuple):
    attempt: KeptAttempt
    submitted: datetime | None
    order: tuple[float, ...]


class Counting(NamedTuple):
    """What one bot should be."""

    sender: Sender
    attempt: KeptAttempt
    submitted: datetime | None
    students: dict[str, Student]  # by their keys

    @property
    def keys(self) -> list[str]:
        return sorted({*self.students, *(self.sender.named if self.sender.is_group else ())})

    def owner(self, policy: LatePolicy) -> Owner:
        students = list(self.students.values())
        late = self.attempt.late or policy.days_late(students, self.submitted) > 0
        return Owner(students, self.sender.id_source, late)


class _Offer(NamedTuple):
    accepted: bool
    relation: int
    order: tuple[float, ...]
    sender: int  # an index


def in_order(sender: Sender) -> list[Dated]:
    """Oldest first, without drafts.

    A worksheet may be older or newer than the download that it is given with. So an attempt keeps
    the earliest of its times that does not belong to an attempt before it.
    """
    attempts = [attempt for attempt in sender.attempts if not attempt.draft]
    timed: list[Dated] = []
    for attempt in sorted(
        (attempt for attempt in attempts if attempt.times),
        key=lambda attempt: (attempt.times[0], attempt.times[-1], _arrival(attempt)),
    ):
        times = list(map(datetime.fromisoformat, attempt.times))
        taken = {dated.submitted for dated in timed}
        time = next((time for time in times if time not in taken), times[-1])
        timed.append(Dated(attempt, time, _order(attempt, time.timestamp())))
    untimed = []
    for attempt in attempts:
        if not attempt.times:
            before = [d.order[0] for d in timed if _arrival(d.attempt) < _arrival(attempt)]
            untimed.append(Dated(attempt, None, _order(attempt, max(before, default=0))))
    return sorted(timed + untimed, key=lambda dated: dated.order)


def _arrival(attempt: KeptAttempt) -> tuple[int, int]:
    return attempt.downloaded, attempt.seen


def _order(attempt: KeptAttempt, time: float) -> tuple[float, ...]:
    # A damaged download does not displace a sound copy of the same attempt.
    is_lost = attempt.stem == stem_of(UNREADABLE) and bool(attempt.times or attempt.rank)
    return time, attempt.rank, not is_lost, *_arrival(attempt)


def what_counts(senders: Sequence[Sender], policy: LatePolicy) -> Iterator[Counting]:
    """Each student has the last attempt that the policy accepts, or else their last of all."""
    handed_in = _handed_in(senders)
    with_own = {
        (senders[index].source, key) for index in handed_in for key in _own_keys(senders[index])
    }
    last: dict[int, Dated] = {}
    offers: dict[tuple[str, str], list[_Offer]] = defaultdict(list)
    for index, attempts in handed_in.items():
        sender, own = senders[index], _own_keys(senders[index])
        sharing = [
            student
            for key, student in sender.members.items()
            if key in own or (sender.source, key) not in with_own
        ]
        accepted = [dated for dated in attempts if policy.accepts(sharing, dated.submitted)]
        last[index] = (accepted or attempts)[-1]
        for key in sender.members:
            relation = _OWN if key in own else _GROUPS if sender.is_group else _PARTNERS
            offer = _Offer(bool(accepted), relation, last[index].order, index)
            offers[sender.source, key].append(offer)

    chosen: dict[int, set[str]] = defaultdict(set)
    for (_, key), choices in offers.items():
        best = max(choices)
        # Where several members hand in their own work, the group is not a team.
        if best.relation != _PARTNERS or sum(offer[:2] == best[:2] for offer in choices) == 1:
            chosen[best.sender].add(key)
    for index, keys in sorted(chosen.items()):
        students = {key: one for key, one in senders[index].members.items() if key in keys}
        yield Counting(senders[index], last[index].attempt, last[index].submitted, students)


def _handed_in(senders: Sequence[Sender]) -> dict[int, list[Dated]]:
    """By the sender's index. Gradescope lets a hand-in's partners change: the last list holds."""
    listed = [(index, dated) for index, sender in enumerate(senders) for dated in in_order(sender)]
    newest = {
        (key, dated.attempt.digest, dated.submitted): _arrival(dated.attempt)
        for index, dated in sorted(listed, key=lambda pair: _arrival(pair[1].attempt))
        for key in senders[index].named
    }
    attempts = defaultdict(list)
    for index, dated in listed:
        attempt, sender = dated.attempt, senders[index]
        last = max(newest[key, attempt.digest, dated.submitted] for key in sender.named)
        if sender.source != "gradescope" or last == _arrival(attempt):
            attempts[index].append(dated)
    return attempts


def _own_keys(sender: Sender) -> set[str]:
    return set() if sender.is_group else set(sender.named)
