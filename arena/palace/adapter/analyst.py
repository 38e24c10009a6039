"""How a bot plays Palace: the decisions that it meets, the usual ways, and its style."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from arena.games.analyst import Analyst, Feat
from arena.games.replay import replay
from arena.palace.adapter.state import PalaceState
from arena.palace.adapter.topics import difference_of, stage_of
from arena.palace.cards import JOKER
from arena.palace.moves import PICKUP, Move
from arena.palace.rules import Rules
from arena.records import GameRecord, Topic
from arena.text import plural

_LARGE_HAND = 10
_FEW_CARDS = 3


class PalaceAnalyst(Analyst[PalaceState]):
    habits = "Pickups", "By choice", "Burns"

    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    def decisions(self) -> list[str]:
        rules = self._rules
        possible = {
            "arrange": rules.setup != "none" or rules.castle_order,
            "play": True,
            "flip": rules.voluntary_pickup or not rules.castle_order,  # or else it is always forced
            "wait": "wait" in dict(rules.powers).values(),
            "again": rules.play_again,
            "jump": rules.jump_in,
        }
        return [name for name, can_happen in possible.items() if can_happen]

    def decision(self, state: PalaceState) -> str:
        phase = state.round.phase
        return "flip" if phase == "play" and state.legal[0].action == "flip" else phase

    def stage(self, state: PalaceState) -> Topic:
        return stage_of(state.round)

    def difference(self, state: PalaceState, own: int, better: int) -> Topic | None:
        return difference_of(state.round, state.legal[own], state.legal[better])

    def spar(self, state: PalaceState, dice: Random, gentle: bool) -> int:
        legal = state.round.legal
        if state.round.phase == "arrange":
            return dice.randrange(len(legal))
        if dice.random() < (0.5 if gentle else 0.0):
            return len(legal) - 1  # the pickup or pass, where there is one
        return legal.index(_lowest(legal, [move for move in legal if move.rank]))

    def simple_moves(self, state: PalaceState) -> dict[str, Move]:
        if state.round.phase == "arrange":
            return {}
        legal, special = state.round.legal, {JOKER, *dict(self._rules.powers)}
        plays = [move for move in legal if move.rank]
        return {
            "take move 0": legal[0],
            "take the last move": legal[-1],
            "play as the starter does": _lowest(legal, [m for m in plays if m.rank not in special]),
            "shed the lowest rank": _lowest(legal, plays),
        }

    def style(self, game: GameRecord, game_id: str) -> list[tuple[tuple[int, ...], Feat | None]]:
        state, sides = PalaceState(self._rules), self._rules.sides
        counts: Counter[tuple[int, str]] = Counter()
        largest_hands = [0] * sides
        for _, moves in replay(state, game, game_id):
            round = state.round
            for seat, move in moves:
                if move is PICKUP:
                    counts[seat % sides, "by choice"] += round.choices > 1
                    held = round.held[seat].size + len(round.pile)
                    largest_hands[seat % sides] = max(largest_hands[seat % sides], held)
            for event in round.events:
                if event["action"] in ("pickup", "burn"):
                    counts[event["seat"] % sides, event["action"]] += 1
        return [
            (
                (counts[side, "pickup"], counts[side, "by choice"], counts[side, "burn"]),
                _feat(state, side, largest_hands[side]),
            )
            for side in range(sides)
        ]


def _lowest(legal: Sequence[Move], plays: list[Move]) -> Move:
    """All copies of the lowest rank among `plays`."""
    return [move for move in plays if move.rank == plays[0].rank][-1] if plays else legal[0]


def _feat(ending: PalaceState, side: int, largest_hand: int) -> Feat | None:
    places, left = ending.places[: ending.rules.sides], ending.round.side_cards(side)
    if places[side] == 1 == places.count(1):
        if largest_hand >= _LARGE_HAND:
            return Feat("A comeback", f"won after holding {largest_hand} cards", (largest_hand,))
    elif 0 < left <= _FEW_CARDS and not ending.rules.lose_at:
        note = f"left with {plural(left, 'card')}"
        return Feat("A narrow loss", note, (-left, -len(ending.moves)))
    return None
