"""What one visitor may see of the results. The worker has drawn it, so a request only reads."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from threading import Lock
from typing import NamedTuple

from django.utils import timezone

from arena.errors import UsageError
from arena.publish.site.scripts import replay_script
from arena.store import Lineup, StoredBatch
from arena.store.live import LiveResults, open_live
from arena.store.model import game_id
from arena.store.transcripts import game_transcript
from arena.text import plural
from arena.web.application import current_folder
from arena.web.board_file import (
    OWN,
    Board,
    VersionRating,
    board_path,
    match_folder,
    read_board,
)
from arena.web.folder import ServerFolder
from arena.web.models import Account, Competition, Job, Upload

GAMES_A_PAGE = 25
_GAME = "([0-9a-f]{14}-(?:0|[1-9][0-9]{0,9})-[0-9])"
_REPLAY = re.compile(rf"replays/(?:match([0-9]{{1,9}})_)?{_GAME}\.js")
_TRANSCRIPT = re.compile(rf"transcripts/{_GAME}\.jsonl")
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".csv": "text/csv",
}
_VERDICTS = {
    "a": "It is the stronger.",
    "b": "The opponent is the stronger.",
    "equal": "The two are about equal.",
    "undecided": "So few games cannot tell the two apart.",
}


class Game(NamedTuple):
    id: str  # for replay.html#game=ID
    own_version: str
    opponents: list[tuple[str, str | None]]  # as shown, with no version on an anonymous site
    result: str  # win, tie or loss
    fault: bool  # of its own


class GamePage(NamedTuple):
    games: list[Game]
    page: int
    pages: int
    total: int


class MatchView(NamedTuple):
    opponent: str
    text: str  # empty until it has been played
    games: list[Game]
    own_fault: str = ""  # the first, explained


def view(account: Account | None) -> "View":
    """Organisers see the live board, with real names. Who may see any board is not decided here."""
    return View(current_folder(), Competition.get(), account)


class View:
    def __init__(
        self, folder: ServerFolder, competition: Competition, account: Account | None
    ) -> None:
        self._folder, self._account = folder, account
        self._sees_all = bool(account and account.is_organiser)
        frozen_at = None if self._sees_all else competition.frozen_at
        self.frozen = bool(frozen_at and frozen_at <= timezone.now())
        is_anonymous = competition.visibility == Competition.Visibility.ANONYMOUS
        self.anonymous = is_anonymous and not self._sees_all
        path = board_path(folder, self.anonymous, frozen_at)
        # Until the worker has drawn the frozen board, the live one is from before the freeze.
        board = _board(
            path if self.frozen and path.exists() else board_path(folder, self.anonymous)
        )
        self.ready = board is not None
        self._board = board or Board()
        self.stamp = self._board.stamp

    def leaderboard(self) -> bytes:
        empty = {"games": 0, "planned_games": 0, "bots": []}
        return self._board.file("leaderboard.json") or json.dumps(empty).encode()

    def file(self, path: str) -> tuple[bytes, str] | None:
        """One of the site's files, and its type. Replays and transcripts depend on the visitor."""
        if replay := _REPLAY.fullmatch(path):
            content = self._replay(path, int(replay[1]) if replay[1] else None, replay[2])
        elif transcript := _TRANSCRIPT.fullmatch(path):
            content = self._transcript(transcript[1])
        else:
            content = self._board.file(path)
        kind = _TYPES.get(PurePosixPath(path).suffix, "text/plain")
        return None if content is None else (content, f"{kind}; charset=utf-8")

    def opponents(self) -> dict[str, str]:
        """The real names of the other bots that play, by the names that are shown."""
        bots = self._board.bots.items()
        return dict(
            sorted((bot.name, real) for real, bot in bots if bot.plays and real != self._own)
        )

    @property
    def shown_name(self) -> str | None:
        """None until its bot is on the board."""
        bot = self._board.bots.get(self._own)
        return bot.name if bot else None

    @property
    def bot_page(self) -> str | None:
        bot = self._board.bots.get(self._own)
        return f"bot/{bot.slug}.html" if bot else None

    def rating(self, upload: Upload) -> VersionRating | None:
        if not (self._sees_all or (self._account and upload.team_id == self._account.team_id)):
            return None
        return self._board.ratings.get(upload.team.name, {}).get(upload.version)

    def report(self) -> str | None:
        """It tells of no rating and no other bot, so it is live even while the board is frozen."""
        live = _board(board_path(self._folder, anonymous=False))
        return live.reports.get(self._own) if live else None

    def games(
        self, page: int = 1, upload: Upload | None = None, opponent: str | None = None
    ) -> GamePage:
        """Of all its versions, the latest opponent's first. `opponent` is a name as it is shown."""
        folder = _results_folder(self._folder)
        lineups = [
            (lineup, deals)
            for lineup, deals in _finished_deals(folder, self._own, self._board.last_batch)
            if upload is None or lineup.versions[lineup.bots.index(self._own)] == upload.version
            if opponent is None or opponent in map(self._shown, set(lineup.bots) - {self._own})
        ]
        total = sum(len(lineup.bots) * sum(map(len, deals)) for lineup, deals in lineups)
        pages = max(-(-total // GAMES_A_PAGE), 1)
        page = min(max(page, 1), pages)
        games = []
        with open_live(folder) as results:
            for lineup, deal, rotation in islice(_from(lineups, page), GAMES_A_PAGE):
                assert results is not None
                batch, _ = results.find(game_id(lineup.id, deal, rotation))
                names = [(name == self._own, self._shown(name)) for name in lineup.bots]
                games.append(self._game(batch, deal, names))
        return GamePage(games, page, pages, total)

    def match(self, job: Job) -> MatchView:
        opponent = self.match_opponent(job)
        if job.status != Job.Status.DONE or not self._may_watch(job):
            return MatchView(opponent, "", [])
        games = []
        with open_live(match_folder(self._folder, job.pk)) as results:
            for batch in results.batches() if results else ():
                names = [(name.startswith(OWN), opponent) for name in batch.lineup.bots]
                for deal in range(batch.first_deal, batch.first_deal + batch.deals):
                    game = self._game(batch, deal, names)
                    games.append((deal, game._replace(id=f"match{job.pk}_{game.id}")))
        result = job.result or {}
        score = "{score:.1%} ({low:.1%} to {high:.1%})".format(**result)
        text = f"Your bot scored {score} in {plural(len(games), 'game')}. "
        text += _VERDICTS[result["verdict"]]
        return MatchView(opponent, text, [game for _, game in sorted(games)], result["own_fault"])

    @property
    def _own(self) -> str:
        return self._account.team.name if self._account else ""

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
        best, rival = (min(places[column] for column in side) for side in (own, others))
        return Game(
            game_id(lineup.id, deal, batch.rotation),
            lineup.versions[own[0]],
            [(names[at][1], None if self.anonymous else lineup.versions[at]) for at in others],
            "win" if best < rival else "tie" if best == rival else "loss",
            any(faulted[column] for column in own),
        )

    def _may_watch(self, job: Job) -> bool:
        account, upload = self._account, job.upload
        return bool(account and upload and (self._sees_all or upload.team_id == account.team_id))

    def match_opponent(self, job: Job) -> str:
        earlier = job.opponent_upload
        return f"version {earlier.number}" if earlier else self._shown(job.opponent)

    def _replay(self, path: str, match: int | None, wanted: str) -> bytes | None:
        job = None
        if match is not None:
            job = Job.objects.filter(pk=match, status=Job.Status.DONE).first()
            if job is None or not self._may_watch(job):
                return None
        folder = match_folder(self._folder, job.pk) if job else _results_folder(self._folder)
        with suppress(UsageError), open_live(folder) as results:
            if results is None:
                return None
            game, sides = results.game(wanted), results.config.rules.sides
            if job and job.upload:
                own, other = f"version {job.upload.number}", self.match_opponent(job)
                bots = [(None, own if name.startswith(OWN) else other) for name in game.bots]
                return replay_script(path, results.config.rules, game, bots[:sides]).encode()
            if self._may_see(results, game.id, game.lineup, game.deal):
                pages = {name: bot.slug for name, bot in self._board.bots.items()}
                named = [(pages.get(name), self._shown(name)) for name in game.bots[:sides]]
                return replay_script(path, results.config.rules, game, named).encode()
        return None

    def _transcript(self, wanted: str) -> bytes | None:
        """What its bot was sent up to one of its faults, which the report tells of."""
        with suppress(UsageError), open_live(_results_folder(self._folder)) as results:
            if results is None:
                return None
            batch, place = results.find(wanted)
            game = batch.games()[place]
            seats = [fault.seat for fault in game.faults if game.bots[fault.seat] == self._own]
            finished = set(chain(*results.finished_deals(game.lineup.id, results.last_batch)))
            if seats and finished.issuperset(range(batch.first_deal, game.deal + 1)):
                return b"".join(game_transcript(results, game.id, seats[0]))
        return None

    def _may_see(self, results: LiveResults, game: str, lineup: Lineup, deal: int) -> bool:
        """Only the league's games: a late hand-in would meet the deals of a grading round."""
        if game in self._board.replays:
            return True
        finished = results.finished_deals(lineup.id, self._board.last_batch)
        return (self._sees_all or self._own in lineup.bots) and any(deal in d for d in finished)


def _from(
    lineups: list[tuple[Lineup, list[range]]], page: int
) -> Iterator[tuple[Lineup, int, int]]:
    """The lineup, deal and rotation of each game, from the first of that page on."""
    skipped = (page - 1) * GAMES_A_PAGE
    for lineup, spans in lineups:
        sides = len(lineup.bots)
        for deals in spans:
            for number in range(deals.start * sides + skipped, deals.stop * sides):
                yield lineup, *divmod(number, sides)
            skipped = max(skipped - len(deals) * sides, 0)


@lru_cache(32)
def _finished_deals(folder: Path, bot: str, last_batch: int) -> list[tuple[Lineup, list[range]]]:
    with open_live(folder) as results:
        return results.finished_deals_of(bot, last_batch) if results and bot else []


@lru_cache(4)
def _results_folder(folder: ServerFolder) -> Path:
    return folder.settings().results


_boards: dict[Path, tuple[tuple[int, int], Board | None]] = {}
_reading = Lock()


def _board(path: Path) -> Board | None:
    """Read again only when the worker has replaced it."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    with _reading:
        if path not in _boards or _boards[path][0] != (status.st_ino, status.st_mtime_ns):
            for gone in [known for known in _boards if not known.exists()]:
                del _boards[gone]
            _boards[path] = (status.st_ino, status.st_mtime_ns), read_board(path)
        return _boards[path][1]
