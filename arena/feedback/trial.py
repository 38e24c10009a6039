"""Tries a built bot out with the tournament's own referee, and stops at its first fault."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, cycle, islice
from math import inf
from random import Random
from time import monotonic
from typing import Any

from arena.builds import Program
from arena.feedback.log import Listener, Log, Moment
from arena.games import Analyst, GameState, Ruleset
from arena.games.course import play_game
from arena.games.state import Player
from arena.records import FORFEITED, FaultDiagnostics, GameRecord, UsageTotals
from arena.referee.function import Function
from arena.referee.process import LimitMonitor
from arena.referee.table import BotPlayer, Conditions, Table, faults_of
from arena.scheduling.batches import BATCH_DEALS
from arena.store.transcripts import transcript

# A quick bot plays as many games as one process ever has to. A slow one stops when its time is up
# and it has had every seat. Both go on for PATIENCE times as long if a decision has not come up.
CPU_SECONDS = 2.0
WALL_SECONDS = 8.0  # longer, so that a busy machine seldom changes how many games are played
PATIENCE = 4
SLOW_GAMES = 2  # in which the opponent takes its time, which exposes thinking off turn


@dataclass
class Trial:
    spent: UsageTotals = field(default_factory=UsageTotals)
    met: Counter[str] = field(default_factory=Counter)  # decisions, by kind
    games: int = 0
    fault: FaultDiagnostics | None = None
    seat: int = 0  # in the last game
    example: tuple[int, GameRecord] | None = None  # from 1: the fault's game, or else the first
    last_move: Any = None  # that it chose in a transcript
    transcript: Callable[[], Iterable[bytes]] = tuple  # what that seat's process was sent
    opponents_faults: dict[int, FaultDiagnostics] = field(default_factory=dict)  # each one's first


class _CheckedPlayer:
    """A `Player` that notes which decisions its bot is given, and with a `log` what it prints."""

    def __init__(
        self, bot: BotPlayer, trial: Trial, log: Log | None, analyst: Analyst[Any]
    ) -> None:
        self.bot = bot
        self._trial, self._analyst = trial, analyst
        self._listener = log and Listener(log)
        self._round = self._messages = 0
        bot.on_log = self._listener.hear if self._listener else None

    def start_round(self, state: GameState, seat: int, seed: int) -> None:
        self._round = state.round_number
        self._begin("start", seat)
        self.bot.start_round(state, seat, seed)

    def choose(self, state: GameState) -> int:
        self._trial.met[self._analyst.decision(state)] += 1
        self._messages += 1
        moment = self._begin("turn", state.seat)
        moment.message = self._messages
        if (index := self.bot.choose(state)) != FORFEITED:
            moment.move = state.legal[index]
        return index

    def end_round(self, state: GameState) -> None:
        self._begin("end", self.bot.seat)
        self.bot.end_round(state)

    def leave(self, gracefully: bool = True) -> None:
        self._begin("exit")
        self.bot.leave(gracefully)
        self._begin("startup")  # of the next process
        self._messages = 0

    def _begin(self, during: str, seat: int | None = None) -> Moment:
        where = () if seat is None else (self._trial.games + 1, self._round, seat)
        moment = Moment(during, *where)
        if self._listener:
            self.bot.catch_up()
            self._listener.begin(moment)
        return moment


class _Opponent:
    """A `Player` that is another bot. It pauses as the built-in one does."""

    def __init__(self, bot: BotPlayer, pause: Callable[[], None]) -> None:
        self.start_round, self.end_round = bot.start_round, bot.end_round
        self._bot, self._pause = bot, pause

    def choose(self, state: GameState) -> int:
        self._pause()
        return self._bot.choose(state)


def spar(
    program: Program | Function,
    conditions: Conditions,
    opponents: Sequence[Program | Function] = (),
    games: int | None = None,
    seed: str | None = None,
    log: Log | None = None,
    seconds: float = inf,
) -> Trial:
    """Play whole games, on the same deals every time.

    The `opponents` take the other sides, over again if there are too few. Without any, a built-in
    one does. After so many `seconds`, no further game begins.
    """
    rules, patience = conditions.rules, monotonic() + seconds
    played: list[tuple[bytes, GameRecord]] = []  # by the bot's present process
    with Table([program, *islice(cycle(opponents), rules.sides - 1)], conditions) as table:
        bots, *rivals = table.bot_players
        trial = Trial(table.spending[0])
        checked = [_CheckedPlayer(bot, trial, log, rules.analyst()) for bot in bots]
        for game in _games_wanted(rules, trial) if games is None else range(games):
            if games is not None and len(played) == BATCH_DEALS:  # as in a tournament
                played = []
                for player in checked:
                    player.leave()
                for rival in chain(*rivals):
                    rival.leave()
            key = (f"check {game}" if seed is None else f"check {game} {seed}").encode()
            played.append((key, _play(rules, game, key, checked, rivals, table.monitor)))
            for number, side in enumerate(rivals):
                for fault in filter(None, (rival.forfeit for rival in side)):
                    trial.opponents_faults.setdefault(number % len(opponents), fault)
            trial.games += 1
            # One that was found off turn counts too, although it has not cost a game yet.
            blamed = next((bot for bot in bots if bot.diagnostics), bots[0])
            trial.fault, trial.seat = blamed.diagnostics, blamed.seat
            if trial.fault or trial.games == 1:
                trial.example = trial.games, played[-1][1]
            if trial.fault or monotonic() > patience:
                break
        for player in checked:
            player.leave(gracefully=trial.fault is None)
    last = len(played) - 1
    trial.transcript = partial(transcript, rules, conditions.limits, played, last, trial.seat)
    return trial


def _games_wanted(rules: Ruleset, trial: Trial) -> Iterator[int]:
    started = monotonic()
    while True:
        allowance = 1 if all(map(trial.met.get, rules.analyst().decisions())) else PATIENCE
        effort = max(
            trial.games / BATCH_DEALS,
            trial.spent.cpu / CPU_SECONDS,
            (monotonic() - started) / WALL_SECONDS,
        )
        if trial.games >= rules.sides and effort >= allowance:
            return
        yield trial.games


def _play(
    rules: Ruleset,
    game: int,
    key: bytes,
    checked: list[_CheckedPlayer],
    rivals: list[list[BotPlayer]],
    monitor: LimitMonitor,
) -> GameRecord:
    lap, side = divmod(game, rules.sides)
    pause = monitor.wait_until_idle if game < SLOW_GAMES else monitor.look_at_others
    partner = SparringPartner(rules.analyst(), (lap + side) % 2 == 0, pause)
    players: list[Player] = [partner] * rules.seats
    players[side :: rules.sides] = checked
    for other, team in enumerate(rivals, start=side + 1):
        players[other % rules.sides :: rules.sides] = [_Opponent(bot, pause) for bot in team]
    bots = [*(player.bot for player in checked), *chain(*rivals)]
    for bot in bots:
        bot.get_ready()
    rounds, ending = play_game(rules, key, players)
    seating = tuple((other - side) % rules.sides for other in range(rules.sides))
    return GameRecord(seating, ending.places, faults_of(bots), rounds)


class SparringPartner:
    """A check's own opponent, as a `Player`."""

    def __init__(self, analyst: Analyst[Any], gentle: bool, pause: Callable[[], None]) -> None:
        self._analyst, self._gentle, self._pause = analyst, gentle, pause
        self._dice = Random(0)

    def start_round(self, state: GameState, seat: int, seed: int) -> None:
        self._dice.seed(seed)

    def choose(self, state: GameState) -> int:
        self._pause()
        return self._analyst.spar(state, self._dice, self._gentle)

    def end_round(self, state: GameState) -> None:
        pass
