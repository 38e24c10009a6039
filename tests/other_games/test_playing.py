"""A game of one's own, through the commands and the API."""

import csv
import io
import json
import shutil
import tomllib

import pytest

from arena import api
from arena.errors import UsageError
from arena.settings import load_settings
from tests.other_games.games import EXAMPLES, RARELY, SEALED_BIDS, nim, two_bots
from tests.support import add_python_bot, add_shipped, arena, exported, leaderboard, tournament

RULES = "--rules", "nim.py"


def messages(game, seat, *flags):
    sent = arena("replay", game["id"], "--transcript", seat, *flags).stdout
    return list(map(json.loads, sent.splitlines()))


def moves(game):
    return game["rounds"][0]["moves"]


def test_a_bot_is_sent_these_very_lines(here):
    nim(here)
    add_python_bot(here, "ones")
    add_python_bot(here, "echo", "print(line, end='', file=sys.stderr)")
    flags = *RULES, "--rule", "stones=4", "--opponent", "bots/ones.py", "--games", 1
    log = json.loads(arena("check", "bots/echo.py", *flags, "--log", "--format", "json").stdout)
    hello, start, *rest = (entry["text"] for entry in log["log"])
    assert hello == (
        '{"type":"hello","id":0,"protocol":1,"game":"nim","seats":2,'
        '"rules":{"stones":4},"move_time":1.0}'
    )
    assert start == f'{{"type":"start","seat":0,"seed":{json.loads(start)["seed"]}}}'
    assert rest == [
        '{"type":"turn","id":1,"seat":0,"view":{"stones":4},"legal":[1,2,3]}',
        '{"type":"turn","id":2,"seat":0,"view":{"stones":2},"legal":[1,2]}',
        '{"type":"end","places":[2,1]}',
    ]


@pytest.mark.parametrize("example", ["kuhn.py", "four_in_a_row.py"])
def test_an_example_goes_from_init_to_an_audit(here, example):
    arena("init", "club", "--rules", EXAMPLES / example)
    club = here / "club"
    assert [path.name for path in (club / "bots").iterdir()] == ["random.py"]
    arena("new", "bots/mine", cwd=club)
    arena("check", "bots/mine", cwd=club)
    tournament(club, "--jobs", 2, deals=5)
    assert [bot["faults"] for bot in leaderboard(club)["bots"]] == [0, 0]
    assert "played 10 games again" in arena("verify", "--rerun", "bots", cwd=club).stdout
    tournament(club, "--jobs", 1, "--results", "alone", deals=5)
    assert exported(club) == exported(club, "--results", "alone")
    arena("publish", "site", cwd=club)


def test_an_opening_is_alike_in_every_rotation_and_asks_no_bot(here):
    nim(here, more="OPENING = 5")
    two_bots(here)
    tournament(here, *RULES, "--opening", 3, deals=12)
    openings = {}
    for game in exported(here, *RULES):
        deal = game["id"].split("-")[1]
        assert openings.setdefault(deal, moves(game)[:3]) == moves(game)[:3]
    assert len({str(opening) for opening in openings.values()}) > 4
    sent = messages(game, 1, *RULES)
    first_turn = sent[max(at for at, one in enumerate(sent) if one["type"] == "start") + 1]
    assert first_turn["view"] == {"stones": 21 - sum(take for _, take in moves(game)[:3])}
    assert load_settings({"rules": "nim.py"}).rules.opening == 5


def test_the_site_says_what_repeats_are_worth(here):
    nim(here)
    add_python_bot(here, "one")
    add_python_bot(here, "two")
    tournament(here, *RULES, deals=9)
    arena("publish", "site", *RULES)
    assert "the games count as 2 games" in (here / "site/index.html").read_text()


def test_the_others_finish_after_a_fault(here):
    nim(here)
    two_bots(here)
    add_python_bot(here, "crasher", "if message['type'] == 'turn': sys.exit(1)")
    tournament(here, *RULES, "--seats", 3, deals=6)
    taken = set()
    for game in exported(here, *RULES):
        crasher = game["bots"].index("crasher")
        assert game["places"][crasher] == 3
        made = [move for move in moves(game) if move[1] != {"action": "forfeit"}]
        assert sum(take for _, take in made) == 21
        taken |= {take for seat, take in made if seat == crasher}
        others = sorted(game["places"])[:2]
        assert others == ([1, 1] if made[-1][0] == crasher else [1, 2])
    assert taken == {1, 2, 3}
    arena("verify", *RULES, "--rerun", "bots")


def test_a_fault_ends_a_game_of_two_and_can_be_seen_again(here):
    nim(here / "games")
    add_shipped(here, "random.py")
    add_python_bot(here, "wild", "move = 9")
    tournament(here, "--rules", "games/nim.py", deals=1)
    for game in exported(here, "--rules", "games/nim.py"):
        assert game["places"][game["bots"].index("wild")] == 2
        assert moves(game)[-1][1] == {"action": "forfeit"}
    report = (here / "results/reports/wild.txt").read_text()
    command = next(line for line in report.splitlines() if "--game" in line).split()
    assert "faulted (illegal)" in arena(*command[command.index("check") :], status=1).stdout
    flags = "--transcript", game["bots"].index("wild"), "--rules", "games/nim.py"
    (here / "sent.jsonl").write_text(arena("replay", game["id"], *flags).stdout)
    arena("check", "bots/wild.py", "--transcript", "sent.jsonl", status=1)
    arena("check", "bots/random.py", "--transcript", "sent.jsonl")


def test_a_seat_is_shown_no_secret_of_another(here):
    (here / "bids.py").write_text(SEALED_BIDS)
    two_bots(here)
    tournament(here, "--rules", "bids.py", deals=1)
    replay = "replay", exported(here, "--rules", "bids.py")[0]["id"], "--rules", "bids.py"
    for format in "table", "json":
        whole, north, south = (
            arena(*replay, "--format", format, *seat).stdout
            for seat in ([], ["--seat", 0], ["--seat", 1])
        )
        assert [("north-" in text, "south-" in text) for text in (whole, north, south)] == [
            (True, True),
            (True, False),
            (False, True),
        ]
    played = arena("play", "--rules", "bids.py", "--seat", 1, input="1\n").stdout
    assert "You: south-2" in played
    assert "north-" not in played


def test_what_a_game_says_stays_text(here):
    more = 'TITLE = "\\x1b[2J"\ndef move_text(self, move): return "[bold]\\x1b[31m"\n'
    more += 'def draw_text(self, view): return "\\x1b]0;title\\x07"\n'
    nim(here, move="print('a note to self')", more=more)
    two_bots(here)
    tournament(here, *RULES, deals=1)
    game = exported(here, *RULES)[0]  # which the note would have spoiled
    shown = [arena("replay", game["id"], *RULES), arena("play", *RULES, input="rules\n0\n")]
    for done in shown:
        assert "\x1b" not in done.stdout
        assert "[bold]\\x1b[31m" in done.stdout


def test_a_message_is_one_line_to_any_reader(here):
    nim(here, view='return "é\\x85\\u2028\\u2029"')
    two_bots(here)
    tournament(here, *RULES, deals=1)
    sent = messages(exported(here, *RULES)[0], 0, *RULES)  # which are cut by splitlines
    assert sent[2]["view"] == "é\x85\u2028\u2029"


def test_a_person_types_a_move_that_is_a_number_as_it_is(here):
    nim(here)
    played = arena("play", *RULES, "--rule", "stones=3", input="0\n3\n").stdout
    assert "Your move: 1, 2, 3" in played
    assert "Result: 1st You, 2nd random." in played


def test_an_export_has_each_move_as_it_was_made(here):
    (here / "grow.py").write_text(
        "class Game:\n"
        "    def __init__(self, rules, seed):\n"
        "        self.seat, self.legal, self.places = 0, [[0], [0]], [1, 1]\n"
        "    def apply(self, index):\n"
        "        for move in self.legal: move[0] += 1\n"
        "        if self.legal[0] == [3]: self.legal = []\n"
        "    def view(self, seat): return '=1+1'\n"
    )
    two_bots(here)
    tournament(here, "--rules", "grow.py", "--opening", 1, deals=1)
    assert moves(exported(here, "--rules", "grow.py")[0]) == [[0, [0]], [0, [1]], [0, [2]]]
    table = arena("export", "--rules", "grow.py", "--format", "csv").stdout
    rows = list(csv.DictReader(io.StringIO(table)))[:2]
    assert [(row["at_random"], row["choices"], row["played"], row["view"]) for row in rows] == [
        ("1", "2", "[0]", '"=1+1"'),
        ("0", "2", "[1]", '"=1+1"'),
    ]


def test_settings_reach_the_game_as_json_under_the_names_that_were_typed(here):
    nim(here)
    (here / "arena.toml").write_text('rules = "nim.py"\n[rule]\nsizes = [1, 2]\nstones = 5\n')
    typed = ["stones=9", "maxTake=2.5", "Misere=True", "name=a b"]
    game = api.play(["random"] * 3, "nim.py", rule=typed)
    expected = {"sizes": [1, 2], "stones": 9, "maxTake": 2.5, "Misere": True, "name": "a b"}
    assert game.rules == {"seats": 3} | expected


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--rule", "stoens=3"], "Did you mean stones?"),
        (["--rule", "stones=many"], "stones must be a whole number, not 'many'."),
        (["--seats", 4], "nim.py cannot have 4 seats. Choose from: 2, 3."),
        (["--opening", 30], "Give a smaller --opening."),
        (["--rules", "nmi.py"], "Cannot read the game nmi.py"),
        (["--rules", "nim"], "--rules also takes a game's file"),
        (["--rules", "standard", "--opening", 2], "Palace has its deal, and no opening."),
    ],
)
def test_a_wrong_setting_is_named(here, flags, message):
    nim(here, more="SEATS = 2, 3\nSETTINGS = {'stones': 21}")
    assert message in arena("rules", *RULES, *flags, status=2).stderr


def test_what_is_for_palace_says_so(here):
    nim(here)
    add_shipped(here, "random.py", "rank_order.py")
    add_python_bot(here, "first")
    assert "It plays only Palace" in tournament(here, *RULES).stdout
    assert "It plays only Palace" in arena("play", "tactician", *RULES, status=1).stderr
    with pytest.raises(UsageError, match="It plays only Palace"):
        api.play(["random", "tactician"], "nim.py")
    with pytest.raises(UsageError, match="Palace's alone"):
        pytest.importorskip("arena.env").env("nim.py")


def test_the_api(here):
    def perfect(turn):
        return max(turn.view["stones"] % 4 - 1, 0)

    game = nim(here)
    two_bots(here)
    assert api.play([perfect, "bots/first.py"], game).places == [1, 2]
    wild = add_python_bot(here / "other", "wild", "move = 9")
    assert api.play([wild, perfect], game).places == [2, 1]
    assert api.check("bots/first.py", rules=game).ok
    api.tournament("bots", rules=game, deals=2, seed="x" * 20)
    with pytest.raises(UsageError, match="whose code the results do not hold"):
        next(api.Results().games())
    results = api.Results(rules=game)
    stored = next(results.games())
    assert results.position(stored["id"], 1).stones == 21 - moves(stored)[0][1]
    assert results.ask(perfect, stored["id"], 0) == 1


def test_a_class_is_graded_against_random_and_marked(here):
    arena("init", "--class", "hw", "--rules", EXAMPLES / "kuhn.py", "--rule", "hands=3")
    course, student = here / "hw", here / "student"
    shutil.copytree(course / "handout", student)
    assert "config --trust" in arena("check", "starter", cwd=student, status=2).stderr
    arena("config", "--trust", ".", cwd=student)
    assert "kuhn.py, 2 seats, hands=3" in arena("check", "starter", cwd=student).stderr

    shutil.copytree(student, course / "bots" / "ada")
    add_python_bot(course, "bob", "move = 1")
    graded = arena("grade", "--deals", 20, "--format", "json", cwd=course)
    assert "random" in graded.stderr
    assert [(bot["status"], bot["faults"]) for bot in json.loads(graded.stdout)["bots"]] == [
        ("ok", 0)
    ] * 2
    (course / "marks.csv").write_text("Username,Homework\nada,\nbob,\n")
    flags = "--column", "Homework", "--points", 10
    filled = arena("gradebook", "marks.csv", *flags, cwd=course)
    assert "do not have these marks" not in filled.stderr
    assert all(float(row.split(",")[1]) > 0 for row in filled.stdout.splitlines()[1:])
    arena("exclude", "bob", "--reason", "late", cwd=course)
    arena("verify", "--rerun", "bots", cwd=course)


def test_the_next_event_keeps_the_game_or_takes_another(here):
    arena("init", "one", "--rules", nim(here), "--rule", "stones=9", "--seats", 3)
    arena("init", "one", "--rules", "nim.py", "--rule", "stones=9", "--seats", 3)
    assert "has other rules" in arena("init", "one", "--rules", "nim.py", status=2).stderr
    arena("init", "two", "--like", "one")
    arena("init", "three", "--like", "two", "--rules", EXAMPLES / "kuhn.py")
    arena("init", "four", "--like", "three", "--rules", "standard", "--rule", "powers.7=lower")
    described = [
        load_settings({}, path=here / name / "arena.toml").rules.describe()
        for name in ("two", "three", "four")
    ]
    assert described == [
        "nim.py, 3 seats, stones=9",
        "kuhn.py, 2 seats, hands=10",
        "standard, 2 seats, powers.7=lower",
    ]
    assert tomllib.loads((here / "two/arena.toml").read_text())["rules"] == "nim.py"
    assert not (here / "three/nim.py").exists()


def test_a_cluster_plays_the_same_games_without_the_file(here):
    from benchmarks.loopback import loopback

    pytest.importorskip("distributed")
    nim(here)
    nim(here, move=RARELY + "1 / 0", name="broken.py")
    two_bots(here)
    add_python_bot(here, "second")
    with loopback(here / "dask") as dask:
        dask.start_scheduler()
        dask.start_worker()
        tournament(here, *RULES, "--cluster", dask.address)
        flags = "--rules", "broken.py", "--results", "broken", "--cluster", dask.address
        assert "Error: broken.py, line 13" in tournament(here, *flags, status=1).stderr
    tournament(here, *RULES, "--results", "local")
    assert exported(here, *RULES) == exported(here, *RULES, "--results", "local")
