"""The workflow of `arena init --github`: linted, and its shell steps run on local repositories."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from arena.store import open_results
from arena.workflows.init import WORKFLOW_PATH, own_source, workflow
from tests.support import add_python_bot, arena, needs

yaml = pytest.importorskip("yaml")

KEY = "thirty-two characters, $with `odd' ones"
SOURCE = f"git+https://example.org/club/arena.git@{'a' * 40}"
JOBS = yaml.safe_load(workflow(""))["jobs"]
KEPT = "arena-results"


class Club:
    """A repository with a bare `origin`, and a stand-in for GitHub's runner."""

    def __init__(self, folder):
        self.folder, self.origin, self.work = folder, folder / "origin.git", folder / "work"
        self.runs = 0
        (folder / "gnupg").mkdir(mode=0o700)
        self.env = os.environ | {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "GNUPGHOME": str(folder / "gnupg"),
            "GIT_CONFIG_GLOBAL": os.devnull,
        }
        (self.work / "bots").mkdir(parents=True)
        (self.work / "arena.toml").write_text("deals = 2\n")
        add_python_bot(self.work, "one")
        add_python_bot(self.work, "two")
        self.git("init", "--bare", "-b", "main", self.origin)
        self.git("init", "-b", "main")
        self.push()

    def git(self, *arguments, at=None):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@invalid", *map(str, arguments)]
        cwd = at or self.work
        return subprocess.run(
            command, cwd=cwd, env=self.env, check=True, capture_output=True
        ).stdout

    def push(self):
        self.git("add", "--all")
        self.git("commit", "-m", "change")
        self.git("push", self.origin, "main")

    def kept(self):
        return self.git(
            "for-each-ref", "--format=%(objectname)", f"refs/heads/{KEPT}", at=self.origin
        )

    def run(self, name, key=KEY, before_keeping=lambda: None, **env):
        """A job's shell steps, less the install, in a fresh clone. Returns (passed, log)."""
        self.runs += 1
        self.temp, clone = self.folder / f"temp{self.runs}", self.folder / f"clone{self.runs}"
        self.temp.mkdir()
        self.git("clone", "--depth", 2, self.origin.as_uri(), clone)
        env = self.env | JOBS[name].get("env", {}) | env | {"RUNNER_TEMP": str(self.temp)}
        passed, restored, log = True, False, ""
        for step in JOBS[name]["steps"]:
            if "run" not in step or step["name"] == "Install arena":
                continue
            if "if" in step:
                assert step["if"] == "${{ !cancelled() && steps.restore.outcome == 'success' }}"
                before_keeping()
            if restored if "if" in step else passed:
                done = shell(step, clone, env | dict.fromkeys(step.get("env", {}), key))
                passed, log = passed and not done.returncode, log + done.stdout
                restored |= step.get("id") == "restore" and not done.returncode
        return passed, log

    def seed(self):
        with open_results(self.temp / "results") as results:
            return results.config.seed


def shell(step, folder, env):
    return subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=300,
    )


@pytest.fixture
def club(tmp_path):
    return Club(tmp_path)


@needs("actionlint", "shellcheck")
def test_actionlint_passes(tmp_path):
    arena("init", "--github", cwd=tmp_path)
    (tmp_path / "with_source.yml").write_text(workflow(SOURCE))
    command = ["actionlint", WORKFLOW_PATH, "with_source.yml"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_pull_request_gets_no_secret_and_no_right_to_write():
    whole = yaml.safe_load(workflow(SOURCE))
    jobs = whole.pop("jobs")
    assert set(whole[True]) == {"pull_request", "push", "workflow_dispatch"}  # YAML's `on`
    assert whole["permissions"] == {"contents": "read"}
    assert "permissions" not in jobs["check"]
    assert "secrets" not in str([whole, jobs["check"]])
    assert jobs["ladder"]["if"].startswith("github.event_name != 'pull_request' &&")
    assert jobs["deploy"]["needs"] == "ladder"
    assert not any("${{" in step.get("run", "") for job in jobs.values() for step in job["steps"])


@needs("git", "openssl")
def test_a_pull_request_has_its_own_bots_checked(club):
    add_python_bot(club.work, "broken before", "move = -1")
    club.push()
    hostile = add_python_bot(club.work, "-a $(touch pwned) `touch pwned`; é'\"")
    (club.work / "bots" / "README.md").write_text("Not a bot.\n")
    (club.work / "bots" / "two.py").unlink()
    club.push()
    passed, log = club.run("check")
    assert passed, log
    assert hostile.stem in log
    assert "::warning" not in log
    assert not list(club.folder.rglob("pwned"))

    source = add_python_bot(club.work, "main", "print('::error::mine', file=sys.stderr); move = -1")
    (club.work / "bots" / "team").mkdir()
    source.rename(club.work / "bots" / "team" / "main.py")
    (club.work / "arena.toml").write_text("deals = 3\n")
    club.push()
    passed, log = club.run("check")
    assert not passed
    assert re.match(r"::warning::This changes files outside.*\n::stop-commands::\w{32}\n", log)
    assert "::error::mine" in log


@needs("git", "openssl")
@pytest.mark.parametrize(
    ("name", "add", "words"),
    [("link.py", os.symlink, "It is a link"), ("One.pl", shutil.copy, "Two bots are named")],
)
def test_a_pull_request_that_would_trouble_the_ladder_fails(club, name, add, words):
    add(club.work / "bots" / "one.py", club.work / "bots" / name)
    club.push()
    passed, log = club.run("check")
    assert not passed
    assert words in log


@needs("git", "openssl", "gpg")
@pytest.mark.slow
def test_the_ladder_grows_and_its_seed_stays_secret(club):
    passed, log = club.run("ladder")
    assert passed, log
    seed, first = club.seed(), club.kept()

    passed, said = club.run("ladder", key=KEY.upper())
    assert not passed
    assert "::error::The results do not decrypt" in said
    assert club.kept() == first

    add_python_bot(club.work, "three")
    club.push()
    passed, said = club.run("ladder")
    assert passed, said
    assert "8 to play, 4 stored" in said
    assert club.seed() == seed
    assert club.kept() != first
    assert "three" in (club.temp / "site" / "index.html").read_text(encoding="utf-8")

    public = [
        (log + said).encode(),
        club.git("cat-file", "--batch-all-objects", "--batch", at=club.origin),
    ]
    public += [path.read_bytes() for path in (club.temp / "site").rglob("*") if path.is_file()]
    assert not any(seed.encode() in text for text in public)

    # A run that fails still keeps what there is, but not over what another run has kept since.
    (club.work / "arena.toml").write_text("move_time = 2\n")
    club.push()
    passed, said = club.run(
        "ladder",
        before_keeping=lambda: club.git(
            "branch", "-f", KEPT, first.decode().strip(), at=club.origin
        ),
    )
    assert not passed
    assert "--move-time was 1.0" in said
    assert "stale info" in said
    assert club.kept() == first


@needs("git", "openssl", "gpg")
def test_an_anonymous_ladder_puts_no_name_in_the_log(club, monkeypatch):
    (step,) = [step for step in JOBS["ladder"]["steps"] if "arena publish" in step.get("run", "")]
    monkeypatch.setitem(step, "run", f"{step['run']} --anonymous")
    add_python_bot(club.work, "private_name", setup="sys.exit(1)")
    club.push()
    passed, log = club.run("ladder")
    assert passed, log
    assert "private_name" not in log
    assert "private_name" in (club.temp / "results" / "ladder.log").read_text()


def test_the_runner_is_pinned():
    assert {job["runs-on"] for job in JOBS.values()} == {"ubuntu-24.04"}


@needs("git", "openssl", "gpg")
def test_no_ladder_begins_without_a_good_key_or_on_results_that_are_not_ours(club):
    for key in ("", "short"):
        passed, log = club.run("ladder", key=key)
        assert not passed
        assert "::error::Set the secret ARENA_RESULTS_KEY" in log
        assert not club.kept()
    club.git("branch", KEPT, "main", at=club.origin)
    passed, log = club.run("ladder")
    assert not passed
    assert "::error::The results do not decrypt" in log


@needs("git", "openssl", "gpg")
def test_a_ladder_that_runs_out_of_time_is_kept(club):
    (club.work / "arena.toml").write_text("deals = 1000000\n")
    club.push()
    _, log = club.run("ladder", PLAYING_TIME="2s")
    assert "::warning::Time ran out" in log
    assert club.kept()


def test_arena_is_installed_from_the_source_that_is_set(tmp_path):
    pytest.importorskip("pip")
    (step,) = [step for step in JOBS["check"]["steps"] if step.get("name") == "Install arena"]
    assert step in JOBS["ladder"]["steps"]
    wheel = tmp_path / "stand_in-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as packed:
        packed.writestr("stand_in.py", "")
        packed.writestr("stand_in-1.dist-info/RECORD", "")
        packed.writestr("stand_in-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        packed.writestr(
            "stand_in-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: stand_in\nVersion: 1"
        )
    (tmp_path / "pip.py").write_text("raise SystemExit('a file of the repository was run')")
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PIP_TARGET": str(tmp_path / "installed"),
        "PIP_NO_INDEX": "1",
    }
    unset = shell(step, tmp_path, env | {"ARENA_SOURCE": ""})
    assert unset.returncode == 1
    assert "::error::Say where arena comes from" in unset.stdout
    for name in ("arena", "Arena==1.0", " arena[cluster]"):
        by_name = shell(step, tmp_path, env | {"ARENA_SOURCE": name})
        assert by_name.returncode == 1
        assert "somebody else's" in by_name.stdout
    done = shell(step, tmp_path, env | {"ARENA_SOURCE": str(wheel)})
    assert (tmp_path / "installed" / "stand_in.py").exists(), done.stdout


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://example.org/club/arena.git", SOURCE),
        ("https://me:password@example.org/arena.git", ""),
        ("https://example.org/it's.git", ""),
        ("ssh://git@example.org/arena.git", ""),
        ("file:///home/me/arena", ""),
    ],
)
def test_the_default_source_is_a_public_url_or_nothing(tmp_path, monkeypatch, url, source):
    (tmp_path / "arena-1.dist-info").mkdir()
    origin = {"url": url, "vcs_info": {"vcs": "git", "commit_id": "a" * 40}}
    (tmp_path / "arena-1.dist-info" / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(tmp_path)
    assert own_source() == source
    assert f"vars.ARENA_SOURCE || '{source}'" in workflow(source)
