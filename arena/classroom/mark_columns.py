"""Which of a gradebook's columns are assignments, and what their headings say about them."""

import re

from arena.classroom.headings import kind_of
from arena.classroom.roster import Roster
from arena.classroom.words import fold
from arena.errors import UsageError

_NUMBER = r"\d[\d.,'\u00a0\u202f]*"
CANVAS = re.compile(r" \(\d+\)$")
# Canvas works out its totals itself, and takes any column with such a name for one of them.
CANVAS_TOTAL = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)")
BLACKBOARD = re.compile(
    rf" *\[(?=Total Pts|[^\[\]]*\] *\|\d)[^\[\]\d]*({_NUMBER})?[^\[\]]*\](?: *\|\d+)?$| *\|\d+$"
)
BRIGHTSPACE = re.compile(
    rf"(?: (?:Points|Weighted) Grade)? *<[^<>]*?MaxPoints:({_NUMBER})[^<>]*>$"
    r"| (?:(?:Points|Weighted|Text) Grade|(?:Scheme|Grade) Symbol)(?: *<[^<>]*>)?$"
)
_MOODLE_REPORT = re.compile(r" \((?:Real|Percentage|Letter)\)$")
_OUT_OF = re.compile(
    rf"(?:out of|\bmax\.?:?|(?<!\d)/) *({_NUMBER})\W*$|\(({_NUMBER}) *(?:pts|points)\)$",
    re.IGNORECASE,
)
_DECORATIONS = (BLACKBOARD, BRIGHTSPACE, _MOODLE_REPORT)
_TOTAL = re.compile(r"\[Total Pts: up to|^Course total \(|<(Calculated|Formula)\b")
_NOT_POINTS = {
    _TOTAL: "is a total, which the course system works out itself. Name another with --column",
    re.compile(r"\b(Percentage|Letter|Text|Complete/Incomplete)\]( *\|\d+)?$"): (
        "is not shown in points. In Blackboard, set its primary display to Score, and download "
        "it again"
    ),
    re.compile(r"<(Pass.?Fail|Select.?Box|Text)\b| Text Grade$", re.IGNORECASE): (
        "is graded in words. In Brightspace, make a numeric grade item, and export that"
    ),
    re.compile(r" (Weighted Grade|(Scheme|Grade) Symbol)( *<[^<>]*>)?$"): (
        "is not a Points Grade, so Brightspace would not import points from it. Export again, "
        "with Points grade ticked"
    ),
    re.compile(r" \((Percentage|Letter)\)$"): "is not in points. Export again, with Real ticked",
}


def choose_column(roster: Roster, wanted: str | None, game: str) -> int | None:
    """None if the file has no column for marks, so that one is to be added."""
    headings, marked = roster.headings, assignments(roster, game)
    if wanted:
        fixed = {*roster.id_columns, *roster.name_columns, *roster.columns("maximum")}
        if roster.system == "canvas":
            fixed |= {c for c, h in enumerate(headings) if CANVAS_TOTAL.search(h)} - {*marked}
        free = [column for column in range(len(headings)) if column not in fixed]
        # Homework 1 is no part of Homework 10.
        part = re.compile(rf"(?!(?<=\d)\d){re.escape(fold(wanted))}(?!(?<=\d)\d)")
        found = [c for c in free if fold(wanted) in (fold(headings[c]), _title(headings[c]))] or [
            c
            for c in marked or [c for c in free if not kind_of(headings[c])]
            if part.search(fold(headings[c]))
        ]
    else:
        found = marked
    # An export may show one assignment in several ways.
    in_points = {_title(headings[c]) for c in found if not why_not_points(headings[c])}
    found = [
        c for c in found if not why_not_points(headings[c]) or _title(headings[c]) not in in_points
    ]
    if len(found) == 1:
        return found[0]
    if found or marked or (wanted and any(fold(wanted) == fold(h) for h in headings)):
        problem = "more than one column" if found else "no column"
        choices = "".join(f"\n  {headings[column]}" for column in found or marked)
        raise UsageError(
            f"{roster.path} has {problem} for marks{f' called {wanted!r}' if wanted else ''}. "
            f"Name one with --column{':' if choices else '.'}{choices}"
        )
    return None


def assignments(roster: Roster, game: str) -> list[int]:
    """The columns that are meant for marks. That one is empty is no sign of it."""
    headings = [heading[-300:] for heading in roster.headings]
    numbered = [column for column, heading in enumerate(headings) if CANVAS.search(heading)]
    if numbered and (roster.system == "canvas" or roster.points_rows):
        return numbered
    if named := roster.columns("grade"):
        return named
    if roster.system == "moodle" and (beside := roster.maximum_or_scale(roster.rows[:50])):
        return [beside - 1]
    return [
        column
        for column, heading in enumerate(headings)
        if any(pattern.search(heading) for pattern in (*_DECORATIONS, _OUT_OF))
        or f"{heading} - Max Points" in headings[column + 1 : column + 2]
        or any(row[column][:1].isdigit() for row in roster.points_rows)
        or fold(heading) == fold(game)
        if not _TOTAL.search(heading)
    ]


def why_not_points(heading: str) -> str | None:
    """The cause and the remedy, if the heading says that points do not go here."""
    return next((why for sign, why in _NOT_POINTS.items() if sign.search(heading[-300:])), None)


def maximum_in(heading: str) -> str:
    """As it is written there, or nothing."""
    for pattern in (BLACKBOARD, BRIGHTSPACE, _OUT_OF):
        if found := pattern.search(heading[-300:]):
            return next(filter(None, found.groups()), "")
    return "100" if heading.rstrip(")]").endswith("%") and kind_of(heading) == "grade" else ""


def _title(heading: str) -> str:
    """The assignment's name, without what the course system adds."""
    for pattern in (CANVAS, *_DECORATIONS):
        heading = pattern.sub("", heading[:300])
    return fold(heading)
