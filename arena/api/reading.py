"""The part of the API that reads results. Ratings and bots are imported when they are needed."""

import json
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex, cast

from arena.palace import Game, Move
from arena.publish.export import decisions, exported_games
from arena.settings import (
    checked_keywords,
    named_game_file,
)
from arena.store import open_results

if TYPE_CHECKING:
    from arena.standings import Standings
    from arena.workflows.positions import Positions
    from arena.workflows.variants import Bot

_Path = str | os.PathLike[str]


class Leaderboard:
    """`str` gives the table that `arena leaderboard` prints."""

    def __init__(
        self, standings: "Standings", baseline: str | None = None, head_to_head: bool = False
    ) -> None:
        from arena.publish.tables import render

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
        from arena.standings import compute_standings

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
        from arena.standings.history import history

        with self._open() as results:
            return history(results)

    def position(self, game_id: str, move: SupportsIndex, round: SupportsIndex = 0) -> Game:
        """The game just before `rounds[round].moves[move]` of its export."""
        return cast(Game, self._positions(game_id).game_before(round, move))

    def ask(
        self,
        choose: "Bot",
        game_id: str,
        move: SupportsIndex,
        round: SupportsIndex = 0,
        **settings: Any,
    ) -> Move:
        """What a bot would have played at that position, knowing only what its seat knew."""
        flags = checked_keywords(settings)
        return cast(Move, self._positions(game_id).ask(choose, round, move, flags))

    def _positions(self, game_id: str) -> "Positions":
        """The latest game is kept, since opening the folder takes longer than a replay."""
        from arena.workflows.positions import Positions

        latest = self._latest
        if latest is None or latest[0] != game_id:
            with self._open(glance=True) as results:
                latest = self._latest = game_id, Positions(results, str(game_id))
        return latest[1]
