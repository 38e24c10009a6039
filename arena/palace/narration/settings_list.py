"""The list of presets, settings and powers, as plain text."""

from arena.games.words import paragraphs, wrapped
from arena.palace.rules import Rules, flat_settings
from arena.palace.settings import NO_POWER, POWERS, PRESETS, SETTINGS

_NAME_WIDTH = max(map(len, SETTINGS))


def settings_text() -> str:
    standard = flat_settings(Rules())
    presets = [_entry(name, preset.meaning) for name, preset in PRESETS.items()]
    settings = [
        _entry(name, setting.meaning, f"{setting.values} [{standard[name]}]")
        for name, setting in SETTINGS.items()
    ]
    powers = [_entry(name, meaning) for name, meaning in POWERS.items()]
    powers.append(_entry(NO_POWER, "Takes a rank's power away"))
    held = " ".join(f"{rank}={power}" for rank, power in Rules().powers)
    return paragraphs(
        [
            ["Presets: --rules NAME", *presets],
            ["Settings: --rule NAME=VALUE [standard value at two seats]", *settings],
            [f"Powers: --rule powers.RANK=NAME [{held}]", *powers],
            [
                "Tables have 2 to 5 seats, or 4 or 6 with teams: --seats N",
                "For a rule sheet, give any of these flags:",
                "  arena rules --rules pressure --seats 3 --rule powers.7=lower",
            ],
        ]
    )


def _entry(name: str, meaning: str, values: str = "") -> str:
    label = f"  {name:<{_NAME_WIDTH}}  "
    return wrapped(meaning, label) + (f"\n{' ' * len(label)}  {values}" if values else "")
