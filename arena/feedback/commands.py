"""`arena check` commands, written so that a POSIX shell runs them whatever the names in them."""

import os
import re
import shlex
from dataclasses import asdict
from pathlib import Path

from arena.limits import Limits
from arena.palace.rules import nearest_preset
from arena.store import Results, TournamentConfig


def check_game(bot: Path, game_id: str, results: Results) -> str:
    command = f"arena check {_quoted(bot)} --game {game_id} --results {_quoted(results.folder)}"
    return f"{command} --sandbox off" if results.config.sandbox == "off" else command


def check_under(bot: Path, config: TournamentConfig) -> str:
    """With flags for whatever differs from the defaults."""
    preset, changes = nearest_preset(config.rules)
    wanted = {"rules": preset, "seats": config.rules.seats, "sandbox": config.sandbox}
    usual = {"rules": "standard", "seats": 2, "sandbox": "auto"} | asdict(Limits())
    flags = [
        f"--{name.replace('_', '-')} {value}"
        for name, value in (wanted | asdict(config.limits)).items()
        if value != usual[name]
    ]
    flags += [f"--rule {name}={value}" for name, value in changes.items()]
    return " ".join(["arena check", _quoted(bot), *flags])


def _quoted(path: Path) -> str:
    text = re.sub(r"^-", "./-", str(path))
    if text.isprintable():
        return shlex.quote(text)
    octal = "".join(f"\\{byte:03o}" for byte in os.fsencode(text))
    return f"\"$(printf '{octal}')\""
