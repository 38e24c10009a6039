"""What a file's name and first bytes say about it, and the repair of source text."""

import codecs
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Container

MANIFEST = "bot.toml"
ARCHIVES = (".zip", ".tar.gz", ".tgz", ".tar", ".tar.bz2", ".tar.xz", ".rar", ".7z")

# Left behind by tools. They differ from machine to machine, so they are neither copied nor hashed.
_LITTER = {
    *("__macosx", ".ds_store", "icon\r", "thumbs.db", "desktop.ini"),
    *(".git", ".hg", ".svn", ".idea", ".vscode", ".vs", ".gradle"),
    *("__pycache__", ".venv", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".ipynb_checkpoints"),
    *("cmake-build-debug", "cmake-build-release"),
}
_NOTICES = {"readme", "license", "licence", "copying", "authors", "changelog", "codeowners"}
_PROSE = ("", ".txt", ".md", ".rst", ".html", ".pdf")
_DOCUMENTS = (".md", ".rst", ".pdf", ".doc", ".docx", ".odt", ".rtf")
_CLUTTER = (
    *(".md", ".rst", ".txt", ".html", ".log", ".png", ".jpg", ".jpeg", ".gif", ".svg"),
    *(".csv", ".tsv", ".xlsx", ".json", ".toml", ".yml", ".yaml", ".ini"),
    *(".bak", ".orig", ".swp", ".tmp", ".pyc", ".o", "~", "#", ":zone.identifier"),
)


def clean_name(name: str) -> str:
    """One spelling on every system: macOS takes accents apart, and old archives are not UTF-8."""
    if name.isascii():
        return name
    return unicodedata.normalize("NFC", decode(name.encode(errors="surrogateescape")))


def decode(data: bytes) -> str:
    """Only for what a submission's hash depends on, where a better guess would change versions."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def suffix_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def stem_of(path: str) -> str:
    name = path.rpartition("/")[2]
    for suffix in ARCHIVES:
        if name.lower().endswith(suffix) and len(name) > len(suffix):
            return name[: -len(suffix)]
    return os.path.splitext(name)[0]


def is_manifest(path: str) -> bool:
    return path.lower() == MANIFEST


def is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVES)


def is_document(name: str) -> bool:
    """Written for people: no program needs it."""
    return _is_notice(name) or name.lower().endswith(_DOCUMENTS)


def is_set_aside(name: str) -> bool:
    """An entry of the bots folder with such a name is never taken for a bot."""
    return name.startswith((".", "_"))


def is_clutter(name: str) -> bool:
    """A file in the bots folder that nobody meant as a bot.

    A PDF or Word file does not count: it may be all that somebody handed in.
    """
    lower = name.lower()
    return lower in _LITTER or lower == "makefile" or lower.endswith(_CLUTTER) or _is_notice(name)


def is_misnamed(name: str, suffixes: Container[str]) -> bool:
    """A program that was saved as text, as greedy.py.txt was. Its author should hear of it."""
    return suffix_of(name) == ".txt" and suffix_of(name[:-4]) in suffixes


def _is_notice(name: str) -> bool:
    return stem_of(name).lower() in _NOTICES and suffix_of(name) in _PROSE


def is_litter(path: str, exists: Callable[[str], bool] = lambda _: False) -> bool:
    """Whether a tool left the file or folder `path`. Some are known by what else `exists`."""
    folder, slash, name = path.rpartition("/")
    lower = name.lower()
    return (
        lower in _LITTER
        or lower.startswith(("._", ".#"))
        or lower.endswith(":zone.identifier")
        or exists(f"{path}/pyvenv.cfg")
        or (name == "target" and exists(f"{folder}{slash}Cargo.toml"))
    )


_ELF = (b"\x7fELF",)
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe\0\0\0\x02")
_NATIVE = {"darwin": "macOS", "win32": "Windows"}.get(sys.platform, "Linux")
_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

# Versions are hashes of repaired text, so these lists do not follow the configured languages.
_NEEDS_UTF_8 = frozenset({".py", ".java", ".rs", ".go"})
_SOURCES = {
    *_NEEDS_UTF_8,
    *(".c", ".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".mk", ".toml"),
    *(".pyw", ".js", ".mjs", ".cjs", ".pl", ".pm", ".rb", ".sh", ".bash"),
}
_SOURCE_NAMES = frozenset({MANIFEST, "makefile", "gnumakefile", "go.mod", "package.json"})
_SIGNS_OF_A_BOT = (
    r"\b[mM]ove\b",
    r"\b(?:id|Id|ID)\b",
    # A script that runs matches has a stdin too, but that of its child: `child.stdin`, `stdin=`.
    r"(?:\b(?:sys|process|os|io|Deno)\.|(?<![.\w]))(?i:stdin)(?:_FILENO)?\b(?! ?=)"
    r"|\b(?:input(?=\()|scanf|getchar|interact|getLine|getContents|readln\w*|fileinput|cin|gets|ARGF)\b"
    r"|(?<!\.)\breadLine\b|\bSystem\.`?in\b|\bConsole\.(?:In|ReadLine|OpenStandardInput)\b"
    r"|\bio\.(?:read|lines)\b|\b(?:open|read\w*)\(0\b|\(<>\)|= <>|\bwhile\b.{0,20}\bread ",
)


def is_native(head: bytes) -> bool:
    return system_of(head) == _NATIVE


def system_of(head: bytes) -> str | None:
    """The operating system that a program was compiled for."""
    if head.startswith(_ELF):
        return "Linux"
    if head.startswith(_MACH_O):
        return "macOS"
    return "Windows" if head.startswith(b"MZ") and b"\0" in head[:64] else None


def is_source(path: str) -> bool:
    return suffix_of(path) in _SOURCES or path.rpartition("/")[2].lower() in _SOURCE_NAMES


def looks_like_a_bot(*texts: str) -> bool:
    """Whether source files, in any language, read their own stdin and know a reply's fields."""
    return any("arena.bot" in text for text in texts) or all(
        any(re.search(sign, text) for text in texts) for sign in _SIGNS_OF_A_BOT
    )


def repair(path: str, data: bytes) -> bytes:
    """Source text as UTF-8 with LF line ends and no byte-order mark. Any other file as it is."""
    suffix = suffix_of(path)
    if not is_source(path) and not data.startswith((b"#!", codecs.BOM_UTF8 + b"#!")):
        return data
    text = data
    if text.startswith(_UTF_16):
        text = text.decode("utf-16", errors="replace").encode()
    if b"\0" in text:  # a script that carries a binary payload
        return data
    text = text.removeprefix(codecs.BOM_UTF8)
    text = text.replace(b"\r\n" if b"\n" in text else b"\r", b"\n")
    if suffix in _NEEDS_UTF_8 and not text.isascii() and not _declares_encoding(text):
        text = decode(text).encode()
    return text


def _declares_encoding(text: bytes) -> bool:
    return re.match(rb"(?:.*\n)?[ \t]*#.*coding[:=][ \t]*(?!(?i:utf))\w", text[:400]) is not None
