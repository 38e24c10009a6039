"""Stored games as a flat table, with a row for each decision."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from arena.palace.rules import Rules
from arena.publish.cells import spreadsheet_cell
from arena.records import replay
from arena.store import Results, StoredGame


class Decision(NamedTuple):
    """The table is as it was before the move. Cards are ranks with spaces between them."""

    game: str
    round: int  # from 0, like `move`
    move: int
    seat: int
    bot: str
    phase: str
    choices: int
    chosen: int
    action: str
    rank: int
    count: int  # type: ignore[assignment]  # the protocol's word, though a tuple has it too
    arranged: str
    hand: str
    hand_count: int
    face_up: str
    face_down_count: int
    pile_top: int
    pile_count: int
    need_min: int
    need_max: int
    need_count: int
    draw_count: int
    round_place: int
    place: int


def decisions(results: Results, bot: str | None, everything: bool) -> Iterator[Decision]:
    for game in results.games(bot, everything):
        yield from _decisions(results.config.rules, game)


def decisions_csv(results: Results, bot: str | None, everything: bool) -> Iterator[bytes]:
    yield _csv([Decision._fields])
    for game in results.games(bot, everything):
        safe = game._replace(bots=list(map(spreadsheet_cell, game.bots)))
        yield _csv(_decisions(results.config.rules, safe))


def _decisions(rules: Rules, game: StoredGame) -> Iterator[Decision]:
    for round, (record, state, _, moves) in enumerate(replay(rules, game.record, game.id)):
        for number, (seat, move) in enumerate(moves):
            hand, pile, need = state.hands[seat], state.pile, state.need
            yield Decision(
                game.id, round, number, seat, game.bots[seat], state.phase,
                len(state.legal), record.moves[number],
                move.action, move.rank, move.count, _cards(move.get("face_up", ())),
                _cards(hand), len(hand), _cards(state.face_up[seat]), len(state.face_down[seat]),
                pile[-1] if pile else 0, len(pile), need.min, need.max, need.count,
                len(state.draw), record.places[seat], game.places[seat],
            )  # fmt: skip


def _cards(ranks: Iterable[int]) -> str:
    return " ".join(map(str, ranks))


def _csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
