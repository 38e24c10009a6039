"""Stored games as JSON."""

from collections.abc import Iterator
from typing import Any

import msgspec

from arena.narration import Step, result_text, seat_names, seen_by, told_rounds
from arena.palace.rules import Rules
from arena.palace.view import HIDDEN
from arena.records import RoundReplay, replay
from arena.store import Results, StoredGame


def export_lines(results: Results, bot: str | None, everything: bool) -> Iterator[bytes]:
    rules = results.config.rules
    rules_json = msgspec.Raw(msgspec.json.encode(rules.to_dict()))
    for game in results.games(bot, everything):
        line = {"id": game.id, "rules": rules_json, **summary(game), "rounds": _rounds(rules, game)}
        yield msgspec.json.encode(line) + b"\n"


def summary(game: StoredGame) -> dict[str, Any]:
    return {
        "id": game.id,
        "bots": game.bots,
        "versions": game.versions,
        "places": game.places,
        "faults": [{"seat": f.seat, "kind": f.kind, "detail": f.detail} for f in game.faults],
    }


def told_game(rules: Rules, game: StoredGame, viewer: int | None) -> dict[str, Any]:
    """The export's line, with the steps that `arena replay` shows. A viewer gets no hidden card."""
    names = seat_names(game.bots)
    rounds = _rounds(rules, game) if viewer is None else [{} for _ in game.rounds]
    for entry, told in zip(rounds, told_rounds(rules, game.record, game.id, names), strict=True):
        steps = list(map(_step, seen_by(told.steps, viewer)))
        entry.update(places=told.places, stalled=told.stalled, scores=told.scores, steps=steps)
    result = result_text(rules, names, game.places)
    return summary(game) | {
        "rules": rules.to_dict(),
        "seat": viewer,
        "rounds": rounds,
        "result": result,
    }


def _step(step: Step) -> dict[str, object]:
    scene = step.scene
    rows = {"hands": scene.hands, "face_up": scene.face_up, "face_down": scene.face_down}
    return {
        "seat": step.mover,
        "text": step.line,
        "events": step.events,
        **{
            name: [[None if card == HIDDEN else card for card in row] for row in by_seat]
            for name, by_seat in rows.items()
        },
        "pile": list(scene.pile),
        "need": scene.need.shown,
        "draw_count": scene.draw_count,
    }


def _rounds(rules: Rules, game: StoredGame) -> list[dict[str, object]]:
    return list(map(_round, replay(rules, game.record, game.id)))


def _round(played: RoundReplay) -> dict[str, object]:
    deal = played.record.deal(played.state.rules)
    return {
        "deal": {
            "hands": [list(cards) for cards in deal.hands],
            "face_up": [list(cards) for cards in deal.face_up],
            "face_down": [list(cards) for cards in deal.face_down],
            "draw": list(deal.draw),
            "first": deal.first,
        },
        "moves": list(played.moves),
        "places": played.record.places,
        "stalled": played.record.stalled,
    }
