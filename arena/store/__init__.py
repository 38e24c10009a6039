"""The results folder's SQLite store: games batch by batch, and what they were played under."""

from arena.store.model import (
    Entrant,
    Incident,
    Lineup,
    Run,
    StoredBatch,
    StoredGame,
    Tally,
    TournamentConfig,
)
from arena.store.reader import Results, open_results
from arena.store.writer import ResultsWriter, claim_results

__all__ = [
    "Entrant",
    "Incident",
    "Lineup",
    "Results",
    "ResultsWriter",
    "Run",
    "StoredBatch",
    "StoredGame",
    "Tally",
    "TournamentConfig",
    "claim_results",
    "open_results",
]
