"""Stored games as JSON, and as a flat table with a row for each decision."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache, partial
from operator import or_
from typing import Any

import msgspec

from arena.games import Presenter, Ruleset
from arena.games.replay import RoundReplay, replay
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
    """What those lines would be once parsed: each game is the caller's own, to keep or change."""
    rules = results.config.rules
    presenter, about = rules.presenter(), msgspec.json.encode(_about(rules))
    for game in results.games(bot):
        yield _game(rules, game, msgspec.json.decode(about), presenter, presenter.own_moves)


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
        exported = _game(rules, game, {}, presenter, presenter.moves)
        rounds = list(map(or_, exported["rounds"], rounds))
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
        _game(rules, game, about, presenter, presenter.moves) for game in batch.games()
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


def _game(
    rules: Ruleset,
    game: StoredGame,
    about: Mapping[str, object],
    presenter: Presenter[Any],
    listed: Callable[[RoundReplay], list[Any]],
) -> dict[str, Any]:
    state = rules.new_game()
    rounds = [
        {
            "deal": presenter.deal(state),
            "moves": listed(moves),
            "places": record.places,
            "stalled": record.stalled,
        }
        for record, moves in replay(state, game.record, game.id)
    ]
    return {"id": game.id, **about, **summary(game), "rounds": rounds}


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
