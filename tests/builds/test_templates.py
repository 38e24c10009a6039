"""`arena new`, and every language in a real tournament."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from arena.palace.rules import make_rules
from arena.templates import MAIN_FILES, create_bot
from arena.workflows.doctor import sample_bot
from tests.submissions.handins import LANGUAGES, TOOLS, built, converse, marks_for, write
from tests.support import arena, exported, leaderboard, needs, tournament

ALL_TOOLS = TOOLS | {"ts": ("node", "tsc"), "cs": ("dotnet",), "kt": ("kotlinc", "java")}
NEEDS = {language: ALL_TOOLS[file.partition(".")[2]] for language, file in MAIN_FILES.items()}
EACH_TEMPLATE = [pytest.param(name, marks=marks_for(*tools)) for name, tools in NEEDS.items()]

# No value is a type's default, so a field that a template fails to read shows.
RULES = {
    name: True if isinstance(value, bool) else value or 9
    for name, value in make_rules(powers={7: "lower"}).to_dict().items()
}
PLAYERS = [{"hand_count": 4 + s, "face_up": [4, 9 + s], "face_down_count": 1 + s} for s in (0, 1)]
EVENTS = [
    {"action": "play", "seat": 1, "rank": 5, "count": 2, "from": "face_up"},
    {"action": "flip", "seat": 1, "rank": 15, "fits": True},
    {"action": "burn", "seat": 1, "cards": [4, 10]},
    {"action": "arrange", "seat": 1, "face_up": [2, 3, 14]},
]
HELLO = {"protocol": 1, "seats": 2, "rules": RULES, "move_time": 0.25, "game_time": 7.5}
START = {"seat": 1, "seed": 2**31 - 1, "round": 2, "scores": [3, 1], "first": 1, "hand": [3, 14]}
START |= {"players": PLAYERS}
END = {"places": [2, 1], "stalled": True, "scores": [6, 1], "last": True, "events": EVENTS[:1]}
TURN = {"phase": "later", "seat": 1, "hand": [7, 8], "players": PLAYERS, "pile": [6, 5]}
TURN |= {"need": {"min": 5, "max": 13, "count": 2}, "draw_count": 28, "direction": -1}
TURN |= {"descending": True, "quiet": 11, "events": EVENTS}
TURN["legal"] = [
    {"action": "flip", "index": 2},
    {"action": "arrange", "face_up": [9, 12, 14]},
    {"action": "play", "rank": 7, "count": 1},
    {"action": "play", "rank": 8, "count": 2},
]
NOVELTY = {"id": 99, "type": "turn", "text": 'é "]},\\', "deep": [[{"seat": [None, -1.5e3]}], {}]}

# How each language prints one value to its log.
PRINT = {
    "python": "    print({});",
    "javascript": "console.log({});",
    "c": 'fprintf(stderr, "{format}\\n", {cast}{});',
    "cpp": "std::cout << {} << std::endl;",
    "rust": 'eprintln!("{{}}", {});',
    "java": "System.out.println({});",
    "go": "println({});",
    "typescript": "console.log({});",
    "csharp": "Console.WriteLine({});",
    "kotlin": "println({})",
}


def leaves(value, path):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, key))
    else:
        yield path, value


def expression(language, path):
    """A path such as ("turn", "players", 1, "face_up", 0), in the language's own spelling."""
    text = "(*%s)" % path[0] if language == "c" else path[0]  # noqa: UP031
    for at, key in enumerate(path[1:], start=1):
        is_last = at == len(path) - 1
        if path[at - 1] == "powers":
            forms = {"cpp": ".at({})", "rust": "[&{}]", "java": ".get({})"}
        elif isinstance(key, int):
            forms = {"c": ".at[{}]"} if is_last else {"java": ".get({})"}
        else:
            camel = re.sub("_(.)", lambda match: match[1].upper(), key)
            forms = dict.fromkeys(("java", "kotlin"), f".{camel}")
            forms |= dict.fromkeys(("go", "csharp"), f".{camel[0].upper()}{camel[1:]}")
            forms.setdefault(
                language, ".source" if (language, key) == ("python", "from") else ".{}"
            )
            if key == "end":
                forms |= {"cpp": ".end.value()", "rust": ".end.as_ref().unwrap()"}
                forms["kotlin"] = ".end!!"
            if key == "game_time":
                forms["rust"] = ".game_time.unwrap()"
            if key == "seat" and isinstance(path[at - 1], int):
                forms["rust"] = ".seat.unwrap()"
        text += forms.get(language, "[{}]").format(key)
    return text


def as_number(text):
    try:
        return float({"true": 1, "false": 0}.get(str(text).lower(), text))
    except ValueError:
        return text


def with_novelties(value):
    """The same data, with an unknown field at the front of every object that may gain one."""
    if isinstance(value, list):
        return [with_novelties(item) for item in value]
    if not isinstance(value, dict):
        return value
    fixed = ("legal", "need", "powers")
    return {"new": NOVELTY} | {k: v if k in fixed else with_novelties(v) for k, v in value.items()}


@pytest.mark.parametrize("language", EACH_TEMPLATE)
def test_a_template_reads_every_field_and_ignores_the_unknown(tmp_path, language):
    game = {"hello": HELLO, "start": START, "end": END, "history": EVENTS}
    fields = [*leaves(TURN, ("turn",)), *leaves(game, ("game",))]
    prints = [
        PRINT[language].format(
            expression(language, path),
            format="%s" if isinstance(value, str) else "%.10g",
            cast="" if isinstance(value, str) else "(double)",
        )
        for path, value in fields
    ]
    main = create_bot(tmp_path / "bot", language)
    lines = main.read_text().split("\n")
    (at,) = (i for i, line in enumerate(lines) if re.search(r"(?i) choose\(.*turn.*[{:)]$", line))
    at += lines[at + 1].strip() == "{"
    main.write_text("\n".join([*lines[: at + 1], *prints, *lines[at + 1 :]]))

    unknown_event = {"action": "cheer", "seat": "all", "rank": {"x": 1}, "cards": "none"}
    messages = [
        {"type": "hello", "id": 0} | with_novelties(HELLO),
        {"type": "gossip", "hand": "x" * 300_000, "legal": 3, "more": NOVELTY},
        {"type": "end"} | with_novelties(END),
        {"type": "start"} | with_novelties(START),
        {"type": "ping", "id": 1},
        {"type": "turn", "id": 2}
        | with_novelties(TURN | {"events": [*EVENTS, *[unknown_event] * 2000]}),
    ]
    sent = "".join(json.dumps(m, separators=",:", ensure_ascii=False) + "\n" for m in messages)
    out, log = converse(built(tmp_path / "bot"), sent.encode())
    assert [*map(json.loads, out.splitlines())] == [{"id": 0}, {"id": 1}, {"id": 2, "move": 3}]
    assert [*map(as_number, log.split())] == [as_number(value) for _, value in fields]


OTHER_LANGUAGES = {"perl": "perl", "ruby": "ruby", "shell": "bash"}
OTHER_LANGUAGES |= {"haskell": "ghc", "lua": "lua", "php": "php"}
BROKEN = {
    "cut.zip": ("PK\x03\x04", "unreadable", "damaged"),
    "typo.c": ("int main() { return y; }", "build_failed", "undeclared"),
    "absent": ("#!/usr/bin/no-such-tool\n", "toolchain_missing", "no-such-tool"),
    "imports.py": ("import absent", "startup_failed", "No module named 'absent'"),
}


@pytest.mark.slow
@needs(*OTHER_LANGUAGES.values(), *{tool for tools in NEEDS.values() for tool in tools})
def test_every_language_plays_a_tournament_beside_broken_hand_ins(tmp_path):
    samples = {name: sample_bot(LANGUAGES[name], LANGUAGES) for name in OTHER_LANGUAGES}
    bots = write(tmp_path / "bots", samples | {k: v[0] for k, v in BROKEN.items()})
    for language in MAIN_FILES:
        create_bot(bots / language, language)
    shutil.copy(built(bots / "c").program.folder / "arena-bot", bots / "executable")
    rules = ["play_again=true", "jump_in=true", "top_card=beat", "castle_order=true", "lose_at=4"]
    tournament(tmp_path, "--seats=4", "--lineups=3", *(f"--rule={rule}" for rule in rules), deals=1)

    rows = {row["name"]: row for row in leaderboard(tmp_path)["bots"]}
    for file, (_, status, words) in BROKEN.items():
        row = rows.pop(file.partition(".")[0])
        assert (row["status"], words in row["reason"], "/tmp" in row["reason"]) == (
            status,
            True,
            False,
        )
    assert sorted(rows) == sorted([*MAIN_FILES, *OTHER_LANGUAGES, "executable"])
    assert all(row["status"] == "ok" and row["games"] > 0 for row in rows.values())
    assert not any(game["faults"] for game in exported(tmp_path))


@pytest.mark.parametrize("language", EACH_TEMPLATE)
def test_the_templates_play_alike(tmp_path, language):
    plays = [{"action": "play", "rank": rank, "count": 1} for rank in (2, 7, 8, 8, 9, 15)]
    turns = [("play", plays, 3), ("play", plays[:2], 0), ("arrange", TURN["legal"][1:2] * 3, 2)]
    hello = {name: value for name, value in HELLO.items() if name != "game_time"}
    hello["rules"] = RULES | {"powers": {"2": "reset", "7": "lower"}}
    messages = [{"type": "hello", "id": 0} | hello, {"type": "start"} | START]
    for number, (phase, legal, _) in enumerate(turns, start=1):
        messages.append({"type": "turn", "id": number} | TURN | {"phase": phase, "legal": legal})
    sent = "".join(json.dumps(message, separators=",:") + "\n" for message in messages)
    out, _ = converse(built(create_bot(tmp_path / "bot", language).parent), sent.encode())
    assert [json.loads(line)["move"] for line in out.splitlines()[1:]] == [t[2] for t in turns]


def test_the_python_template_takes_a_numpy_integer_as_a_move(tmp_path):
    main = create_bot(tmp_path / "bot", "python")
    main.write_text("import numpy, protocol\nprotocol.run(lambda *_: numpy.argmax([1, 5, 2]))")
    sent = json.dumps({"type": "turn", "id": 1} | TURN)
    done = subprocess.run([sys.executable, main], input=sent, capture_output=True, text=True)
    assert done.stdout == '{"id": 1, "move": 1}\n'


def test_new_makes_a_folder_and_says_what_to_do_next(tmp_path):
    said = arena("new", "club/my bot", "--lang", "C++", cwd=tmp_path).stdout
    assert "club/my bot/main.cpp" in said
    assert "arena check 'club/my bot'" in said
    assert (tmp_path / "club/my bot/main.cpp").is_file()


def test_new_fills_a_fresh_clone_but_overwrites_nothing(tmp_path):
    write(tmp_path, {".git/HEAD": "x"})
    arena("new", ".", cwd=tmp_path)
    write(tmp_path / "main.py", "mine")
    for path in (".", "main.py"):
        assert "already there" in arena("new", path, cwd=tmp_path, status=2).stderr
    assert (tmp_path / "main.py").read_text() == "mine"


def test_new_lists_the_languages_that_it_knows(tmp_path):
    refusal = arena("new", "bot", "--lang", "pyton", cwd=tmp_path, status=2).stderr
    assert "Did you mean python? Choose from: python, javascript, c, cpp, rust, java, go" in refusal
    assert not (tmp_path / "bot").exists()
