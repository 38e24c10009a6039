"""The course of `arena play`: find the bots, fit the table to them, and get them ready."""

import os
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from arena.cli.progress import say
from arena.cli.venue import conditions_of, languages_of
from arena.errors import UsageError
from arena.palace.rules import require_seat
from arena.reference_bots import reference_bots_folder
from arena.settings import Settings, load_settings
from arena.store.seeds import random_seed
from arena.submissions import read_submission
from arena.submissions.filetypes import is_clutter, is_set_aside, stem_of
from arena.terminal.play import play_against
from arena.text import name_key, plural, unknown
from arena.tournament.prepare import prepare_all


def run_play(bots: Sequence[str], seat: int, flags: Mapping[str, Any]) -> None:
    settings = _settings_to_seat(len(bots), flags)
    require_seat(settings.rules, seat)
    paths = [_find_bot(typed) for typed in bots]
    languages = languages_of(settings)
    submissions = [read_submission(path) for path in paths]
    conditions = conditions_of(settings, *paths)
    say(f"Getting the bots ready (sandbox: {conditions.sandbox.name}).")
    contenders = prepare_all(submissions, languages, conditions, settings.jobs)
    ready = [(contender.entrant.name, contender.require_program()) for contender in contenders]

    # A seed in arena.toml is the tournament's, and would give the same deal every time.
    seed = settings.seed if flags["seed"] else None
    if seed is None:
        seed = random_seed()
        say(f"For this deal again, add --seed {seed}")
    play_against(list(islice(cycle(ready), settings.rules.seats - 1)), conditions, seat, seed)


def _settings_to_seat(bots: int, flags: Mapping[str, Any]) -> Settings:
    settings = load_settings(flags)
    rules = settings.rules
    if bots < rules.seats:
        return settings
    most = rules.seats if flags["seats"] else 6 if rules.teams else 5
    if bots >= most:
        raise UsageError(
            f"{most} seats leave room for you and {plural(most - 1, 'bot')}. Name fewer bots."
        )
    return load_settings({**flags, "seats": most if rules.teams else bots + 1})


def _find_bot(typed: str) -> Path:
    if typed and os.path.exists(typed):
        return Path(typed)
    shipped = {
        stem_of(path.name): path
        for path in sorted(reference_bots_folder().iterdir())
        if not is_set_aside(path.name) and not is_clutter(path.name)
    }
    if name_key(typed) in shipped:
        return shipped[name_key(typed)]
    raise UsageError(f"No file or folder has that name. {unknown('reference bot', typed, shipped)}")
