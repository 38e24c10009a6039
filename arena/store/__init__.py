"""The results folder's SQLite store: games batch by batch, and what they were played under."""

from arena.store.access import claim_results, open_results
from arena.store.model import (
    LEAGUE,
    Entrant,
    Incident,
    Lineup,
    Run,
    Stage,
    StoredBatch,
    StoredGame,
    Tally,
    TournamentConfig,
)
from arena.store.reader import Results
from arena.store.writer import ResultsWriter

__all__ = [
    "LEAGUE",
    "Entrant",
    "Incident",
    "Lineup",
    "Results",
    "ResultsWriter",
    "Run",
    "Stage",
    "StoredBatch",
    "StoredGame",
    "Tally",
    "TournamentConfig",
    "claim_results",
    "open_results",
]
