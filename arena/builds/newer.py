"""Recognises source that is written for a newer toolchain than this machine has."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from arena.builds.launch import Launch
from arena.builds.toolchains import version_line
from arena.submissions.commands import Command

_TITLES = {
    "c": "GCC",
    "cpp": "GCC",
    "csharp": ".NET",
    "haskell": "GHC",
    "javascript": "Node.js",
    "php": "PHP",
}
_SAME_TOOL = {"cargo": "rust", "go_module": "go", "jar": "java"}
_CLASS_FILE_OFFSET = 44  # class files of version 61 are Java 17's
# What a failure may say, by language and by the version that it takes. Compilers quote the line
# that they refuse. "" is for a message that names the version itself, and "next" for one that
# does not say.
_SIGNS = {
    "c": {"13": r"error: [^\n]*\b(?:nullptr|constexpr)\b", "15": r"directive #embed"},
    "cpp": {
        "10": r"\b(?:ranges|concepts|span|numbers|compare): No such file",
        "13": r"\b(?:format|stdfloat): No such file",
        "14": r"\b(?:print|generator): No such file",
        "15": r"\bflat_(?:map|set): No such file",
    },
    "csharp": {
        "": r"Framework: 'Microsoft\.NETCore\.App', version '(\d+)",
        "next": r"error CS(?:8652|1705)|is not available in C#",
    },
    "go": {
        "1.21": r"undefined: (?:min|max|clear)\b|package (?:slices|maps|cmp|log/slog) is not in",
        "1.22": r"package math/rand/v2 is not in|cannot range over .*\bint\b",
        "1.23": r"package (?:iter|unique) is not in",
    },
    "haskell": {"9.2": r"GHC2021|OverloadedRecordDot", "9.10": r"GHC2024"},
    "java": {
        "": r"class file (?:has wrong )?version (\d{2,3})",
        "9": r"symbol: +method of\(",
        "10": r"symbol: +class var\b",
        "11": r"symbol: +method (?:isBlank|strip|repeat|readString)\(",
        "14": r"\bcase [^\n:]{1,80}->",
        "15": r'"""',
        "16": r"\brecord \w+\(|symbol: +method toList\(|\binstanceof \w+ \w",
        "21": r"symbol: +method (?:getFirst|getLast|removeFirst|removeLast|reversed|clamp)\(",
        "25": r"symbol: +variable IO\b|(?m:^(?:static )?void main\()",
        "next": r"(?:is|are) a preview feature|not supported in -source",
    },
    "javascript": {
        "20": r"\.(?:toSorted|toReversed|toSpliced) is not a function",
        "21": r"\.groupBy is not a function",
        "22": r"\.(?:withResolvers|union|intersection|difference) is not a function",
    },
    "kotlin": {
        "1.4": r"reference:? '?(?:sumOf|m(?:in|ax)(?:By|Of)?OrNull|ArrayDeque|removeLast)\b",
        "1.6": r"reference:? '?(?:readln|readlnOrNull|lowercase|uppercase|buildList)\b",
        "1.9": r"reference:? '?entries\b|\.\.<|\bdata object\b",
        "next": r"compiled with an incompatible version of Kotlin|is only available since",
    },
    "php": {
        "8.3": r"undefined function json_validate\(",
        "8.4": r"undefined function array_(?:find|any|all)\(",
    },
    "python": {
        "3.10": r"(?m)^ +match .*:\n.*\nSyntaxError|for \|: 'type' and",
        "3.11": r"cannot import name '(?:Self|StrEnum)'|No module named 'tomllib'",
        "3.12": r"(?m)^ +(?:type \w+.*=|(?:def|class) \w+\[).*\n.*\nSyntaxError"
        r"|SyntaxError: f-string(?:: unmatched|: expecting '}'| expression part cannot)"
        r"|(?:import name|attribute) '(?:batched|override|sumprod)'",
    },
    "rust": {
        "": r"requires rustc (1\.\d+)",
        "1.78": r"lock file version .?4",
        "1.85": r"feature `edition2024` is required|older than the `2024` edition",
        "next": r"error\[E0658\]",
    },
}
# Where a project says which version it is for.
_DECLARED = {
    "csharp": r"<TargetFramework>net(\d+)\.",
    "java": r"(?:<maven\.compiler\.(?:release|source)>|<java\.version>|<release>"
    r"|JavaLanguageVersion\.of\(|JavaVersion\.VERSION_|jvmToolchain\()(\d\d)",
    "javascript": r'"node"\s*:\s*"[>=^ ]*(\d+)',
    "kotlin": r'kotlin(?:\("jvm"\)|\.jvm.\)?) version .(\d+\.\d+)|<kotlin\.version>(\d+\.\d+)',
    "python": r'requires-python\s*=\s*"[>=~ ]*(3\.\d+)',
    "rust": r'rust-version\s*=\s*"(1\.\d+)',
}
_ADVICE = "Write it for that version, or ask the organiser for a newer one."


def needs_newer(output: str, projects: Mapping[str, str], launch: Launch) -> Iterator[str]:
    """Goes by a failure's `output`, and by the text of project files such as pom.xml."""
    for name, command in launch.versions:
        name = _SAME_TOOL.get(name, name)
        title = _TITLES.get(name, name.capitalize())
        for wanted, asker in _wishes(name, output, projects):
            has = _installed(name, command)
            if not has or (wanted != "next" and _numbers(has) >= _numbers(wanted)):
                continue
            if asker:
                yield (
                    f"{asker} asks for {title} {wanted}, and this machine has the older {has}. "
                    f"If the code works on yours, that is the cause. {_ADVICE}"
                )
            elif wanted == "next":
                yield f"That may need a newer {title} than this machine's {has}. {_ADVICE}"
            else:
                yield f"That needs {title} {wanted}; this machine has the older {has}. {_ADVICE}"


def _wishes(name: str, output: str, projects: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each version that seems to be needed, with the project file that says so, if one does."""
    for wanted, sign in _SIGNS.get(name, {}).items():
        if found := re.search(sign, output):
            is_class_file = name == "java" and not wanted
            yield (
                str(int(found[1]) - _CLASS_FILE_OFFSET) if is_class_file else wanted or found[1],
                "",
            )
    if name == "go" and (lowered := re.search(r"go\.mod asks for Go (1\.\d{1,4})", output)):
        yield lowered[1], "go.mod"
    for path, text in projects.items():
        if name in _DECLARED and (found := re.search(_DECLARED[name], text)):
            yield found[found.lastindex or 0], path


@cache
def _installed(name: str, command: Command) -> str | None:
    said = version_line(command) or ""
    version = re.search(r"\d+(?:\.\d+)+|\d+$", re.sub(r"\(.*?\)", "", said))
    if version is None or "clang" in said:  # whose numbers are not GCC's
        return None
    return version[0].removeprefix("1.") if name == "java" else version[0]


def _numbers(version: str) -> list[int]:
    return [int(number[:9]) for number in version.split(".")]
