"""A student's page is of use by itself, and the whole class's pages give little away."""

import html
import json
import re
import shlex
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.cache import cache_folder
from arena.feedback.disclosure import Occurrence, _spend, allowance
from arena.palace.deal import dice_seeds
from arena.store.seeds import deal_key
from tests.grading.course import Course, transcripts
from tests.publish.site.conftest import browser, visit  # noqa: F401
from tests.support import ROOT, SEED, arena

DEALS = 20


def in_game(number, mistake):
    """Does it in that game of its process, once it has told stderr of the games before."""
    return {
        "setup": "games = 0",
        "on_message": f"""
            games += message['type'] == 'start'
            if message['type'] == 'turn' and games == {number}:
                print('what it saw', 'before', file=sys.stderr, flush=True)
                {mistake}
        """,
    }


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("Jane Doe"))
    course.add("loser", "move = len(message.get('legal', 'x')) - 1")
    course.add("crasher", **in_game(4, "json.loads('<script>')"))
    course.add("fumbler", **in_game(2, "move = 999"))
    course.add("snooper", **in_game(DEALS, "sys.exit(3)"))
    course.add("unbuilt", "oops(")
    course.grades = course.grade(deals=DEALS, anonymous=True, memory=300)
    return course


def test_a_page_has_its_own_bots_facts_and_nothing_private(graded):
    pseudonyms = json.loads((graded.results / "pseudonyms.json").read_text())
    with graded.stage() as results:
        secrets = [SEED, results.seed, results.secret_of(next(results.lineups())).hex()]
    paths = [graded.folder.name, cache_folder(), ROOT, sys.prefix, sys.base_prefix + "/lib"]
    for name, grade in graded.grades.items():
        page = graded.page(name)
        assert pseudonyms[name] in page
        assert f"{name}.py" in page
        if grade.rank:
            assert f"{grade.low:.1%} to {grade.high:.1%}" in page
            assert f"{grade.rank} of 4" in page
        rivals = [text for pair in pseudonyms.items() if pair[0] != name for text in pair]
        words = page + b"".join(transcripts(page)).decode()
        assert not [text for text in [*rivals, *secrets, *paths] if str(text) in words]
    assert "JSONDecodeError" in graded.page("crasher")
    assert "SyntaxError" in graded.page("unbuilt")


@pytest.mark.parametrize(("bot", "kind"), [("crasher", "crash"), ("fumbler", "illegal")])
def test_a_transcript_brings_the_fault_on_again_with_no_results(graded, tmp_path, bot, kind):
    page = graded.page(bot)
    (lines,) = transcripts(page)
    (tmp_path / "fault-1.jsonl").write_bytes(lines)
    command = html.unescape(re.search(r"arena (check BOT --transcript [^<]*)", page)[1])
    words = [graded.bots / f"{bot}.py" if w == "BOT" else w for w in shlex.split(command)]
    assert "--memory 300" in command
    assert f"faulted ({kind})" in arena(*words, cwd=tmp_path, status=1).stdout


def test_the_pooled_pages_show_no_more_than_the_allowance(graded):
    with graded.stage() as results:
        secret = results.secret_of(next(results.lineups()))
    deal_of = {seed: n for n in range(DEALS) for seed in dice_seeds(deal_key(secret, n), 1, 2)}
    shown = set()
    for page in map(graded.page, graded.grades):
        shown |= {int(deal) for deal in re.findall(r'deliver\("replays/\w+-(\d+)-', page)}
        messages = [json.loads(line) for lines in transcripts(page) for line in lines.splitlines()]
        shown |= {deal_of[m["seed"]] for m in messages if m["type"] == "start"}
    assert shown == {0, 1, 2, 3, DEALS - 1}
    assert len(shown) <= allowance(DEALS)
    # What a bot writes could tell of the games that its transcript leaves out.
    assert "what it saw before" in graded.page("crasher")
    assert "what it saw" not in graded.page("snooper")
    assert "only that game" in graded.page("snooper")


faults = st.builds(
    lambda deal, games, cause: Occurrence(
        deal, "id", 0, "crash", cause, range(max(deal + 1 - games, deal - deal % 20), deal + 1)
    ),
    st.integers(0, 199),
    st.integers(0, 20),
    st.sampled_from(["ended", "cpu", "memory", "no_id", "benched"]),
)


@given(st.lists(st.lists(st.lists(faults, max_size=6), max_size=25), max_size=4))
def test_no_class_of_faults_overspends_the_allowance_over_any_runs(runs):
    opened, shown = set(), set()
    for run in runs:
        class_faults = {
            (str(bot), ""): sorted(own, key=lambda f: f.deal) for bot, own in enumerate(run)
        }
        for page in _spend(opened, allowance(200), class_faults).values():
            shown.update(range(page.watched), *(each.shown or () for each in page.examples))
    assert len(shown) <= allowance(200) == 20


def test_a_lost_game_plays_in_a_browser_from_the_one_file(graded, visit, tmp_path):  # noqa: F811
    from playwright.sync_api import expect

    (tmp_path / "mine.html").write_text(graded.page("crasher"), "utf-8")
    page = visit(tmp_path, "mine.html")
    expect(page.locator("#score")).to_have_text(f"{graded.grades['crasher'].score:.1%}")
    with page.expect_download() as download:
        page.get_by_role("link", name="fault-1.jsonl").click()
    assert [download.value.path().read_bytes()] == transcripts(graded.page("crasher"))
    page.get_by_role("link", name="Lost game 1").click()
    expect(page.locator("#heading")).to_contain_text("rank_order")
    page.locator("#forward").click()
    expect(page.locator("#position")).to_have_text(re.compile(r"^1 / \d+"))


def test_the_teachers_own_files_stay_and_a_rival_as_baseline_is_not_named(course):
    course.add("ada")
    course.add("bob", comment="b")
    course.grade(deals=1, against=("bots/bob.py",))
    assert "bob" not in re.sub(r'"[\w+/=]{200,}"', "", course.page("ada"))
    assert not (course.results / "pseudonyms.json").exists()
    folder = course.results / "feedback" / "grade"
    for name in ("notes.html", "ada.html"):
        (folder / name).write_text("Well done!")
    course.grade()
    assert course.page("ada") == course.page("notes") == "Well done!"
    assert "ada.html is not arena's" in course.said
