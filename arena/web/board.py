"""What one visitor may see of the results. The worker has drawn it, so a request only reads."""

import json
import mimetypes
import re
import zlib
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from django.core.paginator import Page, Paginator
from numpy.typing import NDArray

from arena.errors import UsageError
from arena.feedback.version_reports import VersionReport
from arena.publish.site.scripts import replay_script
from arena.store import Lineup, StoredBatch
from arena.store.live import Deals, LiveResults, open_live
from arena.store.model import game_id
from arena.store.transcripts import game_transcript
from arena.web.board_file import (
    OWN,
    Board,
    ShownBot,
    VersionRating,
    read_board,
    read_report,
    report_path,
)
from arena.web.game import open_with
from arena.web.models import Account, Event, Job, Team, Upload

GAMES_A_PAGE = 25
RESULTS = "win", "tie", "loss"
_GAME = "([0-9a-f]{14}-(?:0|[1-9][0-9]{0,9})-[0-9])"
_REPLAY = re.compile(rf"replays/(?:match([0-9]{{1,9}})_)?{_GAME}\.js")
_TRY = re.compile(r"replays/try([0-9]{1,9})\.js")
_TRANSCRIPT = re.compile(rf"transcripts/{_GAME}\.jsonl")


class Game(NamedTuple):
    id: str  # for replay.html#game=ID
    own_version: str
    opponents: list[tuple[str, str | None]]  # as shown, with no version on an anonymous site
    result: str  # win, tie or loss
    fault: bool  # of its own


class Wanted(NamedTuple):
    """Which of the visitor's games to list. What is empty may be anything."""

    version: str = ""  # a hash
    opponent: str = ""  # as it is shown
    result: str = ""  # one of RESULTS
    fault: str = ""  # yes or no: one of its own


class View:
    """Organisers see the live board, with real names. Who may see any board is not decided here."""

    def __init__(self, event: Event, account: Account | None) -> None:
        folder = self._folder = event.folder
        self._event, self._account = event, account
        self._sees_all = bool(account and account.is_organiser)
        frozen_at = None if self._sees_all else event.frozen_since
        self.frozen = bool(frozen_at)
        is_anonymous = event.visibility == Event.Visibility.ANONYMOUS
        self.anonymous = is_anonymous and not self._sees_all
        # The worker keeps the frozen board before it puts a later one in the live one's place.
        frozen = folder.board(self.anonymous, frozen_at)
        path = frozen if self.frozen and frozen.exists() else folder.board(self.anonymous)
        self._stamp, self._board = _stamp(path), _board(path)
        if self.frozen and path != frozen and frozen.exists():  # which it has just done
            self._stamp, self._board = _stamp(frozen), _board(frozen)

    def leaderboard(self) -> bytes:
        empty = {"games": 0, "planned_games": 0, "bots": []}
        return self._board.file("leaderboard.json") or json.dumps(empty).encode()

    def file(self, path: str) -> tuple[bytes, str] | None:
        """One of the site's files, and its type. Replays and transcripts depend on the visitor."""
        content = self._board.file(path)
        with suppress(UsageError):  # there is no such game
            if replay := _REPLAY.fullmatch(path):
                content = self._replay(path, *replay.groups())
            elif (tried := _TRY.fullmatch(path)) and self._account:
                job = self._account.tries.filter(pk=tried[1]).first()
                content = zlib.decompress(job.page) if job and job.page else None
            elif transcript := _TRANSCRIPT.fullmatch(path):
                content = self._transcript(transcript[1])
        kind = mimetypes.guess_type(f"/{path}")[0] or "text/plain"
        return None if content is None else (content, f"{kind}; charset=utf-8")

    def opponents(self) -> dict[str, str]:
        """The real names of the other bots that play, by the names that are shown."""
        bots = self._board.bots.items()
        return dict(
            sorted((bot.name, real) for real, bot in bots if bot.plays and real != self._own)
        )

    @property
    def own_bot(self) -> ShownBot | None:
        """None until it is on the board."""
        return self._board.bots.get(self._own)

    def rating(self, upload: Upload) -> VersionRating | None:
        if not self._may_follow(upload):
            return None
        return self._board.ratings.get(upload.team.name, {}).get(upload.version)

    def report(self, upload: Upload) -> VersionReport:
        """It tells of no rating and no other bot, so it is live even while the board is frozen."""
        if not self._may_follow(upload) or upload.status == Upload.Status.REJECTED:
            return VersionReport()
        names = [upload.team.name, *reversed(upload.team.former_names)]
        reports = (read_report(report_path(self._folder, name, upload.version)) for name in names)
        return next((report for report in reports if report.games), VersionReport())

    @property
    def failure(self) -> str | None:
        """Why the ladder cannot start the visitor's bot, although it passed its check."""
        return _board(self._folder.board()).failures.get(self._own)

    def games(self, number: int, wanted: Wanted) -> Page[Game]:
        """Of all its versions, the latest opponent's first."""
        folder = self._event.settings.results
        finished = _finished_deals(folder, self._own, self._board.last_batch, self._stamp)
        with open_live(folder) as results:
            found = [
                (lineup, self._matching(results, lineup, deals, wanted))
                for lineup, deals in finished
                if results and wanted.version in ("", lineup.versions[lineup.bots.index(self._own)])
                if not wanted.opponent
                or wanted.opponent in map(self._shown, set(lineup.bots) - {self._own})
            ]
            total = sum(len(games) for _, games in found)
            page: Page[Any] = Paginator(range(total), GAMES_A_PAGE).get_page(number)
            every_game = ((lineup, game) for lineup, games in found for game in games)
            listed, last = [], page.number * GAMES_A_PAGE
            for lineup, game in islice(every_game, last - GAMES_A_PAGE, last):
                assert results is not None
                deal, rotation = divmod(int(game), len(lineup.bots))
                batch, _ = results.find(game_id(lineup.id, deal, rotation))
                names = [(name == self._own, self._shown(name)) for name in lineup.bots]
                listed.append(self._game(batch, deal, names))
        return Page(listed, page.number, page.paginator)

    def _matching(
        self, results: LiveResults, lineup: Lineup, deals: Deals, wanted: Wanted
    ) -> Deals:
        """The games, each as its deal times the number of sides, plus its rotation."""
        sides, own = len(lineup.bots), [lineup.bots.index(self._own)]
        games = deals[:, None] * sides + np.arange(sides)
        if not (wanted.result or wanted.fault):
            return games.ravel()
        places, faulted = (by_deal[deals] for by_deal in results.outcomes(lineup))
        keep = np.ones(games.shape, bool)
        if wanted.result:
            keep &= _result(places, own) == RESULTS.index(wanted.result)
        if wanted.fault:
            keep &= faulted[..., own].any(axis=-1) == (wanted.fault == "yes")
        return np.asarray(games[keep])

    def match_games(self, job: Job) -> list[Game]:
        """Empty until it has been played."""
        if job.status != Job.Status.DONE or not self._may_follow(job.upload):
            return []
        opponent, games = self.match_opponent(job), []
        with open_live(self._folder.server.match(job.pk)) as results:
            for batch in results.batches() if results else ():
                names = [(name.startswith(OWN), opponent) for name in batch.lineup.bots]
                for deal in range(batch.first_deal, batch.first_deal + batch.deals):
                    game = self._game(batch, deal, names)
                    games.append((deal, game._replace(id=f"match{job.pk}_{game.id}")))
        return [game for _, game in sorted(games)]

    @cached_property
    def _team(self) -> Team | None:
        return self._account.team_in(self._event) if self._account else None

    @property
    def _own(self) -> str:
        return self._team.name if self._team else ""

    def _shown(self, name: str) -> str:
        bot = self._board.bots.get(name)
        return bot.name if bot else "A bot that has left" if self.anonymous else name

    def _game(self, batch: StoredBatch, deal: int, names: list[tuple[bool, str]]) -> Game:
        """`names` says of each of the lineup's bots whether it is the visitor's, and its name."""
        lineup, sides = batch.lineup, len(names)
        columns = slice((deal - batch.first_deal) * sides, (deal - batch.first_deal + 1) * sides)
        places, faulted = batch.places[columns], batch.faulted[columns]
        own = [column for column, (is_own, _) in enumerate(names) if is_own]
        others = [column for column in range(sides) if column not in own]
        return Game(
            game_id(lineup.id, deal, batch.rotation),
            lineup.versions[own[0]],
            [(names[at][1], None if self.anonymous else lineup.versions[at]) for at in others],
            RESULTS[_result(np.frombuffer(places, np.uint8), own)],
            any(faulted[column] for column in own),
        )

    def _may_follow(self, upload: Upload | None) -> bool:
        return bool(self._team and upload and (self._sees_all or upload.team_id == self._team.pk))

    def match_opponent(self, job: Job) -> str:
        earlier = job.opponent_upload
        return f"version {earlier.number}" if earlier else self._shown(job.opponent)

    def _replay(self, path: str, match: str | None, wanted: str) -> bytes | None:
        job = match and self._event.jobs.filter(pk=match, status=Job.Status.DONE).first()
        if match and not (job and self._may_follow(job.upload)):
            return None
        folder = self._folder.server.match(job.pk) if job else self._event.settings.results
        with open_with(folder, self._event.settings.rules) as results:
            if results is None:
                return None
            game, rules = results.game(wanted), results.config.rules
            named: list[tuple[str | None, str]]  # each bot's page and name
            if job and job.upload:
                own, other = f"version {job.upload.number}", self.match_opponent(job)
                named = [(None, own if name.startswith(OWN) else other) for name in game.bots]
            elif self._may_see(results, game.id, game.lineup, game.deal):
                pages = {name: bot.slug for name, bot in self._board.bots.items()}
                named = [(pages.get(name), self._shown(name)) for name in game.bots]
            else:
                return None
            return replay_script(path, rules, game.record, game.id, named[: rules.sides]).encode()

    def _transcript(self, wanted: str) -> bytes | None:
        """What its bot was sent up to one of its faults, which the report tells of."""
        with open_with(self._event.settings.results, self._event.settings.rules) as results:
            if results is None:
                return None
            batch, place = results.find(wanted)
            game = batch.games()[place]
            seats = [fault.seat for fault in game.faults if game.bots[fault.seat] == self._own]
            finished = set(results.finished_deals(game.lineup.id, results.last_batch))
            if seats and finished.issuperset(range(batch.first_deal, game.deal + 1)):
                return b"".join(game_transcript(results, game.id, seats[0]))
        return None

    def _may_see(self, results: LiveResults, game: str, lineup: Lineup, deal: int) -> bool:
        """Only the league's games: a late hand-in would meet the deals of a grading round."""
        if game in self._board.replays:
            return True
        finished = results.finished_deals(lineup.id, self._board.last_batch)
        return (self._sees_all or self._own in lineup.bots) and deal in finished


def _result(places: NDArray[np.uint8], own: list[int]) -> Any:
    """Against the best of the others, as an index into RESULTS. The last axis has the bots."""
    best, rival = places[..., own].min(axis=-1), np.delete(places, own, axis=-1).min(axis=-1)
    return np.sign(best.astype(int) - rival) + 1


@lru_cache(32)
def _finished_deals(
    folder: Path, bot: str, last_batch: int, _: object
) -> list[tuple[Lineup, Deals]]:
    """Also by the board's stamp: new results in the same folder number their batches anew."""
    with open_live(folder) as results:
        return results.finished_deals_of(bot, last_batch) if results and bot else []


_boards: dict[Path, tuple[object, Board]] = {}
_reading = Lock()


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(FileNotFoundError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns
    return None


def _board(path: Path) -> Board:
    """Read again only when the worker has replaced it."""
    stamp = _stamp(path)
    with _reading:
        if path not in _boards or _boards[path][0] != stamp:
            for gone in [known for known in _boards if not known.exists()]:
                del _boards[gone]
            _boards[path] = stamp, read_board(path)
        return _boards[path][1]
