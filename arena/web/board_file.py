"""A board as the worker leaves it for the web process: a whole site, in one file."""

import zlib
from pathlib import Path

import msgspec
from msgspec import Struct

from arena.cache import key_of
from arena.feedback.version_reports import VersionReport
from arena.store.live import Moment
from arena.web.folder import EventFolder

OWN, OPPONENT = "own", "opponent"  # the names under which a match's games are stored


class VersionRating(Struct, frozen=True):
    """The last that a version had while it played."""

    rank: int
    mu: float
    low: float
    high: float
    games: int
    provisional: bool


class ShownBot(Struct, frozen=True):
    name: str
    slug: str
    plays: bool


class Board(Struct):
    """Only `files` are public. Bots go by their real names in the other fields."""

    last_batch: int = 0  # no later game is part of this board
    files: dict[str, bytes] = {}  # compressed. Replays are made when they are asked for
    replays: frozenset[str] = frozenset()  # the games that anybody may watch
    bots: dict[str, ShownBot] = {}
    ratings: dict[str, dict[str, VersionRating]] = {}  # by bot and version
    failures: dict[str, str] = {}  # why a bot cannot be started
    # From which a frozen board is drawn again, once the results have more rulings than so many.
    moment: Moment | None = None
    rulings: int = 0

    def file(self, path: str) -> bytes | None:
        return zlib.decompress(self.files[path]) if path in self.files else None


def read_board(path: Path) -> Board:
    """An empty one, if there is none that can be read."""
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=Board)
    except (FileNotFoundError, msgspec.DecodeError):
        return Board()


def report_path(folder: EventFolder, bot: str, version: str) -> Path:
    """Each has a file of its own, since few of them change from one board to the next."""
    return folder.board().with_name(f"{key_of(bot, version)}.report")


def read_report(path: Path) -> VersionReport:
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=VersionReport)
    except (FileNotFoundError, msgspec.DecodeError):
        return VersionReport()
