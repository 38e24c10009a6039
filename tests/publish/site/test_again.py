"""Publishing again makes only what has changed, and gives just what a first run would."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import mkdtemp
from unittest import mock

import pytest

from arena.palace import make_rules
from arena.publish.site import build, scripts, stats
from arena.publish.site.folder import Draft
from tests.publish.site.stores import files_of, make_results, replay_ids
from tests.store.damage import forge
from tests.support import ROOT, add_python_bot, arena, arena_process, tournament

NAMES = ["ada", "bob", "flaky"]
RESULTS, SITE = Path("results"), Path("site")


@pytest.fixture(autouse=True)
def published(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_results(RESULTS, NAMES)
    arena("publish", SITE)


def publish_again(*flags):
    """Returns the replays that were made, and how many games were played for their style."""
    with (
        mock.patch.object(scripts, "replay_script", wraps=scripts.replay_script) as replays,
        mock.patch.object(stats, "_summarise", wraps=stats._summarise) as styles,
    ):
        before = shutil.copytree(SITE, Path(mkdtemp(dir=".")) / SITE)
        lists = (RESULTS / "replays.json").read_bytes()
        done = arena("publish", SITE, *flags)
    (RESULTS / "replays.json").write_bytes(lists)
    # Nothing is remembered of a site in another place.
    first = arena("publish", before, *flags)
    assert files_of(SITE) == files_of(before)
    assert (done.stdout, done.stderr) == (first.stdout.replace(str(before), "site"), first.stderr)
    return {call.args[3] for call in replays.call_args_list}, styles.call_count


def test_with_nothing_new_nothing_is_worked_out_or_replaced():
    first, inodes = files_of(SITE), {path: path.stat().st_ino for path in SITE.glob("[!.]*/*")}
    with mock.patch.object(build, "Site", None):
        arena("publish", SITE)
    assert files_of(SITE) == first
    assert {path: path.stat().st_ino for path in inodes} == inodes
    assert publish_again() == (set(), 0)


@pytest.mark.parametrize(
    ("change", "new_games"),
    [
        ({"deals": 3}, 6),
        ({"names": [*NAMES, "late"]}, 12),
        ({"changed": ["bob"], "history": True}, 8),
        ({"names": NAMES[:2]}, 0),
    ],
)
def test_only_new_games_are_played_through(change, new_games):
    old = replay_ids(SITE)
    make_results(RESULTS, **{"names": NAMES} | change)
    made, styled = publish_again()
    assert made == replay_ids(SITE) - old
    assert len(made) == styled == new_games


def test_follows_rulings_and_flags():
    arena("exclude", "ada", "--reason", "late")
    assert publish_again() == (set(), 0)
    arena("exclude", "ada", "--undo")
    assert len(publish_again()[0]) == 8
    for flags in ["--title", "Cup"], ["--reveal-seed"], [], ["--real-names"], ["--replays", 5]:
        assert publish_again(*flags) == (set(), 0)
    assert len(publish_again()[0]) == 12 - 5


def test_follows_the_pseudonyms():
    assert len(publish_again("--anonymous")[0]) == 12
    key = RESULTS / "pseudonyms.json"
    key.write_text(json.dumps(json.loads(key.read_text()) | {"bob": "Renamed"}))
    assert len(publish_again("--anonymous")[0]) == 8
    assert "--real-names" in arena("publish", SITE, status=2).stderr
    assert len(publish_again("--real-names")[0]) == 12


@pytest.mark.parametrize("pattern", ["replays/*", "index.html", "head-to-head.csv", "assets/*"])
def test_mends_a_file_that_was_deleted_cut_or_edited(pattern):
    first, path = files_of(SITE), min(SITE.glob(pattern))
    whole = path.read_bytes()
    for damaged in None, whole[:10], whole.swapcase():
        path.write_bytes(damaged) if damaged else path.unlink()
        assert len(publish_again()[0]) == (pattern == "replays/*")
        assert files_of(SITE) == first


def test_goes_on_after_a_run_that_stopped_before_it_went_live():
    make_results(RESULTS, [*NAMES, "late"])
    with mock.patch("arena.publish.site.folder._go_live", side_effect=KeyboardInterrupt):
        arena("publish", SITE, status=130)
    assert len(publish_again()[0]) == 12


def test_a_file_that_is_no_longer_listed_is_not_taken_over():
    draft = Draft(SITE, {"index.html"})
    draft.folder.mkdir()
    for path in "index.html", "about.html":
        draft.write(path, (SITE / path).read_text("utf-8"))
    assert draft.written == ["about.html"]


def test_other_games_under_the_same_ids_are_not_taken_for_the_old():
    old = replay_ids(SITE)
    shutil.copytree(RESULTS, "backup")
    (RESULTS / "arena.sqlite").unlink()
    make_results(RESULTS, NAMES, deals=1)
    make_results(RESULTS, NAMES)
    assert publish_again() == (old, 12)
    publish_again("--results", "backup")
    forge(RESULTS, "UPDATE entrants SET author = 'Ada' WHERE name = 'ada'")
    publish_again()
    (RESULTS / "arena.sqlite").unlink()
    make_results(RESULTS, NAMES, make_rules(seats=3))
    publish_again()


def test_damaged_results_are_still_refused():
    with closing(sqlite3.connect(RESULTS / "arena.sqlite")) as database, database:
        database.execute("UPDATE batches SET games = zeroblob(9) WHERE id = 1")
    assert "is damaged" in arena("publish", SITE, status=1).stderr


def test_follows_an_edited_template_and_another_release(tmp_path):
    copy = shutil.copytree(ROOT / "arena", tmp_path / "other" / "arena")
    for file, old, new in [
        ("publish/site/templates/base.html", "</body>", "Edited</body>"),
        ("version.py", 'VERSION = "', 'VERSION = "99.'),
    ]:
        arena_process("publish", SITE, env={"PYTHONPATH": str(copy.parent)})
        before = files_of(SITE)
        (copy / file).write_text((copy / file).read_text("utf-8").replace(old, new), "utf-8")
        arena_process("publish", SITE, env={"PYTHONPATH": str(copy.parent)})
        assert files_of(SITE) != before


def test_another_games_file_is_checked_each_time(tmp_path):
    shutil.rmtree(RESULTS)
    game = Path(shutil.copy(ROOT / "examples/games/kuhn.py", tmp_path))
    for name in "ada", "bob":
        add_python_bot(tmp_path, name, setup=f"# {name}")
    tournament(tmp_path, "--rules", game)
    (RESULTS / "replays.json").write_text("{}")
    assert len(publish_again("--rules", game)[0]) == 6
    assert publish_again("--rules", game) == (set(), 0)
    assert "Name that file" in arena("publish", SITE, status=2).stderr
    game.write_text(f"{game.read_text()}# changed\n")
    assert "has changed" in arena("publish", SITE, "--rules", game, status=2).stderr
