"""Stored games as JSON, and as a flat table with a row for each decision."""

import csv
import io
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from operator import or_
from typing import Any

import msgspec

from arena.games import Presenter, Ruleset
from arena.games.course import replay
from arena.games.words import result_text, seat_names
from arena.scheduling.spread import spread
from arena.store import Results, StoredBatch, StoredGame
from arena.tables import spreadsheet_cell

_encode_lines = msgspec.json.Encoder().encode_lines


def export_lines(
    results: Results, bot: str | None, everything: bool, jobs: int = 1
) -> Iterator[bytes]:
    """A batch's lines at a time."""
    return spread(partial(_lines, results.config.rules), results.batches(bot, everything), jobs)


def exported_games(results: Results, bot: str | None) -> Iterator[dict[str, Any]]:
    for lines in export_lines(results, bot, everything=False):
        for game in map(msgspec.json.decode, lines.splitlines()):
            if results.config.rules.generic:
                for played in game["rounds"]:
                    played["moves"] = [[seat, _like_tuples(move)] for seat, move in played["moves"]]
            yield game


class _Array(list[Any]):
    """A list in JSON, which may be a tuple in a game's own moves. It equals both."""

    def __eq__(self, other: object) -> bool:
        return list(self) == (list(other) if isinstance(other, tuple) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def _like_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _like_tuples(inner) for key, inner in value.items()}
    return _Array(map(_like_tuples, value)) if isinstance(value, list) else value


def decisions(results: Results, bot: str | None) -> Iterator[dict[str, Any]]:
    rules = results.config.rules
    columns = _columns(presenter := rules.presenter())
    for game in results.games(bot):
        yield from (dict(zip(columns, row, strict=True)) for row in _rows(rules, presenter, game))


def decisions_csv(
    results: Results, bot: str | None, everything: bool, jobs: int = 1
) -> Iterator[bytes]:
    rules = results.config.rules
    yield _csv([_columns(rules.presenter())])
    yield from spread(partial(_table, rules), results.batches(bot, everything), jobs)


def summary(game: StoredGame) -> dict[str, Any]:
    return {
        "id": game.id,
        "bots": game.bots,
        "versions": game.versions,
        "places": game.places,
        "faults": [{"seat": f.seat, "kind": f.kind, "detail": f.detail} for f in game.faults],
    }


def told_game(rules: Ruleset, game: StoredGame, viewer: int | None) -> dict[str, Any]:
    """The export's line, with the steps that `arena replay` shows. A viewer gets nothing hidden."""
    names, presenter = seat_names(game.bots), rules.presenter()
    rounds = presenter.steps(game.record, game.id, names, viewer)
    if viewer is None:
        rounds = list(map(or_, _rounds(rules, presenter, game), rounds))
    result = result_text(rules.sides, names, game.places)
    return summary(game) | {
        **_about(rules),
        "seat": viewer,
        "rounds": rounds,
        "result": result,
    }


def _lines(rules: Ruleset, batch: StoredBatch) -> bytes:
    presenter, about = _ready_for(rules)
    return _encode_lines(
        {"id": game.id, **about, **summary(game), "rounds": _rounds(rules, presenter, game)}
        for game in batch.games()
    )


def _table(rules: Ruleset, batch: StoredBatch) -> bytes:
    presenter, _ = _ready_for(rules)
    safe = (game._replace(bots=list(map(spreadsheet_cell, game.bots))) for game in batch.games())
    return _csv(row for game in safe for row in _rows(rules, presenter, game))


@lru_cache(1)  # a batch may be of one game
def _ready_for(rules: Ruleset) -> tuple[Presenter[Any], dict[str, msgspec.Raw]]:
    about = {key: msgspec.Raw(msgspec.json.encode(one)) for key, one in _about(rules).items()}
    return rules.presenter(), about


def _about(rules: Ruleset) -> dict[str, Any]:
    game, settings = rules.for_hello()
    if game is None:
        return {"rules": settings}
    version = rules.to_dict()["version"]
    return {"game": game, "game_version": version, "rules": settings, "opening": rules.opening}


def _rounds(rules: Ruleset, presenter: Presenter[Any], game: StoredGame) -> list[dict[str, object]]:
    state = rules.new_game()
    return [
        {
            "deal": presenter.deal(state),
            "moves": presenter.moves(moves),
            "places": record.places,
            "stalled": record.stalled,
        }
        for record, moves in replay(state, game.record, game.id)
    ]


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
