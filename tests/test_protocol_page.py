"""protocol.md is true: its bot plays, and its transcript is what that bot is sent."""

import re
import subprocess
import sys

import pytest

from arena.records import FAULT_KINDS
from tests.support import ROOT, arena, exported, tournament

PAGE = (ROOT / "protocol.md").read_text(encoding="utf-8")


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def real_dialogue(folder):
    (folder / "bots").mkdir()
    for name in ("mine", "theirs"):
        (folder / "bots" / f"{name}.py").write_text(block("python"))
    tournament(folder, deals=1)
    games = exported(folder)
    assert [game["faults"] for game in games] == [[], []]
    sent = arena("replay", games[0]["id"], "--transcript", 1, cwd=folder).stdout
    bot = [sys.executable, folder / "bots" / "mine.py"]
    answers = iter(subprocess.check_output(bot, input=sent, text=True).splitlines())
    dialogue = []
    for line in sent.splitlines():
        dialogue += [f"> {line}", f"< {next(answers)}"] if '"id":' in line else [f"> {line}"]
    return dialogue


def test_the_transcript_is_real(tmp_path):
    shown = block("text").splitlines()
    pattern = "".join("(?:.*\n)+" if line == "..." else f"{re.escape(line)}\n" for line in shown)
    assert len(shown) > 8
    assert re.fullmatch(pattern, "".join(f"{line}\n" for line in real_dialogue(tmp_path)))


def test_the_bot_passes_the_check(tmp_path):
    (tmp_path / "mine.py").write_text(block("python"))
    arena("check", "mine.py", cwd=tmp_path, status=0)


@pytest.mark.parametrize("kind", FAULT_KINDS)
def test_every_kind_of_fault_is_explained(kind):
    assert f"| `{kind}` |" in PAGE
