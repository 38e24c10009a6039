"""What Moodle's grading worksheet says of a hand-in: its time, and whether it is only a draft."""

import re

from msgspec.structs import replace

from arena.classroom.headings import kind_of
from arena.classroom.roster import Roster
from arena.classroom.sheet import Row
from arena.classroom.times import read_written_time
from arena.submissions.register import KeptAttempt

# The languages all have it as "Draft (not submitted)". After a dash come remarks on any status.
_DRAFT = re.compile(
    r"(?i)draft|entwurf|brouillon|borrador|rascunho|bozza|kladwerk|(?:(?! - ).)*[(\uff08]"
)


class Worksheet:
    def __init__(self, roster: Roster, downloaded: int) -> None:
        """`downloaded` is the date of the download that it came with."""
        self.path, self._downloaded = roster.path, downloaded
        times, statuses = roster.columns("submitted"), list[int]()
        if roster.system == "moodle":  # its headings may be in a language that is not known here
            # "Last modified (submission)" comes before "Last modified (grade)".
            bracketed = [c for c, text in enumerate(roster.headings) if c > 3 and "(" in text]
            times = times or bracketed[:-1]
            statuses = roster.columns("status") or [
                column
                for column in range(2, times[0] if times else 0)
                if not kind_of(roster.headings[column])
                and all(re.match(r"[^\W\d][^@]*$", row[column]) for row in roster.rows)
            ]
        self.time_column, self._status = next(iter(times), None), next(iter(statuses), None)

    def apply(self, row: Row, attempt: KeptAttempt, attempts: list[KeptAttempt]) -> KeptAttempt:
        """Returns the one of `attempts` that the row is about, which may be new.

        What was once handed in stays so, since this worksheet may be the older one.
        """
        if self._status is not None and _DRAFT.match(row[self._status]):
            if attempt.draft is None:
                attempt.draft, attempt.times = True, []
            return attempt
        written = "" if self.time_column is None else row[self.time_column].strip("- ")
        if time := read_written_time(written):
            attempt = self._at(time.isoformat(), attempt, attempts)
            attempt.times = sorted({*attempt.times, time.isoformat()})
        if self._status is not None and (written or self.time_column is None):
            attempt.draft = False
        return attempt

    def _at(self, time: str, attempt: KeptAttempt, attempts: list[KeptAttempt]) -> KeptAttempt:
        """Old files that come back in the newest download, with the newest time, count afresh."""
        # Unless another attempt came between, files that are handed in again keep their first time.
        for same in attempts:
            if same.digest == attempt.digest and time in same.times:
                return same
        was_replaced = attempt.times and any(one.times[:1] > attempt.times[:1] for one in attempts)
        date = self._downloaded
        is_newest = all([time] > one.times[-1:] and date >= one.downloaded for one in attempts)
        if was_replaced and is_newest:
            attempts.append(attempt := replace(attempt, downloaded=date, times=[]))
        return attempt
