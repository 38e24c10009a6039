"""The referee's messages as data, and the loop that answers them. No need to edit this.

`arena.bot` and the Python starter share this file, so a `choose` works with either. It needs only
the standard library until the bot asks for more than a message says, as `turn.guess()` does.

In Palace a card is its rank: 2 to 10, jack 11, queen 12, king 13, ace 14, joker 15.
For any other game, read `Hello` and `GenericTurn`.
"""

import json
import operator
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import copy
from functools import partial
from importlib import import_module
from inspect import signature
from random import Random
from time import monotonic, process_time
from typing import TYPE_CHECKING, Any, BinaryIO

if TYPE_CHECKING:
    from arena import palace
    from arena.bot import Memory
if sys.platform != "win32":
    import resource


class Data(dict[str, Any]):
    """A JSON object whose fields are also attributes: `move.rank` is `move["rank"]`."""

    def __init_subclass__(cls) -> None:
        for name in cls.__annotations__.keys() - vars(cls).keys():
            setattr(cls, name, _Field(cls, name))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"{type(self).__name__} has no {name!r}.", name=name, obj=self)


class _Field:
    """An attribute of `Data`, worked out when it is first read. `__getattr__` would be slower."""

    def __init__(self, owner: type, name: str) -> None:
        self._owner, self._name, self._key = owner, name, "from" if name == "source" else name

    def __get__(self, data: Data | None, kind: type) -> Any:
        name = self._name
        if data is None or kind is not self._owner:
            raise AttributeError(name)
        if self._key not in data:
            value = copy(_IF_ABSENT.get(name))
        else:
            value = _NESTED[name](data[self._key]) if name in _NESTED else data[self._key]
        setattr(data, name, value)
        return value


class Rules(Data):
    decks: int
    jokers: bool
    hand_size: int
    draw_to: int
    setup: str
    match_count: str
    four_burns: str
    four_through_invisible: bool
    burn_obeys_max: bool
    voluntary_pickup: bool
    descending: bool
    top_card: str
    top_card_after_burn: bool
    play_again: bool
    jump_in: bool
    no_special_finish: bool
    castle_order: bool
    teams: bool
    lose_at: int
    stall_limit: int
    stall_result: str
    powers: dict[int, str]  # by rank, as in {2: "reset", 10: "burn"}


class Player(Data):
    hand_count: int
    face_up: list[int]
    face_down_count: int


class Need(Data):
    """What the pile asks for: at least `count` cards of a rank from `min` to `max`."""

    min: int
    max: int
    count: int


class Move(Data):
    action: str  # play, pickup, pass, flip or arrange
    rank: int  # play
    count: int  # play
    index: int  # flip
    face_up: list[int]  # arrange


class Event(Data):
    action: str  # arrange, play, flip, pickup, pass, draw, out, burn, top_card or forfeit
    seat: int  # all but top_card
    rank: int  # play, flip, top_card
    count: int  # play, draw
    source: str  # play: hand or face_up ("from" in the JSON)
    fits: bool  # flip
    cards: list[int]  # pickup, burn
    face_up: list[int]  # arrange


class Hello(Data):
    protocol: int
    game: str | None  # its name, or None for Palace
    seats: int
    rules: Rules  # a plain dict in another game
    move_time: float  # seconds
    game_time: float | None  # seconds for all your moves in a round, if that is limited


class Start(Data):
    seat: int
    seed: int  # for your own dice, so that games repeat
    round: int
    scores: list[int]
    first: int
    hand: list[int]
    players: list[Player]


class Turn(Data):
    """A `turn` message, which also knows what the earlier messages said."""

    phase: str  # arrange, play, wait, again or jump
    seat: int
    hand: list[int]
    players: list[Player]  # by seat
    pile: list[int]  # bottom first
    need: Need
    draw_count: int
    direction: int
    descending: bool
    quiet: int  # the round stalls when this reaches rules.stall_limit
    legal: list[Move]
    events: list[Event]  # since your last message

    def __init__(self, message: Mapping[str, Any], session: "Session") -> None:
        super().__init__(message)
        self._session = session

    @property
    def rng(self) -> Random:
        """Seeded by the round's `start`, so that games repeat."""
        return self._session.rng

    @rng.setter
    def rng(self, rng: Random) -> None:
        self._session.rng = rng

    @property
    def rules(self) -> "palace.Rules":
        return self._session.memory().rules

    @property
    def move_time(self) -> float:
        return self._session.game.hello.move_time

    @property
    def game_time(self) -> float | None:
        """Seconds for all the moves of one round, or None if there is no such limit."""
        return self._session.game.hello.game_time

    def game_time_left(self) -> float | None:
        """What is left of `game_time` at this moment. Waiting for a busy machine is free."""
        limit = self.game_time
        return None if limit is None else max(limit - self._session.round_time(), 0.0)

    def guess(self) -> "palace.Game":
        """A whole game at this decision, with the hidden cards guessed anew on each call."""
        return self._session.memory().guess(self.rng)

    def observation(self) -> list[int]:
        """This and the next two are what `arena.env` would give a policy at this decision."""
        return self._session.memory().observation()

    def legal_actions(self) -> list[int]:
        return self._session.memory().legal_actions()

    def action_mask(self) -> list[bool]:
        return self._session.memory().action_mask()


class GenericTurn(Turn):
    """A `turn` of another game than Palace. It has `rng` and the clocks too."""

    seat: int
    view: Any  # all that this seat may know
    legal: list[Any]

    def __init__(self, message: Mapping[str, Any], session: "Session") -> None:
        super().__init__(message, session)
        self.legal = message["legal"]  # not made into Palace's moves

    @property
    def rules(self) -> Any:
        return self._session.game.hello.rules

    def __getattr__(self, name: str) -> Any:
        if name in Turn.__annotations__ and name not in self:
            raise AttributeError(self._session.palace_only(f"turn.{name} is"))
        return super().__getattr__(name)

    def __missing__(self, key: str) -> Any:
        is_palaces = key in Turn.__annotations__
        raise KeyError(self._session.palace_only(f'turn["{key}"] is') if is_palaces else key)


class End(Data):
    places: list[int]
    stalled: bool
    scores: list[int]
    last: bool
    events: list[Event]


class GameSoFar:
    """What was said before this turn. For a game that you can play on, see `Turn.guess`."""

    def __init__(self) -> None:
        self.hello = Hello(move_time=1.0)
        self.start = Start()  # of this round
        self.history: list[Event] = []  # of this round, this turn's events too
        self.end: End | None = None  # of the round before


_IF_ABSENT: dict[str, Any] = {"seat": -1, "rank": 0, "count": 0, "index": 0}
_IF_ABSENT |= {"source": "", "fits": False, "cards": [], "face_up": []}
_NESTED: dict[str, Callable[[Any], Any]] = {
    "rules": Rules,
    "powers": lambda powers: {int(rank): power for rank, power in powers.items()},
    "players": lambda players: list(map(Player, players)),
    "need": Need,
    "legal": lambda moves: list(map(Move, moves)),
    "events": lambda events: list(map(Event, events)),
}
_decoder = json.JSONDecoder()

# Takes a Turn, and a GameSoFar if it asks for two arguments. Returns a legal move or its index.
Choose = Callable[..., object]


class Session:
    """One bot's side of a run of games. Give it every line, and ask it to answer each turn."""

    def __init__(self, choose: Choose) -> None:
        self.game, self.rng = GameSoFar(), Random(0)
        self._choose = choose
        self._arguments = (self.game,) if _needs_two_arguments(choose) else ()
        self._generic = False
        self._memory: Memory | None = None
        self._unremembered: list[bytes] = []  # as lines, since `choose` may change a message
        self._clocks = _clocks()  # when `_spent` was last brought up to date
        self._spent = 0.0  # seconds, in this round

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_choose": None}  # so that a turn can be sent to another process

    def read(self, line: bytes) -> dict[str, Any]:
        message: dict[str, Any] = _parse(line)
        kind, game = message["type"], self.game
        if kind == "hello":
            game.hello = Hello(game.hello | message)
            self._generic = "game" in message
            if self._generic:
                game.hello.rules = message["rules"]  # not made into Palace's
        elif kind == "start":
            game.start, game.history, self._spent = Start(message), [], 0.0
            self.rng.seed(message["seed"])
            del self._unremembered[0 if self._memory else 1 :]  # all but hello
        elif kind == "turn" and self._arguments and not self._generic:
            game.history += map(Event, message["events"])
        elif kind == "end":
            game.end = End(message)
        if "id" in message and game.hello.game_time:
            _, wall, sleeps = _clocks()
            self._clocks = self._clocks[0], wall, sleeps  # between turns, only CPU time counts
        if not self._generic:
            self._unremembered.append(line)
        return message

    def answer(self, turn: dict[str, Any]) -> int:
        legal = turn["legal"][:]  # `choose` may well sort its own
        if self._generic:
            return _generic_index(self._choose(GenericTurn(turn, self), *self._arguments), legal)
        return _index(self._choose(Turn(turn, self), *self._arguments), legal)

    def palace_only(self, what_is: str) -> str:
        return (
            f"{what_is} only for Palace, and this game is {self.game.hello.game}. "
            "Read turn.view and turn.legal instead."
        )

    def memory(self) -> "Memory":
        if self._generic:
            methods = "turn.guess(), observation(), legal_actions() and action_mask() are"
            raise ValueError(self.palace_only(methods))
        from arena.bot import Memory  # always there in the sandbox

        self._memory = self._memory or Memory()
        for line in self._unremembered:
            self._memory.observe(json.loads(line))
        self._unremembered.clear()
        return self._memory

    def round_time(self) -> float:
        """As the referee counts it: CPU time and sleep, but no wait for a core.

        A bot is not told how long it waited. So a stretch in which it has slept counts in full.
        """
        cpu_before, wall_before, sleeps_before = self._clocks
        cpu, wall, sleeps = self._clocks = _clocks()
        self._spent += max(cpu - cpu_before, wall - wall_before if sleeps > sleeps_before else 0)
        return self._spent

    def end_move(self) -> None:
        if self.game.hello.game_time:
            self.round_time()


def _parse(line: bytes) -> Any:
    """As `json.loads`, which spends a fifth of its time on what a referee's line never has."""
    try:
        return _decoder.raw_decode(line.decode())[0]
    except ValueError:
        return json.loads(line)


def _clocks() -> tuple[float, float, float]:
    """CPU time, the wall clock, and a number that grows whenever the process sleeps or blocks."""
    if sys.platform != "win32":
        used = resource.getrusage(resource.RUSAGE_SELF)
        return used.ru_utime + used.ru_stime, monotonic(), used.ru_nvcsw
    return process_time(), monotonic(), monotonic()  # Windows does not tell


def run(choose: Choose) -> None:
    """Play until the input ends. From here on, whatever the program prints goes to stderr."""
    with suppress(ImportError, SyntaxError):  # a bot that never asks for it can do without
        import_module("arena.bot")  # now, so that no move has to pay for it
    session = Session(choose)
    saved = os.environ.get("ARENA_TRANSCRIPT")  # read in place of stdin, which a debugger needs
    lines = open(saved, "rb") if saved else sys.stdin.buffer  # noqa: SIM115
    with _take_stdout() as answers:
        for line in filter(bytes.strip, lines):
            message = session.read(line)
            if "id" in message:
                if message["type"] == "turn":
                    answer = b'{"id": %d, "move": %d}\n' % (message["id"], session.answer(message))
                else:
                    answer = b'{"id": %d}\n' % message["id"]
                answers.write(answer)
                session.end_move()


def _needs_two_arguments(choose: Choose) -> bool:
    """A decorator may pass its arguments on, or supply the second itself."""

    def takes(count: int, follow_wrapped: bool) -> bool:
        with suppress(TypeError, ValueError):
            signature(choose, follow_wrapped=follow_wrapped).bind(*range(count))
            return True
        return False

    return takes(2, follow_wrapped=False) and not takes(1, follow_wrapped=True)


def _take_stdout() -> BinaryIO:
    """Moves the descriptor itself, to catch C libraries and child processes too."""
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    sys.stdout.flush()  # only now, so that what is still buffered goes to stderr
    sys.stdout = sys.stderr
    return answers


def _index(choice: Any, legal: list[dict[str, Any]]) -> int:
    if type(choice) is int and 0 <= choice < len(legal):
        return choice
    if type(choice) in (Move, dict) and choice in legal:
        return legal.index(choice)
    if isinstance(choice, Mapping):
        move = {key: list(v) if isinstance(v, tuple) else v for key, v in choice.items()}
        if move in legal:
            return legal.index(move)
    elif not isinstance(choice, bool):
        with suppress(TypeError):
            if 0 <= (index := operator.index(choice)) < len(legal):  # NumPy's integers too
                return index
    raise ValueError(
        f'choose returned {choice!r}. Return one of turn["legal"], '
        f"or an index from 0 to {len(legal) - 1}."
    )


def _generic_index(choice: Any, legal: list[Any]) -> int:
    with suppress(TypeError, ValueError):
        # As JSON, a tuple is a list and NumPy's integers are plain ones.
        move = json.loads(json.dumps(choice, default=operator.index))
        if type(move) is not int:
            text = partial(json.dumps, sort_keys=True)  # tells True from 1, which == does not
            for index, other in enumerate(legal):
                if other == move and text(other) == text(move):
                    return index
        elif 0 <= move < len(legal):
            return move
    raise ValueError(
        f"choose returned {choice!r}. Return an index from 0 to {len(legal) - 1}, or one of "
        "turn.legal. An integer is always an index: for such a move, use turn.legal.index(move)."
    )
