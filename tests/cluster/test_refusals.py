"""A cluster that cannot be used gets one clear message, and nothing is stored."""

import shutil
import socket

import pytest

from arena import cluster
from arena.cluster.versions import installed, mismatch
from arena.errors import ArenaError, UsageError
from tests.cluster.support import other_arena
from tests.support import ROOT, add_python_bot, arena_process, tournament

pytest.importorskip("distributed")


@pytest.fixture
def port():
    """Held, so that nothing else can listen on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


def address_of(port):
    return f"127.0.0.1:{port.getsockname()[1]}"


@pytest.fixture
def club(tmp_path):
    add_python_bot(tmp_path, "one")
    add_python_bot(tmp_path, "two")
    return tmp_path


def test_no_scheduler(club, port):
    said = tournament(club, "--cluster", address_of(port), status=1).stderr
    assert said.startswith(f"Error: Cannot reach a Dask scheduler at tcp://{address_of(port)}: ")
    assert "nothing is listening there" in said
    assert not (club / "results").exists()


def test_a_server_that_never_answers(port, monkeypatch):
    monkeypatch.setattr("arena.cluster.link.CONNECT_SECONDS", 0.1)
    port.listen()
    with pytest.raises(ArenaError, match="no answer came"):
        cluster.check(f" TCP://{address_of(port)}/ ")


@pytest.mark.parametrize(
    "typed", ["127.0.0.1", "8786", "tcp://", ":1", "127.0.0.1:99999", "http://127.0.0.1:0", "[::1"]
)
def test_not_an_address(typed):
    with pytest.raises(UsageError, match="--cluster must be the address"):
        cluster.check(typed)


def test_without_dask_only_the_flag_is_refused(club, port):
    (club / "sitecustomize.py").write_text(
        "import sys\nsys.modules['dask'] = sys.modules['distributed'] = None\n"
    )
    env = {"PYTHONPATH": str(club)}
    said = tournament(
        club, "--cluster", address_of(port), env=env, run=arena_process, status=2
    ).stderr
    assert "cluster extra" in said
    tournament(club, env=env, run=arena_process, deals=1)


def test_a_scheduler_with_other_code_under_the_same_release(dask, tmp_path):
    dask.start_scheduler(env=other_arena(tmp_path / "other", "palace/round.py", "# changed"))
    with pytest.raises(ArenaError, match=r"scheduler .* has arena .*code .* where this machine"):
        cluster.check(dask.address)


def test_workers_without_arena(dask, tmp_path):
    (tmp_path / "arena.py").write_text('"""Some other project of that name."""\n')
    dask.start_scheduler()
    worker = dask.start_worker(env={"PYTHONPATH": str(tmp_path)})
    with pytest.raises(ArenaError, match=r"No worker can play\.\n.*It has no arena") as refusal:
        cluster.check(dask.address)
    assert worker.process.poll() is None

    its_address = str(refusal.value).splitlines()[1].split()[0].rstrip(":")
    with pytest.raises(ArenaError, match="a worker's address"):
        cluster.check(its_address)


@pytest.mark.parametrize("name", ["arena", "Python", "dask", "distributed"])
def test_each_version_counts(name):
    ours = installed()
    assert mismatch(ours, ours) is None
    expected = f"It has {name} 0.0 where this machine has {ours[name]}."
    assert mismatch(ours, ours | {name: "0.0"}) == expected


@pytest.mark.parametrize("module", ["limits.py", "builds/launch.py", "sandbox/policy.py"])
@pytest.mark.not_quick
def test_the_code_hash_covers_whatever_is_pickled(tmp_path, monkeypatch, module):
    copy = shutil.copytree(ROOT / "arena", tmp_path / "arena")
    ours = installed()
    monkeypatch.setattr("arena.version.__file__", str(copy / "version.py"))
    assert installed() == ours
    with (copy / module).open("a") as source:
        source.write("# changed\n")
    assert "arena" in mismatch(ours, installed())
