"""A check, a match and a review. Each has a process of its own, with no need of Django."""

import shutil
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from arena.builds.logs import without_paths
from arena.cache import cache_folder
from arena.errors import ArenaError, UsageError
from arena.feedback.log import log_text
from arena.feedback.review import Review, points
from arena.scheduling.compare import games_a_deal
from arena.scheduling.pace import Pace
from arena.scheduling.timing import sample_moves
from arena.settings import Settings
from arena.submissions import Submission, read_submission
from arena.submissions.filetypes import stem_of
from arena.text import printable
from arena.web.board_file import OPPONENT, OWN
from arena.web.folder import EventFolder
from arena.web.game import require_same_game
from arena.web.wording import reworded, without_commands
from arena.workflows.check import check_bot
from arena.workflows.compare import compare_bots
from arena.workflows.progress import Reporter
from arena.workflows.review import review_bot
from arena.workflows.setup import Setup, folder_bots, shipped_bots

PRINTED_LINES, PRINTED_CHARACTERS = 200, 40_000  # that are kept of a check
MATCH_DEALS = 100
MATCH_SECONDS = 30  # slow bots get fewer deals, down to one
REVIEW_DEALS, REVIEW_SECONDS = 400, 55  # with each coach, whichever comes first
MARGIN = 2  # points, as for `arena compare` and `arena final`


class Verdict(NamedTuple):
    accepted: bool
    verdict: str
    server_failed: bool = False  # it lacks something, so the upload uses none of the quota
    version: str = ""
    language: str = ""
    warnings: tuple[str, ...] = ()
    build_log: str = ""
    printed: str = ""


def playing_settings(folder: EventFolder) -> Settings:
    require_same_game(settings := folder.settings())
    return out_of_sight(settings, folder)


def out_of_sight(settings: Settings, folder: EventFolder) -> Settings:
    """Under which no bot or build can read anything of the server's."""
    private = folder.server.root, folder.server.private, folder.server.uploads, settings.results
    return replace(settings.under(settings.rules), private=private)


class Paged(NamedTuple):
    """What a review or a try leaves in its job."""

    result: dict[str, Any]  # in short
    page: bytes | None  # compressed


def upload_folder(source: Path) -> Path:
    """A lone file has one to itself. This folder is what goes among the bots."""
    return source if source.is_dir() else source.parent


def upload_stem(source: Path, team: str) -> str:
    """greedy.zip should start greedy.py, as it does on its author's machine."""
    return team if source.is_dir() else printable(stem_of(source.name))


def check_upload(settings: Settings, source: Path, team: str) -> Verdict:
    if not source.exists():
        return Verdict(False, "The server has lost these files. Upload them again.", True)
    bot = read_upload(source, team)
    check = check_bot(bot, settings, Reporter(), log=True)
    built, move_text = check._build, settings.rules.presenter().move_text
    printed = log_text(check.log[:PRINTED_LINES], 0, move_text) if check.log else ""
    return Verdict(
        check.ok,
        public_text(check._verdict, bot, settings),
        built.status == "toolchain_missing",
        bot.version,
        check.language or "",
        tuple(public_text(warning, bot, settings) for warning in check.warnings),
        public_text(built.log, bot, settings),
        public_text(printed, bot, settings)[:PRINTED_CHARACTERS],
    )


def play_match(
    settings: Settings, source: Path, team: str, opponent: str | Path, keep: Path
) -> dict[str, Any]:
    """`opponent` is a name on the ladder, or another upload. The games go into `keep`."""
    if isinstance(opponent, Path):
        other = read_upload(opponent, team)
    elif found := [bot for bot in folder_bots(settings) if bot.name == opponent]:
        (other,) = found
    else:
        raise UsageError("That opponent has left the ladder. Choose another.")
    own, other = replace(read_upload(source, team), name=OWN), replace(other, name=OPPONENT)
    # With a seed of its own, so that no game gives away a deal of the league.
    settings, reporter = replace(settings, seed=None, jobs=1), Reporter()
    setup, pace = Setup(settings, [own, other], reporter), Pace(settings.rules)
    for bot, label in zip(setup.prepare(), ("Your bot", "The opponent"), strict=True):
        if bot.program is None:  # the reason may quote the opponent's source
            raise UsageError(f"{label} cannot be started now ({bot.entrant.status}).")
        pace.add_samples({bot.entrant.name: sample_moves(bot.program, setup.conditions, Event())})
    sides = settings.rules.sides
    deal_seconds = games_a_deal(sides) * pace.game_seconds([OWN, OPPONENT]) * sides / 2
    games = min(max(int(MATCH_SECONDS / deal_seconds), 1), MATCH_DEALS) * games_a_deal(sides)
    shutil.rmtree(keep, ignore_errors=True)  # what an attempt that was killed has left
    (result,) = compare_bots(own, [other], settings, reporter, MARGIN, games, keep).comparisons
    faults = [fault["explanation"] for fault in result.first_faults if fault["bot"] == "a"]
    names = "verdict", "score", "low", "high", "games", "faults"
    return {name: getattr(result, name) for name in names} | {
        "own_fault": public_text("".join(faults), own, settings)
    }


def review_upload(settings: Settings, source: Path, team: str, name: str) -> Paged:
    """The page calls it by that `name`, which stays true when the team's changes."""
    bot = replace(read_upload(source, team), name=name)
    settings = replace(settings, seed=None, jobs=1, deals=REVIEW_DEALS, finish_in=REVIEW_SECONDS)
    (own,) = Setup(settings, [bot], Reporter()).prepare()
    if own.entrant.status == "toolchain_missing":
        raise ArenaError(own.why_not(team))
    if not own.can_play:
        raise UsageError("Your bot cannot be started now. Upload it again to see why.")
    review = _with_ever_stronger_coaches(bot, settings)

    def public(text: str) -> str:
        return reworded(public_text(text, bot, settings))

    faults = review._faults
    faults = faults and faults._replace(explanation=public(faults.explanation))
    notes = [public(note) for note in map(without_commands, review.notes) if note]
    review = replace(review, notes=notes, _faults=faults)
    result = {
        "faults": faults and {"summary": faults.summary, "first": faults.explanation},
        "summary": " ".join(review._summary()),
        "findings": [
            {"title": one.topic.title, "gain": points(one.gain), "advice": one.topic.advice}
            for one in review._findings
        ],
        "notes": notes,
    }
    return Paged(result, zlib.compress(review.page().encode()))


def _with_ever_stronger_coaches(bot: Submission, settings: Settings) -> Review:
    """The weakest is the quickest, so it shows most in the time. The next is for when it shows
    nothing, and is passed over if it cannot be built or faults under the event's limits."""
    rules, shipped = settings.rules, shipped_bots()  # as a bare name could be taken for a path
    against, *stronger, weakest = (
        read_submission(shipped[name]) for name in (rules.baseline, *rules.coaches)
    )
    review = review_bot(bot, settings, Reporter(), against, weakest)
    while stronger and not (review._findings or review._faults):
        with suppress(ArenaError):
            review = review_bot(bot, settings, Reporter(), against, stronger.pop())
    return review


def read_upload(source: Path, team: str) -> Submission:
    bot = read_submission(upload_folder(source))
    return replace(bot, name=team, claim=None, stem=upload_stem(source, team))


def public_text(text: str, bot: Submission, settings: Settings) -> str:
    return without_paths(text, bot.source, map(str, [cache_folder(), *settings.private]))
