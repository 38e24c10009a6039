"""Draws the site again whenever the results have changed, so that no request has to."""

import zlib
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from time import monotonic, thread_time

import msgspec
from django.utils import timezone

from arena.feedback.reports import Reports
from arena.files import flush_to_disk, replace_file
from arena.publish.site import Options, Site
from arena.publish.site.bots import KEY_FILE, has_students
from arena.store.live import LiveResults
from arena.store.memory import Memory
from arena.web.board_file import Board, ShownBot, VersionRating, read_board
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


def run(folder: EventFolder, status: Status) -> None:
    settings, changes = playing_settings(folder), Changes()
    boards, drawn, rested = _Boards(folder), None, 0.0
    while True:
        if changes.found():
            event, has_class = Event.objects.get(name=folder.name), SiteRow.get().has_class
        frozen_at = event.frozen_at
        frozen_at = frozen_at if frozen_at and frozen_at <= timezone.now() else None
        anonymous = event.visibility == Event.Visibility.ANONYMOUS
        wanted = event.title, anonymous, frozen_at
        if drawn is None or wanted != drawn[0] or monotonic() > rested:
            with open_with(settings.results, settings.rules) as results:
                if results and results.runs and (wanted, results.revision) != drawn:
                    began, status.is_drawn = thread_time(), False
                    owners = (bot.owner for bot in results.entrants)
                    if not has_class and has_students(owners):
                        SiteRow.admit_class()
                    boards.draw(results, *wanted)
                    drawn = wanted, results.revision
                    rested = monotonic() + max(REST * (thread_time() - began), _LEAST_REST_SECONDS)
                status.is_drawn = drawn == (wanted, results and results.revision)
        status.pause(POLL_SECONDS)


class _Boards:
    def __init__(self, folder: EventFolder) -> None:
        self._folder, self._memory = folder, Memory()
        self._place = folder.board().parent
        self._place.mkdir(exist_ok=True)
        last = read_board(folder.board())
        self._ratings, self._replays = last.ratings, last.replays

    def draw(
        self, results: LiveResults, title: str, anonymous: bool, frozen_at: datetime | None
    ) -> None:
        key_folder, drawn, kept = self._key_folder(results.folder, anonymous), {}, set()
        # Until a frozen board is there the public gets the live one, so the frozen one comes first.
        # It has pseudonyms too, in case the site is made anonymous later.
        frozen = [(False, frozen_at), (True, frozen_at)] if frozen_at else []
        for pseudonyms, moment in [*frozen, (False, None), *[(True, None)] * anonymous]:
            kept.add(path := self._folder.board(pseudonyms, moment))
            if moment is None or not path.exists():
                if pseudonyms not in drawn:
                    options = Options(title, anonymous=pseudonyms, served=True, key_in=key_folder)
                    drawn[pseudonyms] = msgspec.msgpack.encode(self._board(results, options))
                replace_file(path, drawn[pseudonyms], 0o600)
                if moment:
                    flush_to_disk(path)  # no later results could give it again
        for path in set(self._place.glob("*.board*")) - kept:
            path.unlink()
        self._memory.forget_unused()

    def _key_folder(self, results: Path, anonymous: bool) -> Path:
        """A key in the results makes `arena publish` refuse real names, so it waits until due."""
        spare, key = self._place / KEY_FILE, results / KEY_FILE
        if anonymous and spare.exists() and not key.exists():
            replace_file(key, spare.read_bytes(), 0o600)
        return results if anonymous or key.exists() else self._place

    def _board(self, results: LiveResults, options: Options) -> Board:
        site = Site(results, options, self._replays, self._memory)
        files = {}
        for path, make in site.files().items():
            if not path.startswith(("replays/", ".")):
                text = make()
                whole = text if isinstance(text, str) else "".join(text)
                files[path] = zlib.compress(whole.encode(), 1)
        replays = frozenset(game.id for game in site.picks.games.values())
        bots, reports = site.bots.by_stored_name, {}
        if not options.anonymous:
            self._replays, reports = replays, _reports(results)
            for name, bot in bots.items():
                if (it := bot.rating) and bot.version:
                    figures = it.rank, it.mu, it.low, it.high, bot.standing.games, bot.provisional
                    self._ratings.setdefault(name, {})[bot.version] = VersionRating(*figures)
        shown = {
            name: ShownBot(bot.name, bot.slug, bot.standing.status == "ok")
            for name, bot in bots.items()
        }
        return Board(results.last_batch, files, replays, shown, self._ratings, reports)


def _reports(results: LiveResults) -> dict[str, str]:
    finished = cache(partial(results.finished_deals, last_batch=results.last_batch))
    reports = Reports(results, lambda lineup, deal: deal in finished(lineup))
    for _ in reports.noting(results.lineup_tallies()):
        pass
    return {bot.name: reports.text(bot, None) for bot in results.entrants}
