"""Who is playing what. It is kept in memory, and no request ever waits for a bot."""

import logging
from dataclasses import dataclass, field
from itertools import count
from threading import Lock, Thread
from time import monotonic, time_ns

from arena.errors import ArenaError
from arena.scheduling.worker import WorkerProcess
from arena.web.errors import Refused
from arena.web.play.host import FAILED, Look, Order, Sitting, exchange

IDLE_SECONDS = 600  # for a move. A game that is over is shown as long again
MOST_BOTS = 32  # at all tables together
# Of those, for each core. Unlike a shipped bot, an upload may use all that the limits allow.
MOST_UPLOADS = 3

Person = tuple[int, int]  # an account, and the event in which it plays
_numbers = count(time_ns() // 1000)  # so that a page from before a restart knows none of them


@dataclass
class Game:
    person: Person
    sitting: Sitting
    number: int = field(default_factory=_numbers.__next__)
    # Replaced together. The stamp changes with the look, and a move has to name the latest.
    latest: tuple[int, Look] = field(default_factory=lambda: (next(_numbers), Look()))
    changed: float = field(default_factory=monotonic)

    def show(self, look: Look) -> None:
        self.latest, self.changed = (next(_numbers), look), monotonic()

    @property
    def bots(self) -> int:
        return self.sitting.settings.rules.seats - 1


class Room:
    def __init__(self) -> None:
        self._lock = Lock()
        self._shown: dict[int, Game] = {}  # by account, which has one game at a time
        self._running: dict[int, Game] = {}  # by number, until their bots have gone
        self._orders: list[tuple[int, Order]] = []
        self._has_host = False

    def game_of(self, person: Person) -> Game | None:
        game = self._shown.get(person[0])
        return game if game and game.person == person else None

    def sit_down(self, person: Person, sitting: Sitting) -> None:
        """It ends the person's last game."""
        game = Game(person, sitting)
        with self._lock:
            last = self._shown.get(person[0])
            self._require_room(game, [one for one in self._running.values() if one is not last])
            if last:
                self._orders.append((last.number, None))
            self._shown[person[0]] = self._running[game.number] = game
            self._orders.append((game.number, sitting))
            if not self._has_host:
                Thread(target=self._keep_host, name="games by hand", daemon=True).start()
                self._has_host = True

    def move(self, person: Person, stamp: int, index: int) -> None:
        """One that is late, as after a double tap or from a second tab, is passed over."""
        with self._lock:
            if game := self.game_of(person):
                latest, look = game.latest
                if stamp == latest and look.offer and index in range(len(look.offer.choices)):
                    game.show(look._replace(offer=None))
                    self._orders.append((game.number, index))

    def leave(self, person: Person) -> None:
        with self._lock:
            if game := self.game_of(person):
                del self._shown[person[0]]
                self._orders.append((game.number, None))

    @staticmethod
    def _require_room(game: Game, others: list[Game]) -> None:
        if game.bots + sum(one.bots for one in others) > MOST_BOTS:
            raise Refused(429, "Every table is taken. Try again in a few minutes.")
        uploads = sum(one.bots for one in others if one.sitting.team)
        most = MOST_UPLOADS * game.sitting.settings.jobs
        if game.sitting.team and uploads and game.bots + uploads > most:
            raise Refused(
                429,
                "Too many people are playing their own bots. Play a reference bot, or try again "
                "in a few minutes.",
            )

    def _keep_host(self) -> None:
        """For as long as there is a game to show. Then its memory is given back."""
        try:
            host = WorkerProcess(0, 1)
        except OSError as error:
            self._give_up(error)
            return
        try:
            while (orders := self._take_orders()) is not None:
                host.send(exchange, orders)
                if isinstance(news := host.receive(), ArenaError):
                    self._give_up(news)
                    return
                with self._lock:
                    for number, look in news:
                        self._tell(number, look)
        finally:
            host.stop()

    def _take_orders(self) -> list[tuple[int, Order]] | None:
        with self._lock:
            for account, game in list(self._shown.items()):
                if game.number not in self._running and monotonic() - game.changed > IDLE_SECONDS:
                    del self._shown[account]
            orders, self._orders = self._orders, []
            self._has_host = bool(self._shown or self._running)
            return orders if self._has_host else None

    def _tell(self, number: int, look: Look) -> None:
        (self._running.pop(number) if look.is_over else self._running[number]).show(look)
        if look.trouble:
            logging.getLogger("django").error("A game by hand failed: %s", look.trouble)

    def _give_up(self, error: Exception) -> None:
        with self._lock:
            for number, game in list(self._running.items()):
                self._tell(number, Look(game.latest[1].game, None, True, FAILED, str(error)))
            self._orders, self._has_host = [], False


room = Room()
