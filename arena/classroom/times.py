"""Times as course systems write them and as teachers type them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from arena.classroom.words import fold
from arena.errors import UsageError

# How the months begin in English, French, Spanish, Portuguese, Italian, German and Dutch.
_MONTHS = (
    ("jan", "ene", "gen"),
    ("feb", "fev"),
    ("mar", "maa", "mrt", "mrz"),
    ("apr", "avr", "abr"),
    ("may", "mai", "mag", "mei"),
    ("jun", "juin", "giu"),
    ("jul", "juil", "lug"),
    ("aug", "aou", "ago"),
    ("sep", "set"),
    ("oct", "out", "ott", "okt"),
    ("nov",),
    ("dec", "dic", "dez"),
)
# A file's name cannot hold a colon, so 2:37 PM also comes as 237 PM and 2_37 PM.
_CLOCK = re.compile(r"(?<!\d)(\d\d?)(?:[:_.]| ?h ?| )?(\d\d)(?: ?([ap])\.? ?m\.?)?$")
_ISO_DAY = re.compile(r"(\d{4})-(\d\d)-(\d\d)")


def read_due(text: str, what: str = "--due") -> datetime:
    """With no time zone unless `text` has one. A day alone lasts until its end."""
    stamp, _, zone = text.strip().rpartition(" ")
    if not zone[:1].isalpha():
        stamp, zone = text.strip(), ""
    try:
        try:
            due = datetime.combine(date.fromisoformat(stamp), time.max)
        except ValueError:
            due = _from_iso(stamp)
        if not 2000 <= due.year < 3000:
            raise ValueError(due)
        if zone.upper() in ("Z", "UTC"):
            return due.replace(tzinfo=UTC)
        # EST and the like would be an hour out for half of the year.
        if zone and "/" not in zone:
            raise ValueError(zone)
        return due.replace(tzinfo=ZoneInfo(zone)) if zone else due
    except (ValueError, KeyError, OSError):
        raise UsageError(
            f"{what} must be a time such as '2027-03-01 23:59', '2027-03-01 23:59+01:00' or "
            f"'2027-03-01 23:59 Europe/Paris', not {text!r}."
        ) from None


def is_late(submitted: datetime, due: datetime) -> bool:
    """A hand-in's time with no zone is in the deadline's, and a deadline's in this machine's."""
    if submitted.tzinfo is None:
        return submitted > due.replace(tzinfo=None)
    return submitted.timestamp() > due.timestamp()


def read_timestamp(text: str) -> datetime | None:
    """YAML's kind, which is in UTC unless it says otherwise."""
    with suppress(ValueError):
        moment = _from_iso(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def read_written_time(text: str) -> datetime | None:
    """One in words, such as `Sep 7, 2018 237 PM` or `vendredi 7 sept. 2018, 14 h 37`."""
    text = fold(text)
    clock = _CLOCK.search(text)
    if clock is None:
        return None
    hour = int(clock[1]) % 12 + 12 * (clock[3] == "p") if clock[3] else int(clock[1])
    with suppress(ValueError):
        return datetime.combine(_read_day(text[: clock.start()]), time(hour, int(clock[2])))
    return None


def _read_day(text: str) -> date:
    if iso := _ISO_DAY.search(text):
        return date(*map(int, iso.groups()))
    months = [
        number
        for word in re.findall(r"[a-z]+", text)
        for number, starts in enumerate(_MONTHS, start=1)
        if word.startswith(starts)
    ]
    year, day = re.search(r"\b\d{4}\b", text), re.search(r"\b\d\d?\b", text)
    if not (months and year and day):
        raise ValueError(text)
    return date(int(year[0]), months[-1], int(day[0]))  # a weekday, such as mardi, comes first


def _from_iso(text: str) -> datetime:
    return datetime.fromisoformat(re.sub(r"\s+(?=[-+Z])", "", text.strip().upper()))
