"""`arena serve`: accounts, uploads and a ladder that runs by itself. Needs the extra `serve`.

Call `application.start_django` before importing anything that imports `models`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from arena.errors import UsageError


def require_extra() -> None:
    if not (find_spec("django") and find_spec("waitress")):
        raise UsageError(
            "The server needs Django and waitress, which are not installed. Install arena with "
            "its serve extra: in arena's own folder, pip install '.[serve]'."
        )


@contextmanager
def open_accounts(folder: Path = Path()) -> Iterator[None]:
    """For a command that is run in a server's folder, whether the server is running or not."""
    require_extra()
    from arena.web.application import database_errors_explained, migrate, start_django
    from arena.web.folder import ServerFolder

    start_django(ServerFolder.existing(folder))
    with database_errors_explained():
        migrate()
        yield
