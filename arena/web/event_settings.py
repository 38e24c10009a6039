"""An event's arena.toml, which is the only record of its rules, deadline, extensions and scale."""

import re
from collections.abc import Mapping, MutableMapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import tomlkit

from arena.classroom.marks import Marking, read_marking
from arena.errors import UsageError
from arena.files import drafted, flush_to_disk, locked
from arena.settings import FILE_NAME, Settings
from arena.tomlfile import plain_key, read_toml
from arena.web.folder import EventFolder, settings_in

# By the way to each key through the tables, as in ("grading", "scale"). None removes it.
Changes = Mapping[tuple[str, ...], Any]


class InForce(NamedTuple):
    settings: Settings
    marking: Marking
    stamp: object  # of the file
    mistake: str = ""  # in the file as it is now. It is for the organiser, and not for authors


_known: dict[Path, InForce] = {}


def in_force(folder: EventFolder) -> InForce:
    """The last that the file held without a mistake. The game and the limits stay the first."""
    last, stamp = _known.get(folder.root), None
    try:
        status = ((last and last.settings.file) or folder.settings_file).stat()
        stamp = status.st_ino, status.st_mtime_ns, status.st_size
        if last and last.stamp == stamp:
            return last
        now = folder.settings()
        if last:
            kept = "find_rules", "generic", "game_file", "limits"
            now = replace(now, **{name: getattr(last.settings, name) for name in kept})
        _known[folder.root] = InForce(now, read_marking(now), stamp)
    except (UsageError, OSError) as error:
        if last is None:
            raise
        _known[folder.root] = last._replace(stamp=stamp, mistake=str(error))
    return _known[folder.root]


def forget(folder: EventFolder) -> None:
    """For an event that is gone, whose name another may take."""
    _known.pop(folder.root, None)


def change_settings(folder: EventFolder, changes: Changes) -> None:
    """Keeps the file's comments. A change that would leave a mistake in it is refused."""
    with locked(folder.server.private / "settings.lock"):
        file = folder.settings_file.resolve()
        document = tomlkit.parse(read_toml(file, FILE_NAME).text)
        apply(changes, document)
        with drafted(file) as draft:
            draft.touch(file.stat().st_mode & 0o777)  # it may hold the seed
            draft.write_text(tomlkit.dumps(document), encoding="utf-8")
            checked(draft)
            flush_to_disk(draft)


def apply(changes: Changes, document: MutableMapping[str, Any]) -> None:
    for (*headings, key), value in changes.items():
        table = document
        for heading in headings:
            if (heading := _spelling(heading, table)) not in table and value is not None:
                table[heading] = {}
            table = table.get(heading, {})
        if len(headings) < 2:  # or else it is a student's id, in which - is not _
            key = _spelling(key, table)
        if value is None:
            table.pop(key, None)
        else:
            table[key] = value


def _spelling(key: str, table: Mapping[str, Any]) -> str:
    return next((written for written in table if plain_key(written) == plain_key(key)), key)


def checked(file: Path) -> Settings:
    """Its refusal can be shown on the site."""
    try:
        read_marking(settings := settings_in(file))
    except UsageError as error:
        place = rf"{re.escape(str(file))}(, line \d+|, under \[grading\])?(: )?"
        problem = re.sub(place, lambda at: "" if at[2] else FILE_NAME, str(error))
        raise UsageError(problem.replace("The deadline (due, or --due)", "due")) from None
    return settings


def time_setting(moment: datetime | None, zone: str) -> str | None:
    """With its zone, so that it means the same on every machine."""
    if moment is None:
        return None
    local = moment.astimezone(ZoneInfo(zone))
    if local.fold or local.microsecond:  # which the usual form could not tell
        return local.isoformat(" ")
    return f"{local:%Y-%m-%d %H:%M:%S}".removesuffix(":00") + f" {zone}"
