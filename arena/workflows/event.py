"""An event is one folder. This finds its settings, and starts the next event from them."""

import json
import os
import re
from collections.abc import Callable, Mapping, MutableMapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.errors import UsageError
from arena.games import Ruleset
from arena.settings import RULE_KEYS, Settings, load_settings
from arena.text import name_key
from arena.tomlfile import plain_key, read_toml
from arena.trust import FILE_NAME, settings_file_in
from arena.workflows.setup import require_trust, shipped_bots

_ITS_OWN = ("seed", "due", "column", "stage")
_ITS_OWN_IN_GRADING = ("extensions", "marks")


def event_settings(
    flags: Mapping[str, Any], bots: Path | None = None, results: Path | None = None
) -> Settings:
    """The arena.toml beside the folder that is named comes first: the current one may be that of
    another assignment, with another deadline and scale."""
    named = bots or results
    beside = named and settings_file_in(Path(os.path.normpath(named / "..")))
    settings = load_settings(flags, bots, beside)
    if not (beside and settings_file_in(Path())) or beside.parent.samefile(Path()):
        return settings
    # Nor may the current folder's results or baselines stand in for that event's own.
    home = beside.parent
    if "results" not in settings.given:
        settings = replace(settings, results=home / settings.results)
    if not flags.get("against"):
        paths = (
            os.fspath(home / bot) if _is_a_path(bot, home) else bot for bot in settings.against
        )
        settings = replace(settings, against=tuple(paths))
    return settings


def _is_a_path(bot: str, home: Path) -> bool:
    return name_key(bot) not in shipped_bots() and (home / bot).exists()


def settings_of(folder: Path) -> Settings:
    file = folder if folder.is_file() else settings_file_in(folder)
    if file is None:
        raise UsageError(
            f"{folder} has no {FILE_NAME}. Give --like the folder of an earlier event."
        )
    require_trust(settings := load_settings({}, path=file))
    return settings


def settings_like(other: Settings, folder: Path) -> tuple[str, dict[Path, Path]]:
    """The text of an arena.toml for `folder`, and the files to copy there, by where they go."""
    import tomlkit

    assert other.file is not None
    home, copies = other.file.parent, dict[Path, Path]()
    document = tomlkit.parse(read_toml(other.file).text)

    def pointed_at(path: str) -> str:
        if os.path.isabs(os.path.expanduser(path)) or not os.path.lexists(home / path):
            return path
        return Path(os.path.relpath(home / path, folder)).as_posix()

    def baseline(name: str) -> str:
        """One that lies beside the old file is copied, so that each event can change its own."""
        if not _is_a_path(name, home):
            return name
        source = (home / name).resolve()
        own = [path.resolve() for path in (other.bots, other.results) if path]
        if home.resolve() not in source.parents or any(map(source.is_relative_to, own)):
            return pointed_at(name)
        copies[folder / source.relative_to(home.resolve())] = source
        return source.relative_to(home.resolve()).as_posix()

    def program(command: str) -> str:
        first, space, rest = command.partition(" ")
        return pointed_at(first) + space + rest if "/" in first else command

    for folder_name in ("bots", "results"):
        spelled = next((key for key in document if plain_key(key) == folder_name), folder_name)
        document[spelled] = folder_name
    for key in list(document):
        name, value = plain_key(key), document[key]
        if name in _ITS_OWN:
            del document[key]
        elif name == "roster" and other.roster:
            document[key] = other.roster.name
            copies[folder / other.roster.name] = other.roster
        elif name == "rules" and other.game_file:
            document[key] = other.game_file.name
            copies[folder / other.game_file.name] = other.game_file
        elif name in ("against", "opponent", "also"):
            _rewrite(document, key, pointed_at if name == "also" else baseline)
        elif name == "grading" and isinstance(value, MutableMapping):
            for own in [own for own in value if plain_key(own) in _ITS_OWN_IN_GRADING]:
                del document[key][own]
        elif name == "languages" and isinstance(value, Mapping):
            for table in (table for table in value.values() if isinstance(table, MutableMapping)):
                for field in table:
                    if plain_key(field) in ("tool", "readable", "build", "run"):
                        _rewrite(table, field, pointed_at if field == "readable" else program)
    return tomlkit.dumps(document), copies


def with_rules(text: str, rules: Ruleset) -> str:
    """The text of an arena.toml, with these in place of its rules and of the hints about them."""
    import tomlkit

    document = tomlkit.parse(text)
    for key in [key for key in document if plain_key(key) in RULE_KEYS]:
        del document[key]
    text, (game, changes) = tomlkit.dumps(document), rules.as_typed()
    top: dict[str, object] = {"rules": game, "seats": rules.seats}
    if rules.generic:
        top["opening"] = rules.opening
        text = text.replace('"rank_order"', f'"{rules.baseline}"')
        text = text.replace('"Palace"  ', '"Homework"')
    lines = tomlkit.dumps(top)
    text, hints = re.subn(r"(?m)^# rules = .*\n# seats = .*\n", lambda _: lines, text)
    text = text if hints else lines + text
    if changes or rules.generic:
        text = re.sub(r"(?m)^# House rules.*\n(# .*\n)+\n?", "", text)
    table = {"rule": {key: _unquoted(typed) for key, typed in changes.items()}}
    return f"{text.rstrip()}\n\n{tomlkit.dumps(table)}" if changes else text


def _unquoted(typed: str) -> object:
    """A number or a truth, as a person would write it in TOML."""
    is_plain = re.fullmatch(r"true|false|0|[1-9]\d{0,17}", typed)
    return json.loads(typed) if is_plain else typed


def _rewrite(table: MutableMapping[str, Any], key: str, change: Callable[[str], str]) -> None:
    old = table[key]
    new = [change(str(one)) for one in old] if isinstance(old, list) else change(str(old))
    if new != old:
        table[key] = new


def class_list(roster: Path) -> bytes:
    """Moodle's worksheet also says who handed in and when, which holds for one assignment only."""
    from arena.classroom.roster import read_roster

    listed = read_roster(roster)
    for column in (*listed.columns("submitted"), *listed.columns("status")):
        for row in listed.rows:
            listed.sheet.put(row, column, "")
    return listed.sheet.to_bytes()
