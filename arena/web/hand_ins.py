"""What `arena grade` and `arena gradebook` need to know in a server's folder. Django is started
only if the accounts have to be asked, so a backup can usually be graded without it."""

from datetime import datetime

from arena.classroom.lateness import read_late_policy
from arena.errors import UsageError
from arena.settings import Settings
from arena.submissions.register import SERVER, read_register
from arena.web import open_accounts
from arena.web.folder import ServerFolder
from arena.workflows.assignment import Uploaded, hand_ins, is_shipped

NOTHING_TO_GRADE = "No team has a bot yet, so there is nothing to grade."


def require_hand_ins(settings: Settings) -> None:
    if _server_of(settings) and all(map(is_shipped, hand_ins(settings))):
        raise UsageError(NOTHING_TO_GRADE)


def without_late_uploads(settings: Settings) -> Uploaded | None:
    """None unless a version that plays is too late. Only the accounts know the ones before it."""
    if settings.bots is None or (server := _server_of(settings)) is None:
        return None
    late = read_late_policy(settings, settings.due)
    if all(
        late.accepts(bot.students, datetime.fromisoformat(bot.submitted))
        for bot in read_register(settings.bots).bots
        if bot.source == SERVER and bot.submitted
    ):
        return None
    with open_accounts(server.root):
        from arena.web.marks import uploaded
        from arena.web.models import Event

        for event in Event.every():
            if event.settings.bots and event.settings.bots.resolve() == settings.bots.resolve():
                return uploaded(event, hand_ins(settings))
    return None


def _server_of(settings: Settings) -> ServerFolder | None:
    server = ServerFolder.of(settings.file.parent) if settings.file else None
    return server if server and server.database.is_file() else None
