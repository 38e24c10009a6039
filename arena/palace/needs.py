"""What the pile needs and which ranks fit it, worked out once for a set of rules."""

from functools import lru_cache

from arena.palace.cards import ACE, FOUR, JOKER, LOWEST
from arena.palace.rules import Rules
from arena.palace.settings import WILD_POWERS

NEVER = 99  # more cards than anybody holds
_NOTHING_FITS = bytes([NEVER]) * (JOKER + 1)


class Need:
    """`fewest[rank]` is how many cards of that rank it takes to fit."""

    __slots__ = ("count", "fewest", "max", "min", "shown")

    def __init__(self, low: int, high: int, count: int, fewest: bytes) -> None:
        self.min = low
        self.max = high
        self.count = count
        self.fewest = fewest
        self.shown = {"min": low, "max": high, "count": count}


class TurnRules:
    """The settings that every turn looks at. Compiled code reads them far faster here."""

    def __init__(self, rules: Rules) -> None:
        self.seats = rules.seats
        self.sides = rules.sides
        self.draw_to = rules.draw_to
        self.stall_limit = rules.stall_limit
        self.four_in_one_play = rules.four_burns == "played"
        self.four_through_invisible = rules.four_through_invisible
        self.voluntary_pickup = rules.voluntary_pickup
        self.no_special_finish = rules.no_special_finish
        self.play_again = rules.play_again
        self.jump_in = rules.jump_in
        self.castle_order = rules.castle_order


class Needs:
    """Tables by rank. `power` is "" for a plain card and "joker" for a joker."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.rules = TurnRules(rules)
        self._known: dict[tuple[int, int, int], Need] = {}
        ranks = range(JOKER + 1)
        powers = dict(rules.powers) | {JOKER: "joker"}
        self.power = tuple(powers.get(rank, "") for rank in ranks)
        self.wild = tuple(power in WILD_POWERS or power == "joker" for power in self.power)
        self.see_through = [power in ("invisible", "joker") for power in self.power]
        self.anything = self.between(LOWEST, ACE, 1)
        # By rank and count. Four or more burn the pile, and so set no need.
        self.at_least = tuple(self._by_count(rank, ACE) for rank in ranks)
        self.at_most = tuple(self._by_count(LOWEST, rank) for rank in ranks)

    def _by_count(self, low: int, high: int) -> tuple[Need, ...]:
        return tuple(self.between(low, high, played) for played in range(FOUR))

    def between(self, low: int, high: int, played: int) -> Need:
        count = 1 if self._rules.match_count == "off" else max(played, 1)
        key = (low, high, count)
        if key not in self._known:
            fewest = bytes(self._fewest(rank, low, high, count) for rank in range(JOKER + 1))
            self._known[key] = Need(low, high, count, fewest)
        return self._known[key]

    def _fewest(self, rank: int, low: int, high: int, count: int) -> int:
        if not self.wild[rank]:
            return count if low <= rank <= high else NEVER
        if self._rules.burn_obeys_max and self.power[rank] == "burn" and rank > high:
            return NEVER
        return 1 if self._rules.match_count == "plain" else count

    def under(self, pile: bytes, count: int) -> Need:
        """The need after an `under` card, which is on top of `pile`."""
        played = pile[-1]
        beneath = next((c for c in pile[::-1] if c != played and not self.see_through[c]), played)
        return self.at_most[(played if self.wild[beneath] else beneath) - 1][count]

    def top_card(self, rank: int, descending: bool) -> Need:
        if self.wild[rank]:
            return self.anything
        if self._rules.top_card == "under":
            return self.at_most[rank - 1][1]
        return (self.at_most if descending else self.at_least)[rank][1]


def only_rank(rank: int, count: int) -> bytes:
    """Like `Need.fewest`, for a seat that follows a `wait` card."""
    return _NOTHING_FITS[:rank] + bytes([count]) + _NOTHING_FITS[rank + 1 :]


@lru_cache(maxsize=32)
def needs_for(rules: Rules) -> Needs:
    return Needs(rules)
