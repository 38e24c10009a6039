"""Run tournaments, check bots and read results from Python. See docs/python-api.md.

The names in `__all__` are public and stay. Keyword settings are those of arena.toml.
"""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, SupportsIndex, cast, overload

from arena.errors import ArenaError, UsageError
from arena.feedback.review import Review
from arena.palace import Game, Move, Rules
from arena.publish.export import decisions, exported_games
from arena.publish.tables import render
from arena.settings import (
    checked_keywords,
    exact_rules,
    load_settings,
    named_game_file,
    with_own_default,
)
from arena.standings import Standings, compute_standings
from arena.standings.history import history
from arena.store import open_results
from arena.submissions import Submission, function_submission, read_submission, renamed
from arena.workflows.check import Check, check_path
from arena.workflows.compare import Comparison, Comparisons, compare_bots
from arena.workflows.players import play_one_game
from arena.workflows.positions import Positions
from arena.workflows.progress import OnProgress, Progress, Reporter
from arena.workflows.review import review_path
from arena.workflows.setup import find_bot, folder_bots, require_trust
from arena.workflows.tournament import run_tournament
from arena.workflows.tune import Tuning, tune_bot
from arena.workflows.variants import Bot, paths_of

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

_Path = str | os.PathLike[str]
_Bots = list[Any] | tuple[Bot, ...]
_Entry = Bot | tuple[str, Bot] | tuple[str, Bot, str]


class Leaderboard:
    """`str` gives the table that `arena leaderboard` prints."""

    def __init__(
        self, standings: Standings, baseline: str | None = None, head_to_head: bool = False
    ) -> None:
        self._json, self._table = (
            render(standings, format, baseline=baseline, head_to_head=head_to_head)
            for format in ("json", "table")
        )

    def to_dict(self) -> dict[str, Any]:
        return dict(json.loads(self._json))

    def __repr__(self) -> str:
        return self._table


class Results:
    """A results folder. Each call reads it as it is then, even while a tournament is running.

    `rules` is the game's file, if it has one and arena.toml does not name it.
    """

    def __init__(self, folder: _Path = "results", *, rules: _Path | None = None) -> None:
        game_file = named_game_file(rules)
        self._open = partial(
            open_results, Path(folder).absolute(), game_file=game_file and game_file.absolute()
        )
        self._latest: tuple[str, Positions] | None = None
        with self._open(glance=True):
            pass

    def leaderboard(
        self, *, baseline: str | None = None, head_to_head: bool = False
    ) -> Leaderboard:
        with self._open() as results:
            return Leaderboard(compute_standings(results), baseline, head_to_head)

    def games(
        self, *, bot: str | None = None, stage: str | None = None
    ) -> Iterator[dict[str, Any]]:
        """The games of `arena export`."""
        with self._open(stage) as results:
            name = None if bot is None else results.require_bot(bot)
            yield from exported_games(results, name)

    def decisions(
        self, *, bot: str | None = None, stage: str | None = None
    ) -> Iterator[dict[str, Any]]:
        """The rows of `arena export --format csv`."""
        with self._open(stage) as results:
            name = None if bot is None else results.require_bot(bot)
            yield from decisions(results, name)

    def history(self) -> dict[str, Any]:
        """What `arena history --format json` prints."""
        with self._open() as results:
            return history(results)

    def position(self, game_id: str, move: SupportsIndex, round: SupportsIndex = 0) -> Game:
        """The game just before `rounds[round].moves[move]` of its export."""
        return cast(Game, self._positions(game_id).game_before(round, move))

    def ask(
        self,
        choose: Bot,
        game_id: str,
        move: SupportsIndex,
        round: SupportsIndex = 0,
        **settings: Any,
    ) -> Move:
        """What a bot would have played at that position, knowing only what its seat knew."""
        flags = checked_keywords(settings)
        return cast(Move, self._positions(game_id).ask(choose, round, move, flags))

    def _positions(self, game_id: str) -> Positions:
        """The latest game is kept, since opening the folder takes longer than a replay."""
        latest = self._latest
        if latest is None or latest[0] != game_id:
            with self._open(glance=True) as results:
                latest = self._latest = game_id, Positions(results, str(game_id))
        return latest[1]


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
