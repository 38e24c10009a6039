"""What the referee writes down, and `replay`, which plays it again.

Records are stored as arrays: only ever add fields, last, with defaults.
"""

from collections.abc import Iterator
from typing import Final, NamedTuple

from msgspec import Struct

from arena.errors import ArenaError
from arena.palace.cards import full_deck, in_order
from arena.palace.deal import Deal, deal_out
from arena.palace.moves import FORFEIT, Move
from arena.palace.round import Round
from arena.palace.rules import Rules
from arena.palace.scoring import Scoreboard

FORFEITED: Final = -1  # in place of a move's index
FAULT_KINDS = ("startup", "timeout", "crash", "protocol", "illegal", "resource", "benched")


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
    round_time: float = 0.0  # seconds on the moves of this round; whole only with a `game_time`
    stderr_start: bytes = b""  # of a stack trace that is too long for `stderr`


class UsageTotals(Struct, array_like=True, gc=False):
    """What one bot used over a batch."""

    turns: int = 0
    cpu: float = 0.0  # seconds, start-up aside
    slowest_move: float = 0.0
    slowest_start: float = 0.0
    memory: int = 0  # peak bytes
    processes: int = 0
    disk: int = 0
    asleep: float = 0.0  # seconds, while an answer was due
    slowest_round: float = 0.0  # measured only with a `game_time`

    def add(self, more: "UsageTotals") -> None:
        self.turns += more.turns
        self.cpu += more.cpu
        self.asleep += more.asleep
        # A large league has a million of these to add, and `max` takes four times as long.
        if more.slowest_round > self.slowest_round:
            self.slowest_round = more.slowest_round
        if more.slowest_move > self.slowest_move:
            self.slowest_move = more.slowest_move
        if more.slowest_start > self.slowest_start:
            self.slowest_start = more.slowest_start
        if more.memory > self.memory:
            self.memory = more.memory
        if more.processes > self.processes:
            self.processes = more.processes
        if more.disk > self.disk:
            self.disk = more.disk


class ReplayError(ArenaError):
    """A record that is not a whole game under its rules."""

    def __init__(self, game_id: str, problem: str) -> None:
        super().__init__(game_id, problem)
        self.game_id, self.problem = game_id, problem

    def __str__(self) -> str:
        return (
            f"Game {self.game_id}: {self.problem}. Its record is damaged. "
            "Restore the results from a backup, and check them with `arena verify`."
        )


class RoundReplay(NamedTuple):
    """`state` and `board` are live: they change as `moves` goes on."""

    record: RoundRecord
    state: Round  # as dealt, until the first move is asked for
    board: Scoreboard  # takes in the round's result when `moves` runs out
    moves: Iterator[tuple[int, Move]]  # each seat and move, just before the move is made


def replay(rules: Rules, game: GameRecord, game_id: str) -> Iterator[RoundReplay]:
    """Play a game again, round by round. Moves that the caller skips are made all the same.

    Raises ReplayError at a deal or move that cannot be, or a result that the moves do not give.
    """
    board = Scoreboard(rules)
    forfeits: list[int] = []

    def require_same(what: str, stored: object, derived: object) -> None:
        if stored != derived:
            raise ReplayError(game_id, f"the stored {what} should be {derived}, not {stored}")

    def moves(record: RoundRecord, state: Round, name: str) -> Iterator[tuple[int, Move]]:
        state.begin()
        for number, index in enumerate(record.moves, start=1):
            legal = state.legal
            if 0 <= index < len(legal):
                yield state.seat, legal[index]
                state.apply(index)
            elif index == FORFEITED and legal:
                forfeits.append(state.seat)
                yield state.seat, FORFEIT
                state.forfeit()
            else:
                problem = "is not legal" if legal else "comes after the round has ended"
                raise ReplayError(game_id, f"move {number} of {name} {problem}")
        if state.legal:
            raise ReplayError(game_id, f"the moves of {name} stop before it ends")
        require_same(f"places of {name}", record.places, state.places)
        require_same(f"stall of {name}", record.stalled, state.stalled)
        board.record(state.places, state.gone_out, state.forfeited)

    cards = in_order(full_deck(rules.decks, rules.jokers))
    for record in game.rounds:
        name = f"round {board.round_number}"
        if board.places:
            raise ReplayError(game_id, "it has a round after its end")
        if in_order(record.deck) != cards or record.first != board.first:
            raise ReplayError(game_id, f"the deal of {name} is not one that the rules allow")
        state = Round(rules, record.deal(rules))
        played = RoundReplay(record, state, board, moves(record, state, name))
        yield played
        for _ in played.moves:
            pass
    if not board.places:
        raise ReplayError(game_id, "its rounds stop before it ends")
    require_same("places", game.places, board.places)
    require_same("seats at fault", sorted(fault.seat for fault in game.faults), sorted(forfeits))
