"""`arena check`, as an author meets it."""

import json
import pickle
import re
import subprocess
import sys

import pytest

from arena.errors import UsageError
from arena.workflows.check import check_path
from arena.workflows.progress import Reporter
from tests.support import ROOT, add_python_bot, arena, needs

ZOO = ROOT / "tests" / "referee" / "zoo"


def check(bot, *flags, status, cwd=None):
    return arena("check", bot, *flags, status=status, cwd=cwd or bot.parent)


def test_a_good_bot_passes_with_its_figures(tmp_path):
    done = check(ZOO / "steady.py", "--memory", 200, status=0, cwd=tmp_path)
    assert done.stdout.startswith("OK: steady played ")
    assert re.search(r"Slowest move +\d\.\d+ s of 1 s", done.stdout)
    assert re.search(r"Memory +[1-9][\d.]* MiB of 200 MiB", done.stdout)
    assert "Warning" not in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_every_seat_and_decision_comes_up(tmp_path):
    script = """
        if message["type"] == "turn":
            flips = message["phase"] == "play" and message["legal"][0]["action"] == "flip"
            unmet -= {message["seat"], "flip" if flips else message["phase"]}
            assert unmet, "met them all"
    """
    setup = 'unmet = {0, 1, 2, "arrange", "play", "wait", "again", "jump", "flip"}'
    bot = add_python_bot(tmp_path, "thorough", script, setup)
    rules = ["--rule=jump_in=true", "--rule=play_again=true", "--rule=powers.8=wait"]
    assert "AssertionError: met them all" in check(bot, "--seats", 3, *rules, status=1).stdout


def test_it_plays_both_seats_of_a_team(tmp_path):
    bot = add_python_bot(tmp_path, "shy", "if message.get('seat') == 3: move = -1")
    assert "at seat 3 of game 2" in check(bot, "--rules", "teams", status=1).stdout


@pytest.mark.parametrize(
    ("bot", "words"),
    [
        ("forgets_to_flush", "nothing arrived in 0.2 s, and the bot is waiting for input: did you"),
        ("bad_import", 'File "bad_import.py", line 3'),
        ("exits_after_each_game", "one process plays many games"),
        ("ponders", "thinking between turns"),
    ],
)
def test_it_names_the_mistake(tmp_path, bot, words):
    done = check(ZOO / f"{bot}.py", "--move-time", 0.2, status=1, cwd=tmp_path)
    assert done.stdout.startswith(f"FAILED: {bot} faulted")
    assert words in done.stdout
    assert re.search(r"Time used on that \w+: .* Memory: .* of 512 MiB", done.stdout)


def test_it_shows_the_line_and_stderr_but_no_escape_code(tmp_path):
    setup = r"print('\x1b[2Jlogged', file=sys.stderr); print('\x1b[31mready', flush=True)"
    done = check(add_python_bot(tmp_path, "chatty", setup=setup), status=1)
    assert "line 1 of stdout is not JSON: print debug text to stderr" in done.stdout
    assert r"\x1b[31mready" in done.stdout
    assert r"\x1b[2Jlogged" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


@needs("gcc")
def test_a_failed_build_shows_the_compilers_words(tmp_path):
    (tmp_path / "broken.c").write_text("int main(void) { return missing; }\n")
    done = check(tmp_path / "broken.c", status=1)
    assert "build_failed" in done.stdout
    assert "broken.c:1" in done.stdout


def test_it_warns_close_to_a_limit(tmp_path):
    setup = "open(os.environ['TMPDIR'] + '/big', 'wb').write(b'x' * (9 << 20))"
    done = check(add_python_bot(tmp_path, "large", setup=setup), "--disk", 10, status=0)
    assert "Warning: Disk is close to the limit: 9.0 MiB of 10 MiB" in done.stderr


def test_it_finds_the_clubs_settings_and_flags_win(tmp_path):
    bot = add_python_bot(tmp_path / "club", "told", "sys.exit(line)")
    (tmp_path / "club" / "arena.toml").write_text("seats = 3\nmove_time = 7\n")
    done = check(bot, "--move-time", 5, status=1, cwd=tmp_path)
    assert '"seats":3' in done.stdout
    assert '"move_time":5.0' in done.stdout
    assert "arena.toml" in done.stderr


def test_a_saved_transcript_brings_the_fault_about_again(tmp_path):
    script = """
        seen += line
        if message.get("id") == 150:
            sys.exit(hashlib.sha256(seen.encode()).hexdigest())
    """
    bot = add_python_bot(tmp_path, "late", script, "import hashlib; seen = ''")
    saved = tmp_path / "sent.jsonl"
    done = check(bot, "--save-transcript", saved, status=1)
    assert json.loads(saved.read_text().splitlines()[-1])["id"] == 150
    again = subprocess.run([sys.executable, bot], input=saved.read_bytes(), capture_output=True)
    assert len(again.stderr.strip()) == 64
    assert again.stderr.decode() in done.stdout


def test_the_transcript_of_a_failed_start_is_its_hello(tmp_path):
    saved = tmp_path / "sent.jsonl"
    check(ZOO / "bad_import.py", "--save-transcript", saved, status=1, cwd=tmp_path)
    assert json.loads(saved.read_text())["type"] == "hello"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nobody.py"], "There is no file or folder nobody.py"),
        (["bots/fine.py", "--results", "x"], "Add --game"),
        (["bots/fine.py", "--game", "x", "--seats", "3"], "has its own rules"),
        (["bots/fine.py", "--game", "x"], "holds no results"),
        (["bots/fine.py", "--save-transcript", "bots/fine.py"], "is no transcript"),
        (["bots/fine.py", "--save-transcript", "no/such"], "There is no folder no"),
    ],
)
def test_wrong_usage(tmp_path, arguments, words):
    source = add_python_bot(tmp_path, "fine").read_text()
    assert words in arena("check", *arguments, status=2, cwd=tmp_path).stderr
    assert (tmp_path / "bots" / "fine.py").read_text() == source


def test_a_saved_transcript_is_sent_again_however_it_was_stored(tmp_path):
    bot = add_python_bot(tmp_path, "late", "assert message.get('id') != 9")
    saved = tmp_path / "sent.jsonl"
    arena("check", bot, "--save-transcript", saved, "--move-time", 3, status=1)
    saved.write_bytes(saved.read_text().replace("\n", "\r\n\r\n").encode("utf-16"))
    done = arena("check", bot, "--transcript", saved, status=1)
    assert "on message 9, at seat 0 of sent.jsonl" in done.stdout
    assert "3 s a move" in done.stderr
    mended = add_python_bot(tmp_path, "mended")
    assert check_path(mended, {}, Reporter(), transcript=saved).ok


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "it is empty"),
        ("import sys", "line 1 is not a message"),
        ('{"type":"turn","id":1}', "line 1 is not a message"),
        ('HELLO\n{"type":"turn","id":5}', "message 1 is missing before line 2"),
        ("HELLO", "no transcript"),
    ],
)
def test_a_file_that_is_no_transcript_is_refused(tmp_path, text, words):
    hello = '{"type":"hello","id":0,"protocol":1,"seats":2,"rules":{},"move_time":1}'
    (tmp_path / "x").write_text(text.replace("HELLO", hello))
    with pytest.raises(UsageError, match=words):
        check_path(add_python_bot(tmp_path, "any"), {}, Reporter(), transcript=tmp_path / "x")


@pytest.mark.parametrize(
    ("start", "words"), [(b'{"type":"hello"}\n', "over 128 MiB"), (b"id,name\n", "line 1 is not")]
)
def test_a_huge_file_is_refused_as_a_transcript(tmp_path, start, words):
    with (tmp_path / "big").open("wb") as file:
        file.write(start)
        file.truncate(1 << 30)
    assert words in arena("check", "random", "--transcript", "big", cwd=tmp_path, status=2).stderr


def test_a_check_can_be_sent_to_another_process(tmp_path):
    (bot := tmp_path / "bot.py").write_text("1 / 0")
    for given in bot, "random":
        check = check_path(given, {"games": 1}, Reporter())
        assert pickle.loads(pickle.dumps(check)) == check
