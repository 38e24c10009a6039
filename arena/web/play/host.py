"""Plays people's games, with the tournament's referee and sandbox."""

import os
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from time import monotonic
from typing import Any, NamedTuple

from arena.cache import keep_only
from arena.cores import pass_on_niceness
from arena.errors import ArenaError
from arena.games import GameState, Ruleset
from arena.games.course import play_game
from arena.games.presenter import Offer
from arena.games.state import Player
from arena.publish.site.scripts import packed, seat_marks, viewer_data
from arena.records import Fault
from arena.referee.process import Cancelled
from arena.referee.table import Table, faults_of
from arena.scheduling.prepare import prepare
from arena.settings import Settings
from arena.submissions import read_submission
from arena.web.worker.tasks import read_upload
from arena.workflows.progress import Reporter
from arena.workflows.setup import Setup

FAILED = "The server could not go on with this game, through no fault of yours."
_NICE = 8  # after pages and checks, and before the league
_WATCH_SECONDS = 0.1  # between looks at the bots, while a person thinks
_EXCHANGE_SECONDS = 0.03


class Sitting(NamedTuple):
    """The order that begins a game."""

    settings: Settings
    source: Path  # of the bot in every other seat
    team: str | None  # whose upload that is. A shipped bot has none
    name: str
    seat: int
    idle_seconds: float


class Look(NamedTuple):
    """All that the person is told, at one moment."""

    game: str = ""  # for the viewer, packed. Empty until there is something to see
    offer: Offer | None = None  # at their turn
    is_over: bool = False  # and its bots have gone
    note: str = ""  # why it ended early
    trouble: str = ""  # for the machine's owner alone


# A number is the person's move, and None says that they have left.
Order = Sitting | int | None

_games: "dict[int, _Game]" = {}
_news: SimpleQueue[tuple[int, Look]] = SimpleQueue()


def exchange(orders: list[tuple[int, Order]]) -> list[tuple[int, Look]]:
    """Both go by a game's number. It waits only a moment for news, as more orders may come."""
    _make_way()
    for number, order in orders:
        if isinstance(order, Sitting):
            _games[number] = _Game(number, order)
            _games[number].start()
        elif game := _games.get(number):
            game.take(order)
    news = []
    with suppress(Empty):
        news.append(_news.get(timeout=_EXCHANGE_SECONDS))
        while True:
            news.append(_news.get_nowait())
    for number, look in news:
        if look.is_over:
            del _games[number]
    if news and not _games:
        keep_only([])
    return news


@cache
def _make_way() -> None:
    os.nice(_NICE)
    pass_on_niceness(os.getpid())


class _Ended(Exception):
    """Early, for a reason that the person may read."""


class _Game(Thread):
    """Also the `Player` in the person's seat."""

    def __init__(self, number: int, sitting: Sitting) -> None:
        super().__init__(daemon=True)
        self._number, self._sitting = number, sitting
        self._rules: Ruleset = sitting.settings.rules
        self._moves: SimpleQueue[int] = SimpleQueue()
        self._left = Event()
        self._rounds: list[dict[str, Any]] = []  # that are over
        self._seen = ""

    def take(self, move: int | None) -> None:
        if move is None:
            self._left.set()
        else:
            self._moves.put(move)

    def run(self) -> None:
        note, trouble = FAILED, ""
        try:
            self._play()
            note = ""
        except _Ended as ended:
            note = str(ended)
        except (ArenaError, OSError, Cancelled) as error:
            trouble = "" if self._left.is_set() else str(error)  # who has left is shown nothing
        finally:
            _news.put((self._number, Look(self._seen, None, True, note, trouble)))

    def _play(self) -> None:
        settings, source, team, name, seat, _ = self._sitting
        bot = read_upload(source, team) if team else read_submission(source)
        setup = Setup(settings, [bot], Reporter())
        program = prepare(bot, setup.languages, setup.conditions, self._left).program
        if program is None:
            raise _Ended(f"The server cannot start {name} now. Choose another opponent.")
        with Table([program] * self._rules.sides, setup.conditions) as table:
            table.monitor.cancel = self._left
            bots = [one for own in table.bot_players for one in own][1:]  # one seat is the person's
            for one in bots:
                one.get_ready()
            self._watch: Callable[[], None] = table.monitor.look_at_others
            self._faults: Callable[[], list[Fault]] = partial(faults_of, bots)
            players: list[Player] = [*bots[:seat], self, *bots[seat:]]
            play_game(self._rules, secrets.token_bytes(32), players)

    def start_round(self, state: GameState, seat: int, seed: int) -> None:
        marks = seat_marks(self._rules)
        self._so_far = self._rules.presenter().follow(state, seat, marks, self._faults)

    def choose(self, state: GameState) -> int:
        self._see([*self._rounds, self._so_far()], ())
        _news.put((self._number, Look(self._seen, self._rules.presenter().offer(state))))
        patience = monotonic() + self._sitting.idle_seconds
        while monotonic() < patience:
            self._watch()  # or a bot could think for free meanwhile
            with suppress(Empty):
                return self._moves.get(timeout=_WATCH_SECONDS)
        raise _Ended("The game ended, since you had not moved for a while.")

    def end_round(self, state: GameState) -> None:
        self._rounds.append(self._so_far())
        self._see(self._rounds, state.places)

    def _see(self, rounds: list[dict[str, Any]], places: Sequence[int]) -> None:
        own, other = self._sitting.seat, self._sitting.name
        names = [(None, "You" if seat == own else other) for seat in range(self._rules.seats)]
        self._seen = packed(viewer_data(self._rules, names, rounds, places), level=4)
