"""`arena verify --rerun`"""

import re
import shutil

import pytest

from tests.support import add_python_bot, arena, exported, tournament

# Its play depends on how many games its process has seen.
REMEMBERS = {
    "setup": "games = 0",
    "on_message": "games += message['type'] == 'start'\n"
    "move = games % 2 if message.get('phase') == 'arrange' else 0",
}
FICKLE = "move = os.urandom(1)[0] % len(message['legal']) if 'legal' in message else 0"


@pytest.fixture
def club(tmp_path):
    (tmp_path / "arena.toml").write_text("[rule]\nstall_limit = 4")  # short games
    add_python_bot(tmp_path, "plain")
    add_python_bot(tmp_path, "remembers", **REMEMBERS)
    return tmp_path


def rerun(folder, *flags, status=0):
    done = arena("verify", "--rerun", "bots", *flags, cwd=folder, status=status)
    return done.stdout + done.stderr


def test_a_grown_ladder_is_played_with_its_stored_bounds(club):
    tournament(club, deals=5)
    tournament(club, deals=10)
    tournament(club, "--results", "fresh", deals=10)
    assert exported(club) != exported(club, "--results", "fresh")
    assert "played 20 games again" in rerun(club)


def test_the_first_move_that_differs_is_named(club):
    add_python_bot(club, "fickle", FICKLE)
    tournament(club)
    game, number, seat = re.search(
        r"Game (\S+): move (\d+) of round 1 differs. fickle, at seat (\d)", rerun(club, status=1)
    ).groups()
    first = exported(club, "--bot", "fickle")[0]
    assert (game, first["rounds"][0]["moves"][int(number) - 1][0]) == (first["id"], int(seat))


def test_other_versions_and_missing_bots(club):
    third = add_python_bot(club, "third", setup="# third")
    add_python_bot(club, "fourth", setup="# fourth")
    tournament(club, deals=1)
    assert "played 6 games again" in rerun(club, "--bot", "PLAIN")
    assert "Unknown bot" in rerun(club, "--bot", "nobody", status=2)

    shelf = club / "bots" / "_replaced" / "third" / "then"
    shelf.mkdir(parents=True)
    third.rename(shelf / third.name)
    add_python_bot(club, "third", setup="# improved")
    assert "played 12 games again" in rerun(club)
    (shelf / third.name).unlink()
    assert "lacks the stored version of: third" in rerun(club, status=1)
    third.unlink()
    assert "lacks: third" in rerun(club, status=1)


@pytest.mark.parametrize(
    ("a", "b", "seats"),
    [
        ("LAST='yes please' 'bots/my bot.py'", "'bots/my bot.py' --last", 3),
        ("bots/my bot.py", "LAST=1 'bots/my bot.py'", 2),
        ("'bots/my bot.py' --last", "'old/my bot.py' --last", 2),
    ],
)
def test_a_compared_variant_plays_again_as_that_variant(tmp_path, a, b, seats):
    choice = "move = len(message.get('legal', ())) - 1 if os.getenv('LAST') or sys.argv[1:] else 0"
    bot = add_python_bot(tmp_path, "my bot", choice)
    shutil.copytree(bot.parent, tmp_path / "old")
    arena("compare", a, b, "--keep", "duel", "--max-games", 12, "--seats", seats, cwd=tmp_path)
    said = arena("verify", "--results", "duel", "--rerun", "bots", cwd=tmp_path).stdout
    assert "with the same moves" in said
