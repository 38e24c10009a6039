"""Where a server keeps things. Imports nothing of Django."""

from datetime import datetime
from pathlib import Path

from arena.errors import UsageError
from arena.settings import Settings, load_settings, settings_file_in

FIRST_EVENT = "main"


class ServerFolder:
    def __init__(self, root: Path) -> None:
        self.root = root  # absolute
        self.private = root / "server"  # only the server's own user may enter it
        self.database = self.private / "accounts.sqlite3"
        self.key = self.private / "key"  # signs the sessions
        self.uploads = self.private / "uploads"
        self.events = root / "events"

    @classmethod
    def of(cls, path: Path) -> "ServerFolder":
        """An event's folder stands for the server that it belongs to."""
        own = cls(path.resolve())
        outer = cls(own.root.parent.parent)
        is_event = own.root.parent == outer.events and outer.database.is_file()
        return outer if is_event and not own.database.is_file() else own

    @classmethod
    def existing(cls, path: Path) -> "ServerFolder":
        folder = cls.of(path)
        if not folder.database.is_file():
            raise UsageError(
                f"{folder.root} is not a server's folder. Go to the folder that you gave to "
                "`arena serve`, or run `arena serve` here first."
            )
        return folder

    def event(self, name: str = FIRST_EVENT) -> "EventFolder":
        return EventFolder(self, name)

    def every_event(self) -> list["EventFolder"]:
        later = (path.name for path in self.events.glob("[!.]*") if settings_file_in(path))
        return [self.event(name) for name in (FIRST_EVENT, *sorted(later))]

    def games(self) -> dict[str, Path]:
        """The games' files that the machine's owner offers, by name."""
        return {path.name: path for path in sorted(self.root.glob("games/[!.]*.py"))}

    def match(self, job: int) -> Path:
        """An ordinary results folder."""
        return self.private / "matches" / str(job)


class EventFolder:
    """An ordinary one, with arena.toml, bots and results. The first is the server's own folder."""

    def __init__(self, server: ServerFolder, name: str) -> None:
        self.server, self.name = server, name
        is_first = name == FIRST_EVENT
        self.root = server.root if is_first else server.events / name
        self.private = server.private if is_first else server.private / "events" / name

    def board(self, anonymous: bool = False, frozen_at: datetime | None = None) -> Path:
        moment = f"frozen-{frozen_at.timestamp():.6f}" if frozen_at else "live"
        return self.private / "board" / f"{moment}-{'pseudonyms' if anonymous else 'names'}.board"

    @property
    def settings_file(self) -> Path:
        if file := settings_file_in(self.root):
            return file
        raise UsageError(f"{self.root} has no arena.toml. Put it back, or make an empty one.")

    def settings(self) -> Settings:
        return settings_in(self.settings_file)


def settings_in(file: Path) -> Settings:
    """Those of an event's arena.toml, whatever the current folder is. `bots` is always set."""
    written = load_settings({}, path=file)
    places = {name: file.parent / name for name in ("bots", "results")}
    return load_settings({k: v for k, v in places.items() if k not in written.given}, path=file)
