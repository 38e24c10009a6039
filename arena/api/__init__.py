"""Run tournaments, check bots and read results from Python. See docs/python-api.md.

The names in `__all__` are public and stay. Keyword settings are those of arena.toml.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from arena.api.reading import Leaderboard, Results
from arena.errors import ArenaError, UsageError
from arena.workflows.progress import Progress

if TYPE_CHECKING:
    from arena.api.playing import check, compare, play, review, tournament, tune
    from arena.feedback.review import Review
    from arena.workflows.check import Check
    from arena.workflows.compare import Comparison, Comparisons
    from arena.workflows.tune import Tuning

__all__ = [
    "ArenaError",
    "Check",
    "Comparison",
    "Comparisons",
    "Leaderboard",
    "Progress",
    "Results",
    "Review",
    "Tuning",
    "UsageError",
    "check",
    "compare",
    "play",
    "review",
    "tournament",
    "tune",
]


def __getattr__(name: str) -> object:
    """What plays games takes long to import, and a script may only want to read results."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("arena.api.playing"), name)


def __dir__() -> list[str]:
    return __all__
