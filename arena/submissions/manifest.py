"""bot.toml: what an author says about a bot. Every key is optional."""

from dataclasses import dataclass
from pathlib import Path

from arena.errors import UsageError
from arena.submissions.commands import Command, parse_command
from arena.submissions.filetypes import MANIFEST, clean_name
from arena.submissions.tree import Unreadable
from arena.text import printable, unknown

KEYS = ("name", "author", "build", "run")
MAX_BYTES = 8 * 1024
MAX_NAME = 100
MAX_AUTHOR = 200


@dataclass(frozen=True)
class Manifest:
    name: str | None = None
    author: str | None = None
    build: Command = ()
    run: Command = ()
    ignored: tuple[str, ...] = ()  # keys that mean nothing here


def read_manifest(path: Path) -> Manifest:
    """Raises Unreadable, naming the line."""
    from arena.tomlfile import plain_key, read_toml

    try:
        file = read_toml(path, MANIFEST, MAX_BYTES)
    except UsageError as error:
        raise Unreadable(str(error)) from error
    table, inner = file.table, next(iter(file.table.values()), None)
    if [*map(plain_key, table)] == ["bot"] and isinstance(inner, dict):
        table = inner  # the keys stand under a [bot] heading

    values: dict[str, object] = {}
    for written, value in table.items():
        key = "author" if plain_key(written) == "authors" else plain_key(written)
        if key in values:
            raise Unreadable(f"{file.locate(written)}: {key[:40]} is set twice. Keep one.")
        if key not in KEYS and _is_typo(key):
            raise Unreadable(f"{file.locate(written)}: {unknown('key', written, KEYS)}")
        values[key] = value

    key = ""
    try:
        return Manifest(
            name=tidy_text(values.get(key := "name", ""), MAX_NAME),
            author=tidy_text(_joined(values.get(key := "author", "")), MAX_AUTHOR),
            build=parse_command(values.get(key := "build", "")),
            run=parse_command(values.get(key := "run", "")),
            ignored=tuple(key for key in values if key not in KEYS),
        )
    except ValueError as error:
        raise Unreadable(f"{file.locate(key)}: {key} {error}.") from error


def _is_typo(key: str) -> bool:
    """A harmless `version` should not cost a bot its place, but `biuld` must not pass unseen."""
    from difflib import get_close_matches

    return len(key) < 10 and bool(get_close_matches(key, KEYS, cutoff=0.65))


def _joined(value: object) -> object:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return value


def tidy_text(value: object, limit: int) -> str | None:
    if not isinstance(value, str):
        raise ValueError('must be text in quotes, as in "team 4"')
    if len(value) > limit:
        raise ValueError(f"is over {limit} characters. Shorten it")
    return printable(clean_name(" ".join(value.split()))) or None
