"""`arena similar` against macros, code in data files, and copies from another folder."""

import json
import re

import pytest
from click.testing import CliRunner

from arena.classroom.similar_files import code_files
from arena.classroom.similar_macros import Preprocessor
from arena.classroom.similar_source import SourceComparison, SourceReader
from arena.cli.main import cli
from tests.classroom.test_similar import bots, own_code, pairs, similar  # noqa: F401
from tests.support import BOTS

C = (BOTS / "lowest.c").read_text()
PYTHON = own_code(1)


def expanded(text, **headers):
    files = {"bot.c": text} | {f"{name}.h": header for name, header in headers.items()}
    return Preprocessor(files, files.__getitem__).expand("bot.c")["bot.c"]


def share(*hand_ins):
    reader = SourceReader([])
    sources = [reader.read({p: text.encode() for p, text in files.items()}) for files in hand_ins]
    return SourceComparison(sources, [2]).shares[0, 1]


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("#define A B\n#define B int\nA x; 'A' \"A\" // A", "int x ; 'A' \"A\""),
        ("#define F(a, b) b + a\nF(g(1, 2), F(3, 4)) F", "4 + 3 + g ( 1 , 2 ) F"),
        ("#define F (a)\nF(1)", "( a ) ( 1 )"),
        ("#define J(a, b) a##b\nJ(whi, le) J(, x) J(y, )", "while x y"),
        ("#define S(a) #a\nS(id)", '"id"'),
        ("#define P(f, ...) p(f, __VA_ARGS__)\nP(1, 2, 3)", "p ( 1 , 2 , 3 )"),
        ("#define N() 1\n#define G N\nG()", "1"),
        ("#define A A B\n#define B A\nA", "A A"),
        ("#define A 1\nA\n#undef A\nA", "1 A"),
        ("  # def\\\nine A /* a\nb */ 1\nA", "1"),
        ("#define A 1\n#ifndef A\n#define A 2\n#endif\nA", "#ifndef A #endif 1"),
        ("#if 1\n#define A 1\n#else\n#define A 2\n#endif\nA", "#if 1 #else #endif 1"),
        ('#include "/etc/passwd"\n#include "bot.c"\n#\n#define\n#endif\nF("', '#endif F ( "'),
    ],
)
def test_macros_are_expanded_as_a_compiler_would(text, result):
    assert " ".join(expanded(text).split()) == result


def test_a_token_keeps_its_line():
    text = '#include "my.h"\n#define F(a) \\\n  (a)\n/*\n*/ A\nF(\nb)\nc'
    lines = expanded(text, my="\n#define A 1").split("\n")
    assert [line.strip() for line in lines] == ["", "", "", "", "1", "(", "b )", "c", ""]


def test_macros_hide_no_copy():
    words = {"NUM": r"\bint\b", "GIVE": r"\breturn\b", "DO": r"\{$", "BE": " = "}
    body = re.sub(r"(?m)\bif \((.*)\) \{$", r"WHEN(\1) {", C)
    for macro, pattern in words.items():
        body = re.sub(f"(?m){pattern}", f" {macro} ", body)
    macros = "#define NUM int\n#define GIVE return\n#define DO {\n#define BE =\n"
    macros += "#define WHEN(x) if (x)\n"
    for copy in (
        {"bot.c": macros + body},
        {"src/bot.c": '#include "my.h"\n' + body, "include/my.h": macros},
        {"bot.c": macros + '#include "weights.dat"\n', "weights.dat": body},
    ):
        assert share({"bot.c": C}, copy) > 0.95


@pytest.mark.parametrize(
    "bomb",
    [
        "".join(f"#define A{n} A{n + 1} A{n + 1}\n" for n in range(60)) + "A0",
        "#define J(a) a##a\n#define D(a) J(a)\n" + "D(" * 60 + "x" + ")" * 60,
        "#define F(a) a\n" + "F(" * 20_000,
        "".join(f"#define A{n} A{n + 1}\n" for n in range(8000)) + "A0",
    ],
    ids=["doubling", "pasting", "nesting", "chain"],
)
@pytest.mark.not_quick
def test_a_macro_bomb_is_named_and_its_file_compared_as_it_stands(bomb):
    found, unread = code_files({"bot.c": (C + bomb).encode()})
    assert unread == ["bot.c"]
    assert found["bot.c"].expanded.startswith(C)


@pytest.mark.parametrize("name", ["data.txt", "weights", "w.inc", "w.json", "w.cfg", "README.md"])
def test_code_in_a_data_file_is_compared(name):
    assert share({"bot.py": PYTHON}, {"bot.py": f"exec(open('{name}').read())", name: PYTHON}) == 1


def test_a_data_file_need_not_be_named():
    loader = "exec(Path(__file__).with_suffix('.txt').read_text())"
    assert share({"bot.py": PYTHON}, {"bot.py": loader, "bot.txt": PYTHON}) == 1


def test_data_and_documents_are_not_code():
    files = {
        "bot.py": "open('w.csv'), open('w.json'), open('notes.txt')",
        "w.csv": "rank,weight\n" + "3,0.5\n" * 99,
        "w.json": '{"note": "if f(x) else g(x)"}',
        "notes.txt": "If it is your turn, wait for a while (or not), and return a card.\n" * 9,
        "README.md": PYTHON,
    }
    assert list(code_files({path: text.encode() for path, text in files.items()})[0]) == ["bot.py"]


@pytest.fixture
def years(bots, lexing_once):  # noqa: F811
    seeds = {"bots": {"a": 1, "b": 2}, "old/bots": {"a": 1, "c": 3, "d": 3}, "older": {"a": 2}}
    for folder, names in seeds.items():
        (bots.parent / folder).mkdir(parents=True, exist_ok=True)
        for name, seed in names.items():
            (bots.parent / folder / f"{name}.py").write_text(own_code(seed))
    for name in ("sly", "tactician"):
        (bots.parent / "older" / f"{name}.py").write_bytes((BOTS / "tactician.py").read_bytes())
    (bots.parent / "old" / "arena.toml").touch()
    return bots.parent


def origins(found):
    return sorted((p["a"], p["b"], p["b_folder"], p["b_is_shipped"], p["source"]) for p in found)


@pytest.mark.not_quick
def test_other_folders_are_compared_only_with_this_one(years):
    flags = [word for one in ("old", "older", "old/bots", "bots") for word in ("--also", one)]
    expected = [("a", "a", "old/bots", False, 1), ("b", "a", "older", False, 1)]
    assert origins(pairs(*flags)) == expected
    assert "b and a (older)" in similar(*flags).stdout
    assert pairs() == []


@pytest.mark.not_quick
def test_other_folders_in_the_settings_are_relative_to_that_file(years, monkeypatch):
    (years / "arena.toml").write_text('also = ["older"]')
    monkeypatch.chdir(years / "older")
    done = CliRunner().invoke(cli, ["similar", "../bots", "--format", "json"])
    assert [(pair["a"], pair["b"]) for pair in json.loads(done.stdout)["pairs"]] == [("b", "a")]


@pytest.mark.not_quick
def test_what_most_of_another_class_had_is_ignored(years):
    for number in range(12):
        (years / "older" / f"s{number}.py").write_text(own_code(1) + own_code(number + 10))
    assert [pair["a"] for pair in pairs("--also", "older")] == ["b"]
