"""`arena games`, `arena replay` and the table of decisions, on a real tournament."""

import csv
import json
import re

import pytest

from arena import api
from tests.support import add_python_bot, add_shipped, arena, exported, tournament

CLUMSY = "=[bold]clumsy, é"


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    folder = tmp_path_factory.mktemp("club")
    add_shipped(folder, "rank_order.py", "random.py")
    add_python_bot(folder, CLUMSY, "move = 99 if len(message.get('pile', [])) > 7 else 0")
    tournament(folder, "--rule", "stall_limit=12", deals=4)
    return folder


@pytest.fixture(scope="module")
def games(club):
    return exported(club)


def place(game, bot):
    return game["places"][game["bots"].index(bot)] if bot in game["bots"] else None


def illegal(game):
    return any(fault["kind"] == "illegal" for fault in game["faults"])


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        ([], lambda game: True),
        (
            ["--bot", "RANDOM", "--opponent", CLUMSY],
            lambda game: {*game["bots"]} == {"random", CLUMSY},
        ),
        (
            ["--bot", "rank_order", "--result", "win"],
            lambda game: place(game, "rank_order") == 1 and game["places"] != [1, 1],
        ),
        (["--bot", CLUMSY, "--result", "loss"], lambda game: place(game, CLUMSY) == 2),
        (["--result", "tie"], lambda game: game["places"] == [1, 1]),
        (["--fault"], lambda game: game["faults"]),
        (["--fault", "illegal", "--bot", CLUMSY], illegal),
        (["--stalled"], lambda game: game["rounds"][0]["stalled"]),
    ],
)
def test_finding_games(club, games, flags, wanted):
    listed = arena("games", *flags, cwd=club).stdout.splitlines()
    assert listed
    assert [line.split()[0] for line in listed] == [game["id"] for game in games if wanted(game)]


@pytest.mark.parametrize("flags", [["--fault", "timeout"], ["--fault", "--bot", "random"]])
def test_finding_nothing(club, flags):
    done = arena("games", *flags, cwd=club)
    assert (done.stdout, done.stderr) == ("", "No game matches.\n")


def test_a_list_that_is_cut_short_says_so(club):
    done = arena("games", "--limit", 2, cwd=club)
    assert len(done.stdout.splitlines()) == 2
    assert "--limit 0" in done.stderr


def test_a_replay_tells_every_move_and_the_fault(club, games):
    game = next(filter(illegal, games))
    text = arena("replay", game["id"], cwd=club).stdout
    numbers = re.findall(r"^ +(\d+)  \S", text, re.MULTILINE)
    assert numbers == [str(n) for n in range(len(game["rounds"][0]["moves"]) + 1)]
    reason = "gave a move that is not an index into legal (illegal)"
    assert f"{numbers[-1]}  Fault: {CLUMSY} {reason}. {CLUMSY} forfeited." in text
    assert text.endswith(f"2nd {CLUMSY}.\n")
    assert not {"?", "\x1b"} & set(text)


def test_a_replay_from_one_seat(club, games):
    game = next(game for game in games if game["bots"] == ["random", "rank_order"])
    text = arena("replay", game["id"], "--seat", 1, cwd=club).stdout
    random_hands = re.findall(r"random: (.*?) \|", text)
    assert random_hands
    assert all(re.fullmatch(r"[? ]+|\? x \d+|-", hand) for hand in random_hands)
    assert not re.search(r"rank_order: \?|random (had|chose) to pick", text)


def as_json(club, *command):
    return json.loads(arena(*command, "--format", "json", cwd=club).stdout)


def test_games_as_json(club, games):
    listed = as_json(club, "games", "--limit", len(games) - 1)
    assert listed["more"]
    for entry, game in zip(listed["games"], games[:-1], strict=True):
        assert entry.pop("stalled") == game["rounds"][0]["stalled"]
        assert entry == {key: game[key] for key in game.keys() - {"rules", "rounds"}}
    assert as_json(club, "games", "--fault", "timeout") == {"games": [], "more": False}


def test_a_replay_as_json_hides_what_a_seat_could_not_see(club, games):
    game = next(filter(illegal, games))
    (whole,) = as_json(club, "replay", game["id"])["rounds"]
    (seen,) = as_json(club, "replay", game["id"], "--seat", 1)["rounds"]
    assert whole.items() >= game["rounds"][0].items()
    assert [step["seat"] for step in whole["steps"][1:]] == [seat for seat, _ in whole["moves"]]
    assert seen.keys() == whole.keys() - {"deal", "moves"}
    for step, full in zip(seen["steps"], whole["steps"], strict=True):
        assert step["hands"] == [[None] * len(full["hands"][0]), full["hands"][1]]
        assert step["face_down"] == [[None] * len(row) for row in full["face_down"]]


def test_the_table_of_decisions(club, games, tmp_path):
    arena("export", "--format", "csv", "--output", tmp_path / "table.csv", cwd=club)
    with open(tmp_path / "table.csv", encoding="utf-8", newline="") as file:
        written = list(csv.DictReader(file))
    results = api.Results(club / "results")
    rows = list(results.decisions())
    as_text = [{key: str(value) for key, value in row.items()} for row in rows]
    assert written == [row | {"bot": row["bot"].replace("=", "'=")} for row in as_text]
    assert CLUMSY in {row["bot"] for row in rows}
    assert [(r["game"], r["seat"], r["bot"], r["action"], r["rank"], r["place"]) for r in rows] == [
        (
            game["id"],
            seat,
            game["bots"][seat],
            move["action"],
            move.get("rank", 0),
            game["places"][seat],
        )
        for game in games
        for seat, move in game["rounds"][0]["moves"]
    ]
    for row in rows[:200]:
        view = results.position(row["game"], row["move"], row["round"]).view()
        assert [*map(int, row["hand"].split())] == view["hand"]
        assert (row["choices"], row["pile_top"]) == (len(view["legal"]), [0, *view["pile"]][-1])


def test_a_transcript_runs_from_hello_to_the_end_of_that_game(club, games):
    game = next(game for game in reversed(games) if CLUMSY not in game["bots"])
    text = arena("replay", game["id"], "--transcript", 1, cwd=club).stdout
    messages = [json.loads(line) for line in text.splitlines()]
    assert messages[0]["type"] == "hello"
    assert (messages[-1]["type"], messages[-1]["places"]) == ("end", game["places"])


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["games", "--bot", "randon"], "Did you mean random?"),
        (["games", "--result", "win"], "--bot"),
        (["replay", "nonsense"], "arena games"),
        (["replay", "ID", "--seat", 2], "no seat 2"),
        (["replay", "ID", "--transcript", -1], "no seat -1"),
        (["replay", "ID", "--seat", 0, "--transcript", 0], "Leave out --seat"),
    ],
)
def test_wrong_usage(club, games, args, message):
    args = [games[0]["id"] if arg == "ID" else arg for arg in args]
    assert message in arena(*args, cwd=club, status=2).stderr
