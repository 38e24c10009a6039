"""format_1/ is from the first release. It must open, whole, for ever: never regenerate it."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support import arena, exported, leaderboard

SAMPLE = Path(__file__).with_name("format_1")


@pytest.fixture
def old(tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    return tmp_path


def test_its_games_come_out_as_they_did(old):
    expected = [json.loads(line) for line in (SAMPLE / "export.jsonl").read_text().splitlines()]
    assert any(game["faults"] for game in expected)
    assert exported(old) == expected
    assert leaderboard(old)["games"] == len(expected)
    arena("verify", cwd=old)


def test_it_can_be_extended(old):
    assert "0 to play, 6 stored" in arena("tournament", cwd=old).stderr
    assert "3 to play, 6 stored" in arena("tournament", "--deals", 3, cwd=old).stderr
    arena("verify", cwd=old)


def test_reading_changes_nothing(old):
    for command in ("leaderboard", "export", "verify", "games"):
        arena(command, cwd=old)
    assert [path.name for path in (old / "results").iterdir()] == ["arena.sqlite"]
    store = Path("results", "arena.sqlite")
    assert (old / store).read_bytes() == (SAMPLE / store).read_bytes()
