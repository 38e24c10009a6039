"""One table's rules, and the checks that keep them playable."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from arena.errors import RuleError
from arena.palace.cards import JOKER, TABLE_CARDS, full_deck, parse_rank
from arena.palace.settings import NO_POWER, POWERS, PRESETS, SETTINGS, Setting
from arena.text import unknown

STANDARD_POWERS = ((2, "reset"), (10, "burn"))
SOLO_SEATS, TEAM_SEATS = range(2, 6), (4, 6)
_SEATS = Setting("How many seats the table has", least=min(SOLO_SEATS), most=max(TEAM_SEATS))
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True, slots=True)
class Rules:
    """Every setting, resolved. Make one with `make_rules`, which checks it."""

    seats: int = 2
    decks: int = 1
    jokers: bool = True
    hand_size: int = 3
    draw_to: int = 3
    setup: str = "swap"
    match_count: str = "off"
    four_burns: str = "completed"
    four_through_invisible: bool = False
    burn_obeys_max: bool = False
    voluntary_pickup: bool = True
    descending: bool = False
    top_card: str = "off"
    top_card_after_burn: bool = False
    play_again: bool = False
    jump_in: bool = False
    no_special_finish: bool = False
    castle_order: bool = False
    teams: bool = False
    lose_at: int = 0
    stall_limit: int = 200
    stall_result: str = "tie"
    powers: tuple[tuple[int, str], ...] = STANDARD_POWERS

    def __post_init__(self) -> None:
        # NumPy's values become plain ones, since the compiled engine and JSON take no others.
        for name in ("seats", *SETTINGS):
            if hasattr(value := getattr(self, name), "item"):
                object.__setattr__(self, name, value.item())
        powers = self.powers.items() if isinstance(self.powers, Mapping) else self.powers
        object.__setattr__(self, "powers", tuple((int(rank), str(name)) for rank, name in powers))

    @property
    def sides(self) -> int:
        """Seat `s` is on side `s % sides`."""
        return self.seats // 2 if self.teams else self.seats

    def to_dict(self) -> dict[str, Any]:
        """The `rules` object of a `hello` message, which leaves out the seats."""
        settings = {name: getattr(self, name) for name in SETTINGS}
        return settings | {"powers": {str(rank): power for rank, power in self.powers}}

    @staticmethod
    def from_dict(settings: Mapping[str, Any], seats: int) -> "Rules":
        """The inverse of `to_dict`. Settings that this release does not know are ignored."""
        known = {name: value for name, value in settings.items() if name in SETTINGS}
        cleared = {str(rank): NO_POWER for rank, _ in STANDARD_POWERS}
        return make_rules(seats=seats, powers=cleared | dict(settings["powers"]), **known)


def make_rules(preset: str = "standard", seats: int | None = None, **settings: object) -> Rules:
    """A preset with changes, as in `make_rules("pressure", seats=3, powers={7: "lower"})`.

    Values may be text, as typed on a command line. `powers` adds to the preset's own.
    Raises a ValueError that names the setting, if the mix cannot be played.
    """
    return resolve_rules(preset, {"seats": seats, **settings})


def resolve_rules(preset: object, settings: Mapping[str, object]) -> Rules:
    """`make_rules` for settings that a user named, among them powers as `powers.7`."""
    base = PRESETS.get(str(preset).strip().lower().replace("_", "-"))
    if base is None:
        raise RuleError("rules", unknown("rules preset", preset, PRESETS))
    changes = {**base.changes, **settings}
    named = {k.removeprefix("powers."): changes.pop(k) for k in [*changes] if "powers." in k}
    powers, seats = _powers(changes.pop("powers", named)), changes.pop("seats", None)
    chosen = {name: _value(name, value) for name, value in changes.items()}
    if seats is None:
        seats = base.seats or (4 if chosen.get("teams") else 2)
    chosen["seats"] = _value("seats", seats)
    chosen.setdefault("decks", 2 if chosen["seats"] >= base.two_decks_from else 1)
    rules = Rules(powers=powers, **chosen)
    _check_mix(rules)
    return rules


def flat_settings(rules: Rules) -> dict[str, str]:
    """Every setting as it is typed after `--rule`."""
    settings = {name: str(getattr(rules, name)).lower() for name in SETTINGS}
    powers = dict.fromkeys(dict(STANDARD_POWERS), NO_POWER) | dict(rules.powers)
    return settings | {f"powers.{rank}": power for rank, power in sorted(powers.items())}


def _value(name: str, given: object) -> Any:
    setting = _SEATS if name == "seats" else SETTINGS.get(name)
    if setting is None:
        raise RuleError(name, unknown("rule setting", name, [*SETTINGS, "powers.RANK"]))
    text = str(given).strip().lower()
    if setting.words:
        word = text.replace("-", "_")
        if word in setting.words:
            return word
    elif setting.least is None:
        if text in _FLAGS:
            return _FLAGS[text]
    elif text.isdecimal() and len(text) < 19:
        number = int(text)
        if setting.least <= number <= (setting.most or number):
            return number
    raise RuleError(name, f"{name} cannot be {given!r}. Choose from: {setting.values}.")


def _powers(changes: object) -> tuple[tuple[int, str], ...]:
    if not isinstance(changes, Mapping):
        raise RuleError("powers", "Give powers rank by rank, as in powers.7=lower.")
    powers = dict(STANDARD_POWERS)
    for key, given in changes.items():
        rank = parse_rank(str(key))
        if rank is None or rank == JOKER:
            raise RuleError("powers", f"powers.{key} names no rank. Use 2 to 14, J, Q, K or A.")
        powers[rank] = str(given).strip().lower()
        if powers[rank] not in (*POWERS, NO_POWER):
            problem = unknown("power", given, [*POWERS, NO_POWER])
            raise RuleError("powers", f"powers.{key}: {problem}")
    return tuple(sorted(pair for pair in powers.items() if pair[1] != NO_POWER))


def _check_mix(rules: Rules) -> None:
    if rules.teams and rules.seats not in TEAM_SEATS:
        raise RuleError("seats", f"teams needs 4 or 6 seats, not {rules.seats}. Change seats.")
    if not rules.teams and rules.seats not in SOLO_SEATS:
        raise RuleError("seats", f"seats must be 2 to 5 (4 or 6 with teams), not {rules.seats}.")
    if rules.draw_to > rules.hand_size:
        raise RuleError(
            "draw_to",
            f"draw_to ({rules.draw_to}) is above hand_size ({rules.hand_size}). "
            "Lower draw_to or raise hand_size.",
        )
    dealt = rules.seats * (rules.hand_size + 2 * TABLE_CARDS)
    deck = len(full_deck(rules.decks, rules.jokers))
    if dealt > deck:
        raise RuleError(
            "decks",
            f"Too few cards: {rules.seats} seats with hand_size={rules.hand_size} need {dealt}, "
            f"and decks={rules.decks} gives {deck}. Set decks=2, or lower hand_size or seats.",
        )
    if rules.top_card_after_burn and rules.top_card == "off":
        raise RuleError(
            "top_card_after_burn",
            "top_card_after_burn needs a top card. Set top_card to beat or under.",
        )
    if rules.jump_in and rules.four_burns == "played":
        raise RuleError(
            "jump_in",
            "jump_in cannot work with four_burns=played, as a jump would burn nothing. "
            "Set four_burns=completed.",
        )
