"""A game of Palace for the referee: its rounds, their record, and what each seat is told."""

from typing import Any, Final

import msgspec

from arena.games.replay import RoundReplay
from arena.games.state import GameState
from arena.palace.cards import JOKER, LOWEST, full_deck, tally
from arena.palace.deal import deal_out
from arena.palace.game import Game, resume_game
from arena.palace.moves import FORFEIT, Move
from arena.palace.needs import needs_for
from arena.palace.round import Round, dealt_round
from arena.palace.rules import Rules
from arena.palace.scoring import Scoreboard
from arena.palace.view import plain, public_cards
from arena.records import FORFEITED, RoundRecord

try:
    from arena.palace.adapter._turn_line import encode_turn

    BUILT_IN_C = True
except ImportError:  # installed without a compiler
    BUILT_IN_C = False

_encode: Final = msgspec.json.Encoder().encode


class PalaceState(GameState):
    def __init__(self, rules: Rules) -> None:
        super().__init__(FORFEIT)
        self.rules = rules
        self.board = Scoreboard(rules)
        self.round = Round(needs_for(rules))
        self.deck = b""
        self._turn_line_in_c = encode_turn if BUILT_IN_C else None
        self._players: list[dict[str, Any]] = []
        self._face_up: list[bytes] = []
        self._face_down: list[bytes] = []

    def __getnewargs__(self) -> tuple[Rules]:
        """Compiled, it cannot be unpickled without them."""
        return (self.rules,)

    @property
    def legal(self) -> list[Move]:
        return self.round.legal

    def move(self, index: int) -> Move:
        return self.round.move(index)

    def events_so_far(self) -> int:
        return len(self.round.events)

    def can_deal(self, record: RoundRecord) -> bool:
        deck, cards = record.deck, full_deck(self.rules.decks, self.rules.jokers)
        are_cards = len(deck) == len(cards) and all(LOWEST <= rank <= JOKER for rank in deck)
        return are_cards and tally(deck) == tally(cards) and record.first == self.board.first

    def deal(self, deck: bytes) -> None:
        self.round = dealt_round(self.round.needs, deal_out(self.rules, deck, self.board.first))
        self.round_number, self.deck = self.board.round_number, deck
        self.moves, self.told = [], [0] * self.rules.seats

    def begin(self) -> None:
        self.round.begin()
        self.seat, self.choices = self.round.seat, self.round.choices

    def apply(self, index: int) -> None:
        round = self.round
        self.moves.append(index)
        if round.choices > 1:
            self.told[round.seat] = len(round.events)
        if index == FORFEITED:
            round.forfeit()
        else:
            round.apply(index)
        self.seat = round.seat
        self.choices = round.choices

    def end_round(self) -> RoundRecord:
        round = self.round
        self.board.record(round.places, round.gone_out, round.forfeited)
        self.places = self.board.places
        return RoundRecord(self.deck, round.first, self.moves, round.places, round.stalled)

    def start_line(self, seat: int, seed: int) -> bytes:
        round, scores = self.round, self.board.scores
        hand, players = round.hand(seat), public_cards(round)
        place = {"seat": seat, "seed": seed, "round": self.round_number, "scores": scores}
        cards = {"first": round.first, "hand": hand, "players": players}
        return _line({"type": "start", **place, **cards})

    def turn_line(self, message_id: int) -> bytes:
        if self._turn_line_in_c is None:
            return _line(self.turn_message(message_id))
        round = self.round
        return self._turn_line_in_c(
            _encode, message_id, round.phase, round.seat, round.held[round.seat].cards,
            [hand.size for hand in round.held], round.face_up, round.face_down, round.pile,
            round.need.shown, round.draw, round.direction, round.descending, round.quiet,
            round.legal, round.events, self.told[round.seat],
        )  # fmt: skip

    def turn_message(self, message_id: int) -> dict[str, Any]:
        round = self.round
        # Table cards seldom change, so mostly the last turn's `players` only need their counts.
        if round.face_up != self._face_up or round.face_down != self._face_down:
            self._players = public_cards(round)
            self._face_up, self._face_down = round.face_up[:], round.face_down[:]
        for seat, player in enumerate(self._players):
            player["hand_count"] = round.held[seat].size
        return {
            "type": "turn",
            "id": message_id,
            "phase": round.phase,
            "seat": round.seat,
            "hand": round.hand(round.seat),
            "players": self._players,
            "pile": list(round.pile),
            "need": round.need.shown,
            "draw_count": len(round.draw),
            "direction": round.direction,
            "descending": round.descending,
            "quiet": round.quiet,
            "legal": round.legal,
            "events": round.events[self.told[round.seat] :],
        }

    def end_line(self, seat: int) -> bytes:
        round, events = self.round, self.round.events[self.told[seat] :]
        result = {"places": round.places, "stalled": round.stalled, "scores": self.board.scores}
        return _line({"type": "end", **result, "last": bool(self.places), "events": events})

    def for_scripts(self, key: bytes) -> Game:
        return resume_game(self.round.copy(), self.board.copy(), key, self.told[:])


def plain_moves(moves: RoundReplay) -> list[list[Any]]:
    """Here, since this file is compiled."""
    listed = []
    while moves.advance():
        move = moves.move()
        usual: dict[str, Any] | None = move._flat
        listed.append([moves.state.seat, plain(move) if usual is None else usual.copy()])
    return listed


def _line(message: dict[str, Any]) -> bytes:
    return _encode(message) + b"\n"
