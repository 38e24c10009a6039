"""`arena play`, through a real pseudo-terminal."""

import os
import pty
import re
import select
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

from tests.support import ARENA, add_python_bot, arena, wait_until

ESCAPES = re.compile(r"\x1b\[[0-9;]*m")
# Makes the terminal the command's own, so that a typed Ctrl-C becomes its SIGINT.
ADOPT_TERMINAL = (
    "import fcntl, os, signal, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0); "
    "signal.signal(signal.SIGINT, signal.SIG_DFL); os.execv(sys.argv[1], sys.argv[1:])"
)


class Terminal:
    def __init__(self, keys, process):
        self.keys, self.process, self.raw = keys, process, b""

    @property
    def text(self):
        return ESCAPES.sub("", self.raw.decode(errors="replace")).replace("\r\n", "\n")

    def read(self):
        """What is printed up to the next prompt, or else to the end."""
        start = len(self.text)
        with suppress(OSError):  # Linux says EIO once the other end is closed
            while not (self.text[start:].endswith("\n> ") and self._is_quiet()):
                assert select.select([self.keys], [], [], 120)[0], self.text
                if not (more := os.read(self.keys, 65536)):
                    break
                self.raw += more
        return self.text[start:]

    def _is_quiet(self):
        return not select.select([self.keys], [], [], 0)[0]

    def type(self, keys):
        os.write(self.keys, keys.encode())
        return self.read()

    def play_to_the_end(self, screen):
        while screen.endswith("\n> "):
            ask = screen.splitlines()[-2]
            if "face up" in ask:
                move = " ".join(ask.split(": ")[1].split()[:3])
            else:
                move = re.split(", | or ", ask.rpartition(": ")[2])[0]
            screen = self.type(f"{move}\n")
        assert self.process.wait(120) == 0, self.text


@contextmanager
def playing(folder, *args):
    keys, theirs = pty.openpty()
    environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"}
    process = subprocess.Popen(
        [sys.executable, "-c", ADOPT_TERMINAL, *ARENA, "play", *map(str, args), "--seed", "1"],
        cwd=folder,
        env=environment | {"TERM": "xterm-256color", "COLUMNS": "100"},
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
    )
    os.close(theirs)
    try:
        yield Terminal(keys, process)
    finally:
        process.kill()
        process.wait()
        os.close(keys)


def test_a_whole_game_with_colour_hints_and_hidden_cards(tmp_path):
    with playing(tmp_path, "rank_order") as terminal:
        screen = terminal.read()
        assert b"\x1b[30;107m" in terminal.raw  # a black rank on a white card
        assert re.search(r"rank_order +\? +\? +\? +\w+ +\w+ +\w+ +\? +\? +\?", screen)
        assert "Name exactly three cards" in terminal.type("7\n")
        assert "take the pile" in terminal.type("help\n")
        assert "Burning the pile" in terminal.type("rules\n")
        assert "Your move:" in terminal.type("\n")
        screen = terminal.type("pickup\n")
        assert "The pile is empty" in screen
        terminal.play_to_the_end(screen)
    assert "Result: 1st " in terminal.text
    assert re.search(r"You played .* and drew (\d+|[JQKA]|Joker)\.", terminal.text)
    assert set(re.findall(r"rank_order played .* and drew \d (\w+)", terminal.text)) <= {
        "card",
        "cards",
    }
    assert "Fault" not in terminal.text


def test_a_continuous_team_game_with_house_rules(tmp_path):
    house = "jump_in=true play_again=true powers.8=wait setup=choose lose_at=4 stall_limit=9"
    flags = [word for rule in house.split() for word in ("--rule", rule)]
    with playing(tmp_path, "rank_order", "--rules", "teams", "--seat", 1, *flags) as terminal:
        terminal.play_to_the_end(terminal.read())
    for expected in ("You, team B", "rank_order (seat 3), team B", "Round 2", "Points: ", "Result"):
        assert expected in terminal.text
    assert not re.search(r"\) did not (jump|play)", terminal.text)


@pytest.mark.parametrize(("keys", "status"), [("\x03", 130), ("\x04", 0), ("quit\n", 0)])
def test_leaving(tmp_path, keys, status):
    with playing(tmp_path, "random") as terminal:
        terminal.read()
        assert "You left the table." in terminal.type(keys)
        assert terminal.process.wait(120) == status
    assert "Traceback" not in terminal.text


def test_a_slow_person_costs_the_bot_nothing(tmp_path):
    with playing(tmp_path, "rank_order", "--move-time", 0.3) as terminal:
        terminal.read()
        terminal.type("\n")
        time.sleep(0.7)
        terminal.play_to_the_end(terminal.type("help\n"))
    assert "forfeited" not in terminal.text


def test_a_bot_is_held_to_its_limits_while_the_person_thinks(tmp_path):
    """With the sandbox off it can tell the test its process id, and be seen to go."""
    hoard = """
        if message["type"] == "hello" and os.path.exists(TRIED):
            print('{"id":0}', flush=True)
            open(PID, "w").write(str(os.getpid()))
            while not os.path.exists(GO):
                time.sleep(0.01)
            hoard = b"x" * (200 << 20)
            time.sleep(100)
        open(TRIED, "w").close()
    """
    paths = "".join(f"{name} = {str(tmp_path / name)!r}\n" for name in ("TRIED", "PID", "GO"))
    bot = add_python_bot(tmp_path, "hoarder", hoard, paths)
    with playing(tmp_path, bot, "--memory", 100, "--sandbox", "off") as terminal:
        terminal.read()
        pid = wait_until(lambda: (tmp_path / "PID").exists() and (tmp_path / "PID").read_text())
        (tmp_path / "GO").touch()
        wait_until(lambda: not is_running(int(pid)), seconds=60)
        terminal.play_to_the_end(terminal.type("\n"))
    assert "Fault: hoarder passed the limit on memory (resource)" in terminal.text
    assert "Result: 1st You, 2nd hoarder." in terminal.text


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def test_piped_input_gets_plain_text_and_a_table_for_every_bot(tmp_path):
    bot = add_python_bot(tmp_path, "[red]é")
    typed = "x" * 100_000 + "\r\n\r\n"
    done = arena("play", bot, "Random", cwd=tmp_path, input=typed)
    assert "3 seats" in done.stdout
    assert "[red]é chose three cards" in done.stdout
    assert done.stdout.count("That is not a move") == 1
    assert "\x1b" not in done.stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["tactitian"], "Did you mean tactician?"),
        (["random"] * 5, "room for you and 4 bots"),
        (["random", "random", "--seats", 2], "room for you and 1 bot."),
        (["random", "--seat", 2], "no seat 2"),
    ],
)
def test_wrong_usage(tmp_path, args, message):
    assert message in arena("play", *args, cwd=tmp_path, status=2).stderr


def test_a_bot_that_cannot_start_is_explained(tmp_path):
    bot = add_python_bot(tmp_path, "broken", setup="import no_such_module")
    assert "no_such_module" in arena("play", bot, cwd=tmp_path, status=1).stderr


def test_with_no_opponent_named_you_play_tactician(tmp_path):
    (tmp_path / "tactician").write_text("not a bot")
    assert "tactician" in arena("play", cwd=tmp_path, input="quit\n").stdout
