"""How alike two bots play, on the deals that a grading stage gave to all of them.

There every bot meets the same cards, dice and opponent. So two bots that always choose alike play
the very same games, and two that differ in one choice go separate ways for the rest of that game.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from arena.games import Ruleset
from arena.games.replay import replay
from arena.records import GameRecord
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


def simple_rule(play: Play, rules: Ruleset) -> str | None:
    """The simple way to play that nearly all of a bot's choices follow, in words."""
    analyst, choices = rules.analyst(), 0
    followed: Counter[str] = Counter()
    for record in play.sample:
        state = rules.new_game()
        for _, moves in replay(state, record, "of the grading stage"):
            for seat, move in moves:
                is_own = record.seating[seat % rules.sides] == 0
                if is_own and state.choices > 1 and (ways := analyst.simple_moves(state)):
                    choices += 1
                    followed.update({words: int(move == its) for words, its in ways.items()})
    best = followed.most_common(1)
    return best[0][0] if best and best[0][1] >= _NEARLY_ALWAYS * choices else None
