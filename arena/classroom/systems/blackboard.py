"""Blackboard: `{assignment}_{username}_attempt_{time}_{file}`, and a receipt for each attempt."""

import re
from contextlib import suppress
from datetime import datetime
from itertools import accumulate, pairwise

from arena.classroom.download import Item
from arena.classroom.systems.attempt import Attempt, Reading, shared_start
from arena.decoding import decode
from arena.submissions.filetypes import clean_name
from arena.submissions.register import Student
from arena.submissions.tree import Unreadable

_NAME_AND_USERNAME = re.compile(r"(.*?)\s*\(([^()]+)\)")
_LONGEST_RECEIPT = 1 << 20


def read(reading: Reading) -> None:
    named = reading.parts_of_names()
    with_files = {parts.group("who", "time") for parts in named.values() if parts["file"]}
    signed: dict[str, str] = {}  # each receipt's first line
    own_names: dict[tuple[str, str], str] = {}
    for item, parts in named.items():
        if not parts["file"]:
            values = _receipt_values(reading, item)
            signed[parts["who"]] = values[0][:300] if values else ""
            # Blackboard changes some characters. A file's own name stands on the line above.
            own_names |= {
                (parts["who"], name): own
                for own, name in pairwise(values)
                if name.startswith(item.name.removesuffix(".txt"))
            }
            if parts.group("who", "time") not in with_files:
                reading.skip(item, "It is the receipt for an attempt with no files.")

    students = _students({parts["who"] for parts in named.values()}, signed, reading)
    for item, parts in named.items():
        if parts["file"]:
            student, time = students[parts["who"]], parts["time"]
            own = re.split(r"[/\\]", own_names.get((parts["who"], item.name), ""))[-1]
            attempt = Attempt([student.id.lower()], [student], _read_time(time))
            reading.add(item, own or parts["file"], attempt, time)


def _receipt_values(reading: Reading, receipt: Item) -> list[str]:
    """What follows the label, which is in the teacher's language, on each line that has one."""
    try:
        data = reading.download.read(receipt)[:_LONGEST_RECEIPT]
    except Unreadable:
        return []
    lines = (re.split("[:\uff1a]", line, maxsplit=1) for line in decode(data).splitlines())
    return [clean_name(parts[1].strip()) for parts in lines if len(parts) == 2]


def _students(heads: set[str], signed: dict[str, str], reading: Reading) -> dict[str, Student]:
    """Both parts of `{assignment}_{username}` may hold underscores. Receipts tell them apart."""
    receipts = {who: m for who, line in signed.items() if (m := _NAME_AND_USERNAME.fullmatch(line))}
    certain = {who: m[2] for who, m in receipts.items() if who.endswith(f"_{m[2]}")}
    starts = [who.removesuffix(certain.get(who, "")) for who in heads]
    prefixes = list(accumulate(f"{part}_" for part in shared_start(starts, "_")))

    def likelihood(prefix: str) -> tuple[int, bool, int]:
        known = sum(who.removeprefix(prefix).lower() in reading.known.names for who in heads)
        return known, prefix in reading.earlier_assignment, len(prefix)

    assignment = max(prefixes[-1:] if certain else prefixes, key=likelihood, default="")
    reading.assignment.update(filter(None, [assignment]))
    students = {}
    for who in heads:
        username = certain.get(who) or who.removeprefix(assignment) or who
        if receipt := receipts.get(who):
            other_ids = (receipt[2],) if receipt[2] != username else ()
            students[who] = Student(username, receipt[1] or username, other_ids)
        else:
            students[who] = Student(username, signed.get(who) or username)
    return students


def _read_time(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    return None
