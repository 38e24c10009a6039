"""What the referee writes down. Stored as arrays: only ever add fields, last, with defaults."""

from collections.abc import Iterator
from typing import Final

from msgspec import Struct

from arena.palace.deal import Deal, deal_out
from arena.palace.moves import FORFEIT, Move
from arena.palace.round import Round
from arena.palace.rules import Rules

FORFEITED: Final = -1  # in place of a move's index
FAULT_KINDS = ("startup", "timeout", "crash", "protocol", "illegal", "resource", "benched")


def chosen_move(state: Round, index: int) -> Move:
    return FORFEIT if index == FORFEITED else state.legal[index]


def make_move(state: Round, index: int) -> None:
    if index == FORFEITED:
        state.forfeit()
    else:
        state.apply(index)


class Fault(Struct, array_like=True):
    """Public, and the same in every run: `detail` holds no time, path or output of the bot."""

    seat: int
    kind: str
    detail: str
    greeted: bool = True  # the process had answered `hello`


class RoundRecord(Struct, array_like=True):
    deck: bytes
    first: int
    moves: list[int]  # an index into the legal moves for every decision, forced ones too
    places: list[int]
    stalled: bool

    def deal(self, rules: Rules) -> Deal:
        return deal_out(rules, self.deck, self.first)

    def replay(self, state: Round) -> Iterator[tuple[int, Move]]:
        """Play the round on `Round(rules, self.deal(rules))`.

        Yields each seat and move just before it is made. Raises IndexError at an illegal one.
        """
        state.begin()
        for index in self.moves:
            if not FORFEITED <= index < len(state.legal) or not state.legal:
                raise IndexError(f"move {index} is not one of {len(state.legal)} legal moves")
            yield state.seat, chosen_move(state, index)
            make_move(state, index)


class GameRecord(Struct, array_like=True):
    seating: tuple[int, ...]  # for each side, which of the lineup's bots plays it
    places: list[int]
    faults: list[Fault]
    rounds: list[RoundRecord]

    @property
    def stalled(self) -> bool:
        return any(played.stalled for played in self.rounds)


class FaultDiagnostics(Struct, array_like=True):
    """What is known of a fault beyond its kind. Private, and may differ from run to run."""

    cause: str  # a key of `arena.referee.faults.CAUSES`
    line: bytes = b""  # the offending output, or what had arrived of it
    line_number: int = 0  # of stdout, from 1
    stderr: bytes = b""  # its end
    cpu: float = 0.0  # seconds on this move
    blocked: float = 0.0  # seconds asleep on this move
    memory: int = 0  # peak bytes
    exit_status: int | None = None
    waiting_for_input: bool = False
    message_id: int = 0  # of the message that went unanswered
    choices: int = 0  # legal moves in it


class UsageTotals(Struct, array_like=True):
    """What one bot used over a batch."""

    turns: int = 0
    cpu: float = 0.0  # seconds, start-up aside
    slowest_move: float = 0.0
    slowest_start: float = 0.0
    memory: int = 0  # peak bytes
    processes: int = 0
    disk: int = 0
