"""Go, with or without a go.mod: go.py GO OUTPUT ENTRY SOURCE... -- FLAG..."""

import os
import re
import subprocess
import sys
from pathlib import Path

from arena.builds.languages._shared import become

GO = {
    "aliases": ["golang"],
    "suffixes": [".go"],
    "tool": "go",
    "commands": ["go"],
    "locate": "{tool} env GOROOT",
    "readable": ["{root}/src", "{root}/pkg", "{root}/VERSION", "{root}/go.env"],
    "main": r"\bfunc\s+main\s*\(",
    "build": "{python} {scripts}/go.py {tool} {output} {entry} {sources} -- {options}",
    "run": "{output}",
    "version": "{tool} version",
    "env": {"GOROOT": "{root}", "GOCACHE": "$TMPDIR/go-build", "GOPATH": "$TMPDIR/go"}
    | {"GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}
    | {"GOMAXPROCS": "1", "GOMEMLIMIT": "{heap}MiB"},
    "remedy": "Install Go (Debian: apt install golang-go)",
    "projects": [{"file": r"go\.mod", "version": r"// was (1\.\d{1,4})"}],  # see fit_version
    "absent": [r"package (\S+) is not in (?:GOROOT|std)", r"module provides package ([^\s;:]+)"],
    "offline": r"GOPROXY=off|go\.sum entry|no required module provides",
    "newer": {
        "1.21": r"undefined: (?:min|max|clear)\b|package (?:slices|maps|cmp|log/slog) is not in",
        "1.22": r"package math/rand/v2 is not in|cannot range over .*\bint\b",
        "1.23": r"package (?:iter|unique) is not in",
    },
}
MODULE = {
    "like": "go",
    "markers": ["go.mod"],
    "builds": ["go"],
    "build": GO["build"],
    "run": "{output}",
    "sample": {"go.mod": "module bot\n\ngo 1.18\n"},
}
TABLES = {"go": GO, "go_module": MODULE}

_MODULE = "arena-bot"
_IMPORTS = rb'(?m)(?:^|;)\s*import\s*(?:\([^)]*\)|[\w.]*\s*"[^"\n]*")'
_MAIN = re.compile(rb"(?m)^func main\(")
_IGNORED = re.compile(rb"(?m)^// ?(?:go:|\+)build ")


def proper_stem(stem: str, text: str) -> str:
    """Go passes over a file whose name starts with _ or the like."""
    return stem if stem[:1].isalnum() else f"bot{stem}"


def fit_version(go_mod: Path, goroot: Path) -> None:
    """`go mod init` writes the author's own version, which the code seldom needs."""
    try:
        installed = re.match(rb"go1\.(\d+)(?:\.(\d+))?", (goroot / "VERSION").read_bytes())
    except OSError:
        return
    text = go_mod.read_bytes()
    wanted = re.search(rb"(?m)^[ \t]*go[ \t]+1\.(\d+)(?:\.(\d+))?\w*", text)
    if not (installed and wanted):
        return
    has, wants = ([*map(int, version.groups(b"0"))] for version in (installed, wanted))
    is_old = has[0] < 21  # then it knows neither "go 1.20.1" nor "toolchain"
    if is_old or wants > has:
        text = text.replace(wanted[0], b"go 1.%d // was 1.%d" % (min(has, wants)[0], wants[0]), 1)
        text = re.sub(rb"(?m)^[ \t]*toolchain\b.*", b"", text)
        go_mod.write_bytes(text)
    if wants[0] > has[0]:
        print(f"go.mod asks for Go 1.{wants[0]}. Trying Go 1.{has[0]}.", flush=True)


def make_module(goroot: Path) -> bool:
    """Points imports such as "./kit", "kit" and "me/bot/kit" at the folders here, if any is."""
    files = sorted(Path().rglob("*.go"))
    folders = sorted({file.parent.as_posix() for file in files} - {"."}, key=len)

    def folder_of(path: str, importer: Path) -> str | None:
        if path.startswith("."):
            return Path(os.path.normpath(importer.parent / path)).as_posix()
        if (goroot / "src" / path).is_dir():
            return None
        names = path.split("/")
        tails = ("/" + "/".join(names[at:]) for at in range(len(names)))
        return next((f for tail in tails for f in folders if f"/{f}".endswith(tail)), None)

    def redirected(file: Path) -> bytes:
        def one(quoted: re.Match[bytes]) -> bytes:
            folder = folder_of(os.fsdecode(quoted[1]), file)
            if folder is None:
                return quoted[0]
            return os.fsencode('"{}/{}"'.format(_MODULE, re.sub("^vendor/", "vendor_/", folder)))

        return re.sub(_IMPORTS, lambda m: re.sub(rb'"([^"\n]+)"', one, m[0]), file.read_bytes())

    changed = {file: text for file in files if (text := redirected(file)) != file.read_bytes()}
    for file, text in changed.items():
        file.write_bytes(text)
    if changed and os.path.isdir("vendor"):  # Go keeps that name for what `go mod vendor` wrote
        os.rename("vendor", "vendor_")
    return bool(changed)


def main(go: str, output: str, entry: str, *rest: str) -> None:
    sources, flags = rest[: rest.index("--")], rest[rest.index("--") + 1 :]
    goroot, output = Path(os.environ.get("GOROOT", "")), os.path.abspath(output)
    folder = Path(entry).parent
    module = next((one for one in Path(entry).parents if (one / "go.mod").is_file()), None)
    targets = [path for path in sources if Path(path).parent == folder]
    if module:
        fit_version(module / "go.mod", goroot)
        # A whole package obeys build tags, but cannot hold a second program.
        others = {path for path in folder.glob("*.go") if _MAIN.search(path.read_bytes())}
        alone = all(_IGNORED.search(path.read_bytes()) for path in others - {Path(entry)})
        targets = [
            f"./{os.path.relpath(path, module)}" for path in ([folder] if alone else targets)
        ]
        os.chdir(module)
    elif make_module(goroot):
        subprocess.run([go, "mod", "init", _MODULE], capture_output=True)
    become([go, "build", *flags, "-o", output, *targets])


if __name__ == "__main__":
    main(*sys.argv[1:])
