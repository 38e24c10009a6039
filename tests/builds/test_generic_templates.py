"""The starters for games other than Palace."""

import json
import re
import shlex

import pytest

from arena import api
from arena.builds.entry.starters import is_untouched_starter
from arena.settings import load_settings
from arena.templates import MAIN_FILES, create_bot
from arena.workflows.doctor import Doctor
from tests.builds.test_templates import EACH_TEMPLATE, PRINT
from tests.submissions.handins import built, converse, write
from tests.support import arena

TEXT = 'a"]},:\\n\n\t/é€😀\\'
VIEW = {
    "legal": "\u2028\u2029\x85\x00\x1f" + "é" * 100_000,
    "deep": json.loads("[" * 80 + "{}" + "]" * 80),
    TEXT[:-1]: 0,
    TEXT: [None, TEXT, -1.5e-7, {}],
}
LEGAL = [TEXT, [1, [], None], -3, {"id": 7, "type": "end"}, None, 0.5, False]

# Each holds. K stands for TEXT, as a key and as a value.
FACTS = {
    "python": """turn.view[K][1] == K; turn.view[K][2] == -1.5e-7; turn.view[K][0] is None
        turn.legal[2] == -3; turn.seat == 1; game.hello.rules["size"] == 5
        game.end.places[0] == 2""",
    "javascript": """turn.view[K][1] === K; turn.view[K][2] === -1.5e-7; turn.view[K][0] === null
        turn.legal[2] === -3; turn.seat === 1; game.hello.rules.size === 5
        game.end.places[0] === 2""",
    "c": """json_is(json_at(json_get(turn->view, K), 1), K)
        (json_text(turn->legal + 1, (text), 99), !strcmp(text, K))
        json_double(json_at(json_get(turn->view, K), 2)) == -1.5e-7
        json_is_null(json_at(json_get(turn->view, K), 0)); json_int(json_at(turn->legal, 2)) == -3
        turn->seat == 1; json_int(json_get(json_get(game->hello, "rules"), "size")) == 5
        json_int(json_at(json_get(game->end, "places"), 0)) == 2""",
    "cpp": """turn.view[K][1].text() == K; turn.view[K][2].real() == -1.5e-7
        turn.view[K][0].source() == "null"; turn.view.keys()[3] == K; turn.legal[2].integer() == -3
        turn.seat == 1; game.hello["rules"]["size"].integer() == 5
        game.end["places"][0].integer() == 2""",
    "rust": """turn.view.member(K).items()[1].read::<String>() == K
        turn.view.get::<Vec<f64>>(K)[2] == -1.5e-7; turn.view.get::<Vec<Option<i64>>>(K)[0] == None
        turn.view.read::<std::collections::BTreeMap<String, i32>>().contains_key(K)
        turn.legal[2].read::<i32>() == -3; turn.seat == 1
        game.hello.member("rules").get::<i32>("size") == 5
        game.end.get::<Vec<u8>>("places")[0] == 2""",
    "java": """turn.view.get(K).get(1).text().equals(K); turn.view.get(K).get(2).real() == -1.5e-7
        turn.view.get(K).get(0).toString().equals("null"); turn.view.keys().get(3).equals(K)
        turn.legal.get(2).integer() == -3; turn.seat == 1
        game.hello.get("rules").get("size").integer() == 5
        game.end.get("places").get(0).integer() == 2""",
    "kotlin": """turn.view[K][1].text() == K; turn.view[K][2].real() == -1.5e-7
        turn.view[K][0].value == null; turn.view.members().keys.last() == K
        turn.legal[2].int() == -3; turn.seat == 1; game.hello["rules"]["size"].int() == 5
        game.end!!["places"][0].int() == 2""",
    "go": """turn.View.(map[string]any)[K].([]any)[1] == K; turn.Legal[2] == -3.0; turn.Seat == 1
        game.Hello["rules"].(map[string]any)["size"] == 5.0
        game.End["places"].([]any)[0] == 2.0""",
    "csharp": """turn.View.GetProperty(K)[1].GetString() == K; turn.Legal[2].GetInt32() == -3
        turn.Seat == 1; game.Hello.GetProperty("rules").GetProperty("size").GetInt32() == 5
        game.End?.GetProperty("places")[0].GetInt32() == 2""",
}
FACTS["typescript"] = FACTS["javascript"]


@pytest.mark.parametrize("language", EACH_TEMPLATE)
def test_a_starter_reads_any_json_and_its_dice_follow_the_seed(tmp_path, language):
    facts = re.split(
        r"[;\n]\s*", FACTS[language].replace("K", json.dumps(TEXT, ensure_ascii=False))
    )
    prints = [PRINT[language].format(f"({fact})", format="%d", cast="") for fact in facts]
    main = create_bot(tmp_path / "bot", language, generic=True)
    lines = main.read_text().split("\n")
    (at,) = (i for i, line in enumerate(lines) if re.search(r"(?i) choose\(.*turn.*[{:)]$", line))
    at += lines[at + 1].strip() == "{"
    lines[at + 1 : at + 1] = ["char text[99];"] * (language == "c") + prints
    main.write_text("\n".join(lines), encoding="utf-8")

    messages = [
        {"type": "hello", "id": 0, "game": "odd", "seats": 2, "rules": {"size": 5}},
        {"type": "end", "places": [2, 1]},
        {"type": "ping", "id": 0},
    ]
    for seed in (2**31 - 1, 5, 2**31 - 1):
        messages.append({"type": "start", "seat": 1, "seed": seed})
        turn = {"type": "turn", "id": 2_000_000, "seat": 1, "view": VIEW, "legal": LEGAL}
        messages += [turn] * 2 + [turn | {"view": VIEW | {"legal": ""}}] * 68
    sent = "".join(
        json.dumps(message, separators=",:", ensure_ascii=number % 2) + "\n"
        for number, message in enumerate(messages)
    )
    out, log = converse(built(main.parent), sent.encode())
    assert log.lower().replace("true", "1").split() == ["1"] * len(facts) * 210
    assert out.replace(" ", "").startswith('{"id":0}\n{"id":0}\n{"id":2000000,"move":')
    moves = [json.loads(line)["move"] for line in out.splitlines()[2:]]
    assert moves[:70] == moves[140:] != moves[70:140]
    assert set(moves) == set(range(len(LEGAL)))


@pytest.mark.parametrize("language", MAIN_FILES)
def test_an_untouched_starter_is_known(tmp_path, language):
    main = create_bot(tmp_path / "bot", language, generic=True)
    assert is_untouched_starter(main)
    main.write_text(main.read_text().replace("at random", "well"))
    assert not is_untouched_starter(main)


AWKWARD = f"""class Game:
    def __init__(self, rules, seed):
        self.seat, self.legal, self.made = 0, {LEGAL!r}, []

    def apply(self, index):
        self.made.append(index)
        self.seat = 1 - self.seat
        if len(self.made) == 6:
            self.legal, self.places = [], [[1, 2], [2, 1]][sum(self.made) % 2]

    def view(self, seat):
        return {VIEW | {"legal": VIEW["legal"][:9000], "deep": [[[{}]]]}!r}
"""


def follow(said, folder, **expected):
    """Runs the command that `arena new` printed."""
    return arena(*shlex.split(said.stdout.splitlines()[-1])[1:], cwd=folder, **expected)


@pytest.mark.parametrize("language", EACH_TEMPLATE)
def test_a_new_bot_passes_the_check_that_it_is_told_to_run(tmp_path, language):
    write(tmp_path / "odd one.py", AWKWARD)
    said = arena("new", "bot", "--lang", language, "--rules", "odd one.py", cwd=tmp_path)
    checked = follow(said, tmp_path)
    assert "is the starter bot, untouched" in checked.stdout + checked.stderr


@pytest.mark.parametrize(("files", "flag"), [({}, " --rules odd.py"), ({"bots": {}}, "")])
def test_new_takes_the_game_of_a_handout_or_an_event(tmp_path, files, flag):
    write(tmp_path, {"odd.py": AWKWARD, "arena.toml": 'rules = "odd.py"'} | files)
    path = "bots/mine" if files else "mine"
    said = arena("new", path, cwd=tmp_path)
    assert said.stdout.endswith(f"arena check {path}{flag}\n")
    follow(said, tmp_path)


@pytest.mark.parametrize(
    ("rules", "generic"), [("broken.py", True), ("openspiel:hex", True), ("standard", False)]
)
def test_new_picks_the_starter_without_running_the_game(tmp_path, rules, generic):
    write(tmp_path, {"broken.py": "1 / 0", "arena.toml": 'rules = "broken.py"'})
    said = arena("new", "bot", "--rules", rules, cwd=tmp_path)
    assert said.stdout.endswith(f"arena check bot --rules {rules}\n")
    assert ("GenericTurn" in (tmp_path / "bot/main.py").read_text()) == generic


@pytest.mark.parametrize(
    ("rules", "words"), [("absent.py", "There is no file absent.py"), ("nim", "such as nim.py")]
)
def test_new_refuses_a_game_that_is_not_there(tmp_path, rules, words):
    assert words in arena("new", "bot", "--rules", rules, cwd=tmp_path, status=2).stderr
    assert not (tmp_path / "bot").exists()


def test_the_palace_starter_is_told_why_it_cannot_play_another_game(tmp_path):
    write(tmp_path / "odd.py", AWKWARD)
    create_bot(tmp_path / "bot", "python")
    checked = arena("check", "bot", "--rules", "odd.py", cwd=tmp_path, status=1)
    assert "turn.phase is only for Palace, and this game is odd" in checked.stdout


def test_a_function_plays_another_game(tmp_path):
    seen = []

    def choose(turn, game):
        seen.append((game.hello.game, turn.view[TEXT], turn.legal))
        return (1, (), None)

    api.play([choose, "random"], rules=write(tmp_path / "odd.py", AWKWARD))
    assert seen == [("odd", VIEW[TEXT], LEGAL)] * 3


def test_the_doctor_does_not_run_the_game(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"broken.py": "1 / 0"}))
    assert Doctor(load_settings({"rules": "broken.py"})).python_packages() is not None
