"""A board as the worker leaves it for the web process: a whole site, in one file."""

import zlib
from pathlib import Path

import msgspec
from msgspec import Struct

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
    reports: dict[str, str] = {}

    def file(self, path: str) -> bytes | None:
        return zlib.decompress(self.files[path]) if path in self.files else None


def read_board(path: Path) -> Board:
    """An empty one, if there is none that can be read."""
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=Board)
    except (FileNotFoundError, msgspec.DecodeError):
        return Board()
