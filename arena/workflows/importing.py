"""From a course system's download to a folder with one bot for each student or group."""

import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from arena.classroom.download import open_download
from arena.classroom.enrolment import enrol
from arena.classroom.importing import Importer, Outcome
from arena.classroom.roster import read_roster
from arena.classroom.systems import Contents, read_download
from arena.classroom.systems.attempt import Skipped
from arena.classroom.times import read_due
from arena.errors import ArenaError, UsageError
from arena.files import locked
from arena.settings import Settings
from arena.submissions.filetypes import clean_name, is_set_aside, stem_of
from arena.submissions.register import ImportedBot, Student, read_register, write_register
from arena.workflows.progress import Reporter, Step
from arena.workflows.setup import languages_of

MAX_BYTES = 16 << 30  # of all the hand-ins together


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
            for bot, change, _, replaced, _ in self.entries
        ]
        return {
            "source": self.source,
            "entries": entries,
            "skipped": [skipped._asdict() for skipped in self.skipped],
            "missing": msgspec.to_builtins(self.missing),
            "absent": [bot.name for bot in self.absent],
        }


def import_download(export: Path, bots: Path, settings: Settings, reporter: Reporter) -> Imported:
    _require_apart(export, bots)
    suffixes = languages_of(settings).suffixes
    if settings.due:
        read_due(settings.due)  # a mistake in it should change nothing
    known = {s.id.lower() for bot in read_register(bots).bots for s in bot.students}
    if settings.roster:
        known |= read_roster(settings.roster).known_ids()

    with open_download(export) as download:
        contents = read_download(download, stem_of(export.resolve().name), known)
        # The names tell the code page of a roster that is not in Unicode.
        names = [student.name for attempt in contents.attempts for student in attempt.students]
        roster = settings.roster and read_roster(settings.roster, names)
        bots.mkdir(parents=True, exist_ok=True)
        with locked(bots):
            register = read_register(bots)
            register.due = settings.due or register.due
            due = read_due(register.due) if register.due else None
            enrolment = enrol(contents, roster, register) if roster else None
            for warning in contents.warnings + (enrolment.warnings if enrolment else []):
                reporter.warn(warning)
            if due:
                _explain_lateness(contents, due, reporter)

            importer = Importer(bots, register, contents.source, suffixes)
            records = importer.register(contents.attempts, enrolment.owners if enrolment else None)
            write_register(bots, register)  # first, so that no bot is ever there without its owner
            step, entries, size = Step(reporter, "Importing", len(records), "hand-ins"), [], 0
            try:
                for bot, attempt in zip(records, contents.attempts, strict=True):
                    entries.append(importer.install(bot, attempt, download, due))
                    if (size := size + entries[-1].size) > MAX_BYTES:
                        raise ArenaError(
                            f"The hand-ins come to over {MAX_BYTES >> 30} GiB, so the import "
                            f"stopped after {bot.name}. Download the class in parts."
                        )
                    step.advance()
                for bot, backup in importer.retire(records):
                    reporter.warn(
                        f"the students of {bot.name} now belong to another bot, so it was moved "
                        f"to {backup}. If it has a grade, withdraw that with `arena exclude`."
                    )
            finally:
                write_register(bots, register)

    skipped = contents.skipped + [
        Skipped(item.path, reason)
        for entry, attempt in zip(entries, contents.attempts, strict=True)
        if (reason := entry.why_kept or entry.bot.problem)
        for item in attempt.items[:1]
    ]
    current = {bot.name for bot in records}
    return Imported(
        contents.source,
        entries,
        sorted(Skipped(clean_name(path), reason) for path, reason in skipped),
        enrolment.missing if enrolment else None,
        [bot for bot in register.bots if bot.name not in current],
    )


def _require_apart(export: Path, bots: Path) -> None:
    if os.path.lexists(bots) and not bots.is_dir():
        raise UsageError(f"{bots} is not a folder. Give --to the folder that holds the bots.")
    source, target = export.resolve(), bots.resolve()
    if target.is_relative_to(source):
        raise UsageError(f"{bots} is inside the download. Give --to a folder outside it.")
    if source.is_relative_to(target) and not is_set_aside(str(source.relative_to(target))):
        raise UsageError(f"{export} is inside {bots}, where it would be taken for a bot. Move it.")


def _explain_lateness(contents: Contents, due: datetime, reporter: Reporter) -> None:
    times = [attempt.submitted for attempt in contents.attempts if attempt.submitted]
    has_zones = any(time.tzinfo for time in times)
    if due.tzinfo is None and has_zones:
        due = due.astimezone()
        zone = ", in this machine's time zone"
    elif times and not has_zones:
        zone = ", on the clock that the course system shows you"
    else:
        zone = ""
    reporter.note(f"Due {due.isoformat(' ', 'seconds')}{zone}.")
    if untimed := len(contents.attempts) - len(times):
        remedy = {
            "canvas": "Those that Canvas marked LATE are late.",
            "moodle": "Give Moodle's grading worksheet as --roster: it has the times.",
        }.get(contents.source, "They count as on time.")
        reporter.warn(f"the download has no time for {untimed:,} of the hand-ins. {remedy}")
