"""Starter bots. There is a folder here for each language, and all of them play Palace alike.

`generic` has the files that differ for any other game. Those starters play at random.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path

from arena.errors import UsageError
from arena.text import unknown

# The file that holds `choose`, by language.
MAIN_FILES = {
    "python": "main.py",
    "javascript": "main.js",
    "c": "main.c",
    "cpp": "main.cpp",
    "rust": "main.rs",
    "java": "Main.java",
    "go": "main.go",
    "typescript": "main.ts",
    "csharp": "Program.cs",
    "kotlin": "Main.kt",
}


def create_bot(folder: Path, language: str, generic: bool = False) -> Path:
    """Fills a new or empty folder, and returns the file to edit."""
    if language not in MAIN_FILES:
        raise UsageError(unknown("language", language, MAIN_FILES))
    existed = folder.is_symlink() or folder.exists()
    # A fresh clone, which holds only .git, counts as empty.
    if existed and not (folder.is_dir() and all(p.name.startswith(".") for p in folder.iterdir())):
        raise UsageError(f"{folder} is already there. Give the path of a new or empty folder.")

    files = starter_files(language, generic)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for name, source in files.items():
            (folder / name).write_bytes(source.read_bytes())
    except BaseException:
        with suppress(OSError):
            for name in files:
                (folder / name).unlink(missing_ok=True)
            if not existed:
                folder.rmdir()
        raise
    return folder / MAIN_FILES[language]


def starter_files(language: str, generic: bool = False) -> dict[str, Path]:
    here = Path(__file__).parent
    paths = [here / "bot.toml", *(here / language).iterdir()]
    if generic:
        own = list((here / "generic" / language).iterdir())
        replaced = {path.stem for path in own}
        paths = own + [path for path in paths if path.stem not in replaced]
    if language == "python":
        paths.append(here.parent / "bot" / "protocol.py")
    return {path.name: path for path in paths if path.is_file()}


@cache
def helper_names() -> frozenset[str]:
    """Of the starters' files that an author need not read."""
    names = (name for language in MAIN_FILES for name in starter_files(language))
    return frozenset(names).difference(MAIN_FILES.values())
