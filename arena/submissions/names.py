"""What a file's name says about it."""

import os
import unicodedata
from collections.abc import Container

MANIFEST = "bot.toml"
ARCHIVES = (".zip", ".tar.gz", ".tgz", ".tar", ".tar.bz2", ".tar.xz", ".rar", ".7z")

# Left behind by tools. They differ from machine to machine, so they are neither copied nor hashed.
_LITTER = frozenset(
    "__pycache__ __macosx .ds_store thumbs.db desktop.ini .git .hg .svn .idea .vscode .vs "
    ".mypy_cache .pytest_cache .ruff_cache .ipynb_checkpoints .gradle .venv "
    "cmake-build-debug cmake-build-release".split()
)
_NOTICES = frozenset({"readme", "license", "licence", "copying", "authors", "changelog", "notes"})
_PROSE = ("", ".txt", ".md", ".rst", ".html", ".pdf")
_DOCUMENTS = (".md", ".rst", ".pdf", ".doc", ".docx", ".odt", ".rtf")
_CLUTTER = tuple(
    ".md .rst .txt .csv .tsv .xlsx .json .toml .yml .yaml .ini .html .log .png .jpg .jpeg .gif "
    ".svg .bak .orig .swp .tmp .pyc .o ~ :zone.identifier".split()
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


def name_key(name: str) -> str:
    """Equal for two names that a person, or a file system, would take for one."""
    return unicodedata.normalize("NFKC", name).casefold()


def suffix_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def stem_of(path: str) -> str:
    name = path.rpartition("/")[2]
    for suffix in ARCHIVES:
        if name.lower().endswith(suffix) and len(name) > len(suffix):
            return name[: -len(suffix)]
    return os.path.splitext(name)[0]


def is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVES)


def is_document(name: str) -> bool:
    """Written for people: no program needs it."""
    notice = stem_of(name).lower() in _NOTICES and suffix_of(name) in _PROSE
    return notice or name.lower().endswith(_DOCUMENTS)


def is_clutter(name: str) -> bool:
    """A file in the bots folder that nobody meant as a bot.

    A PDF or Word file is not: it may be all that somebody handed in, so it gets a line and a reason.
    """
    lower = name.lower()
    if lower in _LITTER or lower in ("makefile", "icon\r") or stem_of(lower) in _NOTICES:
        return lower in _LITTER or suffix_of(lower) in _PROSE
    return lower.endswith(_CLUTTER)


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
