"""Every command on a game without chance, between bots that always play alike."""

import json

import pytest

from arena.settings import load_settings
from arena.standings.podium import latest_final
from arena.store import open_results
from arena.workflows.grade import run_grading
from arena.workflows.progress import Reporter
from tests.support import SEED, add_python_bot, arena, leaderboard, tournament

NIM = """
class Game:
    def __init__(self, rules, seed):
        self.seats, self.seat, self.stones = rules["seats"], 0, 30

    @property
    def legal(self):
        return list(range(1, min(self.stones, 3) + 1))

    def apply(self, index):
        self.stones -= self.legal[index]
        self.places = [1 if seat == self.seat else 2 for seat in range(self.seats)]
        self.seat = (self.seat + 1) % self.seats

    def view(self, seat):
        return self.stones
"""
PERFECT = "move = max(message.get('view', 0) % 4 - 1, 0)"
RULES = "--rules", "nim.py"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "nim.py").write_text(NIM)
    add_python_bot(tmp_path, "perfect", PERFECT)
    add_python_bot(tmp_path, "timid")
    return tmp_path


def figures(folder):
    board = leaderboard(folder, "--baseline", "timid")
    best = board["bots"][0]
    return best["mu"], best["low"], best["rank_high"], best["baseline"]["low"]


def test_more_repeats_leave_the_leaderboard_as_it_was(folder):
    assert "--opening" not in tournament(folder, *RULES, deals=1).stderr
    once = figures(folder)
    done = tournament(folder, *RULES, deals=120)
    assert figures(folder) == once
    assert done.stderr.count("--opening") == 1
    assert "count as 2 games" in " ".join(done.stdout.split())
    saved = json.loads((folder / "results" / "leaderboard.json").read_text())
    assert (saved, saved["games"]) == (leaderboard(folder), 240)


def test_an_opening_brings_new_games(folder):
    assert "repeating" not in tournament(folder, *RULES, "--opening", 5, deals=30).stderr
    assert leaderboard(folder)["bots"][0]["rank_high"] == 1


@pytest.mark.parametrize("opponent", ["timid", "perfect"])
def test_a_comparison_of_repeats_stops_undecided(folder, opponent):
    bots = "bots/perfect.py", f"bots/{opponent}.py"
    said = arena("compare", *bots, *RULES, cwd=folder).stdout
    assert "undecided" in said
    assert "--opening" in said
    assert "(0.0% to 100.0%) in 20 games" in said


def test_copies_of_a_bot_that_swap_seats_play_no_new_game(folder):
    said = arena("compare", "bots/perfect.py", "bots/timid.py", *RULES, "--seats", 4, cwd=folder)
    assert "count as 6 games" in said.stdout  # the ways to choose two seats of four


def test_a_comparison_is_decided_by_fewer_than_fifty_openings(folder):
    flags = *RULES, "--opening", 3, "--seed", SEED, "--format", "json"
    done = arena("compare", "bots/perfect.py", "bots/timid.py", *flags, cwd=folder)
    assert json.loads(done.stdout)["verdict"] == "a"


def test_a_grade_keeps_its_score_and_the_interval_of_one_deal(folder, monkeypatch):
    monkeypatch.chdir(folder)

    def grade(deals):
        flags = {"rules": "nim.py", "against": ["bots/timid.py"], "deals": deals}
        settings, said = load_settings(flags, folder / "bots"), []
        sheet = run_grading(settings, None, Reporter(said.append), more_deals=True, feedback=False)
        best = sheet.bots[0]
        assert best.deals == deals
        return (best.score, best.low, best.high), str(said).count("--opening")

    once, warnings = grade(1)
    assert (warnings, grade(40)) == (0, (once, 1))


def test_a_final_does_not_count_the_league_again_and_ends(folder):
    tournament(folder, *RULES)
    league = [bot["mu"] for bot in leaderboard(folder)["bots"]]
    said = " ".join(arena("final", "bots", *RULES, cwd=folder).stdout.split())
    assert "--opening" in said
    assert "same command" not in said
    final = json.loads(arena("final", "bots", *RULES, "--format", "json", cwd=folder).stdout)
    assert (final["settled"], final["repeating"], final["games"]) == (False, True, 40)
    assert [bot["mu"] for bot in final["ranking"]] == league


def test_a_league_that_goes_on_does_not_change_a_final(folder):
    def stored():
        with open_results(folder / "results") as results:
            return latest_final(results)

    tournament(folder, *RULES, "--opening", 3, deals=2)
    arena("final", "bots", *RULES, cwd=folder)
    before = stored()
    tournament(folder, *RULES, "--opening", 3, deals=100)
    assert before.games
    assert stored() == before
