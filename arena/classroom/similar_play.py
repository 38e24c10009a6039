"""How alike two bots play, on the deals that a grading stage gave to all of them.

There every bot meets the same cards, dice and opponent. So two bots that always choose alike play
the very same games, and two that differ in one choice go separate ways for the rest of that game.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from arena.palace.cards import JOKER
from arena.palace.moves import Move
from arena.palace.rules import Rules
from arena.records import GameRecord, replay
from arena.store import Lineup, Results, StoredBatch
from arena.store.model import game_id

DEALS = 100  # the first of the stage
FEWEST_GAMES = 4  # in common, for a share of them to say anything
_GAMES_REPLAYED = 10
_NEARLY_ALWAYS = 0.95

# A game's baseline (by version), deal and rotation, which are the same for every bot.
GameKey = tuple[str, int, int]


class Play(NamedTuple):
    """A bot's games. Those with a fault are left out, as all bots that crash are alike."""

    games: dict[GameKey, int]  # a checksum of each one's moves
    sample: list[GameRecord]


def stored_batches(stage: Results, lineup: Lineup) -> Iterator[StoredBatch]:
    for rotation, deals in stage.stored_deals(lineup.id):
        if deals.start < DEALS:
            yield stage.find(game_id(lineup.id, deals.start, rotation))[0]


def read_play(batches: Iterable[StoredBatch]) -> Play:
    """From batches in which the bot is the lineup's first."""
    play = Play({}, [])
    for batch in batches:
        for deal, record in enumerate(batch.records(), batch.first_deal):
            if not record.faults:
                moves = msgspec.msgpack.encode([played.moves for played in record.rounds])
                play.games[batch.lineup.versions[1], deal, batch.rotation] = zlib.crc32(moves)
                if len(play.sample) < _GAMES_REPLAYED:
                    play.sample.append(record)
    return play


def agreement(plays: Sequence[Play]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """For each two bots: the share of their common games that are the same, and how many they had.

    The share is NaN if there are too few.
    """
    keys = sorted({key for play in plays for key in play.games})
    games = np.array([[play.games.get(key, -1) for key in keys] for play in plays], np.int64)
    played = games >= 0
    common = np.array([(played & row).sum(axis=1) for row in played])
    same = np.array([((games == row) & played).sum(axis=1) for row in games])
    return np.where(common >= FEWEST_GAMES, same / np.maximum(common, 1), np.nan), common


def _lowest(legal: Sequence[Move], plays: list[Move]) -> Move:
    """All copies of the lowest rank among `plays`."""
    return [move for move in plays if move.rank == plays[0].rank][-1] if plays else legal[0]


def _as_starter(legal: Sequence[Move], rules: Rules) -> Move:
    special = {JOKER, *dict(rules.powers)}
    return _lowest(legal, [move for move in legal if move.rank and move.rank not in special])


# Ways to play that many people arrive at by themselves.
_SIMPLE_RULES: dict[str, Callable[[Sequence[Move], Rules], Move]] = {
    "take move 0": lambda legal, _: legal[0],
    "take the last move": lambda legal, _: legal[-1],
    "play as the starter does": _as_starter,
    "shed the lowest rank": lambda legal, _: _lowest(legal, [m for m in legal if m.rank]),
}


def simple_rule(play: Play, rules: Rules) -> str | None:
    """The rule that nearly all of a bot's choices follow, in words. Face-up cards aside."""
    choices: list[tuple[list[Move], Move]] = []
    for record in play.sample:
        for played in replay(rules, record, "of the grading stage"):
            for seat, move in played.moves:
                legal = played.state.legal
                is_own = record.seating[seat % rules.sides] == 0
                if is_own and len(legal) > 1 and move.action != "arrange":
                    choices.append((list(legal), move))
    followed = {
        words: sum(rule(legal, rules) == move for legal, move in choices)
        for words, rule in _SIMPLE_RULES.items()
    }
    best = max(followed, key=followed.__getitem__)
    return best if choices and followed[best] >= _NEARLY_ALWAYS * len(choices) else None
