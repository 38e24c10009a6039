"""Whole tournaments on a real scheduler and real workers."""

import random
import re
import shutil
import signal
import zlib
from contextlib import suppress

import pytest

from tests.cluster.support import (
    WITHOUT_SANDBOX,
    bots_of,
    command_of,
    has_ended,
    other_arena,
    psutil,
    recording,
    running,
)
from tests.support import (
    SEED,
    add_python_bot,
    add_shipped,
    arena,
    exported,
    needs,
    tournament,
    wait_until,
)

# On a worker, that is: not when the coordinator times a few of its moves.
NEVER_ANSWERS = "if message['type'] == 'turn' and '/worker-' in os.getcwd(): time.sleep(240)"
PATIENT = "--move-time", "300"


def assert_same_as_a_local_run(folder, deals=3):
    tournament(folder, "--results", "local", deals=deals)
    local = arena("export", "--results", "local", cwd=folder).stdout
    assert local
    assert arena("export", cwd=folder).stdout == local


def copies_in(streams, text):
    """How often `text` was sent. Submissions travel as zlib streams."""
    count = 0
    for stream in streams:
        for header in re.finditer(b"x\x01", stream):
            with suppress(zlib.error):
                count += text.encode() in zlib.decompressobj().decompress(stream[header.start() :])
    return count


@pytest.mark.slow
def test_workers_die_and_join_and_the_games_are_those_of_a_local_run(dask, tmp_path):
    add_shipped(tmp_path, "random.py")
    add_python_bot(tmp_path, "slow", setup="time.sleep(0.3)")
    add_python_bot(tmp_path, "faulty", "move = -1 if message.get('id') == 60 else 0")
    dask.start_scheduler()
    with running(tmp_path, dask.address) as run:
        run.wait_until(lambda: "the cluster has no workers" in run.said)
        first = dask.start_worker()
        seen = set()  # one start is the trial, so the third follows a finished batch
        run.wait_until(lambda: seen.update(bots_of(first, "slow")) or len(seen) >= 3)
        first.kill()
        dask.start_worker()
        said = run.finish()
    assert "has left. Its batches will be played again" in said
    assert_same_as_a_local_run(tmp_path)
    games = exported(tmp_path)
    assert len({game["id"] for game in games}) == len(games) == 18
    assert {fault["kind"] for game in games for fault in game["faults"]} == {"illegal"}


def test_files_travel_once_to_each_worker_and_the_seed_never(dask, tmp_path):
    noise = random.Random(0).randbytes(3000).hex()
    source = add_python_bot(tmp_path, "main", setup=f"# {noise}")
    for name in ("twin", "other twin"):  # the same files under two names
        (tmp_path / "bots" / name).mkdir()
        shutil.copy(source, tmp_path / "bots" / name)
    source.unlink()
    add_shipped(tmp_path, "random.py")
    dask.start_scheduler()
    workers = [dask.start_worker(), dask.start_worker()]
    with recording(dask.address) as (address, sent):
        tournament(tmp_path, "--cluster", address)
        assert copies_in(sent, noise) == 2
        assert [len(list(w.cache.glob("sources/*/"))) for w in workers] == [2, 2]
        tournament(tmp_path, "--cluster", address, deals=4)
        assert copies_in(sent, noise) == 2
    assert any(b"twin" in stream for stream in sent)
    assert not any(SEED.encode() in stream for stream in sent)


@pytest.mark.slow
def test_bots_end_with_the_tournament_the_worker_and_the_scheduler(dask, tmp_path):
    add_shipped(tmp_path, "random.py")
    add_python_bot(tmp_path, "stuck", NEVER_ANSWERS)
    scheduler = dask.start_scheduler()
    worker = dask.start_worker(threads=2, nanny=True)

    def both_playing(run):
        """Two at once are past the trial start."""
        return run.wait_until(lambda: len(bots := bots_of(worker, "stuck")) == 2 and bots)

    def referee_of(bot):
        return next(p for p in bot.parents() if "arena.scheduling.worker" in command_of(p))

    with running(tmp_path, dask.address, *PATIENT) as run:
        bots = both_playing(run)
        assert len({referee_of(bot) for bot in bots}) == 2
        cores = {tuple(bot.cpu_affinity()) for bot in bots}
        assert len(cores) == 2 or len(psutil.Process().cpu_affinity()) != 2
        run.process.send_signal(signal.SIGINT)
        assert "Interrupted" in run.finish(130)
    wait_until(lambda: all(map(has_ended, bots)))

    with running(tmp_path, dask.address, *PATIENT) as run:
        bots = both_playing(run)
        referee_of(bots[0]).kill()
        run.wait_until(lambda: "Its referee process died. No bot is charged" in run.said)
        run.wait_until(lambda: has_ended(bots[0]))

        bots = run.wait_until(lambda: bots_of(worker, "stuck"))
        referee_of(bots[0]).parent().kill()  # the worker alone, which its nanny replaces
        run.wait_until(lambda: all(map(has_ended, bots)))
        both_playing(run)

        scheduler.kill()
        assert f"The scheduler at {dask.address} has stopped answering" in run.finish(1)
    assert exported(tmp_path) == []


@needs("gcc")
@pytest.mark.slow
def test_unfit_workers_are_reported_and_no_bot_is_charged(dask, tmp_path):
    add_shipped(tmp_path, "random.py", "lowest.c")
    # It starts only under the organiser's toolchain settings.
    add_python_bot(tmp_path, "fussy", setup="os.environ['HOUSE']")
    (tmp_path / "arena.toml").write_text('[languages.python]\nenv = { HOUSE = "yes" }\n')
    dask.start_scheduler()
    dask.start_worker(env=WITHOUT_SANDBOX)
    dask.start_worker(env=other_arena(tmp_path / "newer", "version.py", 'VERSION = "99.0"'))
    (tmp_path / "no compilers").mkdir()
    (tmp_path / "no compilers" / "bwrap").symlink_to(shutil.which("bwrap") or "missing")
    dask.start_worker(env={"PATH": str(tmp_path / "no compilers")})

    said = tournament(tmp_path, "--cluster", dask.address, status=1).stderr
    assert "No sandbox works here" in said
    assert "It has arena 99.0" in said
    assert "cannot play lowest" in said
    assert "toolchain_missing: gcc was not found" in said
    assert "No worker can play 12 games" in said
    assert {name for game in exported(tmp_path) for name in game["bots"]} == {"fussy", "random"}

    dask.start_worker()
    tournament(tmp_path, "--cluster", dask.address)
    assert_same_as_a_local_run(tmp_path)
    assert not any(game["faults"] for game in exported(tmp_path))
