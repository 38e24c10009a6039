"""The starting files of an organiser's folder."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from arena.errors import UsageError
from arena.reference_bots import reference_bots_folder
from arena.settings import FILE_NAME

SAMPLE_SETTINGS = Path(__file__).with_name("sample_settings.toml")


def set_up_club(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Yields each path, and whether it was made now. What exists already is left alone."""
    bots = folder / "bots"
    try:
        bots.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise UsageError(f"A file is in the way of {bots}. Name another folder.") from None
    sources = {folder / FILE_NAME: SAMPLE_SETTINGS}
    for bot in sorted(reference_bots_folder().iterdir()):
        if not bot.name.startswith(("_", ".")):
            sources[bots / bot.name] = bot
    for target, source in sources.items():
        is_new = not target.exists()
        if is_new:
            _copy(source, target)
        yield target, is_new


def _copy(source: Path, target: Path) -> None:
    """Without the modes, since an installed package may be read-only."""
    if source.is_dir():
        target.mkdir()
        for child in source.iterdir():
            _copy(child, target / child.name)
    else:
        shutil.copyfile(source, target)
