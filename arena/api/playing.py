"""The part of the API that plays games."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, SupportsIndex, cast, overload

from arena.api.reading import Leaderboard
from arena.errors import UsageError
from arena.feedback.review import Review
from arena.palace import Game, Rules
from arena.settings import (
    checked_keywords,
    exact_rules,
    load_settings,
    with_own_default,
)
from arena.submissions import Submission, function_submission, read_submission, renamed
from arena.workflows.check import Check, check_path
from arena.workflows.compare import Comparison, Comparisons, compare_bots
from arena.workflows.players import play_one_game
from arena.workflows.progress import OnProgress, Reporter
from arena.workflows.review import review_path
from arena.workflows.setup import find_bot, folder_bots, require_trust
from arena.workflows.tournament import run_tournament
from arena.workflows.tune import Tuning, tune_bot
from arena.workflows.variants import Bot, paths_of

_Path = str | os.PathLike[str]
_Bots = list[Any] | tuple[Bot, ...]
_Entry = Bot | tuple[str, Bot] | tuple[str, Bot, str]


def tournament(
    bots: _Path | Mapping[str, Bot] | Iterable[_Entry] | None = None,
    *,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Leaderboard:
    """Play the bots of a folder, or bots given one by one, alone or as (name, bot[, owner])."""
    if bots is None or isinstance(bots, str | os.PathLike):
        chosen = load_settings(checked_keywords(settings), None if bots is None else Path(bots))
        submissions = folder_bots(chosen)
    else:
        submissions = _read_all(bots.items() if isinstance(bots, Mapping) else bots)
        chosen = load_settings(checked_keywords(settings), named=[b.source for b in submissions])
        require_trust(chosen)
    return Leaderboard(run_tournament(chosen, submissions, Reporter(on_progress)))


def check(bot: Bot, *, on_progress: OnProgress | None = None, **settings: Any) -> Check:
    """Build a bot and play it. One that would fault gives a result that is not `ok`."""
    return check_path(bot, with_own_default(checked_keywords(settings)), Reporter(on_progress))


@overload
def compare(
    bot_a: Bot,
    bot_b: Bot,
    *,
    against: Bot | None = ...,
    margin: float = ...,
    max_games: int = ...,
    keep: _Path | None = ...,
    on_progress: OnProgress | None = ...,
    **settings: Any,
) -> Comparison: ...
@overload
def compare(
    bot_a: Bot,
    bot_b: _Bots,
    *,
    against: Bot | None = ...,
    margin: float = ...,
    max_games: int = ...,
    keep: _Path | None = ...,
    on_progress: OnProgress | None = ...,
    **settings: Any,
) -> Comparisons: ...
def compare(
    bot_a: Bot,
    bot_b: Bot | _Bots,
    *,
    against: Bot | None = None,
    margin: float = 2,
    max_games: int = 20_000,
    keep: _Path | None = None,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Comparison | Comparisons:
    """Play a bot against another, or each of a list, until it is known which is stronger.

    With `against`, they play that bot instead, on the same deals.
    """
    opponents = bot_b if isinstance(bot_b, list | tuple) else [bot_b]
    flags = with_own_default(checked_keywords(settings))
    third = [] if against is None else [against]
    chosen = load_settings(flags, named=paths_of([bot_a, *opponents, *third]))
    folder, reporter = None if keep is None else Path(keep), Reporter(on_progress)
    every = compare_bots(bot_a, opponents, chosen, reporter, margin, max_games, folder, against)
    return every if isinstance(bot_b, list | tuple) else every.comparisons[0]


def review(
    bot: Bot,
    *,
    against: Bot | None = None,
    coach: Bot | None = None,
    output: _Path | None = None,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Review:
    """Find out which kinds of a bot's decisions cost it points. `output` is for a page."""
    flags, page = with_own_default(checked_keywords(settings)), Path(output) if output else None
    return review_path(bot, against, coach, flags, Reporter(on_progress), page)


def tune(
    bot: Bot,
    values: Mapping[str, object] | Iterable[str],
    *,
    against: Bot | None = None,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Tuning:
    """Find a bot's best settings, out of values such as {"DEPTH": [1, 2], "GREED": "0:1"}."""
    flags = with_own_default(checked_keywords(settings))
    return tune_bot(bot, values, against, flags, Reporter(on_progress))


def play(
    players: Sequence[Bot],
    rules: Rules | _Path | None = None,
    seed: SupportsIndex | str = 0,
    *,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Game:
    """Play one game. A player is a `choose` function, a shipped bot's name or a path."""
    exact = exact_rules(rules, settings)
    flags = checked_keywords(settings if exact else settings | {"rules": rules})
    game = play_one_game(players, exact, seed, with_own_default(flags), Reporter(on_progress))
    return cast(Game, game)


def _read_all(entries: Iterable[_Entry]) -> list[Submission]:
    if not isinstance(entries, Iterable):
        raise UsageError(f"Give a folder, or a list or dict of bots, not {entries!r}.")
    bots, functions = [], Counter[str]()
    for entry in entries:
        if isinstance(entry, list | tuple) and len(entry) in (2, 3):
            name, given, *owner = entry
            bot = replace(renamed(_read(given), str(name)), owner=str(owner[0]) if owner else None)
        elif (bot := _read(entry)).choose is not None:  # lambdas and closures share their names
            functions[bot.name] += 1
            if functions[bot.name] > 1:
                bot = replace(bot, name=f"{bot.name} ({functions[bot.name]})")
        bots.append(bot)
    return bots


def _read(given: object) -> Submission:
    """No variant, as stored games would not tell it from its bot."""
    if isinstance(given, str | os.PathLike):
        return read_submission(find_bot(given))
    if callable(given):
        return function_submission(given)
    raise UsageError(
        "Give a bot as a function, a path or a shipped bot's name, or with a name, as in "
        f"(name, path) or (name, path, owner). Not as {given!r}."
    )
