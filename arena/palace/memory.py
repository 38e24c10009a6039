"""From a bot's messages to what it knows: guesses of the whole game, and observations."""

from collections.abc import Mapping
from random import Random
from typing import Any

from arena.palace.actions import action_mask, legal_actions
from arena.palace.cards import count_all, spread, tally
from arena.palace.counting import CardCount
from arena.palace.deal import deal_out, shuffle
from arena.palace.game import Game, resume_game
from arena.palace.needs import needs_for
from arena.palace.observation import OBSERVATION_SIZE, observe
from arena.palace.position import Hand, arrangements
from arena.palace.round import Round, dealt_round
from arena.palace.rules import Rules
from arena.palace.scoring import Scoreboard

_HOLDINGS = ("hand_count", "face_up", "face_down_count")


class Memory:
    """Give `observe` every message in order. The other methods are about the latest `turn`."""

    __slots__ = ("_board", "_count", "_known", "_rules", "_unseen")

    def __init__(self) -> None:
        self._rules = Rules()
        self._board = Scoreboard(self._rules)
        self._count: CardCount | None = None
        self._known: Round | None = None  # the latest turn, without the hidden cards
        self._unseen: list[int] | None = None  # worked out at a turn's first guess

    @property
    def rules(self) -> Rules:
        return self._rules

    def observe(self, message: Mapping[str, Any]) -> None:
        """Take in one message, as parsed from JSON."""
        match message["type"]:
            case "hello" if "game" in message:
                raise ValueError(
                    f"Memory is only for Palace, and this game is {message['game']}. "
                    "Read each turn's view and legal instead."
                )
            case "hello":
                self._rules = Rules.from_dict(message["rules"], message["seats"])
            case "start":
                board = self._board = Scoreboard(self._rules)
                board.round_number, board.first = message["round"], message["first"]
                board.scores = list(message["scores"])
                rows = [bytes(player["face_up"]) for player in message["players"]]
                self._count, self._known = CardCount(self._rules, rows), None
            case "turn":
                if self._count is None:
                    raise ValueError("A turn came before its start. Observe every message.")
                self._count.note(message["events"], 0)
                self._known, self._unseen = self._visible_state(message, self._count), None
            case "end":
                self._count = self._known = None

    def guess(self, rng: Random) -> Game:
        """A game at the latest turn, with the cards that were never seen dealt at random."""
        known, count = self._latest()
        state = known.copy()
        if self._unseen is None:
            hand = state.held[state.seat].cards
            self._unseen = spread(count.unseen(state.seat, hand, state.piled))
        shuffle(self._unseen, rng)
        cards = bytes(self._unseen)
        for seat, held in enumerate(state.held):
            missing = held.size - count_all(held.cards)
            held.cards += tally(cards[:missing])
            dealt = missing + len(state.face_down[seat])
            state.face_down[seat], cards = cards[missing:dealt], cards[dealt:]
        state.draw = cards[: len(state.draw)]
        if state.phase == "arrange":
            _guess_arrangements(state, rng)
        return resume_game(state, self._board.copy(), rng.randbytes(8))

    def observation(self) -> list[int]:
        """The numbers that the environments of `arena.env` give at this decision."""
        known, count = self._latest()
        row = bytearray(OBSERVATION_SIZE)
        observe(known, known.seat, count, self._board.scores, row, 0)
        return list(row)

    def legal_actions(self) -> list[int]:
        """The environments' number for each move in the turn's `legal`, in that order."""
        return legal_actions(self._latest()[0])

    def action_mask(self) -> list[bool]:
        """Whether each of the environments' actions is legal."""
        return list(map(bool, action_mask(self.legal_actions())))

    def _latest(self) -> tuple[Round, CardCount]:
        if self._known is None or self._count is None:
            raise ValueError("There is no decision at hand. Observe a turn first.")
        return self._known, self._count

    def _visible_state(self, turn: Mapping[str, Any], count: CardCount) -> Round:
        players, need = turn["players"], turn["need"]
        state = dealt_round(needs_for(self._rules), deal_out(self._rules, b"", self._board.first))
        state.held = [
            Hand(known.in_hand, player["hand_count"])
            for known, player in zip(count.seats, players, strict=True)
        ]
        state.held[turn["seat"]] = Hand(tally(bytes(turn["hand"])), len(turn["hand"]))
        state.face_up = [bytes(player["face_up"]) for player in players]
        state.face_down = [bytes(player["face_down_count"]) for player in players]
        state.playing = [any(player[part] for part in _HOLDINGS) for player in players]
        state.draw, state.pile = bytes(turn["draw_count"]), list(turn["pile"])
        state.piled = tally(bytes(state.pile))
        state.need = state.needs.between(need["min"], need["max"], need["count"])
        state.direction, state.descending = turn["direction"], turn["descending"]
        state.quiet, state.events = turn["quiet"], list(turn["events"])
        state.gone_out, state.forfeited = count.gone_out[:], count.forfeited[:]
        state.player, state.laid = max(count.player, 0), count.last_count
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
            choices = arrangements(state.rules, state.held[seat].cards, state.face_up[seat])
            state.arranged[seat] = bytes(rng.choice(choices)["face_up"])
