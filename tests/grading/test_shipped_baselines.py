"""A shipped baseline plays in the referee's process, and plays as it would in its own."""

import pytest

from tests.grading.course import STATEFUL
from tests.support import BOTS, ROOT, SEED, arena


def usage_by_name(course):
    with course.stage() as results:
        tallies = list(results.tallies())
    return {name: used for one in tallies for name, used in zip(one.bots, one.usage, strict=True)}


@pytest.mark.parametrize(
    ("baseline", "flags"),
    [
        ("rank_order", []),
        ("tactician", ["--rules", "teams", "--rule", "lose_at=3"]),
        ("random", ["--seats", 3, "--rule", "jump_in=true"]),
        ("random", ["--rules", ROOT / "examples" / "games" / "kuhn.py"]),
    ],
)
def test_its_games_are_those_of_the_sandbox(course, baseline, flags):
    course.add("ada", **STATEFUL)
    edited = course.folder / f"{baseline}.py"
    edited.write_bytes((BOTS / edited.name).read_bytes() + b"\n")
    plays, processes = [], []
    for stage, against in ("a", baseline), ("b", edited):
        course.results = course.folder / stage
        words = "--against", against, "--deals", 3, "--seed", SEED, "--results", stage, *flags
        arena("grade", "bots", *words, cwd=course.folder)
        plays.append({place[1:]: games for place, games in course.play_of("ada").items()})
        used = usage_by_name(course)[baseline]
        processes.append((used.turns, used.processes))
    assert plays[0] == plays[1] != {}
    turns = processes[0][0]
    assert processes == [(turns, 0), (turns, 1)]


def test_a_students_copy_of_it_is_sandboxed_all_the_same(course):
    (course.bots / "ada").mkdir(parents=True)
    (course.bots / "ada" / "rank_order.py").write_bytes((BOTS / "rank_order.py").read_bytes())
    assert course.grade(deals=2)["ada"].score == 0.5
    used = usage_by_name(course)
    assert (used["ada"].processes, used["rank_order"].processes) == (1, 0)
    assert 0 < used["rank_order"].slowest_move < used["rank_order"].cpu
