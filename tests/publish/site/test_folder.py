"""Publishing again, and into the wrong place."""

import os
import subprocess
import sys

import pytest

from arena.errors import UsageError
from arena.publish.site.folder import LISTING, replacing_site
from tests.publish.site.stores import files_of, make_results
from tests.support import arena


def write_site(folder, *paths, text="new"):
    with replacing_site(folder) as draft:
        for path in paths:
            draft.write(path, text)


def test_replaces_its_own_files_and_keeps_the_users(tmp_path):
    write_site(tmp_path, "index.html", "bot/gone.html", "replays/gone.js", text="old")
    added = {".git/HEAD": b"ref", "CNAME": b"example.org", "bot/photo.png": b"mine"}
    (tmp_path / ".git").mkdir()
    for path, content in added.items():
        (tmp_path / path).write_bytes(content)

    write_site(tmp_path, "index.html", "bot/ada.html")

    files = files_of(tmp_path)
    del files[LISTING]
    assert files == added | {"index.html": b"new", "bot/ada.html": b"new"}
    assert sorted(os.listdir(tmp_path)) == [LISTING, ".git", "CNAME", "bot", "index.html"]


@pytest.mark.parametrize("name", ["notes.txt", "index.html", ".hidden"])
def test_refuses_a_folder_that_it_did_not_write(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(UsageError, match=f"holds {name}.*did not write"):
        write_site(tmp_path, "index.html")
    assert files_of(tmp_path) == {name: b"mine"}


def test_does_not_overwrite_a_file_that_the_user_added(tmp_path):
    write_site(tmp_path, "index.html", text="old")
    (tmp_path / "about.html").write_text("mine")
    before = files_of(tmp_path)
    with pytest.raises(UsageError, match=r"about\.html is in the way"):
        write_site(tmp_path, "index.html", "about.html")
    assert files_of(tmp_path) == before


def fail_midway(folder):
    with replacing_site(folder) as draft:
        draft.write("index.html", "half")
        raise KeyboardInterrupt


def test_a_failure_changes_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        fail_midway(tmp_path / "new" / "site")
    assert not os.listdir(tmp_path)

    write_site(tmp_path, "index.html")
    before = files_of(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        fail_midway(tmp_path)
    assert files_of(tmp_path) == before


def test_recovers_from_a_run_that_stopped_while_going_live(tmp_path, monkeypatch):
    write_site(tmp_path, "index.html", "old.html", text="old")
    replace = os.replace

    def stop_at_the_index(source, target):
        if str(target).endswith("index.html"):
            raise OSError("stopped")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", stop_at_the_index)
        with pytest.raises(OSError, match="stopped"):
            write_site(tmp_path, "stray.html", "index.html")
    write_site(tmp_path, "index.html")
    assert sorted(os.listdir(tmp_path)) == [LISTING, "index.html"]


def test_an_altered_listing_or_link_cannot_reach_other_files(tmp_path):
    site, canary = tmp_path / "site", tmp_path / "canary.txt"
    canary.write_text("alive")
    write_site(site, "index.html")
    (site / "CNAME").write_text("example.org")
    (site / LISTING).write_text(f"index.html\r\n../canary.txt\r\n{canary}\r\nCNAME\r\n")
    write_site(site, "index.html")
    assert (site / "CNAME").exists()

    (site / "bot").symlink_to(tmp_path)
    (site / LISTING).write_text("index.html\nbot/canary.txt\n")
    with pytest.raises(UsageError, match="bot is in the way"):
        write_site(site, "index.html")
    assert canary.read_text() == "alive"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["."], "holds the results"),
        (["results"], "holds the results"),
        (["file"], "not a folder"),
        (["file/site"], "not a folder"),
        (["site", "--results", "missing"], "holds no results"),
        (["site", "--replays", "-1"], "--replays"),
    ],
)
def test_wrong_usage_is_explained(tmp_path, arguments, message):
    make_results(tmp_path / "results", deals=1)
    (tmp_path / "file").write_text("mine")
    before = files_of(tmp_path)
    assert message in arena("publish", *arguments, cwd=tmp_path, status=2).stderr
    assert files_of(tmp_path) == before
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize("is_first", [True, False])
def test_a_run_that_is_killed_at_any_step_does_not_block_the_next(tmp_path, is_first):
    code = """if True:
        import os, sys
        from pathlib import Path
        from arena.publish.site.folder import replacing_site

        def die_at(step):
            steps = iter(range(step, -1, -1))
            changes = "open", "os.mkdir", "os.rename", "os.remove", "os.rmdir"
            sys.addaudithook(lambda event, _: event in changes and not next(steps) and os._exit(9))

        for step in range(100):
            folder = Path(sys.argv[1], str(step))
            if sys.argv[2] == "False":
                with replacing_site(folder) as draft:
                    draft.write("replays/old.js", "old")
            if not os.fork():
                die_at(step)
                with replacing_site(folder) as draft:
                    draft.write("bot/a.html", "new")
                os._exit(0)
            if not os.wait()[1]:
                break
    """
    subprocess.run([sys.executable, "-c", code, tmp_path, str(is_first)], check=True)
    assert 10 < len(os.listdir(tmp_path)) < 99
    for folder in tmp_path.iterdir():
        write_site(folder, "index.html")
        assert sorted(files_of(folder)) == [LISTING, "index.html"]
