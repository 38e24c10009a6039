"""Where a round stands, and which moves that allows. `Round` adds what the moves do."""

from collections.abc import Iterable
from itertools import combinations, permutations
from typing import Any, Final

from arena.palace.cards import FOUR, TABLE_CARDS, in_order
from arena.palace.deal import Deal
from arena.palace.moves import COUNTS, FLIPS, PASS, PICKUP, PLAYS, Event, Move, arrange_move
from arena.palace.needs import Need, Needs, needs_for, only_rank
from arena.palace.rules import Rules

# Compiled code looks an imported name up at each use, but not a constant of its own.
_PLAYS: Final = PLAYS
_PICKUP: Final = PICKUP


class Position:
    def __init__(self, rules: Rules, deal: Deal | None) -> None:
        """Without a deal the state is left unset, for `copy` to fill."""
        self.rules = rules
        if deal is None:
            return
        self.needs: Needs = needs_for(rules)
        self.hands = [in_order(hand) for hand in deal.hands]
        self.face_up = [row if rules.castle_order else in_order(row) for row in deal.face_up]
        if rules.setup == "choose":
            self.hands = [in_order(a + b) for a, b in zip(self.hands, self.face_up, strict=True)]
            self.face_up = [b""] * rules.seats
        self.face_down = deal.face_down[:]
        self.draw = deal.draw
        self.pile = b""
        self.need: Need = self.needs.anything
        self.direction = 1
        self.descending = rules.descending
        self.quiet = 0  # turns since the last progress
        self.first = deal.first
        self.playing = [True] * rules.seats
        self.gone_out: list[int] = []  # sides, in order
        self.forfeited: list[int] = []
        self.arranged = [b""] * rules.seats  # choices that are still secret
        # The play under way, for the phases `again` and `jump`. Its rank tops the pile.
        self.player = 0
        self.laid = 0
        self.drawn = 0  # cards of that rank in the latest draw
        self.phase = "deal"
        self.seat = 0
        self.legal: list[Move] = []
        self.events: list[Event] = []  # all public
        self.places: list[int] = []
        self.stalled = False

    def offer(self, phase: str, seat: int) -> None:
        """Put a decision to `seat`, with the moves that the state allows."""
        self.phase = phase
        self.seat = seat
        if phase == "play" or phase == "wait":
            self.legal = self._turn_moves(seat)
        elif phase == "arrange":
            self.legal = arrangements(self.rules, self.hands[seat], self.face_up[seat])
        elif phase == "again":
            one = self.pile[-1] * COUNTS + 1
            self.legal = [*PLAYS[one : one + self.drawn], PASS]
        else:
            self.legal = [PLAYS[self.pile[-1] * COUNTS + FOUR - self._top_run()], PASS]

    def side_cards(self, side: int) -> int:
        """How many cards the side's seats still have."""
        return sum(map(self._cards_held, range(side, self.rules.seats, self.rules.sides)))

    def _next(self, seat: int) -> int:
        while True:
            seat = (seat + self.direction) % self.needs.rules.seats
            if self.playing[seat]:
                return seat

    def _turn_moves(self, seat: int) -> list[Move]:
        cards = self.hands[seat]
        if len(cards) == 0:  # which compiled code sees at once, unlike `not cards`
            cards = self.reachable_face_up(seat)
        waiting = self.phase == "wait"
        if len(cards):
            moves = fitting_plays(cards, self._fewest() if waiting else self.need.fewest)
            if self.needs.rules.no_special_finish and moves:
                last = moves[-1]
                if self._barred_finish(seat, last.rank, last.count):
                    moves.pop()
        else:
            moves = FLIPS[: 1 if self.needs.rules.castle_order else len(self.face_down[seat])]
        if waiting:
            moves.append(PASS)
        elif len(self.pile) and (self.needs.rules.voluntary_pickup or not moves):
            moves.append(_PICKUP)
        return moves or [PASS]

    def reachable_face_up(self, seat: int) -> bytes:
        row = self.face_up[seat]
        if not self.needs.rules.castle_order:
            return row
        return row[: len(row) - len(row.lstrip(row[:1]))]

    def _fewest(self) -> bytes:
        if self.phase == "wait":
            return only_rank(self.pile[-1], self.need.count)
        return self.need.fewest

    def _cards_held(self, seat: int) -> int:
        return len(self.hands[seat]) + len(self.face_up[seat]) + len(self.face_down[seat])

    def _barred_finish(self, seat: int, rank: int, count: int) -> bool:
        return (
            self.needs.rules.no_special_finish
            and self.needs.power[rank] != ""
            and count == self._cards_held(seat)
            and not self.draw
        )

    def _top_run(self) -> int:
        pile, needs = self.pile, self.needs
        run = 0
        for at in range(len(pile) - 1, -1, -1):
            if pile[at] == pile[-1]:
                run += 1
            elif not (needs.rules.four_through_invisible and needs.see_through[pile[at]]):
                break
        return run

    def _decided(self) -> bool:
        return len(self.gone_out) + len(self.forfeited) >= self.needs.rules.sides - 1

    def _copy_into(self, twin: "Position") -> None:
        """Field by field, since a search copies a state for every move that it tries."""
        twin.needs, twin.need, twin.draw, twin.pile = self.needs, self.need, self.draw, self.pile
        twin.hands, twin.face_up, twin.face_down = self.hands[:], self.face_up[:], self.face_down[:]
        twin.direction, twin.descending, twin.quiet = self.direction, self.descending, self.quiet
        twin.first, twin.playing, twin.arranged = self.first, self.playing[:], self.arranged[:]
        twin.gone_out, twin.forfeited = self.gone_out[:], self.forfeited[:]
        twin.player, twin.laid, twin.drawn = self.player, self.laid, self.drawn
        twin.phase, twin.seat, twin.legal = self.phase, self.seat, self.legal[:]
        twin.events, twin.places, twin.stalled = self.events[:], self.places[:], self.stalled

    def __reduce__(self) -> tuple[Any, ...]:
        """Spelled out, as the compiled class has no default way to be pickled."""
        names = getattr(self, "__mypyc_attrs__", None) or vars(self)
        fields = {n: getattr(self, n) for n in names if n not in ("rules", "needs", "need")}
        return _restore, (type(self), self.rules, self.need.shown, fields)


def _restore(
    kind: type[Position], rules: Rules, need: dict[str, int], fields: dict[str, Any]
) -> Position:
    state = kind(rules, None)
    state.needs = needs_for(rules)
    state.need = state.needs.between(need["min"], need["max"], need["count"])
    for name, value in fields.items():
        setattr(state, name, value)
    return state


def fitting_plays(cards: bytes, fewest: bytes) -> list[Move]:
    """Every play of the sorted `cards` that fits, by rank and then by count."""
    plays = []
    previous = 0
    count = 0
    for rank in cards:
        count = count + 1 if rank == previous else 1
        previous = rank
        if count >= fewest[rank]:
            plays.append(_PLAYS[rank * COUNTS + count])
    return plays


def arrangements(rules: Rules, hand: bytes, face_up: bytes) -> list[Move]:
    rows: Iterable[tuple[int, ...]]
    if rules.setup == "none":
        rows = sorted([tuple(face_up), tuple(face_up[::-1])])
    elif rules.castle_order:
        rows = sorted(permutations(hand + face_up, TABLE_CARDS))
    else:  # where each row first comes up in its turn
        rows = combinations(sorted(hand + face_up), TABLE_CARDS)
    return list(map(arrange_move, dict.fromkeys(rows)))
