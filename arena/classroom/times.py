"""Times as course systems write them and as teachers type them."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from arena.errors import UsageError

_ZONE = re.compile(
    r"(?i)\s+\(?(?P<name>[a-z_]+(?:/[a-z][\w+-]*)+|z|utc|gmt)\)?$"
    r"|(?:\s+(?:utc|gmt)?|(?<=:\d\d)|(?<=m))(?P<offset>[-+]\d\d?(?::?\d\d)?)$"
)
_YEAR = re.compile(r"(?<!\d)2\d{3}(?!\d)")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})[-/.] ?(\d\d?)[-/.] ?(\d\d?)(?!\d)\.?")
_YEAR_LAST = re.compile(r"(?<![\d:])(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{4})(?!\d)")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
# A file's name cannot hold a colon, so 2:37 PM also comes as 237 PM and 2_37 PM.
_CLOCK = re.compile(
    r"(?i)(?<![\d:./-])(\d\d?)(?:[:_.]| ?h ?| )?(\d\d)(:\d\d)?(?: ?([ap])\.? ?m\.?)?$"
)


class _Unclear(Exception):
    """Its text says why."""


@lru_cache(maxsize=1024)
def read_due(text: str, what: str = "--due") -> datetime:
    """With no time zone unless `text` has one. A day alone lasts until its end."""
    try:
        stamp = " ".join(unicodedata.normalize("NFKC", text).split())
        zone = _ZONE.search(stamp)
        due = _read(stamp[: zone.start()] if zone else stamp)
        if re.search(r"(?i)midnight", stamp):
            raise _Unclear("Midnight may be the start of that day or its end")
        weekday = re.search(rf"(?i)\b({'|'.join(_WEEKDAYS)})(?:[a-z]*day)?\b", stamp)
        if weekday and weekday[1].lower() != _WEEKDAYS[due.weekday()]:
            raise _Unclear(f"That date is a {due:%A}")
        return due.replace(tzinfo=_read_zone(zone)) if zone else due
    except _Unclear as why:
        raise UsageError(
            f"{what} must be a time such as '2027-03-01 23:59', '1 Mar 2027 23:59 +01:00' or "
            f"'2027-03-01 23:59 Europe/Paris', not {text!r}. {why}."
        ) from None


def read_timestamp(text: str) -> datetime | None:
    """YAML's kind, which is in UTC unless it says otherwise."""
    with suppress(ValueError):
        moment = _from_iso(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def read_written_time(text: str) -> datetime | None:
    """One in words, such as `Sep 7, 2018 237 PM` or `vendredi 7 sept. 2018, 14 h 37`."""
    text = " ".join(unicodedata.normalize("NFKC", text[:200]).split())
    clock = _CLOCK.search(text)
    if clock and _YEAR.search(day := text[: clock.start()]):
        half = f" {clock[4]}m" if clock[4] else ""
        text = f"{day}{clock[1]:0>2}:{clock[2]}{clock[3] or ''}{half}"
    with suppress(_Unclear):
        moment = _read(text)
        return None if moment.time() == time.max else moment
    return None


def _read(text: str) -> datetime:
    if not _YEAR.search(text) and not re.match(r"2\d{7}", text):
        raise _Unclear(
            "It is incomplete or relative, and would change with the day on which it is read: "
            "give the day, the month and all four digits of the year"
        )
    text = _YEAR_FIRST.sub(lambda day: _in_iso(*day.groups()), text)
    if not _YEAR_FIRST.search(text):
        text = _YEAR_LAST.sub(_in_order, text)
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text), time.max)
    with suppress(ValueError):
        return _from_iso(text)
    return _from_words(text)


def _in_order(numbers: re.Match[str]) -> str:
    first, second = int(numbers[1]), int(numbers[2])
    if first != second and max(first, second) <= 12:
        raise _Unclear(
            f"{numbers[0]} is ambiguous, since the day or the month may come first: "
            "name the month, or put the year first"
        )
    return _in_iso(numbers[3], min(first, second), max(first, second))


def _in_iso(*numbers: str | int) -> str:
    try:
        return date(*map(int, numbers)).isoformat()
    except ValueError:
        raise _Unclear("There is no such day") from None


def _from_words(text: str) -> datetime:
    from dateparser.date import DateDataParser

    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"], "RETURN_TIME_AS_PERIOD": True}
    # Some languages put the day first even after the year.
    order = {"DATE_ORDER": "YMD"} if _YEAR_FIRST.search(text) else {}
    found = DateDataParser(settings=settings | order).get_date_data(text)
    moment: datetime | None = found.date_obj
    if moment is None or str(moment.year) not in text or moment.year > 2199:  # 2359 is no year
        raise _Unclear("Its day or month is missing, or it is no date and time that exists")
    if moment.tzinfo:
        raise _Unclear("A time zone such as EST is an hour out for half of the year: name a city")
    return moment if found.period == "time" else datetime.combine(moment.date(), time.max)


def _read_zone(zone: re.Match[str]) -> tzinfo | None:
    try:
        if offset := zone["offset"]:
            return _from_iso(
                "2000-01-01 00:00" + re.sub(r"(?<=[-+])(?=\d(:|$))", "0", offset)
            ).tzinfo
        return ZoneInfo(zone["name"]) if "/" in zone["name"] else UTC
    except (ValueError, KeyError, OSError):
        raise _Unclear(f"There is no time zone {zone[0].strip()}") from None


def _from_iso(text: str) -> datetime:
    return datetime.fromisoformat(re.sub(r"\s+(?=[-+Z])", "", text.strip().upper()))
