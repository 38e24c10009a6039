"""Stored games as JSON."""

from collections.abc import Iterator
from operator import or_
from typing import Any

import msgspec

from arena.games import Presenter, Ruleset
from arena.games.course import replay
from arena.games.words import result_text, seat_names
from arena.store import Results, StoredGame


def export_lines(results: Results, bot: str | None, everything: bool) -> Iterator[bytes]:
    rules = results.config.rules
    presenter = rules.presenter()
    rules_json = msgspec.Raw(msgspec.json.encode(rules.to_dict()))
    for game in results.games(bot, everything):
        rounds = _rounds(rules, presenter, game)
        line = {"id": game.id, "rules": rules_json, **summary(game), "rounds": rounds}
        yield msgspec.json.encode(line) + b"\n"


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
        "rules": rules.to_dict(),
        "seat": viewer,
        "rounds": rounds,
        "result": result,
    }


def _rounds(rules: Ruleset, presenter: Presenter[Any], game: StoredGame) -> list[dict[str, object]]:
    state = rules.new_game()
    return [
        {
            "deal": presenter.deal(state),
            "moves": list(moves),
            "places": record.places,
            "stalled": record.stalled,
        }
        for record, moves in replay(state, game.record, game.id)
    ]
