"""Finds stored games by their bots, results and faults."""

from collections.abc import Iterator
from dataclasses import dataclass

from arena.store.model import StoredGame
from arena.store.reader import Results

ANY_FAULT = "any"


@dataclass(frozen=True)
class Search:
    """A game has to meet every condition. `result` and `fault` are those of `bot`, if it is set."""

    bot: str | None = None
    opponent: str | None = None
    result: str | None = None
    fault: str | None = None
    stalled: bool = False
    everything: bool = False

    def games(self, results: Results) -> Iterator[StoredGame]:
        for lineup in results.lineups(self.bot, self.everything):
            if self.opponent is None or self.opponent in lineup.bots:
                for batch in results.batches_of(lineup, faults_only=bool(self.fault)):
                    if not self.stalled or any(batch.stalled):
                        yield from filter(self._matches, batch.games())

    def _matches(self, game: StoredGame) -> bool:
        kinds = [f.kind for f in game.faults if self.bot in (None, game.bots[f.seat])]
        return (
            self.result in (None, _result(game, self.bot))
            and (self.fault in (None, *kinds) or (self.fault == ANY_FAULT and bool(kinds)))
            and (game.record.stalled or not self.stalled)
        )


def _result(game: StoredGame, bot: str | None) -> str:
    """For `bot`, or else for whoever came first."""
    winners = {name for name, place in zip(game.bots, game.places, strict=True) if place == 1}
    if bot is not None and bot not in winners:
        return "loss"
    return "win" if len(winners) == 1 else "tie"
