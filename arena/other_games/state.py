"""One game of the organiser's class, for the referee. Every call of its code is made from here."""

import json
import zlib
from _json import encode_basestring_ascii, make_encoder
from collections.abc import Sequence
from hashlib import sha256
from operator import index as whole_number
from types import SimpleNamespace
from typing import Any, Final

import msgspec

from arena.errors import GameError
from arena.games.state import GameState
from arena.other_games.source import Source
from arena.records import FORFEITED, RoundRecord

SEED_BYTES: Final = 16
NOT_REPEATABLE: Final = (
    "two games from the same seed and moves went differently. Take all chance from "
    "random.Random(seed), sort a set before you use its order, change nothing in view, and keep "
    "all that changes on self."
)
_NOT_JSON: Final = "Use only lists, dicts, text, finite numbers, True, False and None."
# Not msgspec, which would take sets and NaN, and leave in characters that end a line for Java.
# `json.dumps` makes this very encoder anew for each call, which costs more than a small view does.
_encode: Final = make_encoder(
    None, json.JSONEncoder().default, encode_basestring_ascii, None, ":", ",", False, False, False
)


class OtherState(GameState):
    """A move that is made at random is the only one in `legal`. So no bot is asked for it, and a
    replay or a transcript treats it as any forced move.
    """

    def __init__(self, source: Source, rules: bytes, seats: int, opening: int) -> None:
        super().__init__({"action": "forfeit"})
        self._source, self._rules, self._seats, self._opening = source, rules, seats, opening
        self._most_moves: int = source.option("MOST_MOVES", 10_000)
        self._game: Any = None
        self.deck = b""
        self.made: list[int] = []  # indexes into the game's own list
        self.listed = 0  # the length of that list
        self._legal: list[Any] = []
        self.drawn = -1  # the index of the next move there, if it is made at random
        self.forfeited: list[int] = []
        self._checksum = 0

    @property
    def legal(self) -> list[Any]:
        return self._legal

    def can_deal(self, record: RoundRecord) -> bool:
        return len(record.deck) == SEED_BYTES and record.first == 0

    def deal(self, deck: bytes) -> None:
        self.round_number, self.deck, self.told = 1, deck, [0] * self._seats
        self._game = self._new_game()

    def begin(self) -> None:
        self._go_on()

    def apply(self, index: int) -> None:
        self.moves.append(index)
        if index == FORFEITED:
            self.forfeited.append(self.seat)
            if self._is_walkover():
                self._legal, self.choices = [], 0
                return
        else:
            index = max(index, self.drawn)
            self.made.append(index)
            try:
                self._game.apply(index)
            except BaseException as error:
                raise self._blame(error, "apply") from None
        self._go_on()

    def end_round(self) -> RoundRecord:
        own = [1] * self._seats if self._is_walkover() else self._own_places()
        # Of two that fault, the later has done better.
        keys = [
            (1, -self.forfeited.index(seat)) if seat in self.forfeited else (0, place)
            for seat, place in enumerate(own)
        ]
        self.places = [sorted(keys).index(key) + 1 for key in keys]
        self._checksum = self._checksum_of(self._game)
        return RoundRecord(self.deck, 0, self.moves, self.places, False, self._checksum)

    def require_repeatable(self) -> None:
        twin = self._new_game()
        try:
            for index in self.made:
                twin.apply(index)
            is_same = self._checksum_of(twin) == self._checksum
        except Exception:
            is_same = False
        if not is_same:
            raise self.error("apply", NOT_REPEATABLE)

    def start_line(self, seat: int, seed: int) -> bytes:
        return b'{"type":"start","seat":%d,"seed":%d}\n' % (seat, seed)

    def turn_line(self, message_id: int) -> bytes:
        seat, legal, view = self.seat, self.as_json(self.legal, "legal"), self.view(self.seat)
        line = f'{{"type":"turn","id":{message_id},"seat":{seat},"view":{view},"legal":{legal}}}\n'
        return line.encode()

    def turn_message(self, message_id: int) -> dict[str, Any]:
        message: dict[str, Any] = json.loads(self.turn_line(message_id))
        return message

    def end_line(self, seat: int) -> bytes:
        return msgspec.json.encode({"type": "end", "places": self.places}) + b"\n"

    def for_scripts(self, key: bytes) -> Any:
        game = self._new_game()
        for index in self.made:
            game.apply(index)
        if self.places and self.forfeited:  # of which the game itself knows nothing
            return SimpleNamespace(seat=self.seat, legal=[], places=self.places, view=game.view)
        return game

    def view(self, seat: int) -> str:
        """As JSON."""
        return self.as_json(self._call(self._game, "view", seat), "view")

    def text(self, method: str, value: str) -> str | None:
        """What one of the game's optional methods makes of a `value` in JSON, if it has that."""
        if not hasattr(self._game, method):
            return None
        text = self._call(self._game, method, json.loads(value))
        if not isinstance(text, str):
            raise self.error(method, f"{method} must return text, not {type(text).__name__}.")
        return text.encode(errors="replace").decode()

    def as_json(self, value: Any, part: str) -> str:
        try:
            return "".join(_encode(value, 0))
        except (TypeError, ValueError, RecursionError) as error:
            raise self.error(part, f"its {part} is not JSON: {error}. {_NOT_JSON}") from None

    def error(self, part: str, problem: str) -> GameError:
        return self._with_moves(self._source.error(part, problem))

    def _is_walkover(self) -> bool:
        """Whether all seats but one have faulted, which ends the game where it stands."""
        return len(self.forfeited) == self._seats - 1

    def _go_on(self) -> None:
        """To the game's next decision."""
        try:
            legal = self._game.legal
            is_list = isinstance(legal, (list, tuple, range))
            seat: int = whole_number(self._game.seat) if is_list and legal else self.seat
        except BaseException as error:
            raise self._blame(error, "legal") from None
        if not is_list:
            raise self.error("legal", f"legal must be a list, not {type(legal).__name__}.")
        if not 0 <= seat < self._seats:
            raise self.error("seat", f"seat must be from 0 to {self._seats - 1}, not {seat}.")
        self.seat, self._legal, self.drawn = seat, list(legal), -1
        self.choices = self.listed = len(self._legal)
        made = len(self.made)
        if self.choices and made >= self._most_moves:
            raise self.error(
                "apply",
                f"a game had not ended after {made:,} moves, which is the limit. Make legal empty "
                "when it is over, and end one that goes round in circles. Or set MOST_MOVES.",
            )
        if self.choices and (made < self._opening or seat in self.forfeited):
            noise = sha256(b"move %d %b" % (made, self.deck)).digest()
            self.drawn = int.from_bytes(noise[:7], "little") % self.choices
            self._legal, self.choices = [self._legal[self.drawn]], 1

    def _own_places(self) -> list[int]:
        try:
            places = self._game.places
        except BaseException as error:
            raise self._blame(error, "places") from None
        given: Sequence[Any] = places if isinstance(places, (list, tuple)) else []
        if len(given) == self._seats and 1 in given:
            allowed = range(1, self._seats + 1)
            if all(type(place) is not bool and place in allowed for place in given):
                return [int(place) for place in given]
        raise self.error(
            "places",
            f"the game is over, and places is {places!r}. It must list a place for each of the "
            f"{self._seats} seats, with 1 for the best. A game needs at least two seats.",
        )

    def _checksum_of(self, game: Any) -> int:
        views = [self._call(game, "view", seat) for seat in range(self._seats)]
        ending = [] if self._is_walkover() else [int(place) for place in game.places]
        course = [self.made, self.forfeited, ending, views]
        return zlib.crc32(self.as_json(course, "view").encode())

    def _new_game(self) -> Any:
        make = self._source.game_class
        try:
            return make(msgspec.json.decode(self._rules), self.deck.hex())
        except BaseException as error:
            raise self._blame(error, "__init__") from None

    def _call(self, game: Any, method: str, argument: Any) -> Any:
        try:
            return getattr(game, method)(argument)
        except BaseException as error:
            raise self._blame(error, method) from None

    def _blame(self, error: BaseException, part: str) -> BaseException:
        blamed = self._source.blame(error, part)
        return self._with_moves(blamed) if isinstance(blamed, GameError) else blamed

    def _with_moves(self, error: GameError) -> GameError:
        made = " ".join([str(index) for index in self.made[:200]]) + " ..." * (len(self.made) > 200)
        game = f'Game({self._rules.decode()}, "{self.deck.hex()}")'
        return GameError(f"{error}\nIt happened in {game}, after applying: {made or 'nothing'}")
