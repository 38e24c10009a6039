"""Places in a round, and points over the rounds of a game. Lists are by seat unless named."""

from arena.palace.rules import Rules

LOSER_POINTS = 3
MOST_POINTS_FOR_GOING_OUT = 2


def places_by(keys: list[tuple[int, int]], seats: int) -> list[int]:
    """Places from a key for each side, lowest first. Equal keys share the better place."""
    ordered = sorted(keys)
    return [ordered.index(keys[seat % len(keys)]) + 1 for seat in range(seats)]


def round_places(
    rules: Rules, gone_out: list[int], forfeited: list[int], cards_held: list[int]
) -> list[int]:
    """`gone_out` and `forfeited` list sides in the order that they left."""
    keys = []
    for side in range(rules.sides):
        if side in gone_out:
            keys.append((0, gone_out.index(side)))
        elif side in forfeited:
            keys.append((2, -forfeited.index(side)))
        elif rules.stall_result == "fewest_cards":
            keys.append((1, sum(cards_held[side :: rules.sides])))
        else:
            keys.append((1, 0))
    return places_by(keys, rules.seats)


class Scoreboard:
    """Carries a game from round to round. `places` is empty until the game is over."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.round_number = 1
        self.first = 0
        self.scores = [0] * rules.seats
        self.places: list[int] = []

    def record(self, places: list[int], gone_out: list[int], forfeited: list[int]) -> None:
        rules = self.rules
        if not rules.lose_at:
            self.places = places
            return
        points = [LOSER_POINTS] * rules.sides
        for order, side in enumerate(gone_out):
            points[side] = min(order, MOST_POINTS_FOR_GOING_OUT)
        self.scores = [score + points[seat % rules.sides] for seat, score in enumerate(self.scores)]
        if forfeited or max(self.scores) >= rules.lose_at:
            keys = [
                (1, places[side]) if side in forfeited else (0, self.scores[side])
                for side in range(rules.sides)
            ]
            self.places = places_by(keys, rules.seats)
        else:
            self.round_number += 1
            self.first = (points.index(LOSER_POINTS) + 1) % rules.seats

    def copy(self) -> "Scoreboard":
        twin = Scoreboard(self.rules)
        twin.round_number, twin.first = self.round_number, self.first
        twin.scores, twin.places = self.scores[:], self.places[:]
        return twin

    def __getnewargs__(self) -> tuple[Rules]:
        """Compiled, it cannot be unpickled without them."""
        return (self.rules,)
