"""`arena check` with --log, --opponent, --games and --seed."""

import json
import re

import pytest

from arena import api
from arena.feedback.log import LINE_BYTES, LINES_KEPT
from arena.templates import create_bot
from tests.support import add_python_bot, arena

# It says what it is sent, before its answer and again after it, the second time with no newline.
CHATTY = r"""
import json, sys
print("loading \x1b[2J", file=sys.stderr)
for line in sys.stdin:
    message = json.loads(line)
    said = json.dumps([message["type"], message.get("id"), message.get("legal", [None])[0]])
    print(said, file=sys.stderr, end="\r\n")
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": 0}), flush=True)
        print(said, file=sys.stderr, end="", flush=True)
print("bye", file=sys.stderr, end="")
"""


@pytest.fixture
def chatty(tmp_path):
    (tmp_path / "chatty.py").write_text(CHATTY)
    return tmp_path / "chatty.py"


def assert_each_line_is_in_its_place(entries):
    assert entries
    for entry in entries:
        during = "hello" if entry["during"] == "startup" else entry["during"]
        message = 0 if during == "hello" else entry["message"]
        assert json.loads(entry["text"]) == [during, message, entry["move"]]


def test_each_line_is_beside_the_message_that_it_belongs_to(chatty):
    check = api.check(chatty, log=True, games=2, rules="teams", opponent="rank_order")
    texts = [entry["text"] for entry in check.log]
    assert texts.count("loading \\x1b[2J") == texts.count("bye") == 2
    assert_each_line_is_in_its_place([e for e in check.log if e["text"].startswith("[")])
    ends = [(entry["game"], entry["seat"]) for entry in check.log if entry["during"] == "end"]
    assert sorted(ends) == [(1, 0), (1, 2), (2, 1), (2, 3)]
    assert re.search(r'\ngame 2, seat 1, message \d+ +play \w+ +\| \["turn"', str(check))


def test_the_command_prints_what_the_function_returns(chatty):
    flags = "--log", "--games", 1, "--seed", 0, "--opponent", "random"
    printed = json.loads(arena("check", chatty, *flags, "--format", "json").stdout)
    assert printed == api.check(chatty, log=True, games=1, seed=0, opponent="random").to_dict()
    for other in ({"seed": 1, "opponent": "random"}, {"seed": 0}):
        assert api.check(chatty, log=True, games=1, **other).log != printed["log"]


def test_a_transcripts_log_is_of_its_last_game(chatty, tmp_path):
    sent = tmp_path / "sent.jsonl"
    arena("check", chatty, "--games", 2, "--opponent", "random", "--save-transcript", sent)
    done = arena("check", chatty, "--transcript", sent, "--log", "--format", "json")
    log = json.loads(done.stdout)["log"]
    assert_each_line_is_in_its_place(log[1:])
    assert {entry["seat"] for entry in log} == {None, 1}


def test_a_flood_is_cut_in_the_middle_and_a_fault_ends_the_log(tmp_path):
    flood = """
    if message.get("id") == 1:
        sys.stderr.write("x" * 3_000_000 + "\\n" + "".join(f"{n}\\n" for n in range(100_000)))
    if message.get("id") == 3:
        sys.exit("last words")
    """
    check = api.check(add_python_bot(tmp_path, "flood", flood), log=True, move_time=20)
    first, *_, flooded, last = check.log
    assert (first["text"], flooded["text"]) == ("x" * LINE_BYTES + " ...", "99999")
    assert (last["text"], last["message"], last["move"]) == ("last words", 3, None)
    assert len(check.log) == 2 * LINES_KEPT == 100_002 - check.to_dict()["log_omitted"]
    assert "[98,002 lines left out." in str(check)
    assert check.reason.startswith("FAILED")


def test_what_a_starter_prints_is_shown(tmp_path):
    main = create_bot(tmp_path / "bot", "python")
    source = main.read_text().replace(
        "    if turn.phase", "    print('é', turn.seat)\n    if turn.phase"
    )
    main.write_text(source.replace("JOKER = 15", "JOKER = 15; print('early')"), encoding="utf-8")
    log = api.check(main.parent, log=True, games=1).log
    assert (log[0]["during"], log[0]["text"]) == ("startup", "early")
    assert [(e["message"], e["text"]) for e in log[1:3]] == [(1, "é 0"), (2, "é 0")]


def test_a_long_check_starts_the_bot_again_and_forgives_its_opponent(tmp_path):
    count = 'games += message["type"] == "start"; assert games <= 100'
    bot = add_python_bot(tmp_path, "bot", count, "games = 0")
    clumsy = add_python_bot(tmp_path, "clumsy", "move = -1 if message.get('id') == 900 else 0")
    check = api.check(bot, games=102, opponent=clumsy)
    assert check.text.startswith("OK: bot played 102 games")
    assert check.warnings[0].startswith("the opponent clumsy faulted")
    assert "log" not in check.to_dict()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"games": 0}, "--games must be a whole number"),
        ({"opponent": "tactican"}, "Did you mean tactician"),
        ({"opponent": ["random", "random"]}, "room for 1 opponent"),
        ({"log": "out.txt"}, "true or false"),
    ],
)
def test_wrong_usage(chatty, settings, words):
    with pytest.raises(api.UsageError, match=words):
        api.check(chatty, **settings)
