"""C#, compiled to arena-bot.dll: csharp.py DOTNET MAIN_CLASS ENTRY SOURCE... -- FLAG...

It calls the SDK's compiler itself, since `dotnet build` needs sockets and a shared /tmp.
"""

import json
import os
import re
import shutil
import sys
from pathlib import Path

from arena.builds.languages._dotnet import newest, run
from arena.builds.languages._shared import bare_code, scopes_of_main

_MAIN = r"\bstatic\b[\w\s<>.]{1,40}\bMain\s*\("
_TOP_LEVEL_STATEMENT = (
    r"^(?:var|while|for|foreach|do|try|if|await|return|string|using var)\b"
    r"|^(?!using\b|namespace\b)[\w.]+\s*\(|^new [\w.]+\("
)
_MSBUILD = {
    "file": r".*\.csproj",
    "version": r"<TargetFramework>net(\d+)\.",
    "libraries": r'<PackageReference\s+Include="([^"]+)"',
    "remedy": "Hand in the .dll of each, and name it in a <HintPath>",
}
CSHARP = {
    "title": ".NET",
    "aliases": ["c#", "cs", "dotnet"],
    "suffixes": [".cs"],
    "tool": "dotnet",
    "commands": ["dotnet"],
    "readable": ["{bin}/host", "{bin}/shared", "{bin}/sdk", "{bin}/packs"],
    "main": f"(?m){_MAIN}|{_TOP_LEVEL_STATEMENT}",
    "build": "{python} {scripts}/csharp.py {tool} {main_class} {entry} {all_sources} -- "
    "-optimize -unsafe -nullable:annotations -debug:embedded -utf8output {options}",
    "run": "{python} {scripts}/dotnet.py {tool} arena-bot.dll",
    "env": {
        "ARENA_HEAP_MIB": "{heap}",
        "DOTNET_PROCESSOR_COUNT": "1",
        "DOTNET_gcServer": "0",
        "DOTNET_gcConcurrent": "0",
        "DOTNET_GCgen0size": "0x400000",  # else it follows the size of the processor's cache
        "DOTNET_EnableDiagnostics": "0",  # needs a socket
        "DOTNET_EnableWriteXorExecute": "0",  # needs memfd_create
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        "DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY": "0",
    },
    "remedy": "Install the .NET SDK, 6 or later (Ubuntu: apt install dotnet-sdk-8.0; "
    "conda: dotnet-sdk)",
    "projects": [_MSBUILD],
    "no_library": "CS0246|CS0234",
    "newer": {
        "named": r"Framework: 'Microsoft\.NETCore\.App', version '(\d+)",
        "next": "error CS(?:8652|1705)|is not available in C#",
    },
    "hints": {
        r"Microsoft\.DotNet\.Cli|Failed to create CoreCLR": "In the sandbox, a script cannot call "
        "dotnet, and `dotnet build` and `dotnet run` do not work. Hand in the C# source without "
        "such commands: arena compiles it itself."
    },
    "missing": {
        "dotnet-sdk: not found": "dotnet is there, but without its SDK. Install the .NET SDK, 6 "
        "or later."
    },
}
TABLES = {"csharp": CSHARP}

_IMPLICIT = "System System.Collections.Generic System.IO System.Linq System.Net.Http"
_IMPLICIT += " System.Threading System.Threading.Tasks"
# Attributes that call for one of the SDK's source generators.
_GENERATORS = {b"JsonSerializable": "System.Text.Json.*", b"GeneratedRegex": "System.Text.Reg*"}


def main_class(path: str, text: str) -> str:
    """Empty for top-level statements."""
    scopes = scopes_of_main(text, r"namespace|class|struct|record(?!\s+(?:class|struct))", _MAIN)
    namespace = re.findall(r"\bnamespace\s+([\w.]+)\s*;", bare_code(text))[:1]
    return ".".join(namespace + scopes) if scopes else ""


def project_of(path: Path) -> Path | None:
    return next((p for folder in path.parents for p in sorted(folder.glob("*.csproj"))), None)


def read_projects(first: Path | None) -> dict[Path, str]:
    """The text of a project and of those that it refers to."""
    texts: dict[Path, str] = {}
    pending = [first] if first else []
    while pending:
        project = Path(os.path.normpath(pending.pop()))
        if project not in texts and os.path.isfile(project):
            texts[project] = re.sub(r"(?s)<!--.*?-->", "", project.read_text("utf-8", "replace"))
            pending += paths(r'<ProjectReference\s+Include="([^"]+)"', project, texts[project])
    return texts


def paths(pattern: str, project: Path, text: str) -> list[Path]:
    return [project.parent / path.replace("\\", "/") for path in re.findall(pattern, text)]


def usings(projects: str) -> str:
    implicit = not projects or re.search(r"(?i)<ImplicitUsings>\s*(?:enable|true)", projects)
    names = _IMPLICIT.split() if implicit else []
    for name, rest in re.findall(r'<Using\s+Include="([\w.]+)"([^>]*)', projects):
        alias = re.search(r'Alias="(\w+)"', rest)
        is_static = re.search(r'(?i)Static="true"', rest)
        names.append(f"{alias[1]} = {name}" if alias else f"static {name}" if is_static else name)
    return "".join(f"global using {name};\n" for name in dict.fromkeys(names))


def is_output(path: Path) -> bool:
    return not {"bin", "obj"}.isdisjoint(path.parts[:-1])


def main(dotnet: str, main_class: str, entry: str, *rest: str) -> None:
    given, flags = rest[: rest.index("--")], [*rest[rest.index("--") + 1 :]]
    root = os.path.dirname(os.path.realpath(dotnet))
    compiler = f"{newest(f'{root}/sdk')}/Roslyn/bincore/csc"
    settings = json.loads(Path(f"{compiler}.runtimeconfig.json").read_bytes())["runtimeOptions"]
    major = settings["framework"]["version"].partition(".")[0]
    pack = Path(newest(f"{root}/packs/Microsoft.NETCore.App.Ref", f"{major}."))

    projects = read_projects(project_of(Path(entry)))
    sources = [
        path
        for path in map(Path, given)
        if not is_output(path) and (not projects or project_of(path) in projects)
    ]
    libraries = [path for path in sorted(Path().rglob("*.dll")) if not is_output(path)]
    if projects:
        hinted = (paths(r"<HintPath>([^<]+)", *project) for project in projects.items())
        libraries = [path for some in hinted for path in some if os.path.isfile(path)]
    for library in libraries:  # .NET looks for them beside the program
        if not os.path.exists(library.name):
            shutil.copyfile(library, library.name)
    code = b"".join(path.read_bytes() for path in sources)
    for attribute, name in _GENERATORS.items():
        if attribute in code:
            flags += [f'-analyzer:"{dll}"' for dll in pack.glob(f"analyzers/dotnet/cs/{name}.dll")]
    flags += [f'-r:"{dll}"' for dll in (*sorted(pack.glob("ref/*/*.dll")), *libraries)]
    flags.append(f"-pathmap:{os.getcwd()}=.")
    flags += [f"-main:{main_class}"] if main_class else []

    Path("arena-usings.cs").write_text(usings("".join(projects.values())), "utf-8")
    framework = {"name": "Microsoft.NETCore.App", "version": f"{major}.0.0"}
    Path("arena-bot.runtimeconfig.json").write_text(
        json.dumps({"runtimeOptions": {"framework": framework}})
    )
    files = [f'"./{path}"' for path in (*sources, "arena-usings.cs")]
    run(dotnet, f"{compiler}.dll", "-nologo", "-noconfig", "-out:arena-bot.dll", *flags, *files)


if __name__ == "__main__":
    main(*sys.argv[1:])
