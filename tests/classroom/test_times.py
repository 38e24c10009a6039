"""Deadlines as people type them, and times as course systems write them."""

from datetime import datetime

import pytest

from arena.classroom.times import read_due, read_written_time
from arena.errors import UsageError

DAY_END = "2027-03-01T23:59:59.999999"
DEADLINES = {
    DAY_END: [
        "2027-03-01",
        "1 Mar 2027",
        "2027/03/01",
        "2027.3.1",
        "Monday, March 1st, 2027",
        "1. März 2027",
        "1-Mar-2027",
        "20270301",
    ],
    "2027-03-25T23:59:59.999999": ["25.03.2027", "3/25/2027", "25-03-2027"],
    "2027-03-03T09:00:00": ["3/3/2027 9:00", "3 March 2027 at 9am", "2027-03-03T09:00"],
    "2027-03-01T00:00:00": ["1 Mar 2027 00:00", "2027-03-01 00:00"],
    "2027-03-01T23:59:00": [
        "March 1, 2027 11:59 pm",
        "11:59 PM on 1 March 2027",
        "2027/03/01 11:59pm",
        "1 mars 2027 23h59",
        "le 2027-03-01 23:59",
    ],
    "2027-03-01T23:59:00+01:00": [
        "1 Mar 2027 23:59 Europe/Paris",
        "2027-03-01T23:59+01:00",
        "2027/03/01 23:59 +0100",
        "1 Mar 2027 23:59 UTC+1",
        "2027-03-01T23:59:00.000+01:00",
    ],
    "2027-03-01T23:59:00+00:00": ["2027-03-01T23:59Z", "1 Mar 2027 11:59 pm utc"],
    f"{DAY_END}-05:00": ["1 Mar 2027 America/New_York", "2027-03-01 -05:00"],
}


@pytest.mark.parametrize(("iso", "text"), [(k, t) for k, texts in DEADLINES.items() for t in texts])
def test_a_deadline(iso, text):
    assert read_due(text).isoformat() == iso


@pytest.mark.parametrize(
    ("cause", "texts"),
    [
        ("ambiguous", ["01/03/2027", "1.3.2027 23:59", "23:59 1-3-2027"]),
        (
            "incomplete or relative",
            ["Friday", "tomorrow", "in 2 weeks", "1 March", "1/3/27", "23:59"],
        ),
        (
            "day or month is missing",
            ["March 2027", "2027", "2027-03", "1 Mar 2027 25:00", "1 March 2359"],
        ),
        ("no such day", ["2027-02-30", "2027/13/01", "13.13.2027"]),
        ("hour out", ["2027-03-01 23:59 EST", "1 Mar 2027 CET"]),
        ("no time zone", ["2027-03-01 A/B"]),
        ("Midnight", ["1 Mar 2027 midnight"]),
        ("is a Monday", ["Friday 1 March 2027"]),
    ],
)
@pytest.mark.not_quick
def test_an_unclear_deadline_is_refused_with_its_cause(cause, texts):
    for text in texts:
        with pytest.raises(UsageError, match=f"--due must be.*{cause}"):
            read_due(text)


@pytest.mark.parametrize(
    "text",
    [
        *("Sep 7, 2018 237 PM", "Sep 7, 2018 2:37\u202fPM", "September 7, 2018 2_37 p.m."),
        *("07 September, 2018 1437", "mardi 7 sept. 2018, 14 h 37", "2018-09-07 14_37"),
        *("7 de set de 2018 14.37", "Friday, 7 September 2018, 2:37 PM", "2018/9/7 14:37:00"),
        *("sexta-feira, 7 set. 2018, 14:37", "venerdì, 7 settembre 2018, 14:37"),
        *("vrijdag, 7 september 2018, 14:37", "piątek, 7 września 2018, 14:37"),
        *("пятница, 7 сентября 2018, 14:37", "2018年 09月 7日(金曜日) 14:37"),
        *("Freitag, 7. September 2018, 14:37", "viernes, 7 de septiembre de 2018, 14:37"),
    ],
)
def test_times_in_words(text):
    assert read_written_time(text) == datetime(2018, 9, 7, 14, 37)


@pytest.mark.parametrize("text", ["", "-", "7 September 2018", "07/09/2018 14:37", "14:37"])
def test_what_is_no_clear_time(text):
    assert read_written_time(text) is None
