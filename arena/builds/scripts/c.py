"""Compiles C by one standard, whatever the compiler's default: c.py COMPILER ARGUMENT..."""

import re
import signal
import subprocess
import sys

# GCC 14 and Clang 16 made errors of these warnings.
_WARNINGS = "implicit-function-declaration implicit-int int-conversion incompatible-pointer-types"


def lenience(compiler: str) -> list[str]:
    said = subprocess.run([compiler, "--version"], capture_output=True).stdout
    if b"clang" in said:
        return [f"-Wno-error={name}" for name in _WARNINGS.split()]
    version = re.search(rb"\) (\d+)\.", said)
    return ["-fpermissive"] if version and int(version[1]) >= 14 else []


def main(compiler: str, *arguments: str) -> int:
    flags = [*lenience(compiler), *arguments]
    # C17 accepts old code that C23 refuses, and C23 the `bool` and `nullptr` of new code.
    done = subprocess.run([compiler, "-std=gnu17", *flags], capture_output=True)
    if done.returncode > 0:
        newer = subprocess.run([compiler, "-std=gnu2x", *flags], capture_output=True)
        if newer.returncode <= 0 or newer.stderr.count(b"error: ") < done.stderr.count(b"error: "):
            done = newer
    sys.stderr.buffer.write(done.stdout + done.stderr)
    if done.returncode < 0:  # so that it is not taken for a mistake in the code
        sys.stderr.flush()
        signal.raise_signal(-done.returncode)
    return done.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
