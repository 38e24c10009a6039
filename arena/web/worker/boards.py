"""Draws the site again whenever the results have changed, so that no request has to."""

import zlib
from datetime import datetime
from pathlib import Path
from time import monotonic, thread_time

import msgspec

from arena.feedback.version_reports import VersionReports
from arena.files import flush_to_disk, replace_file
from arena.games import Ruleset
from arena.publish.site import Options, Site
from arena.publish.site.bots import KEY_FILE
from arena.store.live import LiveResults
from arena.store.memory import Memory
from arena.store.model import DISQUALIFIED, EXCLUDED
from arena.submissions.owners import has_students
from arena.text import printable
from arena.web.board_file import Board, ShownBot, VersionRating, read_board, report_path
from arena.web.folder import EventFolder
from arena.web.game import open_with
from arena.web.models import Event
from arena.web.models import Site as SiteRow
from arena.web.worker.queue import Changes
from arena.web.worker.status import Status
from arena.web.worker.tasks import playing_settings

POLL_SECONDS = 0.5
REST = 4  # times as long as it took to draw the last board, which leaves the cores to the games
_LEAST_REST_SECONDS = 1
_encode = msgspec.msgpack.encode


def run(folder: EventFolder, status: Status) -> None:
    settings, changes = playing_settings(folder), Changes()
    boards, drawn, rested = _Boards(folder, settings.rules), None, 0.0
    while True:
        if changes.found():
            event, has_class = Event.objects.get(name=folder.name), SiteRow.get().has_class
        anonymous = event.visibility == Event.Visibility.ANONYMOUS
        wanted = event.title, anonymous, event.frozen_since
        if drawn is None or wanted != drawn[0] or monotonic() > rested:
            began, drawing = thread_time(), None
            with open_with(settings.results, settings.rules) as results:
                if results and results.runs and (wanted, results.revision) != drawn:
                    status.is_drawn = False
                    owners = (bot.owner for bot in results.entrants)
                    if not has_class and has_students(owners):
                        SiteRow.admit_class()
                    drawing = boards.draw(results, event.title, anonymous)
                    drawn = wanted, results.revision
            # With the results closed. Or a writer that waits for them would block a second opening.
            if drawing:
                boards.show(settings.results, *drawing)
                status.is_drawn = True
                rested = monotonic() + max(REST * (thread_time() - began), _LEAST_REST_SECONDS)
        status.pause(POLL_SECONDS)


class _Boards:
    def __init__(self, folder: EventFolder, rules: Ruleset) -> None:
        self._folder, self._rules, self._memory = folder, rules, Memory()
        self._place = folder.board().parent
        self._place.mkdir(exist_ok=True)
        self._last, self._reports = read_board(folder.board()), VersionReports()
        self._stale_reports = set(self._place.glob("*.report*"))

    def draw(
        self, results: LiveResults, title: str, anonymous: bool
    ) -> tuple[Options, dict[Path, bytes]]:
        self._write_reports(results)
        options = Options(title, served=True, key_in=self._key_folder(results.folder, anonymous))
        self._last = _board(results, options, self._last, self._memory)
        live = {self._folder.board(): _encode(self._last)}
        if anonymous:
            masked = _board(results, options._replace(anonymous=True), self._last, self._memory)
            live[self._folder.board(anonymous=True)] = _encode(masked)
        return options, live

    def show(self, results: Path, options: Options, live: dict[Path, bytes]) -> None:
        # Drawing takes seconds on a busy machine, and a freeze may have begun meanwhile.
        frozen_at = Event.objects.get(name=self._folder.name).frozen_since
        frozen = self._keep_frozen(results, options, frozen_at) if frozen_at else []
        for path, content in live.items():
            replace_file(path, content, 0o600)
        for path in set(self._place.glob("*.board*")).difference(live, frozen):
            path.unlink()
        self._memory.forget_unused()

    def _keep_frozen(self, results: Path, options: Options, began: datetime) -> list[Path]:
        """It is the board that was on show when the freeze began. Only a ruling changes it.

        It has pseudonyms too, in case the site is made anonymous later.
        """
        paths = {masked: self._folder.board(masked, began) for masked in (True, False)}
        if not paths[False].exists():
            for masked, path in paths.items():
                if (shown := self._folder.board(masked)).exists():
                    _keep(path, shown.read_bytes())
        named = read_board(paths[False])
        named = named if named.files else self._last  # nothing was on show yet
        for masked, path in paths.items():
            if not (kept := read_board(path)).files or kept.rulings < self._last.rulings:
                with open_with(results, self._rules) as past:
                    assert past is not None
                    past.go_back_to(named.moment or past.moment_of(named.last_batch, named.bots))
                    board = _board(past, options._replace(anonymous=masked), named, Memory())
                _keep(path, _encode(board))
        return list(paths.values())

    def _write_reports(self, results: LiveResults) -> None:
        for name, version, report in self._reports.changes(results):
            replace_file(path := report_path(self._folder, name, version), _encode(report), 0o600)
            self._stale_reports.discard(path)
        while self._stale_reports:
            self._stale_reports.pop().unlink(missing_ok=True)

    def _key_folder(self, results: Path, anonymous: bool) -> Path:
        """A key in the results makes `arena publish` refuse real names, so it waits until due."""
        spare, key = self._place / KEY_FILE, results / KEY_FILE
        if anonymous and spare.exists() and not key.exists():
            replace_file(key, spare.read_bytes(), 0o600)
        return results if anonymous or key.exists() else self._place


def _board(results: LiveResults, options: Options, before: Board, memory: Memory) -> Board:
    """`before` has the ratings of earlier versions, and replays that links may lead to."""
    site = Site(results, options, before.replays, memory)
    files = {}
    for path, make in site.files().items():
        if not path.startswith(("replays/", ".")):
            text = make()
            whole = text if isinstance(text, str) else "".join(text)
            files[path] = zlib.compress(whole.encode(), 1)
    replays = frozenset(game.id for game in site.picks.games.values())
    bots, ratings = site.bots.by_stored_name, dict(before.ratings)
    for name, bot in bots.items():
        if (it := bot.rating) and bot.version:  # which a pseudonym hides
            figures = it.rank, it.mu, it.low, it.high, bot.standing.games, bot.provisional
            ratings[name] = ratings.get(name, {}) | {bot.version: VersionRating(*figures)}
    shown = {
        name: ShownBot(bot.name, bot.slug, bot.standing.status == "ok")
        for name, bot in bots.items()
    }
    failures = {
        bot.name: printable(bot.reason or "", multiline=True)
        for bot in results.entrants
        if bot.status not in ("ok", EXCLUDED, DISQUALIFIED)
    }
    when = results.moment, len(results.rulings)
    return Board(results.last_batch, files, replays, shown, ratings, failures, *when)


def _keep(path: Path, content: bytes) -> None:
    replace_file(path, content, 0o600)
    flush_to_disk(path)  # nothing else says how far the results had got
