"""An author's commands give on Windows and macOS what they give on Linux."""

import json
import shutil

from tests.portable import scenarios
from tests.submissions.test_upload import ACCEPTED, QUEUED, server  # noqa: F401
from tests.support import BOTS, arena

SEED = "séance * at 100%% ~ long enough"  # with all that a Windows shell or code page could change
OFF = ["--sandbox", "off"]
# It needs its data file, and writes as a Windows program does.
HELPER = """
import pathlib
LAST = pathlib.Path(__file__).with_name("Données.txt").read_text() == "dernière"
"""
MAIN = """
import json, os, sys
from parts.helper import LAST
for message in map(json.loads, sys.stdin):
    print("pensée", file=sys.stderr)
    if "id" in message:
        move = len(message.get("legal", [0])) - 1 if LAST else -1
        os.write(1, b'{"id": %d, "move": %d}\\r\\n' % (message["id"], move))
"""


def write_bot(folder):
    files = {"main.py": MAIN, "parts/helper.py": HELPER, "parts/Données.txt": "dernière"}
    for name, text in (files | {"Zebra.txt": "", "parts.txt": "\x1a"}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="\r\n")


def succeeded(system, *lines):
    outcomes = system.call(scenarios.commands, lines)
    assert [status for status, *_ in outcomes] == [0] * len(lines), outcomes
    return [output for _, output, _ in outcomes]


def test_a_seed_gives_the_same_games_and_hashes(system, tmp_path, monkeypatch):
    linux, other = tmp_path / "linux", system.folder
    for folder in (linux, other):
        write_bot(folder / "bots" / "mön bot")
        shutil.copy(BOTS / "random.py", folder / "bots" / "Äpfel.py")
    shutil.copy(other / "arena.toml", linux)
    tournament = ["tournament", "bots", "--deals", 1, "--seed", SEED, "--jobs", 1, *OFF]
    arena(*tournament, cwd=linux)
    assert "mön bot".encode() in system.run("-m", "arena", *tournament)
    games = arena("export", cwd=linux).stdout
    assert system.run("-m", "arena", "export") == games.encode()
    assert arena("export", cwd=other).stdout == games
    assert [len(json.loads(game)["faults"]) for game in games.splitlines()] == [0, 0]

    game = json.loads(games.splitlines()[0])["id"]
    alike = [["replay", game], ["games"], ["rules", "--sheet"], ["games", "--format", "json"]]
    others = [["leaderboard"], ["history"], ["verify"], ["publish", "sïte"], ["publish", "sïte"]]
    told = succeeded(system, *alike, *others)
    monkeypatch.chdir(linux)
    assert told[: len(alike)] == [output for _, output, _ in scenarios.commands(alike)]
    scenarios.commands([["publish", "sïte"]])
    pages = [{p.relative_to(top) for p in top.glob("sïte/**/*")} for top in (linux, other)]
    assert pages[0] == pages[1] > set()

    from_python = system.call(scenarios.python_api, SEED)
    assert from_python == json.loads(json.dumps(scenarios.python_api(SEED)))


def test_an_author_works_with_their_own_default(system, server):  # noqa: F811
    server.answers = [QUEUED, ACCEPTED]
    bot, quick = "mön bot", ["--seed", SEED, "--max-games", "2", "--jobs", "1"]
    refused = {
        "check": ["check", bot],
        "compare": ["compare", bot, "random"],
        "play": ["play", "random"],
    }
    still_refused = {
        "flag": ["check", bot, "--sandbox", "auto"],
        "tournament": ["tournament", "bots"],
        "grade": ["grade", "bots"],
        "submit": ["submit", bot, "--to", "bots"],
    }
    working = {
        "checked": ["check", bot, "--games", "1", "--log"],
        "compared": ["compare", f'LEVEL=2 "{bot}" --fast', bot, *quick, "--keep", "kept"],
        "uploaded": ["submit", bot, "--to", server.url, "--token", "secret"],
    }
    lines = {
        "new": ["new", bot],
        "second": ["new", "bots/second"],
        "third": ["new", "bots/third"],
        **refused,
        "config": ["config", *OFF],
        **still_refused,
        **working,
        "serve": ["serve", "server"],
    }
    if system.is_windows:  # on Linux it would build a bot in each of many languages
        lines["doctor"] = ["doctor"]
    done = dict(zip(lines, system.call(scenarios.commands, [*lines.values()]), strict=True))
    for name in refused | still_refused:
        status, _, said = done[name]
        assert (status, "pass --sandbox off" in said) == (1, True), done[name]
    for name in ("new", "config", *working):
        assert done[name][0] == 0, done[name]
    quote = '"' if system.is_windows else "'"
    assert f"arena check {quote}{bot}{quote}" in done["new"][1]
    assert "the sandbox is off" in done["checked"][2]
    assert "Accepted" in done["uploaded"][1]
    assert "`arena serve` runs other people's bots" in done["serve"][2]
    assert not (system.folder / "server").exists()
    if system.is_windows:
        status, output, _ = done["doctor"]
        assert (status, "Sandbox: none on Windows" in output) == (1, True)
        assert ["ok", "python"] in [line.split()[:2] for line in output.splitlines()]


def test_a_person_plays_through_a_pipe(system):
    play = ["play", "random", "--seed", SEED, *OFF]
    typed = "help\r\npickup\r\nquit\r\n"
    on_linux = arena(*play, input=typed).stdout
    assert system.run("-m", "arena", *play, input=typed.encode()).decode() == on_linux
