"""Stored games as a flat table, with a row for each decision."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any

from arena.games import Presenter, Ruleset
from arena.games.course import replay
from arena.store import Results, StoredGame
from arena.tables import spreadsheet_cell


def decisions(results: Results, bot: str | None, everything: bool) -> Iterator[dict[str, Any]]:
    rules = results.config.rules
    columns = _columns(presenter := rules.presenter())
    for game in results.games(bot, everything):
        yield from (dict(zip(columns, row, strict=True)) for row in _rows(rules, presenter, game))


def decisions_csv(results: Results, bot: str | None, everything: bool) -> Iterator[bytes]:
    rules = results.config.rules
    yield _csv([_columns(presenter := rules.presenter())])
    for game in results.games(bot, everything):
        safe = game._replace(bots=list(map(spreadsheet_cell, game.bots)))
        yield _csv(_rows(rules, presenter, safe))


def _columns(presenter: Presenter[Any]) -> tuple[str, ...]:
    """`round` and `move` count from 0."""
    return "game", "round", "move", "seat", "bot", *presenter.columns, "round_place", "place"


def _rows(
    rules: Ruleset, presenter: Presenter[Any], game: StoredGame
) -> Iterator[tuple[object, ...]]:
    state = rules.new_game()
    for round, (record, moves) in enumerate(replay(state, game.record, game.id)):
        for number, (seat, move) in enumerate(moves):
            where = game.id, round, number, seat, game.bots[seat]
            places = record.places[seat], game.places[seat]
            yield where + presenter.row(state, move, record.moves[number]) + places


def _csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
