"""Times the scores and the feedback pages of a large class: python -m benchmarks.feedback

One bot, which crashes now and then, really plays. The other students get copies of its games.
With --other, it compares the CPU time of commands that change them with another install's.
"""

import argparse
import shutil
import tempfile
from pathlib import Path
from time import process_time

from arena.feedback.grade_pages import FOLDER_NAME
from arena.settings import load_settings
from arena.standings.grades import as_placings, compute_grades
from arena.store import claim_results, open_results
from arena.store.seeds import graded_lineup
from arena.workflows.assignment import leave_feedback
from arena.workflows.grade import run_grading
from arena.workflows.progress import Reporter
from arena.workflows.setup import folder_bots
from benchmarks import starts
from benchmarks.measuring import ARENA

BOT = """import json, sys
for line in sys.stdin:
    message = json.loads(line)
    assert message.get("seed", 1) % 50
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": 0}), flush=True)
"""


def make_class(folder: Path, students: int, deals: int) -> Path:
    (bots := folder / "bots").mkdir()
    (bots / "first.py").write_text(BOT)
    flags = {"results": folder / "results", "deals": deals, "seed": "s" * 20}
    settings = load_settings(flags, bots)
    run_grading(settings, folder_bots(settings), Reporter())
    with open_results(settings.results, "grade") as results:
        stage, (first,), batches = results.stage, results.entrants, list(results.batches())
        practised = list(results.practice.batches())
    names = [f"student {number}" for number in range(students)]
    with claim_results(settings.results, stage) as store:
        with store.transaction():
            store.set_entrants({first._replace(name=name): "" for name in names})
            run = store.add_run(deals, students, 2 * deals * students)
        store.begin_playing()
        played = batches[0].lineup
        for name in names:
            for part, own in (store, batches), (store.practice, practised):
                lineup, _ = graded_lineup(part.seed, (name, played.bots[1]), played.versions)
                for batch in own:
                    part.add_batch(batch._replace(lineup=lineup))
        grades = compute_grades(store, dict.fromkeys(names, deals))
        store.add_standings(run, run.planned_games, as_placings(grades), finished=True)
    return settings.results


def change_pages(arena: str, course: Path) -> dict[str, float]:
    """The CPU seconds of each step."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(course, Path(scratch, "course"))

        def seconds(*words: str) -> float:
            return starts.run(copy, arena, *words)[0]

        taken = {"grade, all pages": seconds("grade", "bots")}
        (copy / "bots" / "late.py").write_text("oops(")
        taken["grade, one page"] = seconds("grade", "bots")
        taken["exclude, one page"] = seconds("exclude", "late", "--reason", "late")
        # Every page says how many bots have a rank.
        taken["exclude, every rank"] = seconds("exclude", "student 7", "--reason", "copied")
        return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--deals", type=int, default=1000)
    parser.add_argument("--other", help="the path of its arena")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = make_class(Path(scratch), given.students, given.deals)
        if given.other:
            before, now = (change_pages(arena, Path(scratch)) for arena in (given.other, ARENA))
            for step, seconds in now.items():
                ratio = before[step] / seconds
                print(
                    f"{step}: {seconds:.2f} s against {before[step]:.2f} s, {ratio:.1f} times less"
                )
            return
        with open_results(folder, "grade") as results:
            started = process_time()
            grade = compute_grades(results)[0]
            scored = process_time()
            leave_feedback(results, Reporter())
            pages = list((folder / FOLDER_NAME / "grade").glob("*.html"))
            print(f"Scores: {scored - started:.1f} s of CPU")
            print(f"{len(pages)} pages: {process_time() - scored:.1f} s of CPU")
        print(f"Largest page: {max(page.stat().st_size for page in pages) / 1000:.0f} kB")
        print(f"Score: {grade.score:.1%} ({grade.low:.1%} to {grade.high:.1%})")


if __name__ == "__main__":
    main()
