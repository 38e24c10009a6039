"""C, by one standard whatever the compiler's default: c.py COMPILER ARGUMENT..."""

import re
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence

C = {
    "title": "GCC",
    "suffixes": [".c"],
    "tool": ["gcc", "cc", "clang"],
    "commands": ["gcc", "cc"],
    "main": r"\bmain\s*\(",
    "options": "-O2 -pthread -idirafter . -idirafter include",
    "build": "{python} {scripts}/c.py {tool} {options} {includes} -o {output} {sources} -lm",
    "run": "{output}",
    "env": {"CCACHE_DISABLE": "1"},
    "script_env": {"CC": "{tool}", "CFLAGS": "-O2"},
    "remedy": "Install a C compiler (Debian: apt install gcc)",
    "absent": [r"fatal error: '?([^\s:']+)'?(?:: No such file| file not found)"],
    "newer": {"13": r"error: [^\n]*\b(?:nullptr|constexpr)\b", "15": "directive #embed"},
}
TABLES = {"c": C}

_INCLUDE = r'#[ \t]*include[ \t]*[<"]([^">\n]{1,200})[">]'
_C_FILES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".inl", ".tpp")
_MAX_INCLUDE_FOLDERS = 100
# GCC 14 and Clang 16 made errors of these warnings.
_WARNINGS = "implicit-function-declaration implicit-int int-conversion incompatible-pointer-types"
# The usual way to read a message, and the starter's. The C library of Windows lacks it.
_GETLINE = r"""
#include <stdio.h>
#include <stdlib.h>
static inline long long getline(char **line, size_t *capacity, FILE *file) {
    size_t length = 0;
    if (!*line) *capacity = 0;
    for (int byte = 0; byte != '\n' && (byte = getc(file)) != EOF;) {
        if (length + 2 > *capacity) {
            char *larger = realloc(*line, 2 * *capacity + 256);
            if (!larger) return -1;
            *line = larger, *capacity = 2 * *capacity + 256;
        }
        (*line)[length++] = (char)byte;
        (*line)[length] = 0;
    }
    return length ? (long long)length : -1;
}
"""


def include_folders(files: Sequence[str], read: Callable[[str], str]) -> list[str]:
    """The folders from which the #include lines lead to a file, as a build system would name."""
    texts = (read(path) for path in files if path.lower().endswith(_C_FILES))
    names = {name for text in texts for name in re.findall(_INCLUDE, text)}
    folders: dict[str, None] = {}
    for parts in sorted((path.split("/") for path in files), key=len):
        for at in range(1, len(parts)):
            if "/".join(parts[at:]) in names:
                folders["/".join(parts[:at])] = None
    return [*folders][:_MAX_INCLUDE_FOLDERS]


def lenience(compiler: str) -> list[str]:
    said = subprocess.run([compiler, "--version"], capture_output=True).stdout
    if b"clang" in said:
        return [f"-Wno-error={name}" for name in _WARNINGS.split()]
    version = re.search(rb"\) (\d+)\.", said)
    return ["-fpermissive"] if version and int(version[1]) >= 14 else []


def compile_c(compiler: str, flags: list[str]) -> subprocess.CompletedProcess[bytes]:
    # C17 accepts old code that C23 refuses, and C23 the `bool` and `nullptr` of new code.
    done = subprocess.run([compiler, "-std=gnu17", *flags], capture_output=True)
    if re.search(rb"error: unrecognized .*-std=gnu17", done.stderr):  # MinGW's GCC is still 6
        return subprocess.run([compiler, "-std=gnu11", *flags], capture_output=True)
    if done.returncode > 0:
        newer = subprocess.run([compiler, "-std=gnu2x", *flags], capture_output=True)
        if newer.returncode <= 0 or newer.stderr.count(b"error: ") < done.stderr.count(b"error: "):
            return newer
    return done


def main(compiler: str, *arguments: str) -> int:
    flags = [*lenience(compiler), *arguments]
    done = compile_c(compiler, flags)
    if sys.platform == "win32" and done.returncode and b"getline" in done.stderr:
        with open("arena-getline.h", "w", encoding="ascii") as header:
            header.write(_GETLINE)
        done = compile_c(compiler, ["-include", header.name, *flags])
    sys.stderr.buffer.write(done.stdout + done.stderr)
    if done.returncode < 0:  # so that it is not taken for a mistake in the code
        sys.stderr.flush()
        signal.raise_signal(-done.returncode)
    return done.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
