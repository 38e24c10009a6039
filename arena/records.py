"""What the referee writes down.

Records are stored as arrays: only ever add fields, last, with defaults.
"""

from typing import Final, NamedTuple

from msgspec import Struct

from arena.errors import ArenaError

FORFEITED: Final = -1  # in place of a move's index
FAULT_KINDS = ("startup", "timeout", "crash", "protocol", "illegal", "resource", "benched")


class Fault(Struct, array_like=True):
    """Public, and the same in every run: `detail` holds no time, path or output of the bot."""

    seat: int
    kind: str
    detail: str
    greeted: bool = True  # the process had answered `hello`


class RoundRecord(Struct, array_like=True):
    deck: bytes  # all of the round's chance
    first: int  # the seat that leads
    moves: list[int]  # an index into the legal moves for every decision, forced ones too
    places: list[int]
    stalled: bool
    checksum: int = 0  # of all its moves and how it ended: equal in a repeat. Palace has none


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


class Topic(NamedTuple):
    """What a coach can take over: one way for a move to differ, or a stage of the game."""

    kind: str
    detail: str  # tells the topics of one kind apart
    title: str  # what the coach does there, or when
    advice: str = ""


class Difference(NamedTuple):
    """A decision at which a coach chose otherwise than a bot. It is never stored."""

    topic: Topic
    stage: Topic
    round: int  # from 1
    move: int  # of that round, from 0
    seat: int
    own: int  # indexes into the legal moves
    coachs: int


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
