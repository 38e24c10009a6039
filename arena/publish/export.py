"""Stored games as lines of JSON."""

from collections.abc import Iterator

import msgspec

from arena.palace.round import Round
from arena.palace.rules import Rules
from arena.records import RoundRecord
from arena.store import Results
from arena.store.schema import Damage


def export_lines(results: Results, bot: str | None, everything: bool) -> Iterator[bytes]:
    rules = results.config.rules
    rules_json = msgspec.Raw(msgspec.json.encode(rules.to_dict()))
    for game in results.games(bot, everything):
        try:
            rounds = [_round(rules, played) for played in game.rounds]
        except IndexError as error:
            raise Damage(f"in game {game.id}, {error}") from error
        line = {
            "id": game.id,
            "rules": rules_json,
            "bots": game.bots,
            "versions": game.versions,
            "places": game.places,
            "faults": [{"seat": f.seat, "kind": f.kind, "detail": f.detail} for f in game.faults],
            "rounds": rounds,
        }
        yield msgspec.json.encode(line) + b"\n"


def _round(rules: Rules, played: RoundRecord) -> dict[str, object]:
    deal = played.deal(rules)
    return {
        "deal": {
            "hands": [list(cards) for cards in deal.hands],
            "face_up": [list(cards) for cards in deal.face_up],
            "face_down": [list(cards) for cards in deal.face_down],
            "draw": list(deal.draw),
            "first": deal.first,
        },
        "moves": list(played.replay(Round(rules, deal))),
        "places": played.places,
        "stalled": played.stalled,
    }
