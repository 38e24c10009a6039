"""From a course system's download to a folder with one bot for each student or group."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from arena.classroom.attempts import Outcome, open_register, remember_due, settle
from arena.classroom.bots_folder import BotsFolder
from arena.classroom.counting import in_order
from arena.classroom.download import open_download
from arena.classroom.enrolment import Enrolment
from arena.classroom.importing import Arrival, take_in
from arena.classroom.lateness import LatePolicy
from arena.classroom.roster import Roster, read_roster
from arena.classroom.same_assignment import require_same_assignment
from arena.classroom.systems import read_download
from arena.classroom.systems.attempt import Known, Skipped
from arena.classroom.times import read_due
from arena.classroom.worksheet import Worksheet
from arena.errors import UsageError
from arena.files import locked
from arena.settings import Settings
from arena.submissions import swap
from arena.submissions.filetypes import clean_name, is_set_aside, stem_of
from arena.submissions.owners import describe
from arena.submissions.register import ImportedBot, Register, Student, write_register
from arena.text import listed
from arena.workflows.progress import Reporter, Step
from arena.workflows.setup import languages_of

_DRAFT = "It is a draft, which was never handed in. To count it, change its status in the roster."


@dataclass(frozen=True)
class Imported:
    source: str
    entries: list[Outcome]
    skipped: list[Skipped]
    missing: list[Student] | None  # None without a roster
    absent: list[ImportedBot]  # imported earlier, and not in this download

    def to_dict(self) -> dict[str, Any]:
        entries = [
            {
                "name": bot.name,
                "students": msgspec.to_builtins(bot.students),
                "late": bot.late,
                "submitted": bot.submitted,
                "group": bot.group,
                "change": change,
                "replaced": replaced and str(replaced),
                "problem": bot.problem,
            }
            for bot, _, change, _, replaced, _ in self.entries
        ]
        return {
            "source": self.source,
            "entries": entries,
            "skipped": [skipped._asdict() for skipped in self.skipped],
            "missing": msgspec.to_builtins(self.missing),
            "absent": [bot.name for bot in self.absent],
        }


def import_download(
    export: Path, bots: Path, settings: Settings, reporter: Reporter, due: str | None = None
) -> Imported:
    """`due` is the flag, which `settings` cannot tell from the same time in arena.toml."""
    _require_apart(export, bots)
    suffixes = languages_of(settings).suffixes
    register = open_register(bots)
    remember_due(register, settings, due)  # a mistake in the policy should change nothing
    roster = read_roster(settings.roster) if settings.roster else None

    with open_download(export) as download:
        reading = read_download(download, stem_of(export.resolve().name), _known(roster, register))
        bots.mkdir(parents=True, exist_ok=True)
        with locked(bots):
            swap.settle(bots)
            register, folder = open_register(bots), BotsFolder(bots)
            require_same_assignment(reading, register, bots)
            policy = remember_due(register, settings, due)
            step, arrivals = Step(reporter, "Importing", len(reading.attempts), "hand-ins"), []
            for arrival in take_in(reading, folder, register, suffixes):
                arrivals.append(arrival)
                step.advance()
            warnings, enrolment = list(reading.warnings), None
            if roster:
                enrolment = Enrolment(roster, register, arrivals)
                warnings += [doubt for one in arrivals for doubt in enrolment.doubts(one.sender)]
                sheet = Worksheet(roster, download.date)
                warnings += _read_worksheet(sheet, enrolment, arrivals, policy)
            outcomes = settle(folder, register, policy)
            write_register(bots, register)

    entries, skipped = _compare(arrivals, outcomes, policy)
    current = {entry.bot.name for entry in entries}
    for warning in dict.fromkeys([*warnings, *_side_effects(outcomes, current)]):
        reporter.warn(warning)
    if policy.due:
        _explain_lateness(arrivals, read_due(policy.due), reporter)
    return Imported(
        reading.source,
        entries,
        sorted(Skipped(clean_name(path), reason) for path, reason in reading.skipped + skipped),
        enrolment.missing() if enrolment else None,
        [bot for bot in register.bots if bot.name not in current],
    )


def _known(roster: Roster | None, register: Register) -> Known:
    senders = register.senders
    names = {one.id.lower(): one.name for sender in senders for one in sender.members.values()}
    if roster is None:
        return Known(names, {one.id for s in senders for one in s.named.values()}, register)
    for row in roster.rows:
        for column in roster.id_columns or [0]:
            names[roster.id_in(row, column).lower()] = roster.name_in(row)
    own = roster.own_column
    own_ids = set() if own is None else {roster.id_in(row, own) for row in roster.rows}
    return Known(names, own_ids - {""}, register)


def _read_worksheet(
    sheet: Worksheet, enrolment: Enrolment, arrivals: list[Arrival], policy: LatePolicy
) -> Iterator[str]:
    """Gives Moodle's attempts their time and status. Yields warnings."""
    untimed = []
    for index, (attempt, sender, kept) in enumerate(arrivals):
        if sender.source != "moodle":
            continue
        who = describe(next(iter(sender.named.values())))
        if row := next(iter(enrolment.first_match(sender).rows), None):
            kept = sheet.apply(row, kept, sender.attempts)
            arrivals[index] = Arrival(attempt, sender, kept)
        if sheet.time_column is not None and not (kept.times or kept.draft):
            cell = f"row {row.number} has {row[sheet.time_column]!r}" if row else "no row"
            untimed.append(f"{who} ({cell})")
        times = [dated.submitted for dated in in_order(sender) if dated.submitted]
        if len(set(times)) < len(times):
            yield (
                f"two attempts of {who} have the same time, so a worksheet was older or newer "
                "than its download. Download both afresh, and import them."
            )
    if untimed:
        problem = (
            f"{sheet.path} has no time that can be read for {listed(untimed, 5)}, so lateness "
            "cannot be told. Download this assignment's worksheet again, and do not save it from "
            "a spreadsheet, or type the time there as 2027-03-01 14:05."
        )
        if policy.has_effect:
            raise UsageError(problem)
        yield problem


def _compare(
    arrivals: list[Arrival], outcomes: list[Outcome], policy: LatePolicy
) -> tuple[list[Outcome], list[Skipped]]:
    """The bots of the download's students, and those of its attempts that are not in place."""
    by_key = {
        (one.bot.source, key): one
        for one in outcomes
        if one.counting
        for key in one.counting.students
    }
    entries: dict[str, Outcome] = {}
    skipped, in_place = [], set()
    for attempt, sender, kept in arrivals:
        if kept.draft:
            skipped += [Skipped(item.path, _DRAFT) for item in attempt.items]
            continue
        keys = sender.members if sender.is_group else sender.named
        theirs = [by_key[sender.source, key] for key in keys if (sender.source, key) in by_key]
        entries |= {one.bot.name: one for one in theirs}
        submitted = next(dated.submitted for dated in in_order(sender) if dated.attempt is kept)
        same = [
            one
            for one in theirs
            if one.counting
            and (one.counting.attempt.digest, one.counting.submitted) == (kept.digest, submitted)
        ]
        in_place |= {one.bot.name for one in theirs if one.bot.digest == kept.digest}
        if same:
            reason, items = same[0].why_kept or kept.problem, attempt.items[:1]
        elif policy.accepts(sender.members.values(), submitted):
            when = theirs and theirs[0].counting and theirs[0].counting.submitted
            reason = f"There is a later attempt{f', of {when:%Y-%m-%d %H:%M}' if when else ''}."
            items = attempt.items
        else:
            reason, items = "It came after the last day that late_days allows.", attempt.items
        skipped += [Skipped(item.path, reason) for item in items if reason]
    listing = [
        one._replace(change="kept") if one.change == "unchanged" and name not in in_place else one
        for name, one in entries.items()
    ]
    return sorted(listing, key=lambda one: one.bot.name), skipped


def _side_effects(outcomes: list[Outcome], current: set[str]) -> Iterator[str]:
    for bot, counting, change, _, replaced, why_kept in outcomes:
        if why_kept:
            yield why_kept
        elif counting is None and replaced:
            yield f"{bot.name} no longer counts for anybody, so it was moved to {replaced}."
        elif counting and change != "unchanged" and bot.name not in current:
            yield f"{bot.name} is not in this download, but now has the attempt that counts."


def _require_apart(export: Path, bots: Path) -> None:
    if os.path.lexists(bots) and not bots.is_dir():
        raise UsageError(f"{bots} is not a folder. Give --to the folder that holds the bots.")
    source, target = export.resolve(), bots.resolve()
    if target.is_relative_to(source):
        raise UsageError(f"{bots} is inside the download. Give --to a folder outside it.")
    if source.is_relative_to(target) and not is_set_aside(str(source.relative_to(target))):
        raise UsageError(f"{export} is inside {bots}, where it would be taken for a bot. Move it.")


def _explain_lateness(arrivals: list[Arrival], due: datetime, reporter: Reporter) -> None:
    times = [datetime.fromisoformat(kept.times[0]) for *_, kept in arrivals if kept.times]
    has_zones = any(time.tzinfo for time in times)
    if due.tzinfo is None and has_zones:
        due = due.astimezone()
        zone = ", in this machine's time zone"
    elif times and not has_zones:
        zone = ", on the clock that the course system shows you"
    else:
        zone = ""
    reporter.note(f"Due {due.isoformat(' ', 'seconds')}{zone}.")
    if untimed := sum(not (kept.times or kept.draft) for *_, kept in arrivals):
        remedy = {
            "canvas": "Those that Canvas marked LATE are late.",
            "moodle": "Give Moodle's grading worksheet as --roster: it has the times.",
        }.get(arrivals[0].sender.source, "They count as on time.")
        reporter.warn(f"the download has no time for {untimed:,} of the hand-ins. {remedy}")
