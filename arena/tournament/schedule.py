"""Which batches are still to be played. No list of them is ever made."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from arena.store import Results
from arena.tournament.batches import Batch, spans
from arena.tournament.lineups import Lineups
from arena.tournament.seeds import form_lineup


@dataclass(frozen=True)
class Schedule:
    seed: str
    versions: Mapping[str, str]  # of the bots that play, by name
    lineups: Lineups
    sides: int
    deals: int

    def count_games(self, results: Results) -> tuple[int, int]:
        """The stored games that count, and the games that are missing."""
        stored = stored_in_plan = 0
        for lineup in results.lineups():
            for _, deals in results.stored_deals(lineup.id):
                stored += len(deals)
                stored_in_plan += len(deals[: max(self.deals - deals.start, 0)])
        return stored, len(self.lineups) * self.sides * self.deals - stored_in_plan

    def missing_batches(self, results: Results) -> Iterator[Batch]:
        """Every lineup gets its early deals first, so that an unfinished run is still even."""
        for span in spans(self.deals):
            for names in self.lineups:
                lineup, secret = form_lineup(self.seed, {n: self.versions[n] for n in names})
                for rotation in range(self.sides):
                    # Within a span, deals are only ever added at the end.
                    start = results.next_deal(lineup.id, rotation, span)
                    if start < span.stop:
                        yield Batch(lineup, secret, rotation, range(start, span.stop))
