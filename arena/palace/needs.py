"""What the pile needs and which ranks fit it, worked out once for a set of rules."""

from functools import cache, lru_cache
from typing import Any

from arena.palace.cards import ACE, FOUR, JOKER, LOWEST, ONE_RANK, RANKS, alike, one_of_each
from arena.palace.native import i64
from arena.palace.rules import Rules
from arena.palace.settings import WILD_POWERS

NEVER = 99  # more cards than anybody holds


class Need:
    """`fewest[rank]` is how many cards of that rank it takes to fit."""

    __slots__ = ("_fitting", "_only_together", "count", "fewest", "max", "min", "shown", "smallest")

    def __init__(self, low: int, high: int, count: int, fewest: bytes) -> None:
        self.min: i64 = low
        self.max: i64 = high
        self.count: i64 = count
        self.fewest = fewest
        # The same where a rank fits, and alike for most needs.
        self.smallest = fewest.replace(bytes([NEVER]), b"\1")
        self.shown = {"min": low, "max": high, "count": count}
        self._fitting: i64 = sum(alike(r, ONE_RANK) for r in RANKS if fewest[r] != NEVER)
        self._only_together: i64 = sum(alike(r, 1) for r in RANKS if fewest[r] > 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return Need, (self.min, self.max, self.count, self.fewest)

    def plays(self, cards: i64) -> i64:
        """A tally of the plays of these cards that fit: one for each count from `fewest` up."""
        cards &= self._fitting
        count = self.count
        while count > 1:
            cards -= one_of_each(cards) & self._only_together
            count -= 1
        return cards


class TurnRules:
    """The settings that every turn looks at. Compiled code reads them far faster here."""

    def __init__(self, rules: Rules) -> None:
        self.seats: i64 = rules.seats
        self.sides: i64 = rules.sides
        self.draw_to: i64 = rules.draw_to
        self.stall_limit: i64 = rules.stall_limit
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
        self.all_rules = rules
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
        count = 1 if self.all_rules.match_count == "off" else max(played, 1)
        key = (low, high, count)
        if key not in self._known:
            fewest = bytes(self._fewest(rank, low, high, count) for rank in range(JOKER + 1))
            self._known[key] = Need(low, high, count, fewest)
        return self._known[key]

    def _fewest(self, rank: int, low: int, high: int, count: int) -> int:
        if not self.wild[rank]:
            return count if low <= rank <= high else NEVER
        if self.all_rules.burn_obeys_max and self.power[rank] == "burn" and rank > high:
            return NEVER
        return 1 if self.all_rules.match_count == "plain" else count

    def under(self, pile: list[int], count: int) -> Need:
        """The need after an `under` card, which is on top of `pile`."""
        played = pile[-1]
        beneath = next((c for c in pile[::-1] if c != played and not self.see_through[c]), played)
        return self.at_most[(played if self.wild[beneath] else beneath) - 1][count]

    def top_card(self, rank: int, descending: bool) -> Need:
        if self.wild[rank]:
            return self.anything
        if self.all_rules.top_card == "under":
            return self.at_most[rank - 1][1]
        return (self.at_most if descending else self.at_least)[rank][1]


@cache
def only_rank(rank: int, count: int) -> Need:
    """For a seat that may only add to the top card."""
    return Need(rank, rank, count, bytes(count if r == rank else NEVER for r in range(JOKER + 1)))


@lru_cache(maxsize=32)
def needs_for(rules: Rules) -> Needs:
    return Needs(rules)
