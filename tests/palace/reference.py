"""A second engine, slow and plain on purpose, against which the real one is tested.

It follows the rule book from top to bottom and shares no code with `arena.palace`. A round is a
generator that stops at each decision. Settings, moves and events are the protocol's plain dicts.
"""

from itertools import combinations, permutations

JOKER = 15
ANYTHING = {"min": 2, "max": 14, "count": 1}
PICKUP = {"action": "pickup"}
PASS = {"action": "pass"}
FORFEIT = {"action": "forfeit"}


class RoundOver(Exception):
    pass


def play_of(rank, count):
    return {"action": "play", "rank": rank, "count": count}


class ReferenceRound:
    def __init__(self, rules, hands, face_up, face_down, draw, first):
        self.rules = rules
        self.seats = list(range(len(hands)))
        self.sides = list(range(len(hands) // 2 if rules["teams"] else len(hands)))
        self.hands = [list(cards) for cards in hands]
        self.face_up = [list(cards) for cards in face_up]
        self.face_down = [list(cards) for cards in face_down]
        self.draw = list(draw)
        self.pile = []
        self.need = ANYTHING
        self.direction = 1
        self.descending = rules["descending"]
        self.quiet = 0
        self.stalled = False
        self.sides_out = []
        self.sides_forfeited = []
        self.events = []
        self._decisions = self.whole_round(first)
        self.phase, self.seat, self.legal = next(self._decisions)

    def make(self, move):
        assert move == FORFEIT or move in self.legal
        try:
            self.phase, self.seat, self.legal = self._decisions.send(move)
        except RoundOver:
            self.phase, self.seat, self.legal = "over", None, []

    # Cards

    def power(self, rank):
        return self.rules["powers"].get(str(rank))

    def is_see_through(self, rank):
        return rank == JOKER or self.power(rank) == "invisible"

    def is_wild(self, rank):
        return self.is_see_through(rank) or self.power(rank) in ("reset", "burn")

    def is_special(self, rank):
        return rank == JOKER or self.power(rank) is not None

    def top_run(self):
        rank = self.pile[-1]
        run = 0
        for card in reversed(self.pile):
            if card == rank:
                run += 1
            elif not (self.rules["four_through_invisible"] and self.is_see_through(card)):
                break
        return run

    # Seats and sides

    def side_of(self, seat):
        return seat % len(self.sides)

    def seats_of(self, side):
        return [seat for seat in self.seats if self.side_of(seat) == side]

    def held(self, seat):
        return len(self.hands[seat] + self.face_up[seat] + self.face_down[seat])

    def sides_in(self):
        return [side for side in self.sides if side not in self.sides_out + self.sides_forfeited]

    def following(self, seat):
        """Every seat once, in the direction of play, ending with `seat` itself."""
        return [(seat + (step + 1) * self.direction) % len(self.seats) for step in self.seats]

    def next_seat(self, seat):
        return next(other for other in self.following(seat) if self.held(other))

    def visible_reach(self, seat):
        """The cards that a seat can play without flipping one."""
        if self.hands[seat]:
            return self.hands[seat]
        row = self.face_up[seat]
        if not self.rules["castle_order"]:
            return row
        return [card for at, card in enumerate(row) if set(row[: at + 1]) == {card}]

    # What fits

    def finishes_on_special(self, seat, rank, count):
        last = count == self.held(seat) and not self.draw
        return self.rules["no_special_finish"] and self.is_special(rank) and last

    def fits(self, seat, rank, count, waiting_for):
        if self.finishes_on_special(seat, rank, count):
            return False
        excused = self.rules["match_count"] == "plain" and self.is_wild(rank)
        if count < self.need["count"] and not excused:
            return False
        if waiting_for is not None:
            return rank == waiting_for
        if self.rules["burn_obeys_max"] and self.power(rank) == "burn" and rank > self.need["max"]:
            return False
        return self.is_wild(rank) or self.need["min"] <= rank <= self.need["max"]

    def turn_moves(self, seat, waiting_for):
        reach = self.visible_reach(seat)
        moves = []
        for rank in sorted(set(reach)):
            for count in range(1, reach.count(rank) + 1):
                if self.fits(seat, rank, count, waiting_for):
                    moves.append(play_of(rank, count))
        if not reach:
            reachable = 1 if self.rules["castle_order"] else len(self.face_down[seat])
            moves = [{"action": "flip", "index": index} for index in range(reachable)]
        if waiting_for is not None:
            return [*moves, PASS]
        if self.pile and (self.rules["voluntary_pickup"] or not moves):
            moves.append(PICKUP)
        return moves or [PASS]

    # The course of a round

    def whole_round(self, first):
        yield from self.set_up()
        self.turn_top_card()
        seat = first if self.held(first) else self.next_seat(first)
        waiting_for = None
        while self.quiet < self.rules["stall_limit"]:
            self.quiet += 1
            seat, waiting_for = yield from self.turn(seat, waiting_for)
        self.stalled = True
        raise RoundOver

    def ask(self, phase, seat, legal):
        move = yield phase, seat, legal
        if move == FORFEIT:
            self.forfeit(seat)
        return move

    def set_up(self):
        setup, ordered = self.rules["setup"], self.rules["castle_order"]
        if setup == "none" and not ordered:
            return
        if setup == "choose":
            for seat in self.seats:
                self.hands[seat] += self.face_up[seat]
                self.face_up[seat] = []
        chosen = {}
        for seat in self.seats:
            if not self.held(seat):
                continue
            cards = sorted(self.hands[seat] + self.face_up[seat])
            if setup == "none":
                rows = [tuple(self.face_up[seat]), tuple(reversed(self.face_up[seat]))]
            else:
                rows = permutations(cards, 3) if ordered else combinations(cards, 3)
            legal = [{"action": "arrange", "face_up": list(row)} for row in sorted(set(rows))]
            chosen[seat] = yield from self.ask("arrange", seat, legal)
        for seat in self.seats:
            if self.held(seat):
                self.hands[seat] += self.face_up[seat]
                self.face_up[seat] = list(chosen[seat]["face_up"])
                for card in self.face_up[seat]:
                    self.hands[seat].remove(card)
                self.tell("arrange", seat, face_up=list(self.face_up[seat]))

    def turn(self, seat, waiting_for):
        """Returns the seat whose turn is next, and the rank that it has to wait on."""
        phase = "play" if waiting_for is None else "wait"
        move = yield from self.ask(phase, seat, self.turn_moves(seat, waiting_for))
        if move["action"] == "play":
            self.lay(seat, move["rank"], move["count"])
            return (yield from self.finish_play(seat, move["rank"], move["count"]))
        if move["action"] == "flip":
            rank = self.face_down[seat][move["index"]]
            fits = self.fits(seat, rank, 1, waiting_for)
            self.pile.append(self.face_down[seat].pop(move["index"]))
            self.quiet = 0
            self.tell("flip", seat, rank=rank, fits=fits)
            if fits:
                return (yield from self.finish_play(seat, rank, 1))
            self.pick_up(seat)
        elif move == PICKUP:
            self.pick_up(seat)
        elif move == PASS:
            self.tell("pass", seat)
        return self.next_seat(seat), None

    def finish_play(self, seat, rank, count):
        while True:
            drawn = self.draw_up(seat)
            alike = self.top_run() if self.rules["four_burns"] == "completed" else count
            if self.power(rank) == "burn" or alike >= 4:
                return self.burn(seat), None
            self.end_if_decided()
            if not self.rules["play_again"] or rank not in drawn:
                break
            offers = [play_of(rank, more) for more in range(1, drawn.count(rank) + 1)]
            move = yield from self.ask("again", seat, [*offers, PASS])
            if move["action"] != "play":
                break
            self.lay(seat, rank, move["count"])
            count += move["count"]

        self.use_power(rank, count)

        if self.rules["jump_in"]:
            missing = 4 - self.top_run()
            for other in self.following(seat)[:-1]:
                enough = self.visible_reach(other).count(rank) >= missing
                if enough and not self.finishes_on_special(other, rank, missing):
                    move = yield from self.ask("jump", other, [play_of(rank, missing), PASS])
                    if move["action"] == "play":
                        self.lay(other, rank, missing)
                        self.draw_up(other)
                        return self.burn(other), None

        if self.power(rank) == "skip":
            return self.next_seat(self.next_seat(seat)), None
        return self.next_seat(seat), rank if self.power(rank) == "wait" else None

    def use_power(self, rank, count):
        power = self.power(rank)
        if self.rules["match_count"] == "off":
            count = 1
        if rank == JOKER or power == "reverse":
            self.direction = -self.direction
        if power == "invert":
            self.descending = not self.descending
        if power == "reset":
            self.need = ANYTHING
        elif power == "lower":
            self.need = {"min": 2, "max": rank, "count": count}
        elif power == "under":
            beneath = [card for card in self.pile if card != rank and not self.is_see_through(card)]
            mark = beneath[-1] if beneath and not self.is_wild(beneath[-1]) else rank
            self.need = {"min": 2, "max": mark - 1, "count": count}
        elif not self.is_see_through(rank):
            self.need = self.ordinary_need(rank, count)

    def ordinary_need(self, rank, count):
        if self.descending:
            return {"min": 2, "max": rank, "count": count}
        return {"min": rank, "max": 14, "count": count}

    # Cards changing places

    def tell(self, action, seat, **details):
        self.events.append({"action": action, "seat": seat, **details})

    def lay(self, seat, rank, count):
        source = "hand" if self.hands[seat] else "face_up"
        for _ in range(count):
            (self.hands if source == "hand" else self.face_up)[seat].remove(rank)
            self.pile.append(rank)
        if source == "face_up":
            self.quiet = 0
        self.tell("play", seat, rank=rank, count=count, **{"from": source})

    def draw_up(self, seat):
        drawn = []
        while self.draw and len(self.hands[seat]) < self.rules["draw_to"]:
            drawn.append(self.draw.pop(0))
            self.hands[seat].append(drawn[-1])
        if drawn:
            self.quiet = 0
            self.tell("draw", seat, count=len(drawn))
        if not self.held(seat):
            self.tell("out", seat)
            if not any(self.held(partner) for partner in self.seats_of(self.side_of(seat))):
                self.sides_out.append(self.side_of(seat))
        return drawn

    def pick_up(self, seat):
        self.tell("pickup", seat, cards=self.pile)
        self.hands[seat] += self.pile
        self.pile, self.need = [], ANYTHING

    def burn(self, seat):
        """Returns the seat that leads."""
        self.tell("burn", seat, cards=self.pile)
        self.pile, self.need, self.quiet = [], ANYTHING, 0
        self.end_if_decided()
        if self.rules["top_card_after_burn"]:
            self.turn_top_card()
        return seat if self.held(seat) else self.next_seat(seat)

    def turn_top_card(self):
        if self.rules["top_card"] == "off" or not self.draw:
            return
        rank = self.draw.pop(0)
        self.pile.append(rank)
        self.events.append({"action": "top_card", "rank": rank})
        if self.is_wild(rank):
            self.need = ANYTHING
        elif self.rules["top_card"] == "beat":
            self.need = self.ordinary_need(rank, 1)
        else:
            self.need = {"min": 2, "max": rank - 1, "count": 1}

    def forfeit(self, seat):
        self.tell("forfeit", seat)
        for leaver in self.seats_of(self.side_of(seat)):
            self.hands[leaver], self.face_up[leaver], self.face_down[leaver] = [], [], []
        self.sides_forfeited.append(self.side_of(seat))
        self.end_if_decided()

    # The result

    def end_if_decided(self):
        if len(self.sides_in()) <= 1:
            raise RoundOver

    def standing(self, side):
        if side in self.sides_out:
            return 0, self.sides_out.index(side)
        if side in self.sides_forfeited:
            return 2, -self.sides_forfeited.index(side)
        if self.rules["stall_result"] == "fewest_cards":
            return 1, sum(self.held(seat) for seat in self.seats_of(side))
        return 1, 0

    def places_by(self, standing):
        return [
            1 + sum(standing(side) < standing(self.side_of(seat)) for side in self.sides)
            for seat in self.seats
        ]

    def places(self):
        return self.places_by(self.standing)

    def points(self, seat):
        side = self.side_of(seat)
        return min(self.sides_out.index(side), 2) if side in self.sides_out else 3


class ReferenceGame:
    """The score across rounds. `places` is empty until the game has ended."""

    def __init__(self, rules, seats):
        self.lose_at = rules["lose_at"]
        self.scores = [0] * seats
        self.first = 0
        self.places = []

    def add(self, ended):
        if self.lose_at == 0:
            self.places = ended.places()
            return
        for seat in ended.seats:
            self.scores[seat] += ended.points(seat)
        loser = min(seat for seat in ended.seats if ended.points(seat) == 3)
        self.first = (loser + 1) % len(ended.seats)

        def standing(side):
            if side in ended.sides_forfeited:
                return 1, ended.places()[side]
            return 0, self.scores[side]

        if ended.sides_forfeited or max(self.scores) >= self.lose_at:
            self.places = ended.places_by(standing)
