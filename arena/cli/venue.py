"""From a command's settings to what it takes to build and run bots."""

from pathlib import Path

from arena.builds import Languages, load_languages
from arena.cache import cache_folder
from arena.cli.progress import warn
from arena.referee.table import Conditions
from arena.sandbox import open_sandbox
from arena.settings import Settings


def languages_of(settings: Settings) -> Languages:
    return load_languages(settings.languages, settings.file and settings.file.parent)


def conditions_of(settings: Settings, *hidden: Path) -> Conditions:
    """Opens the sandbox. It hides the organiser's files, other bots' builds, and `hidden`."""
    if settings.sandbox == "off":
        warn("the sandbox is off, so every bot can do whatever you can on this machine.")
    private = [settings.bots, settings.results, settings.file, cache_folder(), *hidden]
    sandbox = open_sandbox(settings.sandbox, [path for path in private if path is not None])
    return Conditions(settings.rules, settings.limits, sandbox)
