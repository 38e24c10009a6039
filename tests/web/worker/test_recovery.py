"""Killed processes, a full disk, a cluster, and bots that pry."""

import json
import os
import resource
import subprocess
import sys
from contextlib import suppress
from unittest import mock

import psutil
import pytest

from arena.errors import UsageError
from arena.web import board, worker
from arena.web.worker import supervisor
from tests.cluster.conftest import dask  # noqa: F401 (a fixture)
from tests.support import arena, wait_until
from tests.web.clients import first_event
from tests.web.worker.club import (
    DEALS,
    USUAL_BOOT,
    bot,
    checked,
    finished,
    is_gone,
    leaderboard,
    new_club,
    reaches,
    settled,
    stored_games,
    upload,
    worker_process,
)

_SUPERVISOR = """
import sys, time
from pathlib import Path
from arena.web.application import start_django
from arena.web.folder import ServerFolder

start_django(ServerFolder(Path(sys.argv[1])))
from arena.web import worker
from arena.web.models import Event
from arena.web.worker import supervisor

worker.BOOT = sys.argv[2]
with supervisor.supervised():
    while not supervisor.health(Event.first()).pid:
        time.sleep(0.05)
    print(supervisor.health(Event.first()).pid, flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def club(empty_folder, tmp_path):
    """Its worker starts its processes as it does for users."""
    with new_club(empty_folder, tmp_path / "club") as folder:
        boot = worker.BOOT.replace("import main", "import cold_main as main")
        with mock.patch.object(worker, "BOOT", boot):
            yield folder


def children_named(process, word):
    found = []
    for child in process.children():
        with suppress(psutil.Error):
            found += [child] if word in child.cmdline() else []
    return found


@pytest.mark.slow
def test_nothing_is_lost_or_stuck_when_any_process_is_killed(club):
    unhurried = 'time.sleep(0.02 if message["type"] == "start" else 0)'
    sent = upload("alice", bot("# first", unhurried))
    command = [sys.executable, "-c", _SUPERVISOR, club.root, worker.BOOT]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        orphan = psutil.Process(int(server.stdout.readline()))
        reaches(sent, "checking", "accepted")
        family = [orphan, *orphan.children(recursive=True)]
        server.kill()

    with supervisor.supervised():
        first = worker_process()
        assert first != orphan
        wait_until(lambda: all(map(is_gone, family)))
        assert checked(sent).status == "accepted"
        settled(club)
        games = stored_games(club)
        wait_until(lambda: not children_named(first, "worker"))  # an idle ladder has none

        # A check's process, and then the worker in the middle of another check.
        second = upload("alice", bot("# second", unhurried))
        reaches(second, "checking")
        for child in wait_until(lambda: children_named(first, "worker")):
            child.kill()
        wait_until(lambda: second.refresh_from_db() or second.server_failed)
        assert second.status != "rejected"
        assert "no fault of yours" in second.verdict
        match = first_event().jobs.create(kind="match", upload=sent, opponent="random")
        reaches(match, "running", "done")
        first.kill()
        wait_until(
            lambda: (
                supervisor.health(first_event()).alive
                and supervisor.health(first_event()).restarts == 1
            )
        )
        assert checked(second).status == "accepted"
        assert "no fault of yours" not in second.verdict
        assert not second.server_failed
        assert finished(match).status == "done"
        assert settled(club)["games"] == 3 * 2 * DEALS
        assert stored_games(club) == games + 2 * 2 * DEALS

    assert not supervisor.health(first_event()).alive
    assert "saved leaderboard" in arena("verify", cwd=club.root).stdout.lower()
    assert (club.root / "results" / "reports" / "alice.txt").exists()

    (club.root / "arena.toml").write_text("seats = 3")
    with pytest.raises(UsageError, match="--seats was 2 and is now 3"), supervisor.supervised():
        pass


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a thread has no priority of its own")
def test_the_league_gives_way_more_than_checks_do(club):
    usual, own = {"_FIRST_BOARD_SECONDS": 0, "STOP_SECONDS": 0}, os.nice(0)
    usual_boot = mock.patch.object(worker, "BOOT", USUAL_BOOT)
    with usual_boot, mock.patch.multiple(supervisor, **usual), supervisor.supervised():
        process = worker_process()
        wait_until(lambda: process.nice() == min(own + 5, 19))

        def league_is_nice():
            with suppress(OSError):  # a thread has just ended
                threads = process.threads()
                return min(own + 10, 19) in {os.getpriority(os.PRIO_PROCESS, t.id) for t in threads}

        wait_until(league_is_nice)
        picky = bot(f"assert os.getpriority(os.PRIO_PROCESS, 0) == {min(own + 5, 19)}")
        assert checked(upload("alice", picky)).status == "accepted"


@pytest.mark.slow
def test_a_full_disk_delays_an_upload_and_rejects_none(club):
    """No file of the worker's, or of a process that it starts, may grow."""
    with supervisor.supervised():
        before, process = settled(club), worker_process()
        limits = process.rlimit(resource.RLIMIT_FSIZE)
        process.rlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
        sent = upload("alice", bot("# on a full disk"))
        wait_until(lambda: supervisor.health(first_event()).trouble)
        assert supervisor.health(first_event()).alive
        assert leaderboard() == before
        process.rlimit(resource.RLIMIT_FSIZE, limits)
        assert checked(sent).status == "accepted"
        assert settled(club)["games"] == 3 * 2 * DEALS
        assert worker_process() == process
    arena("verify", cwd=club.root)


def test_no_bot_or_build_can_read_the_servers_files(empty_folder, tmp_path):
    # Every program may read a toolchain's folder, unless something in it is marked private.
    tools = tmp_path / "tools"
    language = f'[languages.python]\nreadable = ["{{kit}}", {json.dumps(str(tools))}]\n'
    with new_club(empty_folder, tools / "club", language) as club:
        (tools / "open.txt").write_text("anybody's")
        (club.root / "backup.zip").write_text("a backup")
        rival = upload("rival", bot("# a secret plan"))
        with supervisor.supervised():
            checked(rival)
            settled(club)
            secrets = [path for path in club.root.rglob("*") if path.is_file()]
            assert {club.database, club.key, rival.source} < set(secrets)
            pry = (
                f"assert open({str(tools / 'open.txt')!r}).read()\n"
                f"for path in {list(map(str, secrets))!r}:\n"
                "    try: open(path, 'rb')\n"
                "    except OSError: pass\n"
                "    else: sys.exit(f'read {path}')\n"
            )
            sent = upload(
                "spy",
                bot(pry),
                pry__py=f"import sys\n{pry}print('found nothing')",
                bot__toml='build = "python3 pry.py"\nrun = "python3 bot.py"',
            )
            assert checked(sent).status == "accepted", sent.verdict
            assert "found nothing" in sent.build_log
            match = first_event().jobs.create(kind="match", upload=sent, opponent="rival")
            grade = first_event().jobs.create(kind="grade", options={"deals": 1})
            assert finished(match).result["faults"] == {"a": 0, "b": 0}
            for table in finished(grade).result, settled(club):
                (spy,) = [one for one in table["bots"] if one["name"] == "spy"]
                assert spy["games"]
                assert not spy["faults"]


@pytest.mark.slow
def test_the_games_move_to_a_cluster(empty_folder, tmp_path, dask):  # noqa: F811
    dask.start_scheduler()
    settings = f'cluster = "{dask.address}"'
    with new_club(empty_folder, tmp_path / "club", settings) as club, supervisor.supervised():
        assert checked(upload("alice", bot("# on a cluster"))).status == "accepted"
        wait_until(lambda: len(leaderboard()["bots"]) == 3)
        assert stored_games(club) == 0
        assert all(one["provisional"] for one in leaderboard()["bots"])
        assert board.View(first_event(), None).file("index.html")[0].count(b">provisional<") == 3
        dask.start_worker()
        assert not any("provisional" in one for one in settled(club)["bots"])
