"""What a quick replay shows of one game: enough to count a style and to judge its interest."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from arena.errors import ArenaError
from arena.palace.moves import PICKUP
from arena.palace.round import Round
from arena.palace.rules import Rules
from arena.publish.site.bots import Bot
from arena.records import GameRecord


@dataclass(slots=True)
class SideSummary:
    """One side's part in a game."""

    bot: Bot
    place: int
    fault: str | None
    pickups: int = 0
    voluntary_pickups: int = 0
    burns: int = 0
    largest_hand: int = 0
    cards_left: int = 0  # when the last round ended


class GameSummary(NamedTuple):
    id: str
    sides: list[SideSummary]
    moves: int
    stalled: bool

    @property
    def faulted(self) -> bool:
        return any(side.fault for side in self.sides)

    @property
    def winner(self) -> SideSummary | None:
        first = [side for side in self.sides if side.place == 1]
        return first[0] if len(first) == 1 else None


@contextmanager
def replaying(what: str) -> Iterator[None]:
    try:
        yield
    except IndexError as error:
        raise ArenaError(f"The stored {what} is damaged: {error}. Run `arena verify`.") from error


def glimpse(rules: Rules, game_id: str, record: GameRecord, lineup: list[Bot]) -> GameSummary:
    faults = {fault.seat % rules.sides: fault.kind for fault in record.faults}
    sides = [
        SideSummary(lineup[bot], record.places[side], faults.get(side))
        for side, bot in enumerate(record.seating)
    ]
    by_seat = sides * (rules.seats // rules.sides)
    for played in record.rounds:
        state = Round(rules, played.deal(rules))
        with replaying(f"game {game_id}"):
            for seat, move in played.replay(state):
                if move is PICKUP:
                    side = by_seat[seat]
                    side.voluntary_pickups += len(state.legal) > 1
                    held = len(state.hands[seat]) + len(state.pile)
                    side.largest_hand = max(side.largest_hand, held)
        for event in state.events:
            if event["action"] == "pickup":
                by_seat[event["seat"]].pickups += 1
            elif event["action"] == "burn":
                by_seat[event["seat"]].burns += 1
    for side, *rows in zip(by_seat, state.hands, state.face_up, state.face_down, strict=True):
        side.cards_left += sum(map(len, rows))
    moves = sum(len(played.moves) for played in record.rounds)
    return GameSummary(game_id, sides, moves, record.stalled)
