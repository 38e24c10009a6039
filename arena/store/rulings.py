"""Recording what the organiser decides about a bot. `Results.barred` reads it."""

from arena.store.model import Ruling
from arena.store.writer import ResultsWriter, _now


def add_ruling(
    store: ResultsWriter, stage: str | None, name: str, action: str, reason: str | None
) -> Ruling:
    ruling = Ruling(_now(), stage, name, action, reason)
    with store.transaction():
        store._insert("rulings", store._next_id("rulings"), *ruling)
    return ruling
