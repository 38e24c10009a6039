"""Random mixes of all the rule settings."""

from arena.errors import RuleError
from arena.palace import make_rules
from arena.palace.settings import POWERS, SETTINGS

_NUMBERS = {
    "decks": (1, 2),
    "hand_size": (3, 4, 5, 6),
    "draw_to": (3, 4, 5, 6),
    "lose_at": (0, 4),
    "stall_limit": (3, 15, 60),
}
# The values that a mix can have. Stall limits and scores are low, so that games stay short.
VALUES = {
    "seats": (2, 3, 4, 5, 6),
    **{name: _NUMBERS.get(name) or s.words or (False, True) for name, s in SETTINGS.items()},
}


def random_rules(rng, **fixed):
    """Playable `Rules`, drawn with the `random.Random` given. `fixed` settings are kept."""
    for _ in range(1000):
        settings = {name: rng.choice(values) for name, values in VALUES.items()}
        powers = dict.fromkeys((2, 10), "none") if rng.random() < 0.4 else {}
        for rank in rng.sample(range(2, 15), rng.randint(0, 8)):
            powers[rank] = rng.choice(list(POWERS))
        try:
            return make_rules(**settings | {"powers": powers} | fixed)
        except RuleError:
            continue
    raise AssertionError(f"No playable mix has {fixed}.")


def pick_move(rng, legal):
    """A random index that mostly avoids giving up, so that rounds reach their later stages."""
    keen = [at for at, move in enumerate(legal) if move["action"] not in ("pickup", "pass")]
    return rng.choice(keen) if keen and rng.random() < 0.85 else rng.randrange(len(legal))
