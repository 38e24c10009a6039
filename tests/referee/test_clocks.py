"""Bots are charged for their own work and sleep, and never for a busy machine."""

import os
import shutil
from pathlib import Path

import pytest

from arena.referee.clock import LONGEST_CHARGED_GAP, STUCK_SECONDS, MoveClock
from arena.sandbox import Usage
from tests.support import add_python_bot, exported, slow, tournament

ZOO = Path(__file__).parent / "zoo"
LIMIT = 0.1
SPINNER = "ponders"  # competes for the core while its opponent thinks
THINK = """
import threading

def think(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass

def in_threads(seconds):
    threads = [threading.Thread(target=think, args=[seconds / 4]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

def in_child(seconds):
    if os.fork() == 0:
        think(seconds)
        os._exit(0)
    os.wait()

def logging(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        os.write(2, b"." * 100_000)

sleep = time.sleep
"""


def add_thinker(folder, how, seconds):
    """It takes its time over its first two moves."""
    on_message = f"if message.get('id') in (1, 2): {how}({seconds})"
    add_python_bot(folder, how, on_message, setup=THINK)


def kinds_by_bot(folder):
    games = exported(folder)
    kinds = {bot: set() for game in games for bot in game["bots"]}
    for game in games:
        for fault in game["faults"]:
            kinds[game["bots"][fault["seat"]]].add(fault["kind"])
    return kinds


@pytest.fixture
def one_core():
    """So that the load is the same on any machine. Commands inherit it."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    yield
    os.sched_setaffinity(0, cores)


@pytest.mark.usefixtures("one_core")
@pytest.mark.parametrize("thinkers", [2, slow(4)])
def test_half_the_time_is_never_late_with_four_jobs_a_core(tmp_path, thinkers):
    names = [f"thinker{number}" for number in range(thinkers)]
    for name in names:  # each of its first five moves takes its time in another way
        ways = "ways = [think, in_threads, in_child, logging, sleep]"
        on_message = f"if message['type'] == 'turn' and ways: ways.pop()({LIMIT / 2})"
        add_python_bot(tmp_path, name, on_message, setup=THINK + ways)
    shutil.copy(ZOO / f"{SPINNER}.py", tmp_path / "bots")
    tournament(tmp_path, "--jobs", 4, "--move-time", LIMIT, "--rule", "stall_limit=4", deals=1)
    kinds = kinds_by_bot(tmp_path)
    assert kinds.pop(SPINNER) <= {"timeout"}
    assert kinds == {name: set() for name in names}
    assert max(len(game["rounds"][0]["moves"]) for game in exported(tmp_path)) >= 12


@pytest.mark.usefixtures("one_core")
def test_too_much_time_is_late_with_four_jobs_a_core(tmp_path):
    ways = ["think", "in_threads", "in_child"]
    for how in ways:
        add_thinker(tmp_path, how, LIMIT * 1.5)
    tournament(tmp_path, "--jobs", 4, "--move-time", LIMIT, deals=1)
    assert kinds_by_bot(tmp_path) == {how: {"timeout"} for how in ways}


def watch(samples, step=0.01):
    """A clock after these samples of (cpu, waited, runnable, excused), `step` seconds apart."""
    clock = MoveClock()
    for number, (cpu, waited, runnable, excused) in enumerate(samples):
        usage = Usage(cpu, waited, runnable, 0, 1, 0)
        clock.read(usage)
        clock.keep_waiting(usage, number * step, excused)
    return clock


def test_sleep_and_work_add_up():
    clock = watch((min(n, 60) / 100, 0, n <= 60, False) for n in range(121))
    assert (clock.cpu, clock.blocked) == pytest.approx((0.6, 0.6))
    assert clock.overrun(1.0)
    assert not clock.overrun(1.3)


def test_a_wait_for_a_core_is_free_although_it_is_booked_late():
    queued = [(0, 0, True, False)] * 500
    assert watch([*queued, (0, 5.0, False, False)]).taken() == 0


def test_a_wait_for_the_referee_is_free():
    assert watch([(0, 0, False, True)] * 500).taken() == 0


def test_a_referee_that_was_held_up_charges_little_of_that():
    assert watch([(0, 0, False, False)] * 2, step=60).blocked == LONGEST_CHARGED_GAP


def test_a_bot_that_never_gets_to_run_is_given_up_in_the_end():
    steps = round((1 + STUCK_SECONDS) / 0.05)
    assert not watch([(0, 0, True, False)] * (steps - 5), step=0.05).overrun(1)
    assert watch([(0, 0, True, False)] * (steps + 5), step=0.05).overrun(1) == "blocked"


@pytest.mark.parametrize("samples", [1, 2])
@pytest.mark.parametrize(("queued", "counted"), [(0.0, 0.01), (0.004, 0.006), (0.01, 0.0)])
def test_a_sleep_that_ends_as_the_referee_looks_counts_less_any_wait(samples, queued, counted):
    clock, asleep, woken = MoveClock(), Usage(0, 0, False, 0, 1, 0), Usage(0, 0, True, 0, 1, 0)
    if samples == 1:
        clock.add_edge(asleep, woken, 0.01, sure=False)
    else:
        clock.keep_waiting(asleep, 0.0)
    clock.keep_waiting(woken, 0.01)
    assert clock.taken() == 0
    clock.add_edge(woken, woken._replace(waited=queued), 0.0)
    assert clock.asleep() == pytest.approx(counted)
    assert not clock.overrun(0.001)
