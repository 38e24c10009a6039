"""The private reports that a tournament leaves, and the commands in them."""

import os
import re
import shlex
import shutil
import stat
import subprocess

import pytest

from arena.feedback.reports import FAULTS_TOLD, check_under
from arena.files import file_stem
from arena.limits import Limits
from arena.records import UsageTotals
from arena.store import TournamentConfig
from tests.palace.games import palace
from tests.support import ARENA, ROOT, add_python_bot, arena, exported, tournament

ZOO = ROOT / "tests" / "referee" / "zoo"
FLAGS = ("--move-time", 0.2, "--rule", "stall_limit=30")


def reports(folder):
    paths = (folder / "results" / "reports").iterdir()
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}


def commands(report):
    return re.findall(r"^ +(arena check .*)$", report, re.MULTILINE)


def run_in_shell(command, folder):
    script = f'arena() {{ {shlex.join(ARENA)} "$@"; }}; {command}'
    return subprocess.run(["sh", "-c", script], cwd=folder, capture_output=True, encoding="utf-8")


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    folder = tmp_path_factory.mktemp("club")
    # Its fault needs all that its process was sent in earlier games.
    tires = """
        games += message["type"] == "start"
        if games == 3:
            raise RuntimeError("\\x1b[2Jtired")
    """
    add_python_bot(folder, "it's $late\x1b", tires, "games = 0")
    add_python_bot(folder, "quiet", "print('a secret', file=sys.stderr)")
    (folder / "bots" / "typo.py").write_text("def choose(:\n")
    (folder / "bots" / "hand-in 7").mkdir()
    shutil.copy(ZOO / "forgets_to_flush.py", folder / "bots" / "hand-in 7" / "main.py")
    (folder / "bots" / "hand-in 7" / "bot.toml").write_text('name = "../mute"\nauthor = "Zoë"\n')
    tournament(folder, *FLAGS, deals=4)
    return folder


def report_of(folder, name):
    return reports(folder)[file_stem(name)]


LATE = "it's $late\\x1b"


def test_each_bot_has_a_report_of_its_own(club):
    folder = club / "results" / "reports"
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert [stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()] == [0o600] * 4
    signs = {LATE: "tired", "quiet": "quiet", "typo": "typo", "../mute": "Zoë"}
    for name in signs:
        report = report_of(club, name)
        assert [bot for bot, sign in signs.items() if sign in report] == [name]
        assert all(word not in report for word in ("a secret", "\x1b", os.environ["ARENA_CACHE"]))

    assert re.search(r"Games +16\nFaults +none\n.*Memory +[1-9]", report_of(club, "quiet"), re.S)
    assert re.search(r"build_failed.*Build log\n.*def choose\(:", report_of(club, "typo"), re.S)
    mute = report_of(club, "../mute")
    assert re.search(r"Faults +\d+ timeout, \d+ benched", mute)
    assert re.search(
        r"did you flush\?\n +Time used on that move: .* 0\.2\d+ s asleep, of 0.2", mute
    )


def test_the_commands_bring_the_faults_about_again(club):
    symptoms = {
        LATE: r"RuntimeError: \x1b[2Jtired",
        "../mute": "nothing arrived in 0.2 s",
        "typo": "SyntaxError",
    }
    for name, symptom in symptoms.items():
        report = report_of(club, name)
        assert symptom in report
        assert len(commands(report)) == max(report.count("\nFault "), 1)
        done = run_in_shell(commands(report)[-1], club)
        assert done.returncode == 1, done.stderr
        assert symptom in done.stdout

    games = exported(club)
    crashed = next(game for game in games if "crash" in [f["kind"] for f in game["faults"]])
    mended = add_python_bot(club / "home", "mended")
    done = arena("check", mended, "--game", crashed["id"], "--move-time", 3, cwd=club)
    assert f"OK: mended answered every message of game {crashed['id']}" in done.stdout
    assert "3 s a move" in done.stderr
    assert "not the version that played" in done.stderr

    benched = next(game for game in games if "benched" in [f["kind"] for f in game["faults"]])
    done = arena("check", "bots/hand-in 7", "--game", benched["id"], cwd=club, status=2)
    assert "was benched" in done.stderr


def test_a_report_stays_short_and_goes_when_its_bot_does(tmp_path):
    script = """
        if message["type"] == "start":
            games += 1
            print("x" * 9999, file=sys.stderr)
        if games == 2:
            move = -1
    """
    add_python_bot(tmp_path, "moody", script, "games = 0")
    for name in ("steady", "closes_stderr"):
        shutil.copy(ZOO / f"{name}.py", tmp_path / "bots")
    tournament(tmp_path, deals=12)
    report = reports(tmp_path)["moody"]
    assert len(commands(report)) == FAULTS_TOLD
    assert f"Not shown: {24 - FAULTS_TOLD} more" in report
    assert len(report) < 3000 * FAULTS_TOLD

    (tmp_path / "bots" / "moody.py").unlink()
    tournament(tmp_path, deals=12)
    assert set(reports(tmp_path)) == {"steady", "closes_stderr"}


def test_a_command_carries_the_rules_and_limits(tmp_path):
    rules = palace("pressure", teams=True, powers={7: "lower"})
    event = TournamentConfig(rules, Limits(move_time=0.5), "off", "", "")
    add_python_bot(tmp_path, "-echo", "sys.exit(line)")
    bot = (tmp_path / "bots" / "-echo.py").relative_to(tmp_path / "bots")
    said = run_in_shell(check_under(bot, event), tmp_path / "bots").stdout
    for words in ('"seats":4', '"teams":true', '"7":"lower"', '"jokers":false', '"move_time":0.5'):
        assert words in said


def test_file_names_are_harmless_and_distinct():
    names = ["Zoë 2", "a/b", "a_b", "a:b", "..", ".", "-rf", "_a", "語" * 100, "語" * 99, "a\\x1b"]
    stems = [file_stem(name) for name in names]
    assert len(set(stems)) == len(names)
    assert stems[0] == names[0]
    for stem in stems:
        assert re.fullmatch(r"[^\W_][\w .+~-]*", stem)
        assert len(stem.encode()) < 240


@pytest.mark.parametrize("field", UsageTotals.__struct_fields__)
def test_times_add_up_and_peaks_do_not(field):
    total = UsageTotals()
    for value in (2, 5, 3):
        total.add(UsageTotals(**{field: value}))
    assert total == UsageTotals(**{field: 10 if field in ("turns", "cpu", "asleep") else 5})
