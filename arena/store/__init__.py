"""The results folder's SQLite store: games batch by batch, and what they were played under."""

from arena.store.access import claim_results, open_results
from arena.store.model import (
    COMPARED,
    GRADE,
    LEAGUE,
    Baseline,
    Entrant,
    Incident,
    Lineup,
    LineupTally,
    Ruling,
    Run,
    Stage,
    StoredBatch,
    StoredGame,
    Tally,
    TournamentConfig,
    by_lineup,
)
from arena.store.reader import Results
from arena.store.writer import ResultsWriter

__all__ = [
    "COMPARED",
    "GRADE",
    "LEAGUE",
    "Baseline",
    "Entrant",
    "Incident",
    "Lineup",
    "LineupTally",
    "Results",
    "ResultsWriter",
    "Ruling",
    "Run",
    "Stage",
    "StoredBatch",
    "StoredGame",
    "Tally",
    "TournamentConfig",
    "by_lineup",
    "claim_results",
    "open_results",
]
