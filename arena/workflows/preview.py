"""What the starter and the shipped bots would earn, so that a teacher can judge the scale."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena import cache
from arena.classroom.marks import read_marking
from arena.settings import Settings
from arena.standings.grades import Grade
from arena.submissions import Submission, read_submission
from arena.templates import create_bot
from arena.version import VERSION
from arena.workflows.baselines import read_baselines
from arena.workflows.grade import run_grading
from arena.workflows.progress import Reporter
from arena.workflows.setup import shipped_bots

STARTER = "starter"
# These two score where the class will, and so where a scale is steepest. The rest need few deals.
_CLOSELY, _MANY_DEALS, _FEW_DEALS = (STARTER, "tactician"), 100, 10
_MOST_SECONDS = 30  # against a slow baseline
_SEED = "the same deals for every preview of a scale"


class Earning(NamedTuple):
    grade: Grade
    share: float
    low: float  # the shares for the ends of the score's interval
    high: float


def earnings(settings: Settings) -> list[Earning]:
    """Lowest first, by really grading them. A bot that this machine cannot build is left out."""
    marking = read_marking(settings)
    with tempfile.TemporaryDirectory(prefix="arena-preview-") as scratch:
        starter = create_bot(Path(scratch, STARTER), "python", settings.generic).parent
        bots = [
            read_submission(path) for path in (starter, *shipped_bots(settings.generic).values())
        ]
        close = [bot for bot in bots if bot.name in _CLOSELY]
        rest = [bot for bot in bots if bot not in close]
        grades = _graded(settings, close, _MANY_DEALS, Path(scratch, "close"))
        grades += _graded(settings, rest, _FEW_DEALS, Path(scratch, "rest"))
    earned = []
    for grade in grades:
        scores = [score for score in (grade.score, grade.low, grade.high) if score is not None]
        if shares := [marking.share(score, grade.name == STARTER) for score in scores]:
            earned.append(Earning(grade, *shares))
    return sorted(earned, key=lambda earning: earning.share)


def _graded(settings: Settings, bots: list[Submission], deals: int, results: Path) -> list[Grade]:
    """Remembered, since the teacher comes back after every change to the scale."""
    versions = [bot.version for bot in (*bots, *read_baselines(settings).values())]
    key = cache.key_of("preview", VERSION, repr((settings.rules, settings.limits)), *versions)
    if note := cache.read_note(key):
        return msgspec.json.decode(note, type=list[Grade])
    trial = replace(settings, bots=None, results=results, stage=None, cluster=None)
    trial = replace(trial, deals=deals, finish_in=_MOST_SECONDS, seed=_SEED)
    grades = run_grading(trial, bots, Reporter(), feedback=False).bots
    if all(grade.deals == deals for grade in grades):
        cache.write_note(key, msgspec.json.encode(grades))
    return grades
