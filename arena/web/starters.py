"""The starters that an event offers: those whose language this machine can build."""

from functools import cache
from pathlib import Path

from arena.classroom.handout import buildable_languages
from arena.submissions.tree import Tree
from arena.templates import starter_files
from arena.web.models import Event

_SPELLINGS = {"cpp": "C++", "csharp": "C#", "javascript": "JavaScript", "typescript": "TypeScript"}
_known: dict[Path, dict[str, str]] = {}


def languages(event: Event) -> dict[str, str]:
    """Their titles, by name. A new toolchain shows after a restart."""
    if (folder := event.folder.root) not in _known:
        names = buildable_languages(event.settings)
        _known[folder] = {name: _SPELLINGS.get(name, name.title()) for name in names}
    return _known[folder]


@cache
def starter(language: str, generic: bool) -> Tree:
    return {name: path.read_bytes() for name, path in starter_files(language, generic).items()}
