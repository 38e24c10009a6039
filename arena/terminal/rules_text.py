"""The catalogue of settings and the rule sheet, as plain text that prints well."""

import textwrap
from collections.abc import Iterable

from arena.narration import Sheet
from arena.palace.rules import Rules, flat_settings
from arena.palace.settings import NO_POWER, POWERS, PRESETS, SETTINGS

WIDTH = 80
_NAME_WIDTH = max(map(len, SETTINGS))


def catalogue_text() -> str:
    standard = flat_settings(Rules())
    presets = [_entry(name, preset.meaning) for name, preset in PRESETS.items()]
    settings = [
        _entry(name, setting.meaning, f"{setting.values} [{standard[name]}]")
        for name, setting in SETTINGS.items()
    ]
    powers = [_entry(name, meaning) for name, meaning in POWERS.items()]
    powers.append(_entry(NO_POWER, "Takes a rank's power away"))
    held = " ".join(f"{rank}={power}" for rank, power in Rules().powers)
    return _paragraphs(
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


def sheet_text(sheet: Sheet) -> str:
    sections = [
        [heading, *(_wrap(sentence, "  - ") for sentence in sentences)]
        for heading, sentences in sheet.sections.items()
    ]
    return _paragraphs([[sheet.title, "=" * len(sheet.title)], *sections])


def _entry(name: str, meaning: str, values: str = "") -> str:
    label = f"  {name:<{_NAME_WIDTH}}  "
    return _wrap(meaning, label) + (f"\n{' ' * len(label)}  {values}" if values else "")


def _wrap(text: str, label: str) -> str:
    return textwrap.fill(text, WIDTH, initial_indent=label, subsequent_indent=" " * len(label))


def _paragraphs(paragraphs: Iterable[list[str]]) -> str:
    return "\n\n".join(map("\n".join, paragraphs))
