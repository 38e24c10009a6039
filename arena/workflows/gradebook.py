"""From a stage's grades to the teacher's own gradebook file."""

from pathlib import Path

from arena.classroom.column import Column
from arena.classroom.gradebook import Filled, fill, owner_of
from arena.classroom.grading import read_grading
from arena.classroom.roster import read_roster
from arena.errors import UsageError
from arena.settings import Settings
from arena.standings.grades import compute_grades, grading_stage
from arena.store import open_results
from arena.submissions.register import read_register
from arena.workflows.progress import Reporter


def fill_gradebook(file: Path, settings: Settings, reporter: Reporter) -> Filled:
    grading = read_grading(settings)
    with open_results(settings.results) as results:
        grades = compute_grades(grading_stage(results, settings.stage))
    if file.is_file() and not file.stat().st_size:
        raise UsageError(
            f"{file} is empty. If you sent the output to it with >, the shell has emptied it: "
            "download it again, and give the output another name."
        )
    names = [student.name for grade in grades for student in owner_of(grade).students]
    roster = read_roster(file, [*names, settings.column or ""])
    column = Column(roster, settings.column)
    filled = fill(roster, column, grades, grading)

    steps = ", ".join(f"{score * 100:g}% earns {share * 100:g}%" for score, share in grading.scale)
    reporter.plan({"Settings": settings.file, "Scale": steps or "none: the share is the score"})
    if column.is_dropped_by_canvas:
        reporter.warn(f"Canvas ignores a column called {column.heading}. Rename the assignment.")
    imported = read_register(settings.bots).bots if settings.bots else []
    owners = {grade.name: grade.owner for grade in grades}
    if stale := [bot.name for bot in imported if owners.get(bot.name) != bot.owner]:
        reporter.warn(
            f"imported since the last `arena grade`, which you should run again: {', '.join(stale)}"
        )
    return filled
