"""Choosing a back end, what it may read, and `arena doctor`."""

import errno
from dataclasses import replace
from pathlib import Path

import pytest

from arena.builds import load_languages
from arena.errors import ArenaError, HostError, UsageError
from arena.sandbox import open_sandbox
from arena.sandbox.linux.backends import FORCE, open_backend, try_canary
from tests.sandbox.scenarios import policy
from tests.support import arena


@pytest.fixture
def no_landlock(monkeypatch):
    def abi():
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("arena.sandbox.linux.keeper.landlock.abi", abi)
    monkeypatch.delenv(FORCE, raising=False)


def test_a_back_end_can_be_forced(real_backend, monkeypatch):
    monkeypatch.setenv(FORCE, real_backend.upper())
    assert open_sandbox("auto").name == real_backend
    assert open_sandbox("off").name == "off"


def test_the_variable_cannot_turn_the_sandbox_off(monkeypatch):
    monkeypatch.setenv(FORCE, "off")
    with pytest.raises(UsageError, match="landlock, bubblewrap"):
        open_sandbox("auto")


@pytest.mark.parametrize("backend", ["bubblewrap"], indirect=True)
def test_bubblewrap_is_used_where_landlock_is_missing(backend, no_landlock):
    assert open_sandbox("auto").name == backend


@pytest.mark.parametrize(
    ("bwrap", "reason"),
    [(None, "not installed"), ("echo no namespaces >&2", "no namespaces"), ("exit 1", "exit")],
)
def test_with_no_back_end_it_says_what_to_do(
    linux, no_landlock, monkeypatch, tmp_path, bwrap, reason
):
    monkeypatch.setenv("PATH", str(tmp_path))
    if bwrap:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{bwrap}\n")
        (tmp_path / "bwrap").chmod(0o755)
    with pytest.raises(ArenaError, match=f"(?s)not implemented.*{reason}.*--sandbox off"):
        open_sandbox("auto")


def test_the_canary_notices_a_sandbox_that_does_nothing():
    with pytest.raises(HostError, match=r"read outside.*write outside.*signal.*mode of outside"):
        try_canary(open_sandbox("off"))


def test_private_paths_are_carved_out_of_a_toolchain(real_backend, tmp_path):
    names = ["lib/a", "app/b", "app/cache/mine/c", "app/cache/rival/d", "app/results/e"]
    prefix = tmp_path / "prefix"
    for name in names:
        (prefix / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / name).write_text(name[-1])
    (prefix / "to-results").symlink_to("app/results")
    (prefix / "to-lib").symlink_to("lib")
    (tmp_path / "alias").symlink_to(prefix)
    sandbox = open_backend(real_backend, [tmp_path / "alias/app/cache", prefix / "app/results"])
    rules = replace(policy(prefix / "app/cache/mine"), readable=(tmp_path / "alias",))
    files = [str(tmp_path / "alias" / name) for name in [*names, "to-results/e", "to-lib/a"]]
    finished = sandbox.run(["sh", "-c", 'cat "$@" 2>/dev/null', "sh", *files], rules, 60)
    assert finished.output == b"abca"


def test_a_private_path_is_carved_out_of_the_system(real_backend, tmp_path):
    argv = ["ls", "/usr/share"]
    for private, visible in [([], True), ([Path("/usr/share")], False)]:
        listing = open_backend(real_backend, private).run(argv, policy(tmp_path), 60).output
        assert (b"misc" in listing.split()) == visible


def test_too_wide_a_view_is_refused(real_backend, tmp_path):
    sandbox = open_backend(real_backend, [tmp_path / "bots"])
    (tmp_path / "own").mkdir()
    for path in (Path("/"), Path.home(), tmp_path / "bots"):
        with pytest.raises(HostError, match="would let bots read all of"):
            sandbox.start(["true"], replace(policy(tmp_path / "own"), readable=(path,)))
    with pytest.raises(HostError, match="private"):
        sandbox.start(["true"], policy(tmp_path))


def test_doctor_passes_and_gives_a_remedy_for_a_missing_toolchain(real_backend, tmp_path):
    # The languages have tests of their own, and building a bot in each is slow.
    absent = [each.name for each in load_languages() if each.tool and each.name != "python"]
    tables = [f'[languages.{name}]\ntool = "no-such-{name}"\n' for name in absent]
    (tmp_path / "arena.toml").write_text("".join(tables))
    (tmp_path / "bots").mkdir()
    lines = arena("doctor", cwd=tmp_path, env={FORCE: real_backend}).stdout.splitlines()
    assert any(line.startswith(f"Sandbox: {real_backend}") for line in lines)
    assert sum(line.split()[:2] == ["ok", "cannot"] for line in lines) == 8
    assert any(line.split()[:2] == ["ok", "python"] for line in lines)
    assert any(line.split()[:2] == ["missing", "ruby"] and "no-such-ruby" in line for line in lines)


def test_doctor_fails_a_sandbox_that_leaks(linux, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("arena.sandbox.linux.backends.first_working", lambda _: open_sandbox("off"))
    monkeypatch.setattr("arena.workflows.doctor.Doctor.languages", lambda doctor: [])
    done = arena("doctor", status=1)
    assert done.stdout.count("FAILED") == 8
    assert "does not hold" in done.stderr
