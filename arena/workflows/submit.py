"""Checks a bot, and installs it in a bots folder if it passes."""

from pathlib import Path

from arena.files import locked
from arena.settings import Settings
from arena.submissions import Submission, read_submission
from arena.submissions.install import (
    Installed,
    install,
    private_copy,
    replaced_by,
    require_destination,
)
from arena.submissions.swap import settle
from arena.workflows.check import Check, check_bot
from arena.workflows.progress import Reporter
from arena.workflows.setup import languages_of


def submit_bot(
    source: Path, bots: Path, settings: Settings, reporter: Reporter, *, replace: bool = False
) -> tuple[Submission, Check, Installed | None]:
    require_destination(source, bots)
    suffixes = languages_of(settings).suffixes
    with private_copy(read_submission(source), suffixes) as bot:
        if bot.problem is None and bots.is_dir():
            with locked(bots):
                settle(bots)
                replaced_by(bot, bots, suffixes, forced=replace)  # to refuse before the check
        check = check_bot(bot, settings, reporter, handed_in=source)
        return bot, check, install(bot, bots, suffixes, forced=replace) if check.ok else None
