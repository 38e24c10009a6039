"""What a file's name says about it."""

import os
import unicodedata
from collections.abc import Container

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


def _is_notice(name: str) -> bool:
    return stem_of(name).lower() in _NOTICES and suffix_of(name) in _PROSE


def is_litter(path: str, listing: Container[str]) -> bool:
    """Whether a tool left the file or folder `path`, among the other paths of `listing`."""
    folder, slash, name = path.rpartition("/")
    lower = name.lower()
    return (
        lower in _LITTER
        or lower.startswith(("._", ".#"))
        or lower.endswith(":zone.identifier")
        or f"{path}/pyvenv.cfg" in listing
        or (name == "target" and f"{folder}{slash}Cargo.toml" in listing)
    )
