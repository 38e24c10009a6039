"""Palace under one table's rules."""

from functools import lru_cache
from math import ceil
from typing import Any

from arena.games import Analyst, Presenter, Ruleset
from arena.palace.adapter.state import PalaceState
from arena.palace.deal import shuffled_deck
from arena.palace.rules import SOLO_SEATS, TEAM_SEATS, Rules, flat_settings, make_rules
from arena.palace.scoring import LOSER_POINTS

_MOVES_A_SEAT_A_ROUND = 72  # pairs of the shipped bots make from 40 to 105
_POINTS_A_ROUND = 2  # roughly what the losing side of a continuous game gains


class Palace(Ruleset):
    title, baseline, opponent = "Palace", "rank_order", "tactician"
    coaches = "champion", "tactician"

    def __init__(self, rules: Rules) -> None:
        self.rules, self.seats, self.sides = rules, rules.seats, rules.sides
        self.most_seats = max(TEAM_SEATS if rules.teams else SOLO_SEATS)
        # Somebody loses each round of a continuous game, and at worst they all take turns at it.
        self.most_rounds = max(ceil(rules.lose_at / LOSER_POINTS) - 1, 0) * rules.sides + 1
        rounds = max(rules.lose_at // _POINTS_A_ROUND, 1)
        self.usual_moves = _MOVES_A_SEAT_A_ROUND * rules.seats * rounds

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Palace) and self.rules == other.rules

    def __hash__(self) -> int:
        return hash(self.rules)

    def to_dict(self) -> dict[str, Any]:
        return self.rules.to_dict()

    def settings(self) -> dict[str, str]:
        return flat_settings(self.rules)

    def as_typed(self) -> tuple[str, dict[str, str]]:
        preset, changes = _nearest_preset(self.rules)
        return preset, dict(changes)

    def shuffle(self, key: bytes, round_number: int) -> bytes:
        return shuffled_deck(self.rules, key, round_number)

    def new_game(self) -> PalaceState:
        return PalaceState(self.rules)

    # These two are imported late, since a worker that only plays has no use for them.

    def presenter(self) -> Presenter[PalaceState]:
        from arena.palace.adapter.presenter import PalacePresenter

        return PalacePresenter(self.rules)

    def analyst(self) -> Analyst[PalaceState]:
        from arena.palace.adapter.analyst import PalaceAnalyst

        return PalaceAnalyst(self.rules)


@lru_cache(maxsize=8)  # each bot's report asks
def _nearest_preset(rules: Rules) -> tuple[str, dict[str, str]]:
    wanted, candidates = flat_settings(rules), []
    for name in ("standard", "pressure"):
        base = flat_settings(make_rules(name, seats=rules.seats, teams=rules.teams))
        base["teams"] = "false"
        candidates.append((name, {k: v for k, v in wanted.items() if base.get(k) != v}))
    return min(candidates, key=lambda candidate: len(candidate[1]))
