"""`arena similar`: source alone, and play after a real grading stage."""

import io
import json
import keyword
import random
import re
import shutil
import tokenize
import zipfile

import pytest
from click.testing import CliRunner

from arena.classroom import similar_source
from arena.cli.main import cli
from arena.templates import MAIN_FILES, create_bot
from benchmarks.similar import made_up_code
from tests.support import BOTS, ROOT, SEED, add_python_bot, add_shipped, arena

pytestmark = [pytest.mark.not_quick, pytest.mark.usefixtures("lexing_once")]

TACTICIAN = (BOTS / "tactician.py").read_text()


def disguised(source):
    """With every name and number changed, other quotes, and no comment or docstring."""
    names, tokens = {}, []
    bare = re.sub(r'(?m)^ *""".*"""\n', "", source)
    for kind, text, *_ in tokenize.generate_tokens(io.StringIO(bare).readline):
        if kind == tokenize.NAME and not keyword.iskeyword(text):
            text = names.setdefault(text, f"x{len(names)}")
        changed = {tokenize.NUMBER: "7", tokenize.STRING: text.replace('"', "'")}
        if kind != tokenize.COMMENT:
            tokens.append((kind, changed.get(kind, text)))
    return tokenize.untokenize(tokens)


def hidden(source):
    """Plays alike, and has no line in common."""
    return f"exec(bytes.fromhex({source.encode().hex()!r}))\n"


def own_code(seed, language="python"):
    return made_up_code(language, random.Random(seed), lines=50)


@pytest.fixture
def bots(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bots").mkdir()
    return tmp_path / "bots"


def similar(*flags):
    done = CliRunner().invoke(cli, ["similar", "bots", *flags], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def pairs(*flags):
    return json.loads(similar("--format", "json", *flags).stdout)["pairs"]


def names(found):
    return [(pair["a"], pair["b"]) for pair in found]


def test_a_disguised_copy_of_a_shipped_bot_is_found_even_when_padded(bots):
    (bots / "sly.py").write_text(disguised(TACTICIAN) + own_code(1))
    (bots / "honest.py").write_text(own_code(2))
    (pair,) = pairs()
    assert (pair["a"], pair["b"], pair["b_is_shipped"]) == ("sly", "tactician", True)
    assert (pair["source"] > 0.95, pair["play"]) == (True, None)


def test_starters_and_the_folders_shipped_bots_make_no_pairs(bots):
    add_shipped(bots.parent, "tactician.py", "rank_order.py", "random.py", "lowest.c")
    for language in MAIN_FILES:
        for student in "ab":
            main = create_bot(bots / f"{student}_{language}", language)
            main.write_text(main.read_text().replace("== ", "!= ", 1))  # the same small edit
        create_bot(bots / f"untouched_{language}", language)
    example = re.search(
        r"```python\n(.*?)```", (ROOT / "protocol.md").read_text("utf-8"), re.DOTALL
    )
    for student in "ab":
        (bots / f"{student}_example.py").write_text(example[1])
    assert pairs() == []
    assert "No two bots are much alike." in similar().stdout


@pytest.mark.parametrize("language", ["python", "java", "cpp", "javascript", "go", "rust", "c"])
def test_only_the_code_added_to_a_starter_is_matched(bots, language):
    for name, seed in ("ann", 1), ("bob", 1), ("cat", 2):
        main = create_bot(bots / name, language)
        starter = main.read_text()
        main.write_text(starter + own_code(seed, language))
    (pair,) = pairs()
    assert (pair["a"], pair["b"], pair["source"]) == ("ann", "bob", 1.0)
    assert {match["a"]["path"] for match in pair["matches"]} == {main.name}
    assert min(match["a"]["first"] for match in pair["matches"]) > starter.count("\n") - 5


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it_is_the_same_code(bots, encoding):
    text = "# Zoë\n" + own_code(1)
    (bots / "ann.py").write_text(text, encoding="utf-8")
    with zipfile.ZipFile(bots / "bob.zip", "w") as archive:
        archive.writestr("My Bot/MAIN.PY", text.replace("\n", "\r\n").encode(encoding))
    (pair,) = pairs()
    (match,) = pair["matches"]
    assert (pair["source"], match["a"]["last"]) == (1.0, match["b"]["last"])


def test_the_matching_lines_are_shown_as_text(bots):
    (bots / "ann.py").write_text(
        "\n" * 40 + "note = 1  # \x1b[2J[red]\u202e" + own_code(1), "utf-8"
    )
    (bots / "bob.py").write_text("memo = 2" + own_code(1))
    shown = similar().stdout
    assert re.search(r"41  note = 1  # \\x1b\[2J\[red\]\\u202e +\| +1  memo = 2", shown)
    assert "helper9" not in shown
    assert "helper9" in similar("--bot", "ANN").stdout


def test_code_that_was_handed_out_is_ignored(bots):
    (bots.parent / "given.py").write_text(own_code("given"))
    for number in range(3):
        (bots / f"s{number}.py").write_text(own_code("given") + own_code(number))
    assert len(pairs()) == 3
    assert set(names(pairs("--bot", "s2"))) == {("s0", "s2"), ("s1", "s2")}
    assert json.loads(similar("--limit", "1", "--format", "json").stdout)["left_out"] == 2
    assert pairs("--ignore", "given.py") == []


def test_what_most_of_a_class_has_is_ignored_unless_it_is_a_shipped_bots(bots):
    for number in range(12):
        (bots / f"s{number}.py").write_text(own_code("lecture") + own_code(number))
    assert pairs() == []
    for number in range(12):
        (bots / f"s{number}.py").write_text(TACTICIAN + own_code(number))
    assert sum(pair["b"] == "tactician" for pair in pairs()) == 12


def test_what_cannot_be_compared_is_named_and_stops_nothing(bots, monkeypatch):
    (bots / "broken.zip").write_bytes(b"no archive")
    (bots / "empty.py").write_text("")
    (bots / "huge.py").write_text("x = 1\n" * 40_000)
    (bots / "sly.py").write_text(TACTICIAN)
    done = similar()
    assert "broken has no source to compare" in done.stderr
    assert "in huge: huge.py" in done.stderr
    assert "sly and tactician (shipped)" in done.stdout
    monkeypatch.setattr(similar_source, "MOST_BOT_SECONDS", -1)
    assert "too slow to compare, in sly" in similar().stderr


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    bots = folder / "bots"
    add_python_bot(folder, "first")
    (bots / "first_too.py").write_text(hidden((bots / "first.py").read_text()))
    own = (BOTS / "rank_order.py").read_text().replace("min((play", "max((play")
    (bots / "ann.py").write_text(hidden(own))
    (bots / "bob.py").write_text(hidden(own + "\n"))
    (bots / "sly.py").write_text(hidden(TACTICIAN))
    for name in ("crash", "crash_too"):
        (bots / f"{name}.py").write_text(
            hidden(add_python_bot(folder, name, "if 'legal' in message: sys.exit()").read_text())
        )
    for name in ("idle", "idle_too"):
        create_bot(bots / name, "python")
    arena("grade", "bots", "--deals", 6, "--seed", SEED, cwd=folder)
    arena("exclude", "ann", "--reason", "Handed in twice.", cwd=folder)
    return folder


def test_play_finds_the_copies_that_source_cannot(graded, monkeypatch):
    monkeypatch.chdir(graded)
    monkeypatch.setattr("arena.workflows.similar._SHIPPED_DEALS", 6)  # as many as were graded
    found = json.loads(similar("--format", "json").stdout)
    telling = [pair for pair in found["pairs"] if not pair["note"]]
    assert set(names(telling)) == {("ann", "bob"), ("sly", "tactician")}
    assert {(pair["play"], pair["games"], pair["source"] or 0) for pair in telling} == {(1, 12, 0)}
    assert found["pairs"][:2] == telling
    assert found["simple_play"] == {
        "take move 0": ["first", "first_too"],
        "play as the starter does": ["idle", "idle_too"],
    }
    assert not {"idle", "crash"} & {pair["a"] for pair in found["pairs"]}


def test_a_bot_that_changed_after_grading_has_no_play(graded, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(graded, tmp_path, dirs_exist_ok=True))
    monkeypatch.setattr("arena.workflows.similar._SHIPPED_DEALS", 1)
    (tmp_path / "bots" / "bob.py").write_text(own_code(1))
    done = similar()
    assert "play is not compared: bob" in done.stderr
    assert "bob" not in done.stdout
    assert "take move 0, so playing alike means little: first, first_too" in done.stdout


def test_a_zero_byte_in_a_comment_hides_nothing(bots):
    (bots / "sly.c").write_bytes(b"/* \0 */" + (BOTS / "lowest.c").read_bytes())
    assert names(pairs()) == [("sly", "lowest")]


def test_only_a_hand_in_is_warned_of_for_its_size(bots):
    (bots / "ann.py").write_text(own_code(1))
    (bots / "bo.py").write_text("x = 1\n" * 40_000)
    assert re.findall(r"too slow to compare, in (\w+)", similar().output) == ["bo"]


NIM = """class Game:
    def __init__(self, rules, seed):
        self.seat, self.stones, self.legal = 0, 21, [1, 2, 3]

    def apply(self, index):
        self.stones -= self.legal[index]
        self.places, self.seat = [1 + self.seat, 2 - self.seat], 1 - self.seat
        self.legal = [1, 2, 3][: self.stones]

    def view(self, seat):
        return self.stones
"""


def test_the_starters_and_the_file_of_another_game_make_no_pairs(bots):
    game = "1 / 0\n" + NIM + own_code("game")  # which is never run
    (bots.parent / "nim.py").write_text(game)
    for language in MAIN_FILES:
        for student in "ab":
            create_bot(bots / f"{student}_{language}", language, generic=True)
    for name in ("a_c", "b_go"):
        (bots / name / "copy.py").write_text(game)
    assert names(pairs()) == [("a_c", "b_go")]
    assert pairs("--rules", "nim.py") == []
    (bots.parent / "arena.toml").write_text('rules = "nim.py"')
    (bots / "sly.py").write_text(TACTICIAN)
    assert pairs() == []


def test_in_another_game_play_alone_lists_no_pair(bots):
    (bots.parent / "nim.py").write_text(NIM)
    for name, seed in ("ann", 1), ("bob", 1), ("cat", 2):
        main = create_bot(bots / name, "python", generic=True)
        perfect = main.read_text().replace(
            "turn.rng.randrange(len(turn.legal))", "max(turn.view % 4 - 1, 0)"
        )
        main.write_text(perfect)
        (bots / name / "more.py").write_text(own_code(seed))
    arena("grade", "bots", "--rules", "nim.py", "--deals", 6, "--seed", SEED, cwd=bots.parent)
    (pair,) = pairs("--rules", "nim.py")
    assert (pair["a"], pair["b"], pair["play"], pair["games"]) == ("ann", "bob", 1, 12)
    assert "good bots may all play this game alike" in similar("--rules", "nim.py").stdout
    assert "a copy of nim.py counts as a bot's own code" in similar().stderr
