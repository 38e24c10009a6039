"""Stored games as lines of JSON."""

from collections.abc import Iterator

import msgspec

from arena.records import RoundReplay, replay
from arena.store import Results


def export_lines(results: Results, bot: str | None, everything: bool) -> Iterator[bytes]:
    rules = results.config.rules
    rules_json = msgspec.Raw(msgspec.json.encode(rules.to_dict()))
    for game in results.games(bot, everything):
        line = {
            "id": game.id,
            "rules": rules_json,
            "bots": game.bots,
            "versions": game.versions,
            "places": game.places,
            "faults": [{"seat": f.seat, "kind": f.kind, "detail": f.detail} for f in game.faults],
            "rounds": list(map(_round, replay(rules, game.record, game.id))),
        }
        yield msgspec.json.encode(line) + b"\n"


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
