"""Where a server keeps things. Imports nothing of Django."""

from datetime import datetime
from pathlib import Path

from arena.errors import UsageError
from arena.settings import Settings, load_settings, settings_file_in


class ServerFolder:
    def __init__(self, root: Path) -> None:
        self.root = root  # absolute
        self.private = root / "server"  # only the server's own user may enter it
        self.database = self.private / "accounts.sqlite3"
        self.key = self.private / "key"  # signs the sessions
        self.uploads = self.private / "uploads"

    @classmethod
    def existing(cls, path: Path) -> "ServerFolder":
        folder = cls(path.resolve())
        if not folder.database.is_file():
            raise UsageError(
                f"{folder.root} is not a server's folder. Go to the folder that you gave to "
                "`arena serve`, or run `arena serve` here first."
            )
        return folder

    def board(self, anonymous: bool = False, frozen_at: datetime | None = None) -> Path:
        moment = f"frozen-{frozen_at.timestamp():.6f}" if frozen_at else "live"
        return self.private / "board" / f"{moment}-{'pseudonyms' if anonymous else 'names'}.board"

    def match(self, job: int) -> Path:
        """An ordinary results folder."""
        return self.private / "matches" / str(job)

    @property
    def settings_file(self) -> Path | None:
        return settings_file_in(self.root)

    def settings(self) -> Settings:
        """Those of its arena.toml, whatever the current folder is. `bots` is always set."""
        file = self.settings_file
        if file is None:
            raise UsageError(f"{self.root} has no arena.toml. `arena serve` writes a new one.")
        written = load_settings({}, path=file)
        places = {name: self.root / name for name in ("bots", "results")}
        return load_settings({k: v for k, v in places.items() if k not in written.given}, path=file)
