"""One round as a state machine: `seat` picks an index into `legal` until `legal` is empty."""

from typing import Final

from arena.palace.cards import BITS, FOUR, IS_COMPILED, JOKER, LOWEST, count_of, tally
from arena.palace.deal import Deal
from arena.palace.moves import (
    COUNTS,
    DRAW_EVENTS,
    FACE_UP_EVENTS,
    HAND_EVENTS,
    MAX_SEATS,
)
from arena.palace.native import i64
from arena.palace.needs import Needs
from arena.palace.position import Hand, Position
from arena.palace.scoring import round_places

# Compiled code looks an imported name up at each use, but not a constant of its own.
_HAND_EVENTS: Final = HAND_EVENTS
_DRAW_EVENTS: Final = DRAW_EVENTS
_ALONE: Final = tuple(bytes([rank]) for rank in range(JOKER + 1))


class Round(Position):
    def begin(self) -> None:
        """Go from the cards as dealt to the first decision."""
        if self.rules.setup == "none" and not self.rules.castle_order:
            self._open_play()
        else:
            self._ask_to_arrange(0)

    def copy(self) -> "Round":
        twin = Round(self.needs)
        self._copy_into(twin)
        return twin

    def apply(self, index: i64) -> None:
        seat = self.seat
        if IS_COMPILED and index < self.play_count:  # where a Move is slow to read
            play = self._play(index)
            self._lay(seat, play // COUNTS, play % COUNTS)
            return
        move = self.move(index) if IS_COMPILED else self.legal[index]
        action = move.action
        if action == "play":
            self._lay(seat, move.rank, move.count)
        elif action == "pickup":
            self._pick_up(seat)
        elif action == "flip":
            self._flip(seat, move["index"])
        elif action == "arrange":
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
            self.held[seat] = Hand(0, 0)
            self.face_up[seat] = self.face_down[seat] = self.arranged[seat] = b""
        if self._decided():
            self._end()
        else:
            self._go_on_without(self.seat)

    def _go_on_without(self, seat: i64) -> None:
        """Continue after a decision that laid no card."""
        if self.phase == "arrange":
            self._ask_to_arrange(seat + 1)
        elif self.phase == "again":
            self._use_power()
        elif self.phase == "jump":
            self._invite_jumps(seat)
        else:
            self._begin_turn(self._next(seat), False)

    # Setting up

    def _ask_to_arrange(self, start: int) -> None:
        for seat in range(start, self.rules.seats):
            if self.playing[seat]:
                self.offer("arrange", seat)
                return
        for seat, row in enumerate(self.arranged):
            if row:
                hand = self.held[seat]
                hand.cards += tally(self.face_up[seat]) - tally(row)
                hand.size += len(self.face_up[seat]) - len(row)
                self.face_up[seat] = row
                self.events.append({"action": "arrange", "seat": seat, "face_up": list(row)})
        self._open_play()

    def _open_play(self) -> None:
        if self.rules.top_card != "off":
            self._turn_top_card()
        self._lead(self.first)

    def _turn_top_card(self) -> None:
        if self.draw:
            self._put_on_pile(self.draw[0], 1)
            self.draw = self.draw[1:]
            self.need = self.needs.top_card(self.pile[0], self.descending)
            self.events.append({"action": "top_card", "rank": self.pile[0]})

    # Whose turn it is

    def _lead(self, seat: i64) -> None:
        self._begin_turn(seat if self.playing[seat] else self._next(seat), False)

    def _begin_turn(self, seat: i64, waiting: bool) -> None:
        if self.quiet >= self.needs.rules.stall_limit:
            self.stalled = True
            self._end()
        else:
            self.quiet += 1
            self.phase = "wait" if waiting else "play"
            self.seat = seat
            self._offer_turn(seat, waiting)

    # A move and what follows from it

    def _pick_up(self, seat: i64) -> None:
        hand = self.held[seat]
        hand.cards += self.piled
        hand.size += len(self.pile)
        self._clear_pile("pickup", seat)
        self._begin_turn(self._next(seat), False)

    def _put_on_pile(self, rank: i64, count: i64) -> i64:
        """Returns those cards as a tally."""
        cards = count << BITS * (rank - LOWEST)  # `alike`, without a call in plain Python
        self.piled += cards
        while count:
            self.pile.append(rank)
            count -= 1
        return cards

    def _clear_pile(self, action: str, seat: i64) -> None:
        self.events.append({"action": action, "seat": seat, "cards": self.pile})
        self.pile, self.piled = [], 0
        self.need = self.needs.anything

    def _flip(self, seat: i64, index: int) -> None:
        row = self.face_down[seat]
        rank = row[index]
        fits = self.asked.fewest[rank] == 1 and not self._barred_finish(seat, rank, 1)
        self.face_down[seat] = row[:index] + row[index + 1 :]
        self._put_on_pile(rank, 1)
        self.quiet = 0
        self.events.append({"action": "flip", "seat": seat, "rank": rank, "fits": fits})
        if fits:
            self.laid = 1
            self._settle(seat, rank)
        else:
            self._pick_up(seat)

    def _lay(self, seat: i64, rank: i64, count: i64) -> None:
        play = rank * COUNTS + count
        hand, cards = self.held[seat], self._put_on_pile(rank, count)
        if hand.size:
            hand.cards -= cards
            hand.size -= count
            self.events.append(_HAND_EVENTS[play * MAX_SEATS + seat])
        else:
            self.face_up[seat] = self.face_up[seat].replace(_ALONE[rank], b"", count)
            self.events.append(FACE_UP_EVENTS[play * MAX_SEATS + seat])
            self.quiet = 0
        self.laid = self.laid + count if self.phase == "again" else count
        self._settle(seat, rank)

    def _settle(self, seat: i64, rank: i64) -> None:
        """The cards are on the pile: draw, then burn, play again or use their power."""
        rules = self.needs.rules
        hand = self.held[seat]
        self.player = seat
        drawn: i64 = 0
        if hand.size < rules.draw_to and len(self.draw):
            missing = rules.draw_to - hand.size
            cards, self.draw = self.draw[:missing], self.draw[missing:]
            drawn = tally(cards)
            hand.cards += drawn
            hand.size += len(cards)
            self.events.append(_DRAW_EVENTS[len(cards) * MAX_SEATS + seat])
            self.quiet = 0
        elif not hand.size and not self._cards_held(seat):
            self._go_out(seat)

        if rules.four_in_one_play:
            four_alike = self.laid >= FOUR
        else:
            four_alike = count_of(rank, self.piled) >= FOUR and self._top_run() >= FOUR

        if four_alike or self.needs.power[rank] == "burn":
            self._burn(seat)
        elif not hand.size and self._decided():
            self._end()
        elif rules.play_again and count_of(rank, drawn):
            self.drawn = count_of(rank, drawn)
            self.offer("again", seat)
        else:
            self._use_power()

    def _burn(self, seat: i64) -> None:
        self._clear_pile("burn", seat)
        self.quiet = 0
        if self._decided():
            self._end()
            return
        if self.rules.top_card_after_burn:
            self._turn_top_card()
        self._lead(seat)

    def _use_power(self) -> None:
        needs = self.needs
        rank: i64 = self.pile[-1]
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

    def _invite_jumps(self, after: i64) -> None:
        rank = self.pile[-1]
        missing = FOUR - self._top_run()
        seat = (after + self.direction) % len(self.held)
        while seat != self.player:
            cards = self.held[seat].cards or tally(self.reachable_face_up(seat))
            if count_of(rank, cards) >= missing and not self._barred_finish(seat, rank, missing):
                self.offer("jump", seat)
                return
            seat = (seat + self.direction) % len(self.held)
        self._pass_turn_on(self.needs.power[rank])

    def _pass_turn_on(self, power: str) -> None:
        seat = self._next(self.player)
        if power == "skip":
            seat = self._next(seat)
        self._begin_turn(seat, power == "wait")

    # The end

    def _go_out(self, seat: i64) -> None:
        self.events.append({"action": "out", "seat": seat})
        self.playing[seat] = False
        side = seat % self.rules.sides
        if not any(self.playing[side :: self.rules.sides]):
            self.gone_out.append(side)

    def _end(self) -> None:
        held: list[int] = [self._cards_held(seat) for seat in range(self.rules.seats)]
        self.places = round_places(self.rules, self.gone_out, self.forfeited, held)
        self.phase = "over"
        self.offer_only([])


def dealt_round(needs: Needs, deal: Deal) -> Round:
    state = Round(needs)
    state.lay_out(deal)
    return state
