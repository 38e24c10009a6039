"""Compiles Kotlin, and any Java beside it: kotlin.py KOTLINC JAVA CLASSPATH SOURCE... -- FLAG..."""

import os
import subprocess
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.builds.scripts.handover import become
else:
    from handover import become

_JAR = "arena-bot.jar"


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
