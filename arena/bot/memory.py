"""From a bot's messages to whole games that could be the real one."""

from collections import Counter
from collections.abc import Mapping
from random import Random
from typing import Any

from arena.palace.cards import full_deck, in_order
from arena.palace.deal import deal_out
from arena.palace.game import Game, resume_game
from arena.palace.moves import Event
from arena.palace.position import arrangements
from arena.palace.round import Round
from arena.palace.rules import Rules
from arena.palace.scoring import Scoreboard

_HOLDINGS = ("hand_count", "face_up", "face_down_count")


class CardCount:
    """What the events of one round prove about where the cards are."""

    def __init__(self, rules: Rules, start: Mapping[str, Any]) -> None:
        self._rules = rules
        self._face_up = [Counter(player["face_up"]) for player in start["players"]]
        self._gone: Counter[int] = Counter()  # seen to leave the game
        self._open_play: tuple[int, int] | None = None  # a seat and rank that may be added to
        self.in_hand: list[Counter[int]] = [Counter() for _ in range(rules.seats)]  # at least
        self.gone_out: list[int] = []  # sides, in order
        self.forfeited: list[int] = []
        self._seats_out: list[int] = []
        self.player = 0  # the seat that laid the top card
        self.last_count = 0  # of cards that it laid

    def note(self, event: Event) -> None:
        seat = event.get("seat", 0)
        side = seat % self._rules.sides
        match event["action"]:
            case "arrange":
                row: Counter[int] = Counter(event["face_up"])
                self.in_hand[seat] = self._face_up[seat] - row
                self._face_up[seat] = row
            case "play":
                self._note_play(seat, event)
                return
            case "flip":
                self.player = seat
            case "pickup":
                self.in_hand[seat].update(event["cards"])
            case "burn":
                self._gone.update(event["cards"])
            case "out":
                self._seats_out.append(seat)
                if all(partner in self._seats_out for partner in self._seats_of(side)):
                    self.gone_out.append(side)
            case "forfeit":
                self.forfeited.append(side)
                for leaver in self._seats_of(side):
                    self._gone += self.in_hand[leaver] + self._face_up[leaver]
                    self.in_hand[leaver], self._face_up[leaver] = Counter(), Counter()
            case "draw":
                return
        self._open_play = None

    def unseen(self, seat: int, hand: bytes, pile: bytes) -> list[int]:
        """The cards that `seat` cannot place, those that left unseen with a forfeit included."""
        cards = Counter(full_deck(self._rules.decks, self._rules.jokers))
        cards -= Counter(hand + pile) + self._gone
        for other in range(self._rules.seats):
            cards -= self._face_up[other]
            if other != seat:
                cards -= self.in_hand[other]
        return list(cards.elements())

    def _note_play(self, seat: int, event: Event) -> None:
        rank, count = event["rank"], event["count"]
        if event["from"] == "face_up":
            self._face_up[seat] -= Counter({rank: count})
        elif self._open_play != (seat, rank):  # a second play is of cards that were just drawn
            self.in_hand[seat] -= Counter({rank: count})
        self.player, self.last_count = seat, count
        # After a skip the same seat may be playing a new turn, which looks just the same.
        skips = (rank, "skip") in self._rules.powers
        self._open_play = None if skips else (seat, rank)

    def _seats_of(self, side: int) -> range:
        return range(side, self._rules.seats, self._rules.sides)


class Memory:
    """Give `observe` every message in order. After a `turn`, call `guess` as often as you like."""

    __slots__ = ("_board", "_count", "_hand_sizes", "_known", "_rules", "_unseen")

    def __init__(self) -> None:
        self._rules = Rules()
        self._board = Scoreboard(self._rules)
        self._count: CardCount | None = None
        self._known: Round | None = None  # the latest turn, with blanks for hidden cards
        self._hand_sizes: list[int] = []
        self._unseen: list[int] | None = None  # worked out at a turn's first guess

    @property
    def rules(self) -> Rules:
        return self._rules

    def observe(self, message: Mapping[str, Any]) -> None:
        """Take in one message, as parsed from JSON."""
        match message["type"]:
            case "hello":
                self._rules = Rules.from_dict(message["rules"], message["seats"])
            case "start":
                board = self._board = Scoreboard(self._rules)
                board.round_number, board.first = message["round"], message["first"]
                board.scores = list(message["scores"])
                self._count, self._known = CardCount(self._rules, message), None
            case "turn":
                if self._count is None:
                    raise ValueError("A turn came before its start. Observe every message.")
                for event in message["events"]:
                    self._count.note(event)
                self._known, self._unseen = self._visible_state(message, self._count), None
                self._hand_sizes = [player["hand_count"] for player in message["players"]]
            case "end":
                self._count = self._known = None

    def guess(self, rng: Random) -> Game:
        """A game at the latest turn, with the cards that were never seen dealt at random."""
        if self._known is None or self._count is None:
            raise ValueError("There is no decision to guess at. Observe a turn first.")
        state = self._known.copy()
        if self._unseen is None:
            self._unseen = self._count.unseen(state.seat, state.hands[state.seat], state.pile)
        rng.shuffle(self._unseen)
        cards = bytes(self._unseen)
        for seat, size in enumerate(self._hand_sizes):
            if missing := size - len(state.hands[seat]):
                state.hands[seat] = in_order(state.hands[seat] + cards[:missing])
            dealt = missing + len(state.face_down[seat])
            state.face_down[seat], cards = cards[missing:dealt], cards[dealt:]
        state.draw = cards[: len(state.draw)]
        if state.phase == "arrange":
            _guess_arrangements(state, rng)
        return resume_game(state, self._board.copy(), rng.randbytes(8))

    def _visible_state(self, turn: Mapping[str, Any], count: CardCount) -> Round:
        players, need = turn["players"], turn["need"]
        state = Round(self._rules, deal_out(self._rules, b"", self._board.first))
        state.hands = [bytes(sorted(cards.elements())) for cards in count.in_hand]
        state.hands[turn["seat"]] = bytes(turn["hand"])
        state.face_up = [bytes(player["face_up"]) for player in players]
        state.face_down = [bytes(player["face_down_count"]) for player in players]
        state.playing = [any(player[part] for part in _HOLDINGS) for player in players]
        state.draw, state.pile = bytes(turn["draw_count"]), bytes(turn["pile"])
        state.need = state.needs.between(need["min"], need["max"], need["count"])
        state.direction, state.descending = turn["direction"], turn["descending"]
        state.quiet, state.events = turn["quiet"], list(turn["events"])
        state.gone_out, state.forfeited = count.gone_out[:], count.forfeited[:]
        state.player, state.laid = count.player, count.last_count
        if turn["phase"] == "again":
            state.drawn = len(turn["legal"]) - 1
            state.laid += _laid_earlier(self._known, state)
        state.offer(turn["phase"], turn["seat"])
        return state


def _laid_earlier(before: Round | None, state: Round) -> int:
    """The cards that this play already had, if the last turn was an offer to add to it."""
    if before is None or before.phase != "again" or before.need is not state.need:
        return 0
    took_offer = [event["action"] for event in state.events] == ["play", "draw"]
    return before.laid if took_offer and before.pile[-1] == state.pile[-1] else 0


def _guess_arrangements(state: Round, rng: Random) -> None:
    """The seats before this one have chosen their face-up cards in secret."""
    for seat in range(state.seat):
        if state.playing[seat]:
            choices = arrangements(state.rules, state.hands[seat], state.face_up[seat])
            state.arranged[seat] = bytes(rng.choice(choices)["face_up"])
