"""Stores the games of a comparison as an ordinary results folder."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from arena.publish.saved import save_leaderboard
from arena.standings import compute_standings
from arena.standings.history import keep_standings, keep_unfinished_standings
from arena.store import Entrant, ResultsWriter, StoredBatch, TournamentConfig


@contextmanager
def comparison_run(
    store: ResultsWriter, config: TournamentConfig, build_logs: Mapping[Entrant, str], lineups: int
) -> Iterator[None]:
    """Comparing into the folder again adds another run, as a tournament does."""
    keep_unfinished_standings(store)
    with store.transaction():
        if store.blank:
            store.create(config)
        store.set_entrants(build_logs)
        run = store.add_run(0, lineups, 0)  # how many games it takes is not known yet
    store.begin_playing()
    yield
    batches = [batch for _, batches in store.counting_deals() for batch in batches]
    most_deals = max((first + deals for first, deals in batches), default=0)
    store.revise_plan(most_deals, sum(deals for _, deals in batches))
    standings = compute_standings(store)
    keep_standings(store, run, standings)
    save_leaderboard(store.folder, standings)


def keep_batch(store: ResultsWriter, batch: StoredBatch) -> None:
    """Less the deals that an earlier run has stored."""
    stored = store.stored_deals(batch.lineup.id)
    known = max((deals.stop for turn, deals in stored if turn == batch.rotation), default=0)
    if known < (end := batch.first_deal + batch.deals):
        store.add_batch(batch.only(range(known, end)))
