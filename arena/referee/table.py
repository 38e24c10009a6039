"""Seats bots for a run of games: starts their processes, replaces them and benches them."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from types import TracebackType

from arena.limits import Limits
from arena.palace.round import Round
from arena.palace.rules import Rules
from arena.palace.scoring import Scoreboard
from arena.referee.faults import BENCH_AFTER, BotFault, classify, faults_in_a_row
from arena.referee.game import play_game
from arena.referee.process import BotProcess, Patrol
from arena.referee.protocol import Conversation
from arena.referee.records import FORFEITED, Evidence, Fault, GameRecord, Spending
from arena.sandbox import Sandbox
from arena.submissions import Program


@dataclass(frozen=True)
class Conditions:
    """What is the same for every bot."""

    rules: Rules
    limits: Limits
    sandbox: Sandbox


class Chair:
    """A `Player` that is a bot, in one process at a time."""

    def __init__(
        self, program: Program, conditions: Conditions, patrol: Patrol, spending: Spending
    ) -> None:
        self.seat = 0
        self.forfeit: Evidence | None = None  # set once it has forfeited the current game
        self._program = program
        self._conditions = conditions
        self._patrol = patrol
        self._spending = spending
        self._process: BotProcess | None = None
        self._conversation = Conversation()

    @property
    def evidence(self) -> Evidence | None:
        """Of a fault, even one that has not cost a game yet. With no process it is benched."""
        return self._process.evidence if self._process else Evidence("benched")

    def get_ready(self) -> None:
        """Before each game: make sure of a process, a new one after a forfeit."""
        if self.forfeit:
            self.leave()
        if self._process is None:
            rules, limits = self._conditions.rules, self._conditions.limits
            started = self._program.start(self._conditions.sandbox, limits)
            self._process = BotProcess(started, limits, self._patrol, self._spending)
            with suppress(BotFault):
                self._process.ask(self._conversation.hello(rules, limits), 0)

    def leave(self, politely: bool = True) -> None:
        process, last_lines = self._process, self._conversation.unsent
        self._process, self._conversation, self.forfeit = None, Conversation(), None
        if process is not None:
            process.close(last_lines if politely else None)

    def start_round(self, state: Round, board: Scoreboard, seat: int, seed: int) -> None:
        self.seat = seat
        self._conversation.start(state, board, seat, seed)

    def choose(self, state: Round) -> int:
        process = self._process
        if process is not None and process.evidence is None:
            try:
                return process.ask(self._conversation.turn(state), len(state.legal))
            except BotFault:
                pass
        self.forfeit = self.evidence
        return FORFEITED

    def end_round(self, state: Round, board: Scoreboard) -> None:
        self._conversation.end(state, board)


class Table:
    """One lineup, for one batch. Use it in a `with`, which leaves no process behind."""

    def __init__(self, programs: Sequence[Program], conditions: Conditions) -> None:
        rules = self._rules = conditions.rules
        self.patrol = Patrol(conditions.limits)
        self.spending = [Spending() for _ in programs]
        # By bot: one chair, or two with teams.
        self.chairs = [
            [
                Chair(program, conditions, self.patrol, spent)
                for _ in range(rules.seats // rules.sides)
            ]
            for program, spent in zip(programs, self.spending, strict=True)
        ]
        self._streaks = [0] * len(programs)

    def __enter__(self) -> "Table":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _: BaseException | None, __: TracebackType | None
    ) -> None:
        with ExitStack() as leaving:
            for chairs in self.chairs:
                for chair in chairs:
                    leaving.callback(chair.leave, politely=kind is None)

    def play(self, key: bytes, seating: tuple[int, ...]) -> tuple[GameRecord, list[Evidence]]:
        """One game, and the evidence for each of its faults."""
        for chairs, streak in zip(self.chairs, self._streaks, strict=True):
            for chair in chairs:
                if streak < BENCH_AFTER:
                    chair.get_ready()
                else:
                    chair.leave()
        sides = self._rules.sides
        seated = [self.chairs[seating[s % sides]][s // sides] for s in range(self._rules.seats)]
        rounds, places = play_game(self._rules, key, seated)

        for bot, chairs in enumerate(self.chairs):
            faulted = any(chair.forfeit for chair in chairs)
            self._streaks[bot] = faults_in_a_row(self._streaks[bot], faulted)
        forfeits = [(chair.seat, chair.forfeit) for chair in seated if chair.forfeit]
        faults = [Fault(seat, *classify(why), why.message_id > 0) for seat, why in forfeits]
        return GameRecord(seating, places, faults, rounds), [why for _, why in forfeits]


def try_starting(program: Program, conditions: Conditions) -> Evidence | None:
    """Start a bot and say hello. None if it answers."""
    chair = Chair(program, conditions, Patrol(conditions.limits), Spending())
    try:
        chair.get_ready()
        return chair.evidence
    finally:
        chair.leave(politely=False)
