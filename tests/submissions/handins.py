"""Makes hand-ins, builds them in the real sandbox, and hears what they say."""

import io
import os
import select
import tarfile
import zipfile
from functools import cache

import pytest

from arena.builds import build, load_languages
from arena.limits import Limits
from arena.sandbox import open_sandbox
from arena.submissions import read_submission
from tests.support import needs

LANGUAGES = load_languages()
# Each prints "ok" and ends.
SAYS_OK = {
    "py": 'print("ok")\n',
    "js": 'console.log("ok");\n',
    "c": '#include <stdio.h>\nint main(void) { puts("ok"); }\n',
    "cpp": '#include <cstdio>\nint main() { std::puts("ok"); }\n',
    "rs": 'fn main() { println!("ok"); }\n',
    "java": 'public class Bot { public static void main(String[] a){System.out.println("ok");}}\n',
    "go": 'package main\n\nimport "os"\n\nfunc main() { os.Stdout.WriteString("ok\\n") }\n',
    "pl": 'print "ok\\n";\n',
    "rb": 'puts "ok"\n',
    "sh": "echo ok\n",
}
TOOLS = {
    "py": (),
    "js": ("node",),
    "c": ("gcc",),
    "cpp": ("g++",),
    "rs": ("rustc", "gcc"),
    "java": ("javac",),
    "go": ("go",),
    "pl": ("perl",),
    "rb": ("ruby",),
    "sh": (),
}
SLOW_TOOLS = {"cargo", "dotnet", "g++", "ghc", "go", "java", "javac", "kotlinc", "rustc", "tsc"}


def marks_for(*tools):
    """A case is skipped without its tools, and left to --slow if one of them takes seconds."""
    return [needs(*tools), *([pytest.mark.slow] if SLOW_TOOLS.intersection(tools) else [])]


@cache
def sandbox(mode="auto"):
    return open_sandbox(mode)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def write(path, content, mode=0o644):
    """A file, or for a dict a folder of them."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        path.mkdir(exist_ok=True)
        for name, inner in content.items():
            write(path / name, inner, mode)
    else:
        path.write_bytes(as_bytes(content))
        path.chmod(mode)
    return path


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """Keys may be ZipInfo objects."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, compression="gz"):
    """A value that is a dict sets the member's attributes."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            if isinstance(content, dict):
                for attribute, value in content.items():
                    setattr(info, attribute, value)
                archive.addfile(info)
            else:
                info.size = len(as_bytes(content))
                archive.addfile(info, io.BytesIO(as_bytes(content)))
    return buffer.getvalue()


def read(path):
    return read_submission(path)


def built(path, languages=LANGUAGES):
    return build(read_submission(path), languages, sandbox())


def converse(result, sent=b"", limits=Limits()):  # noqa: B008
    """Starts a built bot, sends it everything, and returns its stdout and stderr."""
    assert result.status == "ok", f"{result.reason}\n{result.log}"
    with result.program.start(sandbox(), limits) as process:
        heard = {process.stdout: b"", process.stderr: b""}
        listening, unsent, speaking = set(heard), memoryview(sent), [process.stdin]
        while listening:
            readable, writable, _ = select.select(listening, speaking, [], 120)
            assert readable or writable, "the bot went silent"
            if writable and unsent:
                unsent = unsent[os.write(process.stdin, unsent[:4096]) :]
            elif writable:
                process.close_stdin()
                speaking = []
            for pipe in readable:
                heard[pipe] += (data := os.read(pipe, 1 << 16))
                if not data:
                    listening.remove(pipe)
    return tuple(text.decode(errors="replace") for text in heard.values())


def says(path, languages=LANGUAGES):
    """All that the bot at `path` prints, on stdout and then stderr."""
    return "".join(converse(built(path, languages))).strip()
