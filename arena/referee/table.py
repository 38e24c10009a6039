"""Seats bots for a run of games: starts their processes, replaces them and benches them."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

from arena.builds import Program, is_intact
from arena.errors import HostError
from arena.games.course import play_game
from arena.games.ruleset import Ruleset
from arena.games.state import GameState, Player
from arena.limits import Limits
from arena.records import (
    FORFEITED,
    Difference,
    Fault,
    FaultDiagnostics,
    GameRecord,
    Topic,
    UsageTotals,
)
from arena.referee.coaching import CoachedPlayer
from arena.referee.faults import BENCH_AFTER, BotFault, classify, faults_in_a_row
from arena.referee.function import Function, WatchedFunction
from arena.referee.process import BotProcess, LimitMonitor
from arena.referee.protocol import Conversation, hello_line
from arena.referee.shipped import TimedPlayer
from arena.sandbox import Sandbox


@dataclass(frozen=True)
class Conditions:
    """What is the same for every bot."""

    rules: Ruleset
    limits: Limits
    sandbox: Sandbox
    baselines: tuple[str, ...] = ()  # by name. One that is a shipped Python bot needs no process


class Coached(NamedTuple):
    """A bot whose decisions of one topic are made by a coach. With none, the coach only watches."""

    bot: Program | Function | str
    coach: Program | Function | str
    topic: Topic | None


# What can take a seat. A name is that of a shipped Python bot, which needs no process.
Playable = Program | Function | str | Coached


def has_function(playable: Playable) -> bool:
    """If so, it can play only in this process."""
    parts = [playable.bot, playable.coach] if isinstance(playable, Coached) else [playable]
    return any(isinstance(part, Function) for part in parts)


class BotPlayer:
    """A `Player` that is a bot, in one process at a time."""

    def __init__(
        self, program: Program, conditions: Conditions, monitor: LimitMonitor, spending: UsageTotals
    ) -> None:
        self.seat = 0
        self.forfeit: FaultDiagnostics | None = None  # set once it has forfeited the current game
        self.on_log: Callable[[bytes], None] | None = None  # gets all that it writes to stderr
        self._program = program
        self._conditions = conditions
        self._monitor = monitor
        self._spending = spending
        self._process: BotProcess | None = None
        self._conversation = Conversation()

    @property
    def diagnostics(self) -> FaultDiagnostics | None:
        """Of a fault, even one that has not cost a game yet. With no process it is benched."""
        return self._process.diagnostics if self._process else FaultDiagnostics("benched")

    def get_ready(self) -> None:
        """Before each game: make sure of a process, a new one after a forfeit."""
        if self.forfeit:
            self.leave()
        if self._process is None:
            rules, limits = self._conditions.rules, self._conditions.limits
            started = self._program.start(self._conditions.sandbox, limits)
            self._process = BotProcess(started, limits, self._monitor, self._spending)
            self._process.streams.on_log = self.on_log
            try:
                self._process.ask(hello_line(rules, limits), 0)
            except BotFault:
                self._require_intact()

    def catch_up(self) -> None:
        """Have it deal with all that has been said, so that its log shows what led to what."""
        if self._process is not None:
            self._conversation.unsent = self._process.catch_up(self._conversation.unsent)

    def leave(self, gracefully: bool = True) -> None:
        process, last_lines = self._process, self._conversation.unsent
        self._process, self._conversation, self.forfeit = None, Conversation(), None
        if process is not None:
            confined = self._conditions.sandbox.name != "off"
            process.close(last_lines if gracefully else None, confined)

    def start_round(self, state: GameState, seat: int, seed: int) -> None:
        self.seat = seat
        self._conversation.start(state, seat, seed)
        if self._process is not None:
            self._process.start_round()

    def choose(self, state: GameState) -> int:
        process = self._process
        if process is not None and process.diagnostics is None:
            try:
                return process.ask(self._conversation.turn(state), state.choices)
            except BotFault:
                self._require_intact()
        self.forfeit = self.diagnostics
        return FORFEITED

    def end_round(self, state: GameState) -> None:
        self._conversation.end(state)
        if self._process is not None:
            self._process.book_usage()

    def _require_intact(self) -> None:
        # Only without a sandbox could the bot have changed its own files.
        if self._conditions.sandbox.name != "off" and not is_intact(self._program):
            raise HostError(
                f"A bot's build in the cache has been damaged: {self._program.folder}. "
                "Check that disk, and run the command again to build the bot anew."
            )


class _FunctionSeat(BotPlayer):
    """It starts afresh, or is benched, whenever a process would be."""

    def __init__(self, function: Function, conditions: Conditions, spending: UsageTotals) -> None:
        self.seat, self.forfeit, self.on_log = 0, None, None
        self._function, self._conditions, self._spending = function, conditions, spending
        self._has_left = True

    @property
    def diagnostics(self) -> FaultDiagnostics | None:
        return self.forfeit

    def get_ready(self) -> None:
        if self._has_left or self.forfeit:
            terms = self._conditions.rules, self._conditions.limits
            self._player = WatchedFunction(self._function, *terms, self._spending, self.on_log)
            self._has_left, self.forfeit = False, None

    def catch_up(self) -> None:
        pass

    def leave(self, gracefully: bool = True) -> None:
        self._has_left, self.forfeit = True, None

    def start_round(self, state: GameState, seat: int, seed: int) -> None:
        self.seat = seat
        self._player.start_round(state, seat, seed)

    def choose(self, state: GameState) -> int:
        if self._has_left:
            self.forfeit = FaultDiagnostics("benched")
            return FORFEITED
        move = self._player.choose(state)
        self.forfeit = self._player.fault
        return move

    def end_round(self, state: GameState) -> None:
        self._player.end_round(state)


class Table:
    """One lineup, for one batch. Use it in a `with`, which leaves no process behind."""

    def __init__(self, programs: Sequence[Playable], conditions: Conditions) -> None:
        rules = self._rules = conditions.rules
        self._conditions = conditions
        self.monitor = LimitMonitor(conditions.limits)
        self.spending = [UsageTotals() for _ in programs]
        self.differences: list[Difference] = []  # between bots and coaches, in the latest game
        self.bot_players: list[list[BotPlayer]] = [[] for _ in programs]  # by bot: its processes
        # By bot: one player, or two with teams.
        self._players: list[list[Player]] = [
            [self._player(program, bot) for _ in range(rules.seats // rules.sides)]
            for bot, program in enumerate(programs)
        ]
        self._streaks = [0] * len(programs)

    def _player(self, program: Playable, bot: int) -> Player:
        conditions, spent = self._conditions, self.spending[bot]
        if isinstance(program, str):
            return TimedPlayer(program, self._rules, conditions.limits, spent)
        if isinstance(program, Coached):
            own, coach = self._player(program.bot, bot), self._player(program.coach, bot)
            return CoachedPlayer(own, coach, program.topic, self._rules.analyst(), self.differences)
        self.bot_players[bot].append(
            _FunctionSeat(program, conditions, spent)
            if isinstance(program, Function)
            else BotPlayer(program, conditions, self.monitor, spent)
        )
        return self.bot_players[bot][-1]

    def __enter__(self) -> "Table":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with ExitStack() as leaving:
            for bot_players in self.bot_players:
                for player in bot_players:
                    leaving.callback(player.leave, gracefully=kind is None)

    def play(
        self, key: bytes, seating: tuple[int, ...]
    ) -> tuple[GameRecord, list[FaultDiagnostics]]:
        """One game, and the diagnostics for each of its faults."""
        for bot_players, streak in zip(self.bot_players, self._streaks, strict=True):
            for player in bot_players:
                if streak < BENCH_AFTER:
                    player.get_ready()
                else:
                    player.leave()
        sides = self._rules.sides
        players = [self._players[seating[s % sides]][s // sides] for s in range(self._rules.seats)]
        self.differences.clear()
        rounds, ending = play_game(self._rules, key, players)
        seated = sorted((one for own in self.bot_players for one in own), key=lambda one: one.seat)

        for bot, bot_players in enumerate(self.bot_players):
            faulted = any(player.forfeit for player in bot_players)
            self._streaks[bot] = faults_in_a_row(self._streaks[bot], faulted)
        record = GameRecord(seating, ending.places, faults_of(seated), rounds)
        return record, [player.forfeit for player in seated if player.forfeit]


def faults_of(players: Iterable[BotPlayer]) -> list[Fault]:
    """In the current game."""
    forfeits = ((player.seat, player.forfeit) for player in players if player.forfeit)
    return [Fault(seat, *classify(why), why.message_id > 0) for seat, why in forfeits]


def try_starting(program: Program, conditions: Conditions) -> FaultDiagnostics | None:
    """Start a bot and say hello. None if it answers."""
    player = BotPlayer(program, conditions, LimitMonitor(conditions.limits), UsageTotals())
    try:
        player.get_ready()
        return player.diagnostics
    finally:
        player.leave(gracefully=False)
