"""The referee's messages as plain data, and the loop that answers them. No need to edit this.

A card is its rank: 2 to 10, jack 11, queen 12, king 13, ace 14, joker 15.
"""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar


@dataclass
class Rules:
    decks: int = 1
    jokers: bool = False
    hand_size: int = 3
    draw_to: int = 3
    setup: str = ""
    match_count: str = ""
    four_burns: str = ""
    four_through_invisible: bool = False
    burn_obeys_max: bool = False
    voluntary_pickup: bool = False
    descending: bool = False
    top_card: str = ""
    top_card_after_burn: bool = False
    play_again: bool = False
    jump_in: bool = False
    no_special_finish: bool = False
    castle_order: bool = False
    teams: bool = False
    lose_at: int = 0
    stall_limit: int = 0
    stall_result: str = ""
    powers: dict[int, str] = field(default_factory=dict)  # by rank, as in {2: "reset", 10: "burn"}


@dataclass
class Player:
    hand_count: int
    face_up: list[int]
    face_down_count: int


@dataclass
class Need:
    """What the pile asks for: at least `count` cards of a rank from `min` to `max`."""

    min: int
    max: int
    count: int


@dataclass
class Move:
    action: str  # play, pickup, pass, flip or arrange
    rank: int = 0  # play
    count: int = 0  # play
    index: int = 0  # flip
    face_up: list[int] = field(default_factory=list)  # arrange


@dataclass
class Event:
    action: str  # arrange, play, flip, pickup, pass, draw, out, burn, top_card or forfeit
    seat: int = -1  # all but top_card
    rank: int = 0  # play, flip, top_card
    count: int = 0  # play, draw
    source: str = ""  # play: hand or face_up ("from" in the JSON)
    fits: bool = False  # flip
    cards: list[int] = field(default_factory=list)  # pickup, burn
    face_up: list[int] = field(default_factory=list)  # arrange


@dataclass
class Hello:
    protocol: int
    seats: int
    rules: Rules
    move_time: float  # seconds


@dataclass
class Start:
    seat: int
    seed: int  # for your own dice, so that games repeat
    round: int
    scores: list[int]
    first: int
    hand: list[int]
    players: list[Player]


@dataclass
class Turn:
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


@dataclass
class End:
    places: list[int]
    stalled: bool
    scores: list[int]
    last: bool
    events: list[Event]


@dataclass
class Game:
    """What was said before this turn."""

    hello: Hello = field(init=False)
    start: Start = field(init=False)  # of this round
    history: list[Event] = field(default_factory=list)  # of this round, this turn's events too
    end: End | None = None  # of the round before


T = TypeVar("T", Rules, Player, Need, Move, Event, Hello, Start, Turn, End)

_NESTED: dict[str, Callable[[Any], Any]] = {
    "rules": lambda rules: parse(Rules, rules),
    "powers": lambda powers: {int(rank): power for rank, power in powers.items()},
    "players": lambda players: [parse(Player, player) for player in players],
    "need": lambda need: parse(Need, need),
    "legal": lambda moves: [parse(Move, move) for move in moves],
    "events": lambda events: [parse(Event, e | {"source": e.get("from", "")}) for e in events],
}


def parse(kind: type[T], data: dict[str, Any]) -> T:
    """Takes the fields that `kind` has, and ignores any others."""
    known = {one.name: data[one.name] for one in fields(kind) if one.name in data}
    nested = {name: _NESTED[name](value) for name, value in known.items() if name in _NESTED}
    return kind(**known | nested)


def serve(choose: Callable[[Turn, Game], int]) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr  # a stray print must not reach the referee
    game = Game()
    for line in sys.stdin:
        if not line.strip():
            continue
        message = json.loads(line)
        answer = {"id": message.get("id")}
        if message["type"] == "hello":
            game.hello = parse(Hello, message)
        elif message["type"] == "start":
            game.start, game.history = parse(Start, message), []
        elif message["type"] == "turn":
            turn = parse(Turn, message)
            game.history += turn.events
            answer["move"] = choose(turn, game)
        elif message["type"] == "end":
            game.end = parse(End, message)
        if "id" in message:
            print(json.dumps(answer), file=answers, flush=True)
