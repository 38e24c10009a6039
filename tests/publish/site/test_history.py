"""A bot's runs and the final's podium, under real names and under pseudonyms."""

import json
import re
import shutil

import pytest

from arena.publish.site import history
from arena.publish.site.bots import KEY_FILE, slug
from arena.standings.history import history as stored_history
from arena.standings.podium import latest_final
from arena.store import Stage, open_results
from tests.publish.site.stores import COURSE_NAMES, add_final, all_text, make_results, publish
from tests.support import arena

ADA = COURSE_NAMES[0]


def text_of(page, section, item):
    """The words of each row or list item in a section."""
    markup = re.search(f'id="{section}">(.*?)</section>', page.read_text(), re.DOTALL)[1]
    items = re.findall(f"<{item}[ >].*?</{item}>", markup, re.DOTALL)
    return [" ".join(re.sub("<[^>]*>", " ", found).split()) for found in items]


def test_a_bots_page_has_its_runs_and_versions(course):
    with open_results(course / "results") as results:
        runs = stored_history(results)["runs"]
    expected = []
    for run, version, note in zip(runs, "112", ["", "", " changed"], strict=True):
        (bot,) = (bot for bot in run["bots"] if bot["name"] == ADA)
        field = sum(other["status"] == "ok" for other in run["bots"])
        expected.append(
            f"{run['run']} {run['started'][:10]} {version} {bot['version'][:8]}{note} "
            f"{bot['rank']} of {field} {bot['mu']:.1f} {bot['games']}"
        )
    assert text_of(course / f"site/bot/{ADA}.html", "history", "tr")[1:] == expected
    assert "did not build" in text_of(course / "site/bot/cs101_hw3_broken.html", "history", "tr")[1]


def test_a_long_history_keeps_the_first_run_and_each_version(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "LISTED_RUNS", 4)
    for run in range(1, 8):
        make_results(tmp_path / "results", "ab", deals=1, changed="a" * (run > 3), history=True)
    site = publish(tmp_path / "results", tmp_path / "site", replays=0)
    assert [row[0] for row in text_of(site / "bot/a.html", "history", "tr")[1:]] == list("1367")


def test_the_podium_is_the_finals(course):
    with open_results(course / "results") as results:
        final = latest_final(results)
    places = [place for place in final.ranking if place.rank_low <= 2]
    assert len(places) > 2, "every contender"
    versions = {bot.name: bot.version[:8] for bot in final.config.finalists}
    shown = text_of(course / "site/index.html", "podium", "li")
    for text, place in zip(shown, places, strict=True):
        assert text.endswith(f"{place.rank_high} {place.name} Version {versions[place.name]}")
        own = text_of(course / f"site/bot/{slug(place.name)}.html", "final", "dd")[0]
        assert own.endswith(f"{place.rank_high} Version {versions[place.name]}")
    (note,) = text_of(course / "site/index.html", "podium", "p")
    assert "not settled" in note
    assert "has changed" not in note


def test_a_podium_says_that_an_earlier_version_earned_the_place(tmp_path):
    results = make_results(tmp_path / "results", ["ada", "bob"], deals=1)
    add_final(results, deals=1)
    make_results(results, ["ada", "bob"], deals=1, changed=["ada"])
    shown = text_of(publish(results, tmp_path / "site", replays=0) / "index.html", "podium", "li")
    assert sorted(("ada" in it, "An earlier version" in it) for it in shown) == [(0, 0), (1, 1)]


@pytest.mark.not_quick
def test_pseudonyms_hide_the_past_and_the_podium_too(course, tmp_path):
    results = shutil.copytree(course / "results", tmp_path / "results")
    site = publish(results, tmp_path / "site", anonymous=True, replays=0)
    key = json.loads((results / KEY_FILE).read_text())
    assert len(text_of(site / f"bot/{slug(key[ADA])}.html", "history", "tr")) == 4
    assert "has changed" not in text_of(site / "index.html", "podium", "p")[0]
    with open_results(results) as stored:
        winner = latest_final(stored).ranking[0].name
        telling = [*COURSE_NAMES, "dropout", "Zoë", "Version", "<mark>"]
        telling += [bot.version[:8] for bot in stored.versions()]
    assert text_of(site / "index.html", "podium", "li")[0].endswith(key[winner])

    make_results(results, set(COURSE_NAMES) - {winner}, deals=1, changed=[ADA], history=True)
    published = all_text(publish(results, site, anonymous=True, replays=0))
    assert [text for text in [*telling, key[winner]] if text in published] == []
    assert "A bot that has left" in text_of(site / "index.html", "podium", "li")[0]
    assert "has changed" in text_of(site / "index.html", "podium", "p")[0]


def test_other_stages_leave_no_gap_among_the_runs(tmp_path):
    results = make_results(tmp_path / "results", deals=1)
    add_final(results, deals=1)
    make_results(results, ["ada", "pupil"], deals=1, stage=Stage("exam_two", "grade", {}))
    site = publish(make_results(results, deals=2, history=True), tmp_path / "site", replays=0)
    assert [row[0] for row in text_of(site / "bot/ada.html", "history", "tr")[1:]] == ["1", "2"]
    assert not re.search("exam_two|pupil", all_text(site))
    done = arena("publish", site, "--reveal-seed", "--replays", 0, cwd=tmp_path)
    assert "gives away the deals of grading" in done.stderr
