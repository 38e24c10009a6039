"""A student's own bot plays, although the handout's untouched starter was handed in with it."""

from dataclasses import replace

import pytest

from arena.builds.entry.starters import own_work
from arena.scheduling.prepare import start_bot
from arena.templates import MAIN_FILES, create_bot
from tests.builds.test_entry import BOT, BROKEN, C_ALONE, SERVE, conditions
from tests.submissions.handins import LANGUAGES, marks_for, read, write

TOOLS = {
    "javascript": "node",
    "c": "gcc",
    "cpp": "g++",
    "rust": "rustc",
    "java": "javac",
    "go": "go",
}
WITH_TOOLS = [
    "python",
    *(pytest.param(name, marks=marks_for(tool)) for name, tool in TOOLS.items()),
]
BORROWS = "import main, protocol\nprotocol.run(lambda turn, game: main.choose(turn, game))\n"


def handout(tmp_path, files=(), language="python"):
    pages = {"handout.md": "", "protocol.md": "", "arena.toml": "seats = 2"}
    create_bot(tmp_path / "a" / "starter", language)
    return write(tmp_path / "a", pages | dict(files))


def edit(main):
    main.write_text(main.read_text() + ("# mine\n" if main.suffix == ".py" else "// mine\n"))


def started(folder):
    bot = read(folder)
    tryout = start_bot(bot, LANGUAGES, conditions())
    # As on a cluster's worker, which is told the choice.
    again = start_bot(replace(bot, start=tryout.build.start), LANGUAGES, conditions())
    assert again.build.program == tryout.build.program
    return tryout.build.entry, tryout.answered


@pytest.mark.parametrize("starter", ["python", "java", "c"])
@pytest.mark.parametrize("language", MAIN_FILES)
def test_a_folder_of_ones_own_is_as_if_it_came_alone(tmp_path, language, starter):
    folder = handout(tmp_path, language=starter)
    edit(create_bot(folder / "work", language))
    own = own_work(read(folder), LANGUAGES)
    assert (own.folder, own.submission.version) == ("work/", read(folder / "work").version)


@pytest.mark.parametrize("language", WITH_TOOLS)
def test_an_edited_copy_beside_the_starters_main_file_plays(tmp_path, language):
    main = handout(tmp_path, language=language) / "starter" / MAIN_FILES[language]
    copy = main.with_stem("Clever")
    copy.write_text(main.read_text().replace("Main", "Clever"))
    edit(copy)
    assert started(tmp_path / "a") == (copy.name, True)


@pytest.mark.parametrize(
    ("files", "entry", "answers"),
    [
        ({"clever.py": BOT}, "clever.py", True),
        ({"deep/down/clever.py": BOT}, "deep/down/clever.py", True),
        ({"starter/clever.py": BORROWS}, "clever.py", True),
        ({"w/a.py": f"open('data.bin')\n{BOT}", "w/data.bin": ""}, "w/a.py", True),
        ({"w/a.py": BOT, "w/main.py": BOT, "w/bot.toml": 'run = ["./a.py"]'}, "w/a.py", True),
        pytest.param({"w/clever.c": C_ALONE}, "w/clever.c", True, marks=marks_for("gcc")),
        ({"clever.py": BROKEN}, "clever.py", False),
        ({"work/main.py": "def ("}, "work/main.py", False),
        ({"starter/clever.py": "import protocol\ndef choose(turn, game): ..."}, "clever.py", False),
        ({"w/a.py": BOT, "w/bot.toml": "run = ["}, None, False),
        # None of these is a bot.
        ({"starter/try_it.py": "from main import choose"}, "main.py", True),
        ({"plot.py": "import nothing", "tests/test_it.py": BOT}, "starter/main.py", True),
    ],
)
def test_what_plays_beside_an_untouched_starter(tmp_path, files, entry, answers):
    assert started(handout(tmp_path, files)) == (entry, answers)


def test_the_edited_one_of_two_starters_plays_and_either_if_none_is(tmp_path):
    create_bot(handout(tmp_path) / "mybot", "python")
    assert started(tmp_path / "a") == ("mybot/main.py", True)
    edit(tmp_path / "a/starter/main.py")
    assert started(tmp_path / "a") == ("starter/main.py", True)


GAME = """class Game:
    def __init__(self, rules, seed):
        self.seat, self.legal = 0, [1, 2]

    def apply(self, index):
        move = self.legal[index]
"""
LOOKS_AHEAD = "import nim, protocol\nprotocol.run(lambda turn: nim.Game({}, '').seat)\n"


@pytest.mark.parametrize("name", ["ann", "nim"])
@pytest.mark.parametrize(
    ("files", "entry", "answers"),
    [
        ({}, "starter/main.py", True),
        ({"starter/nim.py": GAME}, "starter/main.py", True),
        ({"starter/main.py": LOOKS_AHEAD}, "starter/main.py", True),
        ({"starter/main.py": LOOKS_AHEAD, "starter/nim.py": GAME}, "starter/main.py", True),
        ({"starter/main.py": "def ("}, "starter/main.py", False),
        ({"starter/mine.py": LOOKS_AHEAD, "starter/nim.py": GAME}, "starter/mine.py", True),
        ({"w/mine.py": f"import nim\n{BOT}", "w/nim.py": GAME}, "w/mine.py", True),
        ({"w/nim.py": GAME + BOT}, "w/nim.py", True),
        pytest.param({"w/clever.c": C_ALONE}, "w/clever.c", True, marks=marks_for("gcc")),
    ],
)
def test_the_games_file_is_never_taken_for_the_bot(tmp_path, name, files, entry, answers):
    create_bot(tmp_path / name / "starter", "python", generic=True)
    folder = write(tmp_path / name, {"arena.toml": 'rules = "nim.py"', "nim.py": GAME} | files)
    assert started(folder) == (entry, answers)


@pytest.mark.parametrize("generic", [False, True])
@pytest.mark.parametrize("name", ["main.py", "main (1).py"])
def test_the_python_starters_main_file_starts_alone(tmp_path, name, generic):
    main = create_bot(tmp_path / "starter", "python", generic)
    assert started(write(tmp_path / "a", {name: main.read_text()})) == (name, True)


def test_a_protocol_that_the_bot_brings_wins_wherever_it_lies(tmp_path):
    main = "import sys\nsys.path.append('lib')\nfrom protocol import serve\nserve()\n"
    files = {"main.py": main, "lib/protocol.py": SERVE}
    assert started(write(tmp_path / "a", files)) == ("main.py", True)


@pytest.mark.parametrize("beside", [[], ["protocol.py"], ["protocol.py", "main.py"]])
def test_a_program_that_was_saved_as_text_is_named(tmp_path, beside):
    starter = create_bot(tmp_path / "starter", "python").parent
    files = {name: (starter / name).read_text() for name in beside}
    bot = read(write(tmp_path / "a", files | {"main.py.txt": BOT}))
    built = start_bot(bot, LANGUAGES, conditions()).build
    said = built.warnings[0] if "main.py" in beside else built.reason
    assert said == "main.py.txt is not run, since its name ends in .txt. Rename it main.py."


def test_a_syntax_error_comes_with_no_word_of_the_helper(tmp_path):
    main = create_bot(tmp_path / "a", "python")
    main.write_text(main.read_text().replace("best = None", "best = = None"))
    built = start_bot(read(main.parent), LANGUAGES, conditions()).build
    assert built.reason.startswith("main.py:17: SyntaxError")
    assert built.warnings == ()
