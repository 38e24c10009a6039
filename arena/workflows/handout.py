"""Makes the students' handout, and keeps a folder of it up to date."""

from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path

from arena.classroom.handout import handout_files, refreshed
from arena.decoding import decode
from arena.files import replace_file
from arena.settings import Settings
from arena.text import name_key
from arena.workflows.grade import DEALS
from arena.workflows.setup import shipped_bots


def make_handout(settings: Settings, source: str) -> dict[str, str]:
    """Each file's text, by name. `source` is where pip finds arena, if that is known."""
    shipped = shipped_bots()
    baselines = [name_key(bot) if name_key(bot) in shipped else None for bot in settings.against]
    return handout_files(settings, source, baselines, settings.deals or DEALS)


def write_handout(folder: Path, files: dict[str, str]) -> Iterator[tuple[Path, str]]:
    """Yields each path and what became of it. Nothing that the teacher wrote is replaced."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        first = folder / name
        spares = (first.with_suffix(f".new{n if n > 1 else ''}{first.suffix}") for n in count(1))
        for path in chain([first], spares):
            old = decode(path.read_bytes()) if path.exists() else None
            new = refreshed(name, old, text)
            if new is None:
                yield path, "Edited"
                continue
            if new != old:
                replace_file(path, new)
            yield path, "Made" if old is None else "Kept" if new == old else "Updated"
            break
