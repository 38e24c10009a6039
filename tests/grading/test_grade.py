"""Grades are the same for the same play, and change only when the organiser says so."""

import json
import shutil
from dataclasses import replace

import pytest

from arena.errors import ArenaError, UsageError
from arena.standings.grades import compute_grades
from arena.standings.history import history
from arena.standings.leaderboard import standings_of
from arena.store import claim_results
from arena.store.model import Placing
from arena.store.seeds import graded_lineup
from arena.store.writer import ResultsWriter
from arena.workflows.setup import folder_bots
from tests.grading.course import STATEFUL
from tests.support import BOTS, SEED, add_python_bot, add_shipped, arena, exported

SHELL_BOT = r"""while read -r line; do
    case $line in *'"id":'*) id=${line#*'"id":'}; echo "{\"id\":${id%%,*},\"move\":0}";; esac
done"""
LAST_MOVE = "move = len(message.get('legal', 'x')) - 1"


@pytest.fixture(autouse=True)
def little_practice(monkeypatch):
    monkeypatch.setattr("arena.feedback.practice.FIRST_DEALS", 1)


def figures(grade):
    return grade.status, grade.rank, grade.score, grade.low, grade.high, grade.games, grade.faults


def test_the_formula_of_common_deals_is_fixed():
    lineup, secret = graded_lineup("seed", ["ada", "base"], ["a1", "b1"])
    assert (lineup.id, secret.hex()[:16]) == ("3cebb6a30f8d67", "de84a3846adbfc0e")
    assert graded_lineup("seed", ["bob", "other"], ["a2", "b2"])[1] == secret


def test_a_late_twin_plays_the_very_same_games_even_with_a_memory(course):
    course.add("ada", **STATEFUL)
    course.grade(deals=3, move_time=5)
    first = course.grade(deals=23)["ada"]
    course.add("zed", **STATEFUL, comment="late")
    grades = course.grade(seed=None, finish_in="1h")
    assert figures(grades["ada"]) == figures(grades["zed"]) == figures(first)
    assert first.games == 46
    assert course.play_of("zed") == course.play_of("ada")
    assert {start for *_, start in course.play_of("zed")} == {0, 3, 20}

    with course.stage() as results:  # at two seats, the league's head to head is the same sum
        entrants = [*results.entrants, results.entrants[0]._replace(name="rank_order")]
        score = standings_of(entrants, results.tallies()).score("ada", "rank_order")
    wanted = pytest.approx((score.score, score.low, score.high), abs=1e-4)
    assert (first.score, first.low, first.high) == wanted


def test_a_late_bot_that_does_not_fit_in_the_time_gets_no_grade_from_fewer_deals(course):
    course.add("ada")
    course.grade(deals=1)
    first = course.grade(deals=40)["ada"]
    add_python_bot(course.folder, "zed", "time.sleep(0.02)")
    grades = course.grade(finish_in="15s", jobs=1)
    assert (grades["zed"].status, grades["zed"].score) == ("unfinished", None)
    assert figures(grades["ada"]) == figures(first)


@pytest.mark.parametrize(("flags", "sides"), [({"seats": 3}, 3), ({"rules": "teams"}, 2)])
def test_copies_of_each_baseline_fill_the_table(course, flags, sides):
    add_shipped(course.folder, "rank_order.py")
    path = course.add("_staff")
    grade = course.grade(deals=2, against=("rank_order", str(path)), **flags)["rank_order"]
    assert grade.games == 2 * sides * 2
    assert grade.against["rank_order"] == 0.5  # against itself, from every seat
    with course.stage() as results:
        points = [
            (place < other) + (place == other) / 2
            for game in results.games()
            for place in [game.places[game.bots.index("rank_order")]]
            for bot, other in zip(game.bots, game.places, strict=True)
            if bot != "rank_order"
        ]
    assert grade.score == pytest.approx(sum(points) / len(points), abs=1e-4)
    assert grade.low < grade.score < grade.high
    assert course.verify().grades == 1


def test_no_submission_can_stand_in_for_a_shipped_baseline(course):
    course.add("ada")
    before = course.grade(deals=2)["ada"]
    shutil.copy(course.add("rank_order", LAST_MOVE), course.folder / "rank_order")
    course.add("twin", comment="of ada")
    grades = course.grade(against=("rank_order",))
    assert course.play_of("twin") == course.play_of("ada")
    assert (grades["ada"].score, grades["rank_order"].score) == (before.score, 0)
    assert len(course.play_of("rank_order")) == 2
    assert course.verify(rerun=True).rerun_games == 12


def test_a_stage_keeps_the_baselines_that_it_began_with(course, monkeypatch):
    shipped = course.folder / "shipped"
    shipped.mkdir()
    shutil.copy(BOTS / "rank_order.py", shipped)
    monkeypatch.setattr("arena.workflows.setup.reference_bots_folder", lambda: shipped)
    course.add("ada")
    course.grade(deals=2)
    with pytest.raises(UsageError, match=r"graded against rank_order \(shipped\), not ada"):
        course.grade(against=("bots/ada.py",))

    course.add("_newer", LAST_MOVE).rename(shipped / "rank_order.py")
    course.add("late")
    course.grade()
    assert "this arena's rank_order is not the one" in course.said
    assert course.play_of("late") == course.play_of("ada")
    shutil.rmtree(course.results / "sources")
    with pytest.raises(ArenaError, match=r"baseline rank_order .* is missing"):
        course.grade()


def test_a_newer_hand_in_is_graded_and_a_removed_one_keeps_its_grade(course):
    add_shipped(course.folder, "rank_order.py")
    (course.bots / "rank_order.py").rename(course.bots / "ada.py")
    gone = course.add("gone")
    before = course.grade(deals=2)
    gone.unlink()
    assert course.grade() == before
    assert "`arena exclude`: gone." in course.said
    more = course.grade(deals=3)  # played by the copy that was kept
    assert (more["ada"].score, more["ada"].games, more["gone"].games) == (0.5, 6, 6)

    (course.bots / "ada.py").unlink()
    course.add("ADA", LAST_MOVE)
    assert course.grade()["ada"].score == 0
    assert "Regraded  ada" in course.said
    with course.stage() as results:
        runs = history(results)["runs"]
        assert len(list(results.games("ada", everything=True))) == 12
    scores = [bot["score"] for run in runs for bot in run["bots"] if bot["name"] == "ada"]
    assert scores == [0.5, 0.5, 0.5, 0]
    with pytest.raises(UsageError, match="--regrade takes a bot of the folder"):
        course.grade(regrade=["gone"])


def test_a_kept_copy_starts_the_file_that_was_graded(course):
    (team := course.bots / "o'neil").mkdir(parents=True)
    course.add("a", LAST_MOVE).rename(team / "aside.py")
    shutil.copy(BOTS / "rank_order.py", team / "o'neil.py")
    assert course.grade(deals=1)["o'neil"].entry == "o'neil.py"
    assert course.grade(deals=2)["o'neil"].score == 0.5


def test_owners_follow_the_folder_and_a_files_deals_move_no_grade(course, monkeypatch):
    course.add("ada")
    before = course.grade(deals=2)["ada"]
    (course.folder / "arena.toml").write_text("deals = 50")
    owned = [replace(bot, owner="7") for bot in folder_bots(course.settings())]
    monkeypatch.setattr("tests.grading.course.folder_bots", lambda _: owned)
    assert course.grade()["ada"] == replace(before, owner="7")
    assert course.grade(deals=1)["ada"].deals == 2
    assert "This stage's grades are from 2 deals" in course.said


def test_a_failure_is_no_grade_so_a_mended_bot_or_host_tries_again(course):
    course.add("ada", "oops(")
    (course.bots / "bob.xyz").write_text(SHELL_BOT)
    language = '[languages.xyz]\nsuffixes = [".xyz"]\nrun = "{} {{entry}}"\n'
    (course.folder / "arena.toml").write_text(language.format("no-such-shell"))
    grades = course.grade(deals=2)
    assert [(g.status, g.score) for g in grades.values()] == [
        ("build_failed", None),
        ("toolchain_missing", None),
    ]
    assert "through no fault of theirs" in course.said
    assert "not your doing" in course.page("bob")

    course.add("ada")
    (course.folder / "arena.toml").write_text(language.format("sh"))
    grades = course.grade()
    assert "Mended    ada" in course.said
    assert figures(grades["ada"]) == figures(grades["bob"])
    assert grades["ada"].games == 4

    (course.folder / "arena.toml").write_text(language.format("no-such-shell"))
    assert figures(course.grade()["bob"]) == figures(grades["bob"])
    assert course.grade(deals=3)["bob"].deals == 2
    assert "from fewer than 3 deals: bob." in course.said


def test_an_interrupted_run_gives_no_grade_and_moves_none(course, monkeypatch):
    def interrupted(batches, **flags):
        add, stored = ResultsWriter.add_batch, []

        def add_then_stop(store, batch):
            add(store, batch)
            stored.append(batch)
            if len(stored) == batches:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            patch.setattr(ResultsWriter, "add_batch", add_then_stop)
            with pytest.raises(KeyboardInterrupt):
                course.grade(**flags)
        with course.stage() as results:
            assert history(results)["runs"][-1]["finished"] is None
            return compute_grades(results)[0]

    course.add("ada")
    partial = interrupted(1, deals=2)
    assert (partial.status, partial.score, partial.games) == ("unfinished", None, 0)
    whole = course.grade()["ada"]
    assert whole.games == 4
    assert interrupted(1, deals=4) == whole
    course.add("ada", LAST_MOVE)
    assert interrupted(1).status == "unfinished"
    assert figures(course.grade()["ada"])[2::3] == (0, 4)


def test_each_stage_deals_afresh_and_other_kinds_keep_their_names(course):
    course.add("ada")
    course.grade(deals=1)
    course.grade(deals=1, stage="HW 2")
    course.grade(stage="hw 2")
    decks = [
        {game.rounds[0].deck for games in course.play_of("ada", stage).values() for game in games}
        for stage in ("grade", "HW 2")
    ]
    assert len(decks[0]) == len(decks[1]) == 1
    assert decks[0] != decks[1]
    for name in ("League", "final", "final-2"):
        with pytest.raises(UsageError, match="Give --stage another"):
            course.grade(stage=name)
    with pytest.raises(UsageError, match="--seats was 2 and is now 3"):
        course.grade(seats=3)


def test_verify_notices_a_recorded_score_that_the_games_do_not_give(course):
    course.add("ada")
    grade = course.grade(deals=1)["ada"]
    with course.stage() as results:
        stage = results.stage
    with claim_results(course.results, stage) as store:
        with store.transaction():
            run = store.add_run(1, 1, 2)
        store.add_standings(run, 2, [Placing("ada", grade.version, "ok", 2, 1, 0.99)], True)
    with pytest.raises(ArenaError, match=r"recorded a score of 0\.99 for ada"):
        course.verify()


def test_a_cluster_plays_the_same_games(course):
    pytest.importorskip("distributed")
    from benchmarks.loopback import loopback

    course.add("ada", **STATEFUL)
    course.grade(deals=2)
    course.add("zed", **STATEFUL, comment="late")
    with loopback(course.folder / "dask") as dask:
        dask.start_scheduler()
        dask.start_worker()
        course.grade(cluster=dask.address)
    assert course.play_of("zed") == course.play_of("ada")


def test_the_commands_work_on_a_folder_with_grades_only(course):
    course.add("ada")
    course.add("broken", "oops(")
    run = arena("grade", "bots", "--deals", 2, "--seed", SEED, "--format", "json")
    ada, broken = json.loads(run.stdout)["bots"]
    assert ada.keys() >= {"name", "status", "score", "low", "high", "games", "faults"}
    assert (ada["games"], broken["status"], broken["score"]) == (4, "build_failed", None)

    games = exported(course.folder, "--stage", "grade")
    assert [sorted(game["bots"]) for game in games] == [["ada", "rank_order"]] * 4
    game = games[0]["id"]
    assert game in arena("games", "--stage", "grade", "--opponent", "rank_order").stdout
    assert "rank_order" in arena("replay", game).stdout
    assert "OK: ada" in arena("check", "bots/ada.py", "--game", game).stdout
    for command in ("history", "leaderboard"):
        assert f"{ada['score']:.1%}" in arena(command, "--stage", "grade").stdout
    for command in (["leaderboard"], ["publish", "site"]):
        assert "holds grades but no league" in arena(*command, status=2).stderr
