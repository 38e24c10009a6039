"""A student's page is of use by itself, and no page shows a deal that counts."""

import html
import json
import re
import shlex
import sys

import pytest

from arena.cache import cache_folder
from arena.games.course import dice_seeds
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


def seeds_shown(course, bots):
    """The dice of every game on these pages, by which a bot could know its deal again."""
    seeds = set()
    with course.stage() as results:
        for page in map(course.page, bots):
            for game in map(results.game, re.findall(r'deliver\("replays/([\w-]+)\.js', page)):
                seeds.update(dice_seeds(deal_key(results.secret_of(game.lineup), game.deal), 1, 2))
            sent = [json.loads(line) for lines in transcripts(page) for line in lines.splitlines()]
            seeds |= {message["seed"] for message in sent if message["type"] == "start"}
    return seeds


def test_the_pooled_pages_show_no_deal_that_counts(graded):
    with graded.stage() as results:
        secret = results.secret_of(next(results.lineups()))
    counting = {seed for n in range(DEALS) for seed in dice_seeds(deal_key(secret, n), 1, 2)}
    shown = seeds_shown(graded, graded.grades)
    assert len(shown) >= DEALS
    assert not shown & counting
    assert "what it saw before" in graded.page("crasher")


def test_a_fault_that_needs_a_long_lived_process_is_shown_whole(graded):
    (lines,) = transcripts(graded.page("snooper"))
    assert lines.count(b'"type":"start"') == DEALS
    with graded.stage() as results:
        played = {name: len(list(results.practice.games(name))) for name in ("loser", "snooper")}
    assert played == {"loser": 2 * 8, "snooper": 2 * 40}


def test_a_late_bot_gains_nothing_from_the_pages(course):
    loser = "move = len(message.get('legal', 'x')) - 1"
    course.add("ada", loser)
    course.grade(deals=6)
    known = seeds_shown(course, ["ada"])
    cheat = f"seed = message.get('seed', seed)\nif seed not in {known}: {loser}"
    course.add("cheat", cheat, "seed = 0")
    course.grade()
    assert course.play_of("cheat") == course.play_of("ada")
    with course.stage() as results:  # it does know the deals that were shown
        moves = [[game.rounds for game in results.practice.games(n)] for n in ("ada", "cheat")]
    assert moves[0] != moves[1]


def test_a_fault_that_practice_does_not_bring_on_is_told_without_its_deal(course):
    course.add("ada")
    course.grade(deals=2)
    with course.stage() as results:
        seed = dice_seeds(deal_key(results.secret_of(next(results.lineups())), 1), 1, 2)[0]
    course.add("rare", f"assert message.get('seed') != {seed}, 'the cards were'")
    assert course.grade()["rare"].faults == 1
    page = course.page("rare")
    assert "It did not happen again in 40 practice deals" in page
    assert not transcripts(page)
    assert "the cards were" not in page


def test_practice_that_was_cut_short_is_made_up_and_moves_no_grade(course):
    def stop(news):
        if news.text.startswith("Practising"):
            raise KeyboardInterrupt

    course.add("ada", "move = len(message.get('legal', 'x')) - 1")
    with pytest.raises(KeyboardInterrupt):
        course.grade(deals=2, watch=stop)
    assert (course.grade()["ada"].games, course.verify().games) == (4, 4)
    assert "Lost game 3" in course.page("ada")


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
