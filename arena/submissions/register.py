"""Whose bots these are: what `arena import` wrote down in a bots folder.

It is kept outside the bots' own files, so that no bot.toml can change it.
"""

from pathlib import Path

import msgspec
from msgspec import Struct

from arena.errors import UsageError
from arena.files import file_stem, replace_file
from arena.text import name_key, printable

REGISTER = "_imported.json"  # a tournament skips names that start with _
SERVER = "server"  # the source of a team's bot, where an import has the course system
UNREADABLE = "UNREADABLE.txt"  # stands in for a hand-in whose files could not be copied


class Student(Struct, frozen=True, omit_defaults=True):
    id: str  # as the course system's download gives it
    name: str
    other_ids: tuple[str, ...] = ()  # student number, login, e-mail address

    @property
    def ids(self) -> tuple[str, ...]:
        return self.id, *self.other_ids


class ImportedBot(Struct):
    name: str  # of the bot. Its folder has the `file_stem`, which for an import is the same
    source: str  # the course system
    keys: list[str]  # by which a later download is seen to hold the same hand-in
    students: list[Student]
    group: str | None
    owner: str
    submitted: str | None  # ISO 8601
    late: bool
    digest: str = ""  # of the files as they were imported
    stem: str = ""  # the name of the one file or folder that was handed in
    problem: str | None = None
    incoming: str | None = None  # the digest of files that are about to take their place


class KeptAttempt(Struct, omit_defaults=True):
    """Files that were handed in once. They are kept under their digest."""

    digest: str
    downloaded: int = 0  # the date of the oldest download that had them, in seconds
    seen: int = 0  # the number of the first import that had them
    times: list[str] = []  # ISO 8601, earliest first. Moodle's worksheets may disagree
    rank: int = 0  # the highest of Canvas's attachment ids, which rise
    late: bool = False  # as the course system marked it
    draft: bool | None = None  # None until a worksheet has said
    stem: str = ""
    problem: str | None = None


class Sender(Struct):
    """A student or group under one name in the downloads, with all that they have handed in."""

    source: str
    named: dict[str, Student]  # as a download names them, by a key that every download gives
    members: dict[str, Student]  # as the rosters know them, with their partners
    id_source: str  # "roster" if the members' ids are not the course system's own
    group: str | None = None
    is_group: bool = False  # whether the hand-ins bear the group's name
    attempts: list[KeptAttempt] = []


class Register(Struct):
    bots: list[ImportedBot] = []  # these follow from the senders and the late policy
    due: str | None = None  # the last --due
    due_in_file: str | None = None  # what arena.toml said at that time
    assignment: dict[str, list[str]] = {}  # what each course system's downloads call it
    senders: list[Sender] = []

    def by_name(self) -> dict[str, ImportedBot]:
        """By the name of each one's folder."""
        return {name_key(file_stem(bot.name)): bot for bot in self.bots}


def read_register(folder: Path) -> Register:
    """An empty one, if nothing was ever imported."""
    path = folder / REGISTER
    if not path.is_file():
        return Register()
    try:
        register = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Register)
        for bot in register.bots:
            if bot.source != SERVER and file_stem(bot.name) != bot.name:
                raise ValueError(f"{bot.name!r} cannot be a folder's name")
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise UsageError(
            f"{path}, which says whose bots these are, is damaged ({printable(str(error))}). "
            "Restore it, or import the download into a new folder."
        ) from error
    return register


def write_register(folder: Path, register: Register) -> None:
    replace_file(folder / REGISTER, msgspec.json.format(msgspec.json.encode(register)) + b"\n")
