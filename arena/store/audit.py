"""Checks stored games against the seed and the engine."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from arena.errors import ArenaError
from arena.games import Ruleset
from arena.games.replay import replay
from arena.records import GameRecord, ReplayError
from arena.store.model import StoredBatch, game_id, outcomes
from arena.store.reader import Results
from arena.store.seeds import commitment, deal_key, form_again, seating


def audit(results: Results, each: Callable[..., Iterator[int]] = map) -> Iterator[int]:
    """Yields the number of games in each sound batch. Raises at the first thing that differs.

    `each` does the work of `map`, perhaps on several cores.
    """
    return each(partial(_check_batch, results.config.rules), _batches(results))


def _batches(results: Results) -> Iterator[tuple[bytes, StoredBatch]]:
    """Each with its lineup's secret, once its place in the schedule has been checked."""
    config, seed = results.config, results.seed
    if commitment(config.seed) != config.commitment:
        raise ArenaError("The stored seed does not match the stored commitment.")
    for lineup in results.lineups(everything=True):
        derived, secret = form_again(seed, results.stage.kind, lineup)
        if derived != lineup:
            raise ArenaError(
                f"Lineup {lineup.id} ({', '.join(lineup.bots)}) does not follow from the seed and "
                "its bots' names and hashes."
            )
        next_deal = [0] * config.rules.sides
        for batch in results.batches_of(lineup):
            if batch.rotation not in range(len(next_deal)):
                raise ArenaError(f"Lineup {lineup.id} has no rotation {batch.rotation}.")
            if batch.first_deal < next_deal[batch.rotation]:
                first = game_id(lineup.id, batch.first_deal, batch.rotation)
                raise ArenaError(f"Game {first} is stored twice.")
            next_deal[batch.rotation] = batch.first_deal + batch.deals
            yield secret, batch


def check_outcomes(batch: StoredBatch, records: list[GameRecord]) -> None:
    summary = (batch.deals, batch.places, batch.stalled, batch.faulted)
    if summary != (len(records), *outcomes(records)):
        first = game_id(batch.lineup.id, batch.first_deal, batch.rotation)
        raise ArenaError(
            f"The places, stalls or faults that the leaderboard counts for the batch from game "
            f"{first} are not those of its games."
        )


def _check_batch(rules: Ruleset, keyed: tuple[bytes, StoredBatch]) -> int:
    secret, batch = keyed
    records, shuffle = batch.records(), _shuffler(rules)
    for deal, record in enumerate(records, start=batch.first_deal):
        name = game_id(batch.lineup.id, deal, batch.rotation)
        if record.seating != seating(rules.sides, deal, batch.rotation):
            raise ReplayError(name, "its seating is not that of its deal and rotation")
        for number, (played, _) in enumerate(replay(rules.new_game(), record, name), start=1):
            if played.deck != shuffle(deal_key(secret, deal), number):
                raise ReplayError(name, f"the deal of round {number} is not what the seed gives")
    check_outcomes(batch, records)
    return batch.deals


@lru_cache(1)
def _shuffler(rules: Ruleset) -> Callable[[bytes, int], bytes]:
    """Every rotation has the same deals, and in grading so has every student."""
    return lru_cache(4096)(rules.shuffle)
