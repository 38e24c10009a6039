"""Projects as their own tools lay them out, and the causes that are named when one fails."""

import json
import os
import subprocess
import sys

import pytest

from arena.builds import load_languages
from arena.builds.causes import explain_start
from arena.builds.sources import main_class
from arena.limits import Limits
from tests.submissions.handins import LANGUAGES, SAYS_OK, built, converse, marks_for, says, write
from tests.support import needs

GO_MAIN = 'package main\nimport (\n\t"os"\n\tk "%s"\n)\nfunc main() { os.Stdout.WriteString(k.It) }'
GO_KIT = 'package kit\nconst It = "ok"'
JAVA_READS = """package org.x;
public class Bot { public static void main(String[] a) throws Exception {
    System.out.print((char) Bot.class.getResourceAsStream("/first.txt").read());
    System.out.print((char) Bot.class.getResourceAsStream("second.txt").read()); }}"""
POM = """<project><dependencies>
  <dependency><artifactId>junit</artifactId><scope>test</scope></dependency>
  <dependency><groupId>com.google</groupId><artifactId>gson</artifactId></dependency>
</dependencies></project>"""
USES_GSON = "import com.google.gson.Gson;\n" + SAYS_OK["java"]


def windows(text):
    """As PowerShell's > saves it."""
    return text.replace("\n", "\r\n").encode("utf-16")


def cases(table):
    return [
        pytest.param(*rest, id=name, marks=marks_for(*tools.split()))
        for name, (tools, *rest) in table.items()
    ]


PROJECTS = {
    "a library's headers": (
        "gcc",
        {
            "CMakeLists.txt": "",
            "src/main.c": "#include <kit/say.h>\nint main(void) { puts(WORD); }",
            "libs/kit/include/kit/say.h": '#include <stdio.h>\n#include "word.h"',
            "third_party/word/word.h": '#define WORD "ok"',
            "mocks/stdio.h": "#error The system's own comes first.",
        },
    ),
    "Maven's resources": (
        "javac",
        {
            "pom.xml": POM,
            "src/main/java/org/x/Bot.java": JAVA_READS,
            "src/main/resources/first.txt": "o",
            "src/main/java/org/x/second.txt": "k",
        },
    ),
    "Go by a relative path": ("go", {"MyBot.go": GO_MAIN % "./kit", "kit/kit.go": GO_KIT}),
    "Go without its go.mod": (
        "go",
        {"main.go": GO_MAIN % "example.com/me/bot/kit", "kit/kit.go": GO_KIT, "os/os.go": "no"},
    ),
    "a newer go.mod, further down": (
        "go",
        {
            "data.bin": "",
            "code/go.mod": "module pal\n\ngo 1.99.1\n\ntoolchain go1.99.2\n",
            "code/main.go": GO_MAIN % "pal/kit",
            "code/kit/kit.go": GO_KIT,
        },
    ),
    "TypeScript": (
        "tsc node",
        {
            "package.json": "{}",
            "vite.config.ts": "not ) TypeScript",
            "src/main.ts": windows(
                'import { Word, Kind } from "./lib"\nimport * as fs from "fs"\n'
                "const word: Word = fs.readFileSync(`${__dirname}/word.txt`, 'utf8')\n"
                "if (require.main === module) console.log(Kind.Low ? '' : word)"
            ),
            "src/lib/index.ts": 'export * from "./kind.js"\nexport type Word = string',
            "src/lib/kind.ts": "export enum Kind { Low }",
            "src/word.txt": "ok",
        },
    ),
    "TypeScript that awaits": (
        "tsc node",
        {"x.ts": 'import { it } from "./w"\nconsole.log(await it)', "w.ts": 'export let it = "ok"'},
    ),
    "a C# solution": (
        "dotnet",
        {
            "App/App.csproj": '<Project><ImplicitUsings>enable</ImplicitUsings><Using Include="Kit"'
            ' /><ProjectReference Include="..\\Kit\\Kit.csproj" /></Project>',
            "App/Program.cs": windows("Console.WriteLine(await Task.Run(Word.Get));\n"),
            "App/obj/Debug/Info.cs": "broken",
            "Kit/Kit.csproj": "<Project />",
            "Kit/Word.cs": "namespace Kit;\nclass Word { public static string? Get() => "
            'System.Text.Json.JsonSerializer.Deserialize<string>("\\"ok\\""); }',
            "Kit.Checks/Kit.Checks.csproj": "<Project />",
            "Kit.Checks/One.cs": "using Xunit;",
        },
    ),
    "Gradle's Kotlin with Java": (
        "kotlinc javac",
        {
            "build.gradle.kts": "",
            "src/main/kotlin/my-bot.kt": "package org.x\nfun main() = println(Word.get())",
            "src/main/java/org/x/Word.java": "package org.x; public class Word { public static "
            'char get() throws Exception { System.out.print("o"); '
            'return (char) Word.class.getResourceAsStream("/k.txt").read(); } }',
            "src/main/resources/k.txt": "k",
        },
    ),
    "Cabal's folders": (
        "ghc",
        {
            "app/Bot.hs": windows("module Bot where\nimport Kit.Word\nmain = putStrLn word\n"),
            "src/Kit/Word.hs": "module Kit.Word where\nimport qualified Data.Map as M\n"
            'word = M.findWithDefault "ok" () M.empty',
        },
    ),
    "Lua modules": (
        "lua",
        {"src/main.lua": 'print((require "kit.word"))', "src/kit/word.lua": 'return "ok"'},
    ),
    "PHP with extensions": (
        "php",
        {
            "main.php": '\ufeff<?php require "word.php"; echo ctype_alpha($word) ? $word : "";',
            "word.php": '\ufeff<?php $word = "ok";',
        },
    ),
}


@pytest.mark.parametrize("files", cases(PROJECTS))
def test_a_project_builds(tmp_path, files):
    assert says(write(tmp_path / "greedy", files)) == "ok"


@needs("gcc", "make")
@pytest.mark.parametrize("default", ["gnu89", "gnu2x"])
def test_the_c_standard_is_not_the_compilers_default(tmp_path, default):
    gcc = write(
        tmp_path / "gcc/bin/gcc", f'#!/bin/sh\nexec /usr/bin/gcc -std={default} "$@"', 0o755
    )
    languages = load_languages({"c": {"tool": str(gcc)}})
    source = '#include <stdio.h>\nint main(void) { printf("%ld", __STDC_VERSION__); }'
    assert says(write(tmp_path / "a.c", source), languages) == "201710"
    made = write(tmp_path / "made", {"a.c": source, "Makefile": "a:\n"})
    assert says(made, languages) == "201710"


@needs("gcc")
def test_old_c_and_c23_both_build(tmp_path):
    old = 'typedef int bool;\nmain() { puts("ok"); }'
    new = "#if __STDC_VERSION__ <= 201710\n#error\n#endif\n" + SAYS_OK["c"]
    assert [says(write(tmp_path / "a.c", source)) for source in (old, new)] == ["ok", "ok"]


@pytest.mark.slow
@needs("dotnet")
def test_csharp_gets_a_heap_that_fits_and_the_main_that_was_chosen(tmp_path):
    source = """namespace A { namespace B { record R(int X); class Bot { class Inner {}
        static void Main() => Console.Write(GC.GetGCMemoryInfo().TotalAvailableMemoryBytes >> 20);
        }}}"""
    other = "class Tool { static void Main() {} }"
    bot = built(write(tmp_path / "bot", {"Main.cs": source, "tools/Tool.cs": other}))
    assert converse(bot, limits=Limits(memory=200)) == ("120", "")


@pytest.mark.parametrize(
    ("path", "code", "name"),
    [
        ("bot.kt", "fun main() {}", "BotKt"),
        ("2 go.kt", "package a.b\nclass C\nfun main() {}", "a.b._2_goKt"),
        ("a.kt", '@file:JvmName("Run")\nfun main() {}', "Run"),
        ("a.kt", "object Bot { @JvmStatic fun main(a: Array<String>) {} }", "Bot"),
        ("a.kt", "class Bot { companion object { @JvmStatic fun main(a: X) {} } }", "Bot"),
        ("a.cs", "namespace A.B;\nclass C { static async Task<int> Main() {} }", "A.B.C"),
        ("a.cs", "Run();\nclass C {}", ""),
        ("a.hs", "module A.B where", "A.B"),
        ("a.hs", "main = pure ()", "Main"),
        ("a.java", "class A { static class B { void main() {} } }", "A$B"),
    ],
)
def test_the_class_with_main_is_named(path, code, name):
    assert main_class(path, code) == name


FAILURES = {
    "#include": (
        "gcc",
        {"main.c": '#include "lib/cards.h"\nint main() {}', "Lib/Cards.h": ""},
        "asks for lib/cards.h, but the name here is Lib/Cards.h",
    ),
    "import": ("", {"main.py": "import kit.cards", "kit/Cards.py": ""}, "here is kit/Cards.py"),
    "open": ("", {"main.py": "open('w.json')", "W.JSON": ""}, "here is W.JSON"),
    "require": ("node", {"main.js": 'require("./Cards")', "cards.js": ""}, "here is cards.js"),
    "ES import": ("node", {"main.mjs": 'import "./A.mjs"', "a.mjs": ""}, "here is a.mjs"),
    "Lua": ("lua", {"main.lua": 'require "Cards"', "cards.lua": ""}, "here is cards.lua"),
    "PHP": ("php", {"main.php": "<?php require 'A.php';", "a.php": ""}, "here is a.php"),
    "Ruby": ("ruby", {"main.rb": 'require_relative "A"', "a.rb": ""}, "here is a.rb"),
    "Perl": ("perl", {"main.pl": "use Cards;", "cards.pm": ""}, "here is cards.pm"),
    "Rust": ("rustc", {"main.rs": "mod cards;\nfn main() {}", "Cards.rs": ""}, "here is Cards.rs"),
    "Go": ("go", {"main.go": GO_MAIN % "./Kit", "kit/a.go": GO_KIT}, "here is kit."),
    "Haskell": ("ghc", {"Main.hs": "import Kit\nmain = it", "kit.hs": ""}, "here is kit.hs"),
    "pom.xml": ("javac", {"pom.xml": POM, "Bot.java": USES_GSON}, "pom.xml are ignored (gson)"),
    "Gradle": (
        "javac",
        {"build.gradle": "implementation 'com.google:gson:2.1'", "Bot.java": USES_GSON},
        "build.gradle are ignored (gson)",
    ),
    "npm": (
        "node",
        {"package.json": '{"dependencies": {"lodash": "4"}}', "main.js": 'require("lodash")'},
        "Hand in node_modules",
    ),
    "newer Go": (
        "go",
        {"go.mod": "module x\ngo 1.99.0", "main.go": "package main\nfunc main() { future() }"},
        "go.mod asks for Go 1.99, and this machine has the older 1.",
    ),
    "newer Rust": (
        "cargo",
        {
            "Cargo.toml": '[package]\nname = "x"\nversion = "0.1.0"\nrust-version = "1.999"',
            "src/main.rs": "fn main() {}",
        },
        "Rust 1.999",
    ),
    "newer jar": (
        "java",
        {"Bot.class": b"\xca\xfe\xba\xbe\0\0\0\x8f" + bytes(20), "bot.toml": 'run = "java Bot"'},
        "That needs Java 99",
    ),
    "newer .NET": (
        "dotnet",
        {"a.csproj": "<TargetFramework>net99.0</TargetFramework>", "Program.cs": "Future();"},
        "a.csproj asks for .NET 99",
    ),
    "TypeScript's syntax": ("tsc node", {"main.ts": "\nlet x = ;"}, "main.ts(2,9): error TS1109"),
}


def why_it_fails(path, languages=LANGUAGES):
    result = built(path, languages)
    if result.program is None:
        return result.reason
    return explain_start(result.program.without_paths(converse(result)[1]), result.program)


@pytest.mark.parametrize(("files", "words"), cases(FAILURES))
def test_the_real_cause_is_named(tmp_path, files, words):
    assert words in why_it_fails(write(tmp_path / "greedy", files))


def test_newer_python_syntax_is_named_unless_it_runs(tmp_path):
    reason = why_it_fails(write(tmp_path / "a.py", "type Hand = list[int]"))
    assert reason is None if sys.version_info >= (3, 12) else "needs Python 3.12" in reason


def test_an_ordinary_mistake_gets_no_invented_cause(tmp_path):
    files = {"main.py": "import kit.absent", "kit/__init__.py": "", "KIT.txt": ""}
    files["pyproject.toml"] = 'requires-python = ">=3.8"'
    assert why_it_fails(write(tmp_path / "bot", files)) is None


def test_python_is_warned_of_packages_that_nobody_chose_for_bots(tmp_path, monkeypatch):
    base = tmp_path / "base"
    subprocess.run([sys.executable, "-m", "venv", "--copies", "--without-pip", base], check=True)
    names = "one", "two", "three", "unused", "shadowed"
    write(next(base.glob("lib/*/site-packages")), {f"{name}.py": "" for name in names})
    files = {
        "main.py": "import json, one, shadowed, arena.bot\nfrom kit import helper\nprint('ok')",
        "kit/helper.py": "import importlib, one\nfrom two import *\n"
        "importlib.import_module('three')\ntry: import absent\nexcept ImportError: pass",
        "train.py": "import unused",
        "shadowed.py": "",
    }
    bot = write(tmp_path / "bot", files)
    chosen = built(bot, load_languages({"python": {"tool": str(base / "bin/python")}}))
    assert (converse(chosen)[0], chosen.warnings) == ("ok\n", ())

    monkeypatch.setattr(sys, "_base_executable", str(base / "bin/python"))
    monkeypatch.setenv("PATH", str(base), prepend=os.pathsep)  # so that it is looked for anew
    found = built(bot)
    assert converse(found)[0] == "ok\n"
    assert [warning.partition(", which")[0] for warning in found.warnings] == [
        "main.py:1 imports one",
        "kit/helper.py:2 imports two",
        "kit/helper.py:3 imports three",
    ]
    by_command = write(bot, {"bot.toml": 'run = "python3 -m main"'})
    assert built(by_command).warnings == found.warnings


@needs("node")
def test_modules_of_both_kinds_leave_package_json_alone(tmp_path):
    files = {"main.js": 'import "./a.js"', "a.js": "module.exports = 1", "package.json": "{}"}
    folder = built(write(tmp_path / "bot", files)).program.folder
    assert json.loads((folder / "package.json").read_text()) == {}
