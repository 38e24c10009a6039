"""One round as a state machine: `seat` picks an index into `legal` until `legal` is empty."""

from typing import Any, Final

from arena.palace.cards import FOUR, JOKER, in_order
from arena.palace.moves import (
    COUNTS,
    DRAW_EVENTS,
    FACE_UP_EVENTS,
    HAND_EVENTS,
    MAX_SEATS,
    PLAYS,
)
from arena.palace.position import Position
from arena.palace.scoring import round_places

# Compiled code looks an imported name up at each use, but not a constant of its own.
_HAND_EVENTS: Final = HAND_EVENTS
_DRAW_EVENTS: Final = DRAW_EVENTS
_ALONE: Final = tuple(bytes([rank]) for rank in range(JOKER + 1))
_CARDS: Final = tuple(_ALONE[play.rank] * play.count for play in PLAYS)


class Round(Position):
    def begin(self) -> None:
        """Go from the cards as dealt to the first decision."""
        if self.rules.setup == "none" and not self.rules.castle_order:
            self._open_play()
        else:
            self._ask_to_arrange(0)

    def copy(self) -> "Round":
        twin = Round(self.rules, None)
        self._copy_into(twin)
        return twin

    def apply(self, index: int) -> None:
        move = self.legal[index]
        seat = self.seat
        fields: dict[str, Any] = move  # which compiled code reads sooner than its attributes
        if rank := fields.get("rank"):
            self._lay(seat, rank, fields.get("count", 0))
        elif move.action == "pickup":
            self._pick_up(seat)
        elif move.action == "flip":
            self._flip(seat, move["index"])
        elif move.action == "arrange":
            self.arranged[seat] = bytes(move["face_up"])
            self._go_on_without(seat)
        else:
            if self.phase in ("play", "wait"):  # a declined offer stays secret
                self.events.append({"action": "pass", "seat": seat})
            self._go_on_without(seat)

    def forfeit(self) -> None:
        """The side of the seat that is to move leaves the round, with its cards."""
        side = self.seat % self.rules.sides
        self.events.append({"action": "forfeit", "seat": self.seat})
        self.forfeited.append(side)
        for seat in range(side, self.rules.seats, self.rules.sides):
            self.playing[seat] = False
            self.hands[seat] = self.face_up[seat] = self.face_down[seat] = self.arranged[seat] = b""
        if self._decided():
            self._end()
        else:
            self._go_on_without(self.seat)

    def _go_on_without(self, seat: int) -> None:
        """Continue after a decision that laid no card."""
        if self.phase == "arrange":
            self._ask_to_arrange(seat + 1)
        elif self.phase == "again":
            self._use_power()
        elif self.phase == "jump":
            self._invite_jumps(seat)
        else:
            self._begin_turn("play", self._next(seat))

    # Setting up

    def _ask_to_arrange(self, start: int) -> None:
        for seat in range(start, self.rules.seats):
            if self.playing[seat]:
                self.offer("arrange", seat)
                return
        for seat, row in enumerate(self.arranged):
            if row:
                cards = self.hands[seat] + self.face_up[seat]
                for rank in row:
                    cards = cards.replace(_ALONE[rank], b"", 1)
                self.hands[seat] = in_order(cards)
                self.face_up[seat] = row
                self.events.append({"action": "arrange", "seat": seat, "face_up": list(row)})
        self._open_play()

    def _open_play(self) -> None:
        if self.rules.top_card != "off":
            self._turn_top_card()
        self._lead(self.first)

    def _turn_top_card(self) -> None:
        if self.draw:
            self.pile, self.draw = self.draw[:1], self.draw[1:]
            self.need = self.needs.top_card(self.pile[0], self.descending)
            self.events.append({"action": "top_card", "rank": self.pile[0]})

    # Whose turn it is

    def _lead(self, seat: int) -> None:
        self._begin_turn("play", seat if self.playing[seat] else self._next(seat))

    def _begin_turn(self, phase: str, seat: int) -> None:
        if self.quiet >= self.needs.rules.stall_limit:
            self.stalled = True
            self._end()
        else:
            self.quiet += 1
            self.phase = phase
            self.seat = seat
            self.legal = self._turn_moves(seat)

    # A move and what follows from it

    def _pick_up(self, seat: int) -> None:
        self.events.append({"action": "pickup", "seat": seat, "cards": list(self.pile)})
        self.hands[seat] = in_order(self.hands[seat] + self.pile)
        self.pile = b""
        self.need = self.needs.anything
        self._begin_turn("play", self._next(seat))

    def _flip(self, seat: int, index: int) -> None:
        row = self.face_down[seat]
        rank = row[index]
        fits = self._fewest()[rank] == 1 and not self._barred_finish(seat, rank, 1)
        self.face_down[seat] = row[:index] + row[index + 1 :]
        self.pile += _ALONE[rank]
        self.quiet = 0
        self.events.append({"action": "flip", "seat": seat, "rank": rank, "fits": fits})
        if fits:
            self.laid = 1
            self._settle(seat, rank)
        else:
            self._pick_up(seat)

    def _lay(self, seat: int, rank: int, count: int) -> None:
        play = rank * COUNTS + count
        hand = self.hands[seat]
        if len(hand):
            self.hands[seat] = hand.replace(_ALONE[rank], b"", count)
            self.events.append(_HAND_EVENTS[play * MAX_SEATS + seat])
        else:
            self.face_up[seat] = self.face_up[seat].replace(_ALONE[rank], b"", count)
            self.events.append(FACE_UP_EVENTS[play * MAX_SEATS + seat])
            self.quiet = 0
        self.pile = self.pile + _CARDS[play]  # compiled, `+=` goes a longer way
        self.laid = self.laid + count if self.phase == "again" else count
        self._settle(seat, rank)

    def _settle(self, seat: int, rank: int) -> None:
        """The cards are on the pile: draw, then burn, play again or use their power."""
        rules = self.needs.rules
        hand = self.hands[seat]
        self.player = seat
        drawn = b""
        if len(self.draw) and len(hand) < rules.draw_to:
            missing = rules.draw_to - len(hand)
            drawn, self.draw = self.draw[:missing], self.draw[missing:]
            self.hands[seat] = _with(hand, drawn)
            self.events.append(_DRAW_EVENTS[len(drawn) * MAX_SEATS + seat])
            self.quiet = 0
        elif len(hand) == 0 and not self._cards_held(seat):
            self._go_out(seat)

        if rules.four_in_one_play:
            four_alike = self.laid >= FOUR
        elif rules.four_through_invisible:
            four_alike = self._top_run() >= FOUR
        else:
            four_alike = self.pile.endswith(_CARDS[rank * COUNTS + FOUR])

        if four_alike or self.needs.power[rank] == "burn":
            self._burn(seat)
        elif len(hand) == 0 and self._decided():
            self._end()
        elif rules.play_again and rank in drawn:
            self.drawn = drawn.count(rank)
            self.offer("again", seat)
        else:
            self._use_power()

    def _burn(self, seat: int) -> None:
        self.events.append({"action": "burn", "seat": seat, "cards": list(self.pile)})
        self.pile = b""
        self.need = self.needs.anything
        self.quiet = 0
        if self._decided():
            self._end()
            return
        if self.rules.top_card_after_burn:
            self._turn_top_card()
        self._lead(seat)

    def _use_power(self) -> None:
        needs = self.needs
        rank = self.pile[-1]
        power = needs.power[rank]
        if power:
            if power == "joker" or power == "reverse":
                self.direction = -self.direction
            elif power == "invert":
                self.descending = not self.descending
        if needs.wild[rank]:
            if power == "reset":
                self.need = needs.anything
        elif power == "under":
            self.need = needs.under(self.pile, self.laid)
        elif self.descending or power == "lower":
            self.need = needs.at_most[rank][self.laid]
        else:
            self.need = needs.at_least[rank][self.laid]
        if self.needs.rules.jump_in:
            self._invite_jumps(self.player)
        else:
            self._pass_turn_on(power)

    def _invite_jumps(self, after: int) -> None:
        rank = self.pile[-1]
        missing = FOUR - self._top_run()
        needed = _CARDS[rank * COUNTS + missing]  # equal cards lie together
        seat = (after + self.direction) % len(self.hands)
        while seat != self.player:
            cards = self.hands[seat] or self.reachable_face_up(seat)
            if needed in cards and not self._barred_finish(seat, rank, missing):
                self.offer("jump", seat)
                return
            seat = (seat + self.direction) % len(self.hands)
        self._pass_turn_on(self.needs.power[rank])

    def _pass_turn_on(self, power: str) -> None:
        seat = self._next(self.player)
        if power == "skip":
            seat = self._next(seat)
        self._begin_turn("wait" if power == "wait" else "play", seat)

    # The end

    def _go_out(self, seat: int) -> None:
        self.events.append({"action": "out", "seat": seat})
        self.playing[seat] = False
        side = seat % self.rules.sides
        if not any(self.playing[side :: self.rules.sides]):
            self.gone_out.append(side)

    def _end(self) -> None:
        held = [self._cards_held(seat) for seat in range(self.rules.seats)]
        self.places = round_places(self.rules, self.gone_out, self.forfeited, held)
        self.phase = "over"
        self.legal = []


def _with(hand: bytes, drawn: bytes) -> bytes:
    """Compiled, this is quicker than sorting, as both are so short."""
    for rank in drawn:
        at = 0
        while at < len(hand) and hand[at] < rank:
            at += 1
        hand = hand[:at] + _ALONE[rank] + hand[at:]
    return hand
