"""Games in the terminal: one between a person and bots, or a stored one."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from hashlib import sha256
from queue import Empty, SimpleQueue
from threading import Thread

from arena.builds import Program
from arena.games import Ruleset
from arena.games.course import play_game
from arena.games.replay import replay
from arena.games.screen import Screen
from arena.games.state import Player
from arena.games.words import result_text, seat_names
from arena.referee.table import Conditions, Table, faults_of
from arena.store import StoredGame
from arena.text import printable

LONGEST_LINE = 200  # bytes; the rest of a longer line is dropped
POLL_SECONDS = 0.02


class Keyboard:
    def __init__(self, while_waiting: Callable[[], None]) -> None:
        self._while_waiting = while_waiting
        self._unread = b""

    def read_line(self) -> str:
        """Raises EOFError at the end of the input."""
        while b"\n" not in self._unread:
            more = self._wait_for_bytes()
            if not more and not self._unread:
                raise EOFError
            self._unread = self._unread[:LONGEST_LINE] + (more or b"\n")
        line, _, self._unread = self._unread.partition(b"\n")
        return line[:LONGEST_LINE].decode("utf-8-sig", errors="replace").strip()

    def _wait_for_bytes(self) -> bytes:
        if sys.stdin is None:
            return b""
        typed: SimpleQueue[bytes] = SimpleQueue()
        # In a thread, since Windows cannot wait for a keyboard or a pipe with a time limit.
        Thread(target=_read_input, args=[typed], daemon=True).start()
        while True:
            self._while_waiting()
            with suppress(Empty):
                return typed.get(timeout=POLL_SECONDS)


def _read_input(into: SimpleQueue[bytes]) -> None:
    try:
        into.put(os.read(sys.stdin.fileno(), 4096))
    except OSError:  # the terminal has been closed
        into.put(b"")


def play_against(
    bots: Sequence[tuple[str, Program]], conditions: Conditions, seat: int, seed: str
) -> None:
    """`bots` has a name and program for each seat but the person's."""
    rules, screen = conditions.rules, Screen()
    seated = [name for name, _ in bots]
    names = seat_names([*seated[:seat], "You", *seated[seat:]])
    screen.say(f"{rules.title}: {rules.describe()}", "bold")
    screen.say("Type help for the moves, rules for the rules, or quit.\n")
    # Hashed apart from a tournament's deals, so that no seed shows any of those.
    key = sha256(f"play:{seed}".encode()).digest()

    with Table([program for _, program in bots], conditions) as table:
        opponents = [own[0] for own in table.bot_players]
        for bot in opponents:
            bot.get_ready()

        keyboard = Keyboard(table.monitor.look_at_others)
        person = rules.presenter().person(names, keyboard.read_line, partial(faults_of, opponents))
        players: list[Player] = [*opponents[:seat], person, *opponents[seat:]]
        try:
            _, ending = play_game(rules, key, players)
        except (EOFError, KeyboardInterrupt) as leaving:
            screen.say("\nYou left the table.")
            if isinstance(leaving, EOFError):
                return
            raise
        if faults_of(opponents):
            screen.say("`arena check` explains more of a bot's fault.")
    screen.say(result_text(rules.sides, names, ending.places), "bold")


def show_game(rules: Ruleset, game: StoredGame, viewer: int | None) -> None:
    names, screen = seat_names(game.bots), Screen()
    list(replay(rules.new_game(), game.record, game.id))  # so that a damaged game prints nothing
    screen.say(f"Game {game.id}", "bold")
    screen.say(f"Rules: {rules.describe()}")
    screen.say(f"Seats: {', '.join(f'{s} {printable(bot)}' for s, bot in enumerate(game.bots))}")
    rules.presenter().show(game.record, game.id, names, viewer)
    screen.say(result_text(rules.sides, names, game.places), "bold")
