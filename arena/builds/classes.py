"""The names and folders that Java, Kotlin, C# and Haskell need to find a program."""

import re

from arena.builds.sources import Sources
from arena.submissions.filetypes import stem_of, suffix_of

_MAX_NESTING = 8
_MAX_RESOURCE_FOLDERS = 20
_TOKENS = (
    r"(?P<public>\bpublic\s+(?:(?:final|abstract|sealed|strictfp)\s+){0,3})?"
    r"(?<![.\w:])(?:%s)\s+(?P<name>[\w$.]+)|(?P<main>%s)|[{};]"
)
_JAVA = _TOKENS % ("class|interface|enum|record", r"\bvoid\s+main\s*\(")
_KOTLIN = _TOKENS % ("class|object", r"\bfun\s+main\s*\(")
_CSHARP = _TOKENS % (
    r"namespace|class|struct|record(?!\s+(?:class|struct))",
    r"\bstatic\b[\w\s<>.]{1,40}\bMain\s*\(",
)
_RESOURCES = r"((?:.*/)?src/main/(?:resources|java|kotlin)|(?:src/)?(?:resources|res)|src)/"


def main_class(sources: Sources, entry: str) -> str:
    """What holds the entry's main function. Empty for C#'s top-level statements."""
    code = sources.code(entry)
    match suffix_of(entry):
        case ".cs":
            namespace = re.findall(r"\bnamespace\s+([\w.]+)\s*;", code)[:1]
            scopes = _scopes_of_main(code, _CSHARP)
            return ".".join(namespace + scopes) if scopes else ""
        case ".hs":
            module = re.search(r"(?m)^module\s+([\w.]+)", sources.text(entry))
            return module[1] if module else "Main"
        case ".kt":
            # A companion object has no name, and its @JvmStatic main belongs to the class.
            name = "$".join(filter(None, _scopes_of_main(code, _KOTLIN) or ()))
            return _package(code) + (name or _kotlin_file_class(sources.text(entry), entry))
    scopes = _scopes_of_main(code, _JAVA)
    return _package(code) + "$".join(scopes) if scopes else stem_of(entry)


def public_java_class(code: str) -> str | None:
    """The name that javac insists the file must have."""
    depth = 0
    for token in re.finditer(_JAVA, code):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if token["public"] and depth == 0:
            return token["name"]
    return None


def resource_folders(sources: Sources) -> list[str]:
    """Those whose data files Maven, Gradle or an IDE would put on the class path."""
    data = (path for path in sources.files if suffix_of(path) not in (".java", ".kt", ".jar"))
    folders = (found[1] for path in data if (found := re.match(_RESOURCES, path)))
    return [*dict.fromkeys(folders)][:_MAX_RESOURCE_FOLDERS]


def _scopes_of_main(code: str, tokens: str) -> list[str] | None:
    """The names of the blocks round the outermost main function."""
    scopes: list[str] = []
    declared = ""
    best = None
    for token in re.finditer(tokens, code):
        if token["name"]:
            declared = token["name"]
        elif token["main"]:
            if len(scopes) < (_MAX_NESTING if best is None else len(best)):
                best = scopes.copy()
        elif token[0] == "}":
            del scopes[-1:]
        else:
            scopes += [declared] if token[0] == "{" else []
            declared = ""
    return best


def _package(code: str) -> str:
    package = re.search(r"\bpackage\s+([\w.]+)", code)
    return f"{package[1]}." if package else ""


def _kotlin_file_class(text: str, path: str) -> str:
    if named := re.search(r'@file:\s*JvmName\("([^"]+)"\)', text):
        return named[1]
    name = re.sub(r"\W", "_", stem_of(path))
    name = f"_{name}" if name[0].isdigit() else name
    return f"{name[0].upper() if name[0].isascii() else name[0]}{name[1:]}Kt"
