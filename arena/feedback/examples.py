"""Real positions in which a coach overruled a bot, and the game went better for it."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from arena.games.replay import replay
from arena.records import Difference
from arena.scheduling.review import BOT, Played, Takeover
from arena.store import StoredGame, TournamentConfig
from arena.store.seeds import deal_key
from arena.store.transcripts import transcript

SHOWN = 3


class Example(NamedTuple):
    position: str
    move: str
    coach_move: str
    facts: dict[str, Any]  # the turn and both moves, as the protocol has them
    transcript: bytes  # what the bot was sent in that game, up to this turn
    step: int  # of the viewer
    seat: int
    coached: StoredGame
    alone: StoredGame | None  # unless a bot's own chance took that game another way before


def examples(
    fresh: Played, arm: Takeover, config: TournamentConfig, secret: bytes
) -> list[Example]:
    """From the games that were turned by the fewest overruled moves, and of each the first."""
    turned = []
    for own, coached in zip(fresh.trials[BOT], fresh.trials[arm], strict=True):
        gains = coached.game_scores() - own.game_scores()
        for rotation, at in zip(*(gains > 0).nonzero(), strict=True):
            batches = own.batches[rotation], coached.batches[rotation]
            if batches[1].differences and (overruled := batches[1].differences[at]):
                order = len(overruled), -gains[rotation, at], overruled[0].move
                turned.append((order, overruled[0], batches, at))
    turned.sort(key=lambda it: it[0])

    def distinct() -> Iterator[Example]:
        seen = set()
        for _, first, batches, at in turned:
            alone, coached = (batch.games()[at] for batch in batches)
            example = _example(first, alone, coached, config, deal_key(secret, alone.deal))
            if example.position not in seen:
                seen.add(example.position)
                yield example

    return list(islice(distinct(), SHOWN))


def _example(
    first: Difference, alone: StoredGame, coached: StoredGame, config: TournamentConfig, key: bytes
) -> Example:
    rules, state, turns = config.rules, config.rules.new_game(), 0
    decisions = (seat for _, moves in replay(state, coached.record, "") for seat, _ in moves)
    for seat in decisions:
        turns += seat == first.seat and state.choices > 1
        if (state.round_number, len(state.moves)) == (first.round, first.move):
            break
    position, moves = rules.presenter().decision(state)
    turn = msgspec.json.decode(state.turn_line(turns))
    facts = {"move": turn["legal"][first.own], "coach_move": turn["legal"][first.coachs]}
    sent = transcript(rules, config.limits, [(key, coached.record)], 0, first.seat)
    before = _moves_before(coached, first)
    return Example(
        position,
        moves[first.own],
        moves[first.coachs],
        facts | {"turn": turn},
        b"".join(islice(sent, 1 + turns)),
        sum(map(len, before)) + first.round - 1,
        first.seat,
        coached,
        alone if _moves_before(alone, first) == before else None,
    )


def _moves_before(game: StoredGame, decision: Difference) -> Sequence[list[int]]:
    *earlier, last = (played.moves for played in game.rounds[: decision.round])
    return [*earlier, last[: decision.move]]
