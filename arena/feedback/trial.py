"""Tries a built bot out with the tournament's own referee, and stops at its first fault."""

import codecs
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from random import Random
from time import monotonic
from typing import NamedTuple

import msgspec

from arena.builds import Program
from arena.palace.round import Round
from arena.palace.rules import Rules
from arena.palace.scoring import Scoreboard
from arena.records import Fault, FaultDiagnostics, GameRecord, UsageTotals
from arena.referee.faults import BotFault, classify
from arena.referee.game import Player, play_game
from arena.referee.messages import Hello
from arena.referee.process import BotProcess, LimitMonitor
from arena.referee.table import BotPlayer, Conditions
from arena.tournament.batches import BATCH_DEALS
from arena.tournament.transcripts import transcript

# A quick bot plays as many games as one process ever has to. A slow one stops when its time is up
# and it has had every seat. Both go on for PATIENCE times as long if a decision has not come up.
CPU_SECONDS = 2.0
WALL_SECONDS = 8.0  # longer, so that a busy machine seldom changes how many games are played
PATIENCE = 4
SLOW_GAMES = 2  # in which the opponent takes its time, which exposes thinking off turn


@dataclass
class Trial:
    spent: UsageTotals = field(default_factory=UsageTotals)
    met: Counter[str] = field(default_factory=Counter)  # decisions, by phase or "flip"
    games: int = 0
    fault: FaultDiagnostics | None = None
    seat: int = 0  # in the last game
    transcript: Callable[[], Iterable[bytes]] = tuple  # what that seat's process was sent


def possible_decisions(rules: Rules) -> list[str]:
    possible = {
        "arrange": rules.setup != "none" or rules.castle_order,
        "play": True,
        "flip": rules.voluntary_pickup or not rules.castle_order,  # or else it is always forced
        "wait": "wait" in dict(rules.powers).values(),
        "again": rules.play_again,
        "jump": rules.jump_in,
    }
    return [name for name, can_happen in possible.items() if can_happen]


class _CountingPlayer:
    """A `Player` that notes which decisions its bot is given."""

    def __init__(self, bot: BotPlayer, met: Counter[str]) -> None:
        self._bot = bot
        self._met = met

    def start_round(self, state: Round, board: Scoreboard, seat: int, seed: int) -> None:
        self._bot.start_round(state, board, seat, seed)

    def choose(self, state: Round) -> int:
        flips = state.phase == "play" and state.legal[0].action == "flip"
        self._met["flip" if flips else state.phase] += 1
        return self._bot.choose(state)

    def end_round(self, state: Round, board: Scoreboard) -> None:
        self._bot.end_round(state, board)


def spar(program: Program, conditions: Conditions) -> Trial:
    """Play whole games, on the same deals every time."""
    rules, trial, monitor = conditions.rules, Trial(), LimitMonitor(conditions.limits)
    team = range(rules.seats // rules.sides)
    bots = [BotPlayer(program, conditions, monitor, trial.spent) for _ in team]
    played: list[tuple[bytes, GameRecord]] = []
    with ExitStack() as leaving:
        for bot in bots:
            leaving.callback(bot.leave, gracefully=False)
            bot.get_ready()
        for game in _games_wanted(rules, trial):
            played.append(_play(rules, game, bots, monitor, trial.met))
            trial.games += 1
            # One that was found off turn counts too, although it has not cost a game yet.
            blamed = next((bot for bot in bots if bot.diagnostics), bots[0])
            trial.fault, trial.seat = blamed.diagnostics, blamed.seat
        if trial.fault is None:
            for bot in bots:
                bot.leave()
    last = len(played) - 1
    trial.transcript = partial(transcript, rules, conditions.limits, played, last, trial.seat)
    return trial


def _games_wanted(rules: Rules, trial: Trial) -> Iterator[int]:
    started = monotonic()
    while trial.fault is None:
        allowance = 1 if all(map(trial.met.get, possible_decisions(rules))) else PATIENCE
        effort = max(
            trial.games / BATCH_DEALS,
            trial.spent.cpu / CPU_SECONDS,
            (monotonic() - started) / WALL_SECONDS,
        )
        if trial.games >= rules.sides and effort >= allowance:
            return
        yield trial.games


def _play(
    rules: Rules, game: int, bots: list[BotPlayer], monitor: LimitMonitor, met: Counter[str]
) -> tuple[bytes, GameRecord]:
    lap, side = divmod(game, rules.sides)
    pause = monitor.wait_until_idle if game < SLOW_GAMES else monitor.look_at_others
    players: list[Player] = [SparringPartner((lap + side) % 2 == 0, pause)] * rules.seats
    players[side :: rules.sides] = [_CountingPlayer(bot, met) for bot in bots]
    key = b"check %d" % game
    rounds, places = play_game(rules, key, players)
    faults = [
        Fault(bot.seat, *classify(bot.diagnostics), bot.diagnostics.message_id > 0)
        for bot in bots
        if bot.diagnostics
    ]
    seating = tuple((other - side) % rules.sides for other in range(rules.sides))
    return key, GameRecord(seating, places, faults, rounds)


class _Message(msgspec.Struct):
    type: str
    id: int | None = None
    seat: int = 0
    legal: list[msgspec.Raw] = []


class Transcript(NamedTuple):
    hello: Hello
    seat: int  # in its last game
    lines: list[bytes]


def read_transcript(data: bytes) -> Transcript:
    """As a user has saved it. Raises ValueError with the line that is wrong."""
    is_utf_16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # from PowerShell's >
    text = data.decode("utf-16" if is_utf_16 else "utf-8-sig", errors="replace")
    hello, seat, asked, lines = None, 0, 0, []
    for number, line in enumerate(text.split("\n"), start=1):
        if line := line.strip():
            try:
                hello = hello or msgspec.json.decode(line, type=Hello)
                message = msgspec.json.decode(line, type=_Message)
            except (ValueError, RecursionError, msgspec.DecodeError):
                raise ValueError(f"line {number} is not a message that a bot is sent") from None
            if message.id not in (None, asked):
                raise ValueError(f"message {asked} is missing before line {number}")
            asked += message.id is not None
            seat = message.seat if message.type == "start" else seat
            lines.append(f"{line}\n".encode())
    if hello is None:
        raise ValueError("it is empty")
    return Transcript(hello, seat, lines)


def resend(program: Program, conditions: Conditions, lines: list[bytes], seat: int) -> Trial:
    """Send a bot the `lines` of a stored transcript, whatever it answers along the way."""
    limits = conditions.limits
    trial, monitor = Trial(seat=seat, transcript=lambda: lines), LimitMonitor(limits)
    process = BotProcess(program.start(conditions.sandbox, limits), limits, monitor, trial.spent)
    try:
        with suppress(BotFault):
            unsent = b""
            for line in lines:
                message = msgspec.json.decode(line, type=_Message)
                unsent += line
                if message.type == "start":
                    process.start_round()
                if message.id is not None:
                    process.ask(unsent, len(message.legal))
                    unsent = b""
                    monitor.wait_until_idle()
                if process.diagnostics:
                    break
        trial.fault = process.diagnostics
    finally:
        process.close(None)
    return trial


class SparringPartner:
    """A `Player`. A gentle one often picks up, so that even a weak bot reaches its last cards."""

    def __init__(self, gentle: bool, pause: Callable[[], None]) -> None:
        self._whim = 0.5 if gentle else 0.0
        self._pause = pause
        self._dice = Random(0)

    def start_round(self, state: Round, board: Scoreboard, seat: int, seed: int) -> None:
        self._dice.seed(seed)

    def choose(self, state: Round) -> int:
        self._pause()
        if state.phase == "arrange":
            return self._dice.randrange(len(state.legal))
        if self._dice.random() < self._whim:
            return len(state.legal) - 1  # the pickup or pass, where there is one
        # Every copy of the lowest rank that fits. Of moves that are no play, the first.
        lowest = state.legal[0].rank
        return sum(move.rank == lowest for move in state.legal) - 1 if lowest else 0

    def end_round(self, state: Round, board: Scoreboard) -> None:
        pass
