"""The catalogue of rule settings, powers and presets."""

from typing import NamedTuple


class Setting(NamedTuple):
    """A setting takes one of `words`, a number from `least` to `most`, or else true or false."""

    meaning: str
    words: tuple[str, ...] = ()
    least: int | None = None
    most: int | None = None

    @property
    def values(self) -> str:
        if self.words:
            return ", ".join(self.words)
        if self.least is None:
            return "true, false"
        return f"{self.least} or more" if self.most is None else f"{self.least} to {self.most}"


SETTINGS = {
    "decks": Setting("How many decks are used", least=1, most=2),
    "jokers": Setting("Each deck has two jokers"),
    "hand_size": Setting("Size of the hand as dealt", least=3, most=6),
    "draw_to": Setting("Size that a hand is refilled to; at most hand_size", least=3, most=6),
    "setup": Setting("How the face-up cards are picked", ("none", "swap", "choose")),
    "match_count": Setting(
        "Answer N cards with at least N; plain exempts wild cards", ("off", "all", "plain")
    ),
    "four_burns": Setting(
        "Four alike burn when completed on the pile, or only when played at once",
        ("completed", "played"),
    ),
    "four_through_invisible": Setting("Four alike are counted past invisible cards and jokers"),
    "burn_obeys_max": Setting("A burn card cannot go on a pile that asks for lower"),
    "voluntary_pickup": Setting("A seat that could play may take the pile instead"),
    "descending": Setting("Play starts downwards: equal or lower"),
    "top_card": Setting("A turned card opens the pile", ("off", "beat", "under")),
    "top_card_after_burn": Setting("A card is also turned after each burn"),
    "play_again": Setting("Drawing the rank just played lets you add it"),
    "jump_in": Setting("Any seat may make up four alike out of turn"),
    "no_special_finish": Setting("A special card cannot be your last"),
    "castle_order": Setting("Table cards must be played from left to right"),
    "teams": Setting("Opposite seats are partners"),
    "lose_at": Setting("Above 0, rounds go on until a side has this many points", least=0),
    "stall_limit": Setting("Turns without progress that end a round", least=1),
    "stall_result": Setting("How a stalled round is placed", ("tie", "fewest_cards")),
}

POWERS = {
    "reset": "Wild. Anything may follow",
    "burn": "Wild. The pile leaves the game and the player leads again",
    "invisible": "Wild. The next play answers the card beneath",
    "reverse": "The direction of play turns",
    "skip": "The next seat misses its turn",
    "wait": "The next seat must play the same rank, or pass",
    "invert": "Play changes between upwards and downwards",
    "lower": "The next play must be this rank or lower",
    "under": "The next play must be lower than the card beneath",
}
NO_POWER = "none"
WILD_POWERS = ("reset", "burn", "invisible")


class Preset(NamedTuple):
    meaning: str
    changes: dict[str, object]  # against `standard`
    seats: int | None = None
    two_decks_from: int = 3  # seats


_PRESSURE: dict[str, object] = {"jokers": False, "match_count": "all", "four_burns": "played"}

PRESETS = {
    "standard": Preset("The common game: 2 resets, 10 burns, jokers reverse", {}),
    "pressure": Preset("No jokers, and a pair must be met by a pair", _PRESSURE, None, 6),
    "karma": Preset("Another name for pressure", _PRESSURE, None, 6),
    "three-handed": Preset("The standard game at three seats", {}, 3),
    "teams": Preset("The standard game for two pairs of partners", {"teams": True}),
    "continuous": Preset("Standard rounds until a side has 10 points", {"lose_at": 10}),
}
