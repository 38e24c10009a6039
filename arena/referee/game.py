"""The course of one game, whoever sits at the table."""

from collections.abc import Sequence
from typing import Protocol

from arena.palace.deal import deal_out, dice_seeds, shuffled_deck
from arena.palace.round import Round
from arena.palace.rules import Rules
from arena.palace.scoring import Scoreboard
from arena.records import FORFEITED, RoundRecord


class Player(Protocol):
    def start_round(self, state: Round, board: Scoreboard, seat: int, seed: int) -> None: ...

    def choose(self, state: Round) -> int:
        """An index into `state.legal`, or FORFEITED. Not called when there is only one move."""

    def end_round(self, state: Round, board: Scoreboard) -> None: ...


def play_game(
    rules: Rules, key: bytes, players: Sequence[Player]
) -> tuple[list[RoundRecord], list[int]]:
    """The rounds and final places of the game that `key` deals to `players`, given by seat."""
    board = Scoreboard(rules)
    rounds = []
    while not board.places:
        deck = shuffled_deck(rules, key, board.round_number)
        state = Round(rules, deal_out(rules, deck, board.first))
        for seat, seed in enumerate(dice_seeds(key, board.round_number, rules.seats)):
            players[seat].start_round(state, board, seat, seed)
        moves = _play_round(state, players)
        rounds.append(RoundRecord(deck, state.first, moves, state.places, state.stalled))
        board.record(state.places, state.gone_out, state.forfeited)
        for player in players:
            player.end_round(state, board)
    return rounds, board.places


def _play_round(state: Round, players: Sequence[Player]) -> list[int]:
    moves = []
    choosers = [player.choose for player in players]
    state.begin()
    while choices := len(state.legal):
        index = choosers[state.seat](state) if choices > 1 else 0
        moves.append(index)
        if index == FORFEITED:
            state.forfeit()
        else:
            state.apply(index)
    return moves
