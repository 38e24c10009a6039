"""Where a round stands, and which moves that allows. `Round` adds what the moves do."""

from functools import lru_cache, partial
from itertools import permutations
from typing import Any, Final

from arena.palace.cards import (
    BITS,
    FOUR,
    HALVES_KEPT,
    HIGH_RANKS,
    IS_COMPILED,
    LOW_RANKS,
    LOWEST,
    ONE_RANK,
    TABLE_CARDS,
    alike,
    count_all,
    in_order,
    spread,
    tally,
)
from arena.palace.deal import Deal
from arena.palace.moves import (
    COUNTS,
    FLIPS,
    MAX_ALIKE,
    PASS,
    PICKUP,
    PLAYS,
    Event,
    Move,
    arrange_move,
)
from arena.palace.native import i64
from arena.palace.needs import Need, Needs, needs_for, only_rank
from arena.palace.rules import Rules

# Compiled code looks an imported name up at each use, but not a constant of its own.
_PLAYS: Final = PLAYS
_NONE: Final[list[Move]] = []
_PICKUP: Final = [PICKUP]
_PASS: Final = [PASS]


class Hand:
    """A tally of cards, and how many there are. In a bot's memory, some are not in the tally."""

    __slots__ = ("cards", "size")

    def __init__(self, cards: i64, size: i64) -> None:
        self.cards = cards
        self.size = size

    def __reduce__(self) -> tuple[Any, ...]:
        return Hand, (self.cards, self.size)


class Position:
    """The seat that is to move has so many `choices`. First come `play_count` plays, which are
    kept as the tally `plays`, and then the `other_moves`. Listing them would take longer than a
    move does, so that waits until somebody asks for `legal`.
    """

    def __init__(self, needs: Needs) -> None:
        """An empty table. Compiled code reads a field sooner if this always sets it."""
        self.needs = needs
        self.rules = needs.all_rules
        self.held: list[Hand] = []
        self.face_up: list[bytes] = []
        self.face_down: list[bytes] = []
        self.draw = b""
        self.pile: list[int] = []
        self.piled: i64 = 0  # the same cards as a tally
        self.need: Need = needs.anything
        self.direction: i64 = 1
        self.descending = False
        self.quiet: i64 = 0  # turns since the last progress
        self.first: i64 = 0
        self.playing: list[bool] = []
        self.gone_out: list[int] = []  # sides, in order
        self.forfeited: list[int] = []
        self.arranged: list[bytes] = []  # choices that are still secret
        # The play under way, for the phases `again` and `jump`. Its rank tops the pile.
        self.player: i64 = 0
        self.laid: i64 = 0
        self.drawn: i64 = 0  # cards of that rank in the latest draw
        self.phase = "deal"
        self.seat: i64 = 0
        self.asked: Need = needs.anything  # of this seat: the `need`, unless it must wait
        self.plays: i64 = 0
        self.play_count: i64 = 0
        self.other_moves = _NONE  # shared, so never changed
        self.choices: i64 = 0
        self._listed: list[Move] | None = None
        self.events: list[Event] = []  # all public
        self.places: list[int] = []
        self.stalled = False

    def lay_out(self, deal: Deal) -> None:
        rules, hands = self.rules, deal.hands
        self.face_up = [row if rules.castle_order else in_order(row) for row in deal.face_up]
        if rules.setup == "choose":
            hands = [hand + row for hand, row in zip(hands, self.face_up, strict=True)]
            self.face_up = [b""] * len(hands)
        self.held = [Hand(tally(hand), len(hand)) for hand in hands]
        self.face_down, self.draw, self.first = deal.face_down[:], deal.draw, deal.first
        self.descending = rules.descending
        self.playing, self.arranged = [True] * len(hands), [b""] * len(hands)

    def hand(self, seat: i64) -> list[int]:
        return spread(self.held[seat].cards)

    @property
    def hands(self) -> tuple[bytes, ...]:
        return tuple([bytes(spread(hand.cards)) for hand in self.held])

    @property
    def legal(self) -> list[Move]:
        if self._listed is None:
            plays, smallest = self.plays, self.asked.smallest
            if IS_COMPILED:
                self._listed = list_plays(_PLAYS, plays, smallest)
                for move in self.other_moves:
                    self._listed.append(move)
            else:
                low = _list_again(plays & LOW_RANKS, smallest)
                self._listed = low + _list_again(plays & HIGH_RANKS, smallest) + self.other_moves
        return self._listed

    def move(self, index: i64) -> Move:
        """`legal[index]`, without the list."""
        if index < self.play_count:
            return _PLAYS[self._play(index)]
        return self.other_moves[index - self.play_count]

    def offer(self, phase: str, seat: i64) -> None:
        """Put a decision to `seat`, with the moves that the state allows."""
        self.phase = phase
        self.seat = seat
        if phase == "play" or phase == "wait":
            self._offer_turn(seat, phase == "wait")
        elif phase == "arrange":
            self.offer_only(arrangements(self.rules, self.held[seat].cards, self.face_up[seat]))
        elif phase == "again":
            one = self.pile[-1] * COUNTS + 1
            self.offer_only([*PLAYS[one : one + self.drawn], PASS])
        else:
            self.offer_only([PLAYS[self.pile[-1] * COUNTS + FOUR - self._top_run()], PASS])

    def offer_only(self, moves: list[Move]) -> None:
        self.plays = self.play_count = 0
        self.other_moves, self.choices, self._listed = moves, len(moves), None

    def side_cards(self, side: int) -> int:
        """How many cards the side's seats still have."""
        return sum(map(self._cards_held, range(side, self.rules.seats, self.rules.sides)))

    def reachable_face_up(self, seat: i64) -> bytes:
        row = self.face_up[seat]
        if not self.needs.rules.castle_order:
            return row
        return row[: len(row) - len(row.lstrip(row[:1]))]

    def _next(self, seat: i64) -> i64:
        seats = self.needs.rules.seats
        while True:
            seat += self.direction
            seat = 0 if seat == seats else seats - 1 if seat < 0 else seat
            if self.playing[seat]:
                return seat

    def _offer_turn(self, seat: i64, waiting: bool) -> None:
        rules = self.needs.rules
        cards = self.held[seat].cards or tally(self.reachable_face_up(seat))
        self.asked = asked = only_rank(self.pile[-1], self.need.count) if waiting else self.need
        self.plays = plays = asked.plays(cards)
        count = count_all(plays)
        if rules.no_special_finish and count and self._cards_held(seat) <= MAX_ALIKE:
            last = self._play(count - 1)  # the only one that could be of all its cards
            if self._barred_finish(seat, last // COUNTS, last % COUNTS):
                self.plays -= alike(last // COUNTS, 1)
                count -= 1
        is_stuck = cards != 0 and count == 0
        if waiting or (is_stuck and not self.piled):
            others = _PASS
        else:
            others = _PICKUP if self.piled and (rules.voluntary_pickup or is_stuck) else _NONE
        if not cards:
            others = FLIPS[: 1 if rules.castle_order else len(self.face_down[seat])] + others
        self.play_count = count
        self.other_moves = others
        self.choices = count + len(others)
        self._listed = None

    def _play(self, index: i64) -> i64:
        """Where in PLAYS the play at that index is."""
        plays = self.plays
        rank: i64 = LOWEST
        while index >= plays & ONE_RANK:
            index -= plays & ONE_RANK
            plays >>= BITS
            rank += 1
        return rank * COUNTS + i64(self.asked.smallest[rank]) + index

    def _cards_held(self, seat: i64) -> i64:
        return self.held[seat].size + len(self.face_up[seat]) + len(self.face_down[seat])

    def _barred_finish(self, seat: i64, rank: i64, count: i64) -> bool:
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
        twin.held = [Hand(hand.cards, hand.size) for hand in self.held]
        twin.face_up, twin.face_down = self.face_up.copy(), self.face_down.copy()
        twin.need, twin.draw = self.need, self.draw
        twin.pile, twin.piled = self.pile.copy(), self.piled
        twin.direction, twin.descending, twin.quiet = self.direction, self.descending, self.quiet
        twin.first, twin.playing = self.first, self.playing.copy()
        twin.gone_out, twin.forfeited = self.gone_out.copy(), self.forfeited.copy()
        twin.player, twin.laid, twin.drawn = self.player, self.laid, self.drawn
        twin.phase, twin.seat, twin.arranged = self.phase, self.seat, self.arranged.copy()
        twin.asked, twin.plays, twin.play_count = self.asked, self.plays, self.play_count
        twin.other_moves, twin.choices = self.other_moves, self.choices
        twin.events, twin.places, twin.stalled = self.events.copy(), self.places, self.stalled

    def __reduce__(self) -> tuple[Any, ...]:
        """Spelled out, as the compiled class has no default way to be pickled."""
        names = getattr(self, "__mypyc_attrs__", None) or vars(self)
        fields = {n: getattr(self, n) for n in names if n not in ("rules", "needs", "need")}
        return _restore, (type(self), self.rules, self.need.shown, fields)


def _restore(
    kind: type[Position], rules: Rules, need: dict[str, int], fields: dict[str, Any]
) -> Position:
    state = kind(needs_for(rules))
    state.need = state.needs.between(need["min"], need["max"], need["count"])
    for name, value in fields.items():
        setattr(state, name, value)
    return state


def list_plays(table: tuple[Any, ...], plays: i64, smallest: bytes) -> list[Any]:
    """A tally of plays, by rank and then by count, out of a table that is laid out as PLAYS."""
    listed = []
    rank: i64 = LOWEST
    while plays:
        if plays & ONE_RANK:
            play = rank * COUNTS + i64(smallest[rank])
            while plays & ONE_RANK:
                listed.append(table[play])
                play += 1
                plays -= 1
        plays >>= BITS
        rank += 1
    return listed


_list_again: Final = lru_cache(HALVES_KEPT)(partial(list_plays, PLAYS))
_SORTED_ROWS: Final[dict[int, Move]] = {}  # by their ranks, as one number


def arrangements(rules: Rules, hand: i64, face_up: bytes) -> list[Move]:
    """Each different row once, lowest first."""
    if rules.setup == "none":
        return list(map(arrange_move, sorted({tuple(face_up), tuple(face_up[::-1])})))
    cards = spread(hand + tally(face_up))
    if rules.castle_order:
        return list(map(arrange_move, sorted(set(permutations(cards, TABLE_CARDS)))))
    moves, latest = [], 0
    for first in range(len(cards)):
        for second in range(first + 1, len(cards)):
            for third in range(second + 1, len(cards)):
                row = (cards[first] * 16 + cards[second]) * 16 + cards[third]
                if row > latest:  # or else it has come up already
                    latest = row
                    if (move := _SORTED_ROWS.get(row)) is None:
                        move = arrange_move((cards[first], cards[second], cards[third]))
                        _SORTED_ROWS[row] = move
                    moves.append(move)
    return moves
