"""TypeScript, turned into JavaScript: typescript.py TSC_OR_NODE NODE OUTPUT ENTRY

Each x.ts that the entry reaches gets an x.ts.cjs or x.ts.mjs beside it, so that no package.json
has a say in how it is loaded. Types are not checked: the packages that declare Node's own types
cannot be fetched.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

_INSTALL = "Install TypeScript (npm install -g typescript; Debian: apt install node-typescript)"
TYPESCRIPT = {
    "aliases": ["ts"],
    "suffixes": [".ts", ".mts", ".cts"],
    "tool": ["tsc", "node", "nodejs"],  # Node.js 22.13 and later can strip types
    "commands": [],
    "needs": ["javascript"],
    "readable": ["{root}/package.json", "{root}/node_modules", "{root}/../@typescript"],
    # It reads its input, or has a call outside any function.
    "main": r"(?m)\bstdin\b|require\.main|^(?:await |void |new )?[\w.$]*\(",
    "build": "{python} {scripts}/typescript.py {tool} {javascript} {output} {entry}",
    "run": "{javascript} {javascript_options} {output}",
    "remedy": _INSTALL,
    "hints": {
        "not supported in strip-only mode": "This machine has no tsc, and Node.js only strips "
        "types. Do without that, or ask the organiser to install TypeScript."
    },
    "missing": {
        "(?m)^tsc: not found": "tsc was not found, and Node.js is older than 22.13, which "
        f"can do without it. {_INSTALL}."
    },
}
TABLES = {"typescript": TYPESCRIPT}

_SUFFIXES = {".ts": ".js", ".mts": ".mjs", ".cts": ".cjs"}
_IMPORT = r"""(\b(?:from|import|require)\s*\(?\s*)(["'])(\.\.?(?:/[^"'\n]*)?)\2"""
_MODULE_SYNTAX = r"""(?m)^\s*(?:import\s*[{*"']|import\s+\w|export\s)|\bimport\.meta\b"""
_NEEDS_MODULE = r"error TS(?:1309|1343|1375|1378|1431|1432)\b"  # top-level await, import.meta
_BAD_SYNTAX = r"(?m)^.*error TS(?:100[235]|1068|1109|111[02]|112[678]|113[1-8]|116[01]|143[45]):.*"
_START = """
Promise.all([import("module"), import("path")]).then(([modules, path]) => {
  modules.default.runMain((process.argv[1] = path.resolve(ENTRY)));
});
"""
_STRIP = """
const [fs, strip] = [require("fs"), require("module").stripTypeScriptTypes];
if (!strip) process.exit(127);
function translate(code) {
  try { return strip(code); } catch (first) {
    try { return strip(code, { mode: "transform" }); } catch { throw first; }
  }
}
console.log(JSON.stringify(process.argv.slice(1).map((path) => {
  try { return translate(fs.readFileSync(path, "utf8")); } catch (error) {
    console.error(`${path}: error: ${error.message}\\n${error.stack.split("\\n\\n")[0]}`);
    process.exit(1);
  }
})));
"""


def resolve(specifier: str, importer: Path) -> Path | None:
    """The TypeScript file that "./x", "./x.js" or "./x.ts" means."""
    path = os.path.normpath(importer.parent / specifier)
    names = [re.sub(r"\.([cm]?)js$", r".\1ts", path), f"{path}.ts", f"{path}/index.ts"]
    return next((Path(n) for n in names if Path(n).suffix in _SUFFIXES and os.path.isfile(n)), None)


def reached_from(entry: Path) -> list[Path]:
    files = [entry]
    for file in files:
        for _, _, specifier in re.findall(_IMPORT, file.read_text("utf-8", "replace")):
            found = resolve(specifier, file)
            if found and found not in files and not found.name.endswith(".d.ts"):
                files.append(found)
    return files


def by_tsc(tsc: str, files: list[Path], module: str) -> list[str]:
    out = Path(tempfile.mkdtemp())
    options = {"target": "es2020", "lib": ["es2020"], "module": module, "types": []}
    project = {
        "compilerOptions": {**options, "esModuleInterop": True, "skipLibCheck": True},
        "files": [f"./{file}" for file in files],
    }
    Path("arena-tsconfig.json").write_text(json.dumps(project))
    command = [tsc, "-p", "arena-tsconfig.json", "--rootDir", ".", "--outDir", str(out)]
    done = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", errors="replace")
    if module == "commonjs" and re.search(_NEEDS_MODULE, done.stdout):
        return by_tsc(tsc, files, "esnext")
    made = [out / file.with_suffix(_SUFFIXES[file.suffix]) for file in files]
    if mistakes := re.findall(_BAD_SYNTAX, done.stdout):
        sys.exit("\n".join(mistakes))
    if not all(path.is_file() for path in made):
        sys.exit(done.stdout or f"tsc ended with exit status {done.returncode}")
    return [path.read_text("utf-8") for path in made]


def by_node(node: str, files: list[Path]) -> list[str]:
    command = [node, "--no-warnings", "-e", _STRIP, *(f"./{file}" for file in files)]
    done = subprocess.run(command, stdout=subprocess.PIPE)
    if done.returncode == 127:
        print("tsc: not found", file=sys.stderr)
    if done.returncode:
        sys.exit(done.returncode)
    return list(json.loads(done.stdout))


def is_module_package(entry: Path) -> bool:
    packages = (folder / "package.json" for folder in entry.parents)
    nearest = next((path.read_bytes() for path in packages if path.is_file()), b"")
    return re.search(rb'"type"\s*:\s*"module"', nearest) is not None


def main(tool: str, node: str, output: str, entry: str) -> None:
    files = reached_from(Path(entry))
    if os.path.basename(tool).startswith("node"):
        texts = by_node(node, files)
    else:
        is_module = is_module_package(files[0]) or files[0].suffix == ".mts"
        texts = by_tsc(tool, files, "esnext" if is_module else "commonjs")
    made = {
        file: f"{file}.mjs" if re.search(_MODULE_SYNTAX, texts[at]) else f"{file}.cjs"
        for at, file in enumerate(files)
    }

    def linked(text: str, importer: Path) -> str:
        def one(match: re.Match[str]) -> str:
            target = resolve(match[3], importer)
            if target not in made:
                return match[0]
            path = Path(os.path.relpath(made[target], importer.parent))
            return match[1] + json.dumps(f"./{path.as_posix()}")

        return re.sub(_IMPORT, one, text)

    for at, file in enumerate(files):
        Path(made[file]).write_text(linked(texts[at], file), "utf-8")
    Path(output).unlink(missing_ok=True)
    if sys.platform == "win32":  # where few users may make a link
        start = json.dumps(made[files[0]])
        Path(output).write_text(_START.replace("ENTRY", start), "utf-8")
    else:
        Path(output).symlink_to(made[files[0]])  # Node follows it, so require.main is the entry


if __name__ == "__main__":
    main(*sys.argv[1:])
