"""Recognises a starter bot that nobody has edited."""

from functools import cache
from hashlib import sha256
from pathlib import Path

from arena import templates
from arena.submissions.filetypes import MANIFEST, repair, suffix_of

_LARGEST = 32 << 10  # bytes, well above any starter's

# The main files of earlier releases, by the start of their hashes. Copies of them live on.
_RELEASED = frozenset(
    {
        "70a51627a9341300",  # python
        "65416463ad13060d",  # javascript
        "cfed4eb8e74cb07a",  # c
        "ef5b87df25d32315",  # cpp
        "bfd8ae52bc220f7d",  # rust
        "8bbd14945d92625b",  # java
        "2aa783c37919c6c4",  # go
    }
)


def is_untouched_starter(entry: Path) -> bool:
    is_small = entry.is_file() and entry.stat().st_size < _LARGEST
    return is_small and _digest(entry) in _RELEASED | _current()


def starter_file_names(main: str) -> set[str]:
    """Those that `arena new` writes beside a main file like this one."""
    folder, names = Path(templates.__file__).parent, {MANIFEST}
    for language, file in templates.MAIN_FILES.items():
        if suffix_of(file) == suffix_of(main):
            names |= {path.name for path in (folder / language).iterdir()} - {file}
            names |= {"protocol.py"} if language == "python" else set()
    return names


@cache
def _current() -> frozenset[str]:
    folder = Path(templates.__file__).parent
    return frozenset(_digest(folder / name / file) for name, file in templates.MAIN_FILES.items())


def _digest(path: Path) -> str:
    """Of its words, since an editor may change line ends and indentation on its own."""
    words = repair("any.py", path.read_bytes()).split()
    return sha256(b" ".join(words)).hexdigest()[:16]
