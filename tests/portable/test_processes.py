"""The portable back end charges the right faults, and leaves nothing behind."""

import shutil
import signal
import zipfile

import pytest

from arena.sandbox.portable import waiting
from tests.portable import scenarios
from tests.support import ROOT, add_python_bot, wait_until

SHORT = {"move_time": 0.1, "start_time": 120}
LONG = {"move_time": 120, "start_time": 120}
CHILD = "[sys.executable, '-Sc', 'import time; time.sleep(300)']"
OWN_BOTS = {
    "thinks": "end = time.process_time() + 0.03 * (message.get('id', 0) < 10)\n"
    "while time.process_time() < end: pass",
    "logs_much": "if message['type'] == 'start': print('x' * 500_000, file=sys.stderr)",
    "crashes": "if message['type'] == 'turn': import faulthandler; faulthandler._read_null()",
    "has_children": "if message['type'] == 'turn':\n"
    "    import subprocess\n"
    f"    for _ in range(2): subprocess.Popen({CHILD})\n"
    "    time.sleep(300)",
}
# For each bot: its limits, and the cause of its fault with its exit status.
FAULTS = {
    "thinks": (SHORT, None),
    "logs_much": (LONG, None),
    "sleeps": (SHORT, ["blocked", None]),
    "spins": (SHORT, ["cpu", None]),
    "exits_mid_game": (LONG, ["ended", 1]),
    "crashes": (LONG, ["ended", -signal.SIGSEGV]),
    "hoards_memory": (LONG | {"memory": 64}, ["memory", None]),
    "fills_disk": (LONG | {"disk": 4}, ["disk", None]),
    "has_children": (LONG | {"processes": 2}, ["processes", None]),
}


def test_each_bot_gets_its_fault(system):
    expected = {name: fault for name, (_, fault) in FAULTS.items()}
    for name in FAULTS:
        if name in OWN_BOTS:
            shutil.move(add_python_bot(system.folder, name, OWN_BOTS[name]), system.folder)
        else:
            shutil.copy(ROOT / f"tests/referee/zoo/{name}.py", system.folder)
    if system.is_windows:
        expected["spins"] = ["blocked", None]  # Wine shows no CPU time
    cases = {name: limits for name, (limits, _) in FAULTS.items()}
    assert system.call(scenarios.faults, cases) == expected
    assert not system.leftovers()


def test_the_programs_of_a_build(system):
    (system.folder / "mÿ script.cmd").write_text("@echo %1\r\n@exit 3\r\n")
    (system.folder / "mÿ script").write_text("#!/bin/sh\necho $1\nexit 3\n")
    (system.folder / "mÿ script").chmod(0o755)
    assert system.call(scenarios.programs) == {
        "missing": [127, ["no-such-program:", "not", "found"], None],
        "script": [3, ["word"], None],
        "arguments": [0, [*ascii(['é"\\', ""]).split(), "None", "b"], None],
        "late": [-9, [], "time"],
    }


@pytest.mark.parametrize("case", ["tournament SIGINT", "check SIGKILL"])
def test_nothing_outlives_arena(system, case):
    """The bot leaves an orphan in a session of its own, and never answers or reads again."""
    command, number = case.split()[0], signal.Signals[case.split()[1]]
    orphan = f"import subprocess, sys; subprocess.Popen({CHILD}, **%r)"
    orphan %= {"creationflags": 8} if system.is_windows else {"start_new_session": True}
    hangs = (
        "if message['type'] == 'turn':\n"
        f"    import subprocess; subprocess.call([sys.executable, '-Sc', {orphan!r}])\n"
        f"    open({system.path(system.folder / 'hanging')!r}, 'w').close(); time.sleep(300)"
    )
    for name in ("a", "b"):
        add_python_bot(system.folder, name, hangs)
    bots = ["bots/a.py"] if command == "check" else ["bots", "--jobs", 1]
    limits = "--move-time", 300, "--sandbox", "off"

    with system.start("-m", "arena", command, *bots, *limits) as run:
        try:
            wait_until(lambda: (system.folder / "hanging").exists() or run.poll() is not None)
            lines = system.processes()
            assert any("_arena_launch" in line for line in lines), lines
            assert any("sleep(300)" in line for line in lines), lines
            run.send_signal(number)
            assert run.wait(120) == (130 if number == signal.SIGINT else -number)
        finally:
            run.kill()
    wait_until(lambda: not system.processes())
    if number == signal.SIGINT or not system.is_windows:
        wait_until(lambda: not system.leftovers())


@pytest.mark.slow
def test_locks_and_names_on_windows(windows):
    (windows.folder / "held").mkdir()
    for name in "abc":
        (windows.folder / f"{name}.py").write_text(name)
    for at, names in enumerate([["a.py", "A.py"], ["a.py", "lib/nul.py"], ["a.py", "C:b.py"]]):
        with zipfile.ZipFile(windows.folder / f"{at}.zip", "w") as archive:
            for name in names:
                archive.writestr(name, name)
    during, after, problems, stem = windows.call(scenarios.files)
    assert during == ["busy", 2]  # the other process's entry and ours
    assert after == ["free", 2]  # our two
    assert "differ only in letter case" in problems[0]
    assert "Windows cannot have a file called lib/nul.py" in problems[1]
    assert "Windows cannot have a file called C:b.py" in problems[2]
    assert stem.startswith("bot nul~")


@pytest.mark.parametrize(
    ("cpu_share", "idle_cores", "asked", "excused"),
    [
        (0.0, 1.0, True, 0.0),  # it sleeps
        (0.02, 1.0, True, 0.0),  # and wakes now and then
        (0.25, 1.0, True, 2.25),  # it shares a core
        (0.0, 0.0, True, waiting.PATIENCE),  # it may be starved, but not for ever
        (0.0, 0.0, False, 0.0),  # it has answered
    ],
)
def test_what_counts_as_waiting_for_a_core(monkeypatch, cpu_share, idle_cores, asked, excused):
    now = 100.0
    monkeypatch.setattr(waiting, "monotonic", lambda: now)
    monkeypatch.setattr(waiting, "idle_seconds", lambda: idle_cores * now)
    estimate = waiting.WaitEstimate()
    for _ in range(300):
        now += 0.01
        estimate.update(cpu_share * (now - 100), 100.0 if asked else None)
    assert estimate.seconds == pytest.approx(excused, abs=0.011)
