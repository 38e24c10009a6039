import csv
import subprocess
from collections import Counter

import pytest

from tests.support import (
    ARENA,
    add_python_bot,
    add_shipped,
    arena,
    exported,
    leaderboard,
    tournament,
)


@pytest.fixture(
    scope="module", params=[("--seats", "3"), ("--rules", "teams", "--rule", "lose_at=4")]
)
def played(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("leaderboard")
    add_shipped(folder, "rank_order.py")
    add_python_bot(folder, "Zoë")
    add_python_bot(folder, "=wrong", "move = -1")
    add_python_bot(folder, "broken", setup="import no_such_module")
    tournament(folder, *request.param, deals=4)
    return folder


def test_the_counts_are_those_of_the_exported_games(played):
    games, wins, faults, ahead = Counter(), Counter(), Counter(), Counter()
    for game in exported(played):
        places = dict(zip(game["bots"], game["places"], strict=True))
        winners = [name for name, place in places.items() if place == 1]
        games.update(list(places))
        wins.update(winners if len(winners) == 1 else [])
        faults.update(game["bots"][fault["seat"]] for fault in game["faults"])
        ahead.update((a, b) for a in places for b in places if places[a] < places[b])

    document = leaderboard(played, "--head-to-head")
    assert [bot["name"] for bot in document["bots"][2:]] == ["=wrong", "broken"]
    assert "no_such_module" in document["bots"][-1]["reason"]
    for bot in document["bots"]:
        name = bot["name"]
        assert (bot["games"], bot["wins"], bot["faults"]) == (games[name], wins[name], faults[name])
    assert (
        +Counter({(p["name"], p["opponent"]): p["wins"] for p in document["head_to_head"]}) == ahead
    )


def test_the_gradebook_is_utf8_in_any_locale(played):
    command = [*ARENA, "leaderboard", "--format", "CSV", "--baseline", "rank_order"]
    output = subprocess.check_output(command, cwd=played, env={"PYTHONIOENCODING": "ascii"})
    rows = {row["name"]: row for row in csv.DictReader(output.decode().splitlines())}
    assert output.startswith(b"\xef\xbb\xbfrank,")
    assert rows["'=wrong"]["baseline_score"] == "0.0"
    assert float(rows["Zoë"]["think_ms"]) > 0


def test_an_unknown_baseline_lists_the_bots(played):
    done = arena("leaderboard", "--baseline", "nobody", cwd=played, status=2)
    assert "Choose from: =wrong, Zoë, rank_order." in done.stderr
    assert done.stdout == ""


def test_a_folder_without_results_is_refused(tmp_path):
    assert "holds no results" in arena("leaderboard", cwd=tmp_path, status=2).stderr
    assert list(tmp_path.iterdir()) == []
