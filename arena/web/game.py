"""A server keeps to the game that it began with, whatever becomes of that game's file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from arena.errors import UsageError
from arena.games import Ruleset
from arena.settings import Settings
from arena.store.live import LiveResults, open_live

first_content: dict[Path, bytes] = {}  # of each game's file


def keep_game(settings: Settings) -> None:
    """Reads the game now, so that a later change of its file goes unnoticed."""
    require_same_game(settings)
    if file := settings.rules.file:
        first_content[file] = file.read_bytes()


def require_same_game(settings: Settings) -> None:
    """A changed file is not run. The refusal is for the organiser."""
    if settings.game_file is None:
        return
    with open_live(settings.results, settings.game_file) as results:
        try:
            if results and results.config.rules.file:
                results.config.rules.require_code()
        except UsageError:
            raise UsageError(
                f"{settings.game_file} is no longer the game that its event began with. Put it "
                "back as it was. To play a changed game, save it under another name in the "
                "server's games folder, and make a new event of it."
            ) from None


@contextmanager
def open_with(folder: Path, rules: Ruleset) -> Iterator[LiveResults | None]:
    """As `open_live`, but games of these `rules` can be replayed without reading a file."""
    with open_live(folder) as results:
        if results and results.config.rules == rules:
            results.config = replace(results.config, rules=rules)
        yield results
