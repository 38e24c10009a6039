"""Kotlin, and any Java beside it: kotlin.py KOTLINC JAVA CLASSPATH SOURCE... -- FLAG..."""

import os
import re
import subprocess
import sys

from arena.builds.languages._shared import become, package_prefix, scopes_of_main

_JAR = "arena-bot.jar"
_MAIN = r"\bfun\s+main\s*\("

KOTLIN = {
    "aliases": ["kt"],
    "suffixes": [".kt"],
    "companions": [".java"],
    "tool": "kotlinc",
    "commands": ["kotlinc"],
    "needs": ["java"],
    "readable": ["{root}/build.txt"],
    "main": _MAIN,
    "build": "{python} {scripts}/kotlin.py {tool} {java} {classpath} {all_sources} -- {options}",
    "run": "{java} {java_options} -cp " + _JAR + os.pathsep + "{classpath} {main_class}",
    "version": "/usr/bin/env CONDA_PREFIX={root} {tool} -version",
    "on_windows": {"version": "{tool} -version"},
    "env": {
        "CONDA_PREFIX": "{root}",  # conda's kotlinc finds itself by it
        "JAVACMD": "{java}",
        "JAVA_OPTS": "-Xmx1g -XX:+UseSerialGC -XX:-UsePerfData -XX:-PrintWarnings "
        "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=$TMPDIR",
    },
    "remedy": "Install Kotlin's compiler (conda: kotlin; Debian, which has only 1.3: "
    "apt install kotlin)",
    "projects": [
        {"file": r"pom\.xml", "version": r"<kotlin\.version>(\d+\.\d+)"},
        {"file": r"build\.gradle.*", "version": r'kotlin(?:\("|\.)jvm.\)? version .(\d+\.\d+)'},
    ],
    "no_library": "[Uu]nresolved reference",
    "newer": {
        "1.4": r"reference:? '?(?:sumOf|m(?:in|ax)(?:By|Of)?OrNull|ArrayDeque|removeLast)\b",
        "1.6": r"reference:? '?(?:readln|readlnOrNull|lowercase|uppercase|buildList)\b",
        "1.9": r"reference:? '?entries\b|\.\.<|\bdata object\b",
        "next": "compiled with an incompatible version of Kotlin|is only available since",
    },
}
TABLES = {"kotlin": KOTLIN}


def main_class(path: str, text: str) -> str:
    # A companion object has no name, and its @JvmStatic main belongs to the class.
    name = "$".join(filter(None, scopes_of_main(text, "class|object", _MAIN)))
    return package_prefix(text) + (name or _file_class(path, text))


def _file_class(path: str, text: str) -> str:
    if named := re.search(r'@file:\s*JvmName\("([^"]+)"\)', text):
        return named[1]
    name = re.sub(r"\W", "_", os.path.splitext(os.path.basename(path))[0])
    name = f"_{name}" if name[0].isdigit() else name
    return f"{name[0].upper() if name[0].isascii() else name[0]}{name[1:]}Kt"


def main(kotlinc: str, java: str, classpath: str, *rest: str) -> None:
    sources, flags = rest[: rest.index("--")], rest[rest.index("--") + 1 :]
    command = [kotlinc, *flags, "-include-runtime", "-cp", classpath, "-d", _JAR, *sources]
    # kotlinc only reads the Java files. They may call Kotlin, so javac comes second.
    if in_java := [path for path in sources if path.endswith(".java")]:
        if status := subprocess.call(command):
            sys.exit(status)
        javac = os.path.join(os.path.dirname(java), "javac")
        command = [javac, "-J-XX:-UsePerfData", "-encoding", "UTF-8", "-proc:none", "-d", "."]
        command += ["-cp", _JAR + os.pathsep + classpath, *in_java]
    become(command)


if __name__ == "__main__":
    main(*sys.argv[1:])
