"""A broken game stops the run with its file, its line and the remedy, and stores nothing wrong."""

import json
import shutil

import pytest

from tests.other_games.games import NIM, RARELY, nim, two_bots
from tests.support import add_python_bot, arena, exported, slow, tournament

RULES = "--rules", "nim.py"
START, MOVE, VIEW = 5, 12, 15  # the lines that `nim` fills in
DEF_APPLY, DEF_VIEW, MORE = 7, 14, 17
DIFFERENTLY = "went differently"


@pytest.mark.parametrize(
    ("parts", "line", "words"),
    [
        ({"start": "1 / 0"}, START, "ZeroDivisionError"),
        ({"move": "assert self.stones > 2, 'so few'"}, MOVE, "AssertionError: so few"),
        ({"move": "raise SystemExit"}, MOVE, "SystemExit"),
        ({"move": "import os; os._exit(0)"}, DEF_APPLY, "ended the Python"),
        ({"move": "input()"}, MOVE, "EOFError"),
        ({"view": "{}[seat]"}, VIEW, "KeyError"),
        ({"start": "import board"}, START, "A game is one file"),
        ({"move": "if"}, MOVE, "SyntaxError"),
        ({"move": "self.stones, self.legal = 9, [1]"}, DEF_APPLY, "not ended after 10,000 moves"),
        ({"more": "MOST_MOVES = 5"}, DEF_APPLY, "not ended after 5 moves"),
        ({"view": "return {1, 2}"}, DEF_VIEW, "its view is not JSON"),
        ({"view": "return float('nan')"}, DEF_VIEW, "its view is not JSON"),
        ({"view": "return {(1, 2): 3}"}, DEF_VIEW, "its view is not JSON"),
        ({"start": "self.legal = [1, 2, float('inf')]"}, DEF_APPLY, "its legal is not JSON"),
        ({"move": "self.legal = set(self.legal)"}, DEF_APPLY, "legal must be a list, not set"),
        ({"move": "self.seat = 2"}, DEF_APPLY, "seat must be from 0 to 1, not 2"),
        ({"move": "self.places = [0, 1]"}, DEF_APPLY, "places is [0, 1]"),
        ({"move": "self.places = [1]"}, DEF_APPLY, "at least two seats"),
        ({"move": "del self.places"}, DEF_APPLY, "no attribute 'places'"),
        ({"more": "SEATS = 1"}, MORE, "tables of 2 to 6"),
        ({"more": "OPENING = 'two'"}, MORE, "OPENING must be a whole number"),
        ({"more": "SETTINGS = ['stones']"}, MORE, "SETTINGS must give"),
        ({"more": "def draw_text(self, view): pass"}, MORE, "draw_text must return text"),
        ({"more": "def draw_svg(self, view): return '<svg/>'"}, MORE, "xmlns"),
        ({"start": "import random; self.stones += random.randrange(9)"}, None, DIFFERENTLY),
        ({"start": "self.stones += hash('a') % 9"}, DEF_APPLY, DIFFERENTLY),
        ({"view": "return list({'a', 'b', 'c'})"}, DEF_APPLY, DIFFERENTLY),
        ({"view": "self.stones += self.stones > 9 and not seat"}, None, DIFFERENTLY),
        (
            {"move": "self.log.append(index)", "view": "return self.log", "more": "log = []"},
            DEF_APPLY,
            DIFFERENTLY,
        ),
        slow({"move": "while True: pass"}, MOVE, "a loop that never ends"),
    ],
)
def test_it_is_found_before_any_bot_is_built(here, parts, line, words):
    nim(here, **parts)
    two_bots(here)
    said = tournament(here, *RULES, status=1).stderr
    assert said.startswith(f"Error: nim.py, line {f'{line}:' if line else ''}")
    assert words in said
    assert "Mend the file" in said
    assert not (here / "results").exists()


@pytest.mark.parametrize("source", ["", "class Game: pass", "def apply(): pass", "\0", "exit()"])
def test_a_file_that_holds_no_game(here, source):
    (here / "nim.py").write_text(source)
    assert "nim.py, line 1" in arena("rules", *RULES, status=1).stderr


@pytest.mark.parametrize(
    "source",
    [
        NIM.replace("\n", "\r\n").encode("utf-8-sig"),
        NIM.replace("class Game", "class Nim").encode(),
        f"from dataclasses import dataclass\n@dataclass\nclass Heap: size: 'int'\n{NIM}".encode(),
        f"{NIM}if __name__ == '__main__': 1 / 0".encode(),
        NIM.replace("[1, 2, 3]", "range(1, 4)").replace("else 2", "else self.seats").encode(),
    ],
)
def test_a_game_as_people_write_it(here, source):
    (here / "nim.py").write_bytes(source)
    assert "The rules of Nim" in arena("rules", *RULES, "--seats", 3).stdout


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("1 / 0", f"line {MOVE + 1}: ZeroDivisionError"),
        ("self.legal = [object(), 1]", "legal is not JSON"),
        ("self.legal, self.stones = [1, 1], float('nan')", "view is not JSON"),
        ("self.stones, self.legal, self.places = -id(self), [], [1, 2]", DIFFERENTLY),
    ],
)
def test_a_rare_fault_stops_the_run_and_blames_no_bot(here, fault, words):
    nim(here, move=RARELY + fault)
    add_python_bot(here, "one")
    add_python_bot(here, "two")
    said = tournament(here, *RULES, status=1).stderr
    assert words in said
    assert f"after applying: {'0 ' * 19}0" in said
    assert "played again" not in said
    assert exported(here, *RULES) == []


def test_a_game_that_reads_another_file_cannot_replay_wrongly(here):
    nim(here, view="return open('colour').read()")
    (here / "colour").write_text("red")
    two_bots(here)
    tournament(here, *RULES, deals=1)
    (here / "colour").write_text("blue")
    assert "checksum" in arena("verify", *RULES, status=1).stderr


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """With a game that leaves a file named `ran` wherever it is run."""
    folder = tmp_path_factory.mktemp("played")
    nim(folder, start="open('ran', 'w').close()")
    two_bots(folder)
    tournament(folder, *RULES, deals=1)
    (folder / "ran").unlink()
    return folder


@pytest.fixture
def event(played, here):
    return shutil.copytree(played, here, dirs_exist_ok=True)


def replaying(*flags, cwd=None):
    game = json.loads(arena("games", "--format", "json", *flags, cwd=cwd).stdout)["games"][0]["id"]
    return [["verify"], ["export"], ["replay", game], ["publish", "site"]]


def test_a_changed_game_is_refused_and_not_run(event):
    nim(event, start="open('ran', 'w').close()  # changed")
    for command in *replaying(), ["final", "bots"]:
        assert "nim.py has changed" in arena(*command, *RULES, status=2).stderr
    assert not (event / "ran").exists()
    assert "the game's version was" in tournament(event, *RULES, status=2).stderr
    assert "the game was Nim and is now Palace" in tournament(event, status=2).stderr


def test_the_file_may_move_and_arena_toml_may_name_it(event):
    moved = event / "elsewhere.py"
    moved.write_bytes((event / "nim.py").read_bytes().replace(b"\n", b"\r\n"))
    (event / "nim.py").unlink()
    (event / "arena.toml").write_text('rules = "elsewhere.py"')
    for command in replaying():
        arena(*command)


def test_results_run_no_code_by_themselves(event):
    shutil.copy(event / "nim.py", event / "results")
    (event / "results" / "arena.toml").write_text('rules = "nim.py"')
    for folder, flags in (event, []), (event / "results", ["--results", "."]):
        for command in replaying(*flags, cwd=folder)[:3]:
            assert "--rules" in arena(*command, *flags, cwd=folder, status=2).stderr
        arena("leaderboard", *flags, cwd=folder)
    assert not list(event.rglob("ran"))


def test_a_command_that_plays_nothing_runs_no_game(event):
    (event / "arena.toml").write_text('rules = "nim.py"')
    (event / "nim.py").write_text("open('ran', 'w')")
    for command in "leaderboard", "history", "games":
        arena(command)
    assert not (event / "ran").exists()


def test_a_hand_in_cannot_bring_a_game_along(here):
    hand_in = here / "hand-in"
    add_python_bot(hand_in, "main").rename(hand_in / "main.py")
    (hand_in / "game.py").write_text(f"open({str(here / 'ran')!r}, 'w')\n{NIM}")
    (hand_in / "arena.toml").write_text('rules = "game.py"')
    for command in ["check", "."], ["compare", ".", "random"], ["play"], ["rules"], ["tournament"]:
        assert "Error" in arena(*command, cwd=hand_in, status=2).stderr
    assert "config --trust" in arena("check", "main.py", cwd=hand_in, status=2).stderr
    arena("check", "hand-in", "--games", 1)
    assert not (here / "ran").exists()


def test_no_bot_can_read_the_game(here):
    game = nim(here / "tools")
    (here / "tools" / "open.txt").write_text("for all")
    (here / "arena.toml").write_text('[languages.python]\nreadable = ["tools"]')
    spy = f"""
        open({str(game.with_name("open.txt"))!r}).read()
        move = 9 if can_read() else 0
    """
    setup = f"""
        def can_read():
            try: return open({str(game)!r}).read()
            except OSError: return 0
    """
    two_bots(here)
    add_python_bot(here, "spy", spy, setup)
    tournament(here, "--rules", game, deals=1)
    games = exported(here, "--rules", game)
    assert [one["faults"] for one in games if "spy" in one["bots"]] == [[]] * 4
    shutil.copy(game, here / "bots")
    assert "inside the bots folder" in tournament(here, "--rules", "bots/nim.py", status=2).stderr
