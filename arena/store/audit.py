"""Checks stored games against the seed and the engine."""

from collections.abc import Iterator

from arena.errors import ArenaError
from arena.palace.deal import shuffled_deck
from arena.palace.moves import FORFEIT
from arena.palace.round import Round
from arena.palace.rules import Rules
from arena.palace.scoring import Scoreboard
from arena.records import GameRecord, RoundRecord
from arena.store import Lineup, Results, StoredBatch, TournamentConfig
from arena.store.model import game_id, outcomes
from arena.store.seeds import commitment, deal_key, form_lineup, seating


class Discrepancy(ArenaError):
    """The results are not what their seed, rules and moves give."""


def audit(results: Results) -> Iterator[int]:
    """Yields the number of games in each sound batch. Raises at the first thing that differs."""
    config = results.config
    if commitment(config.seed) != config.commitment:
        raise Discrepancy("The stored seed does not match the stored commitment.")
    for lineup in results.lineups(everything=True):
        secret = _check_lineup(config, lineup)
        next_deal = [0] * config.rules.sides
        for batch in results.batches_of(lineup):
            if batch.rotation not in range(len(next_deal)):
                raise Discrepancy(f"Lineup {lineup.id} has no rotation {batch.rotation}.")
            if batch.first_deal < next_deal[batch.rotation]:
                first = game_id(lineup.id, batch.first_deal, batch.rotation)
                raise Discrepancy(f"Game {first} is stored twice.")
            next_deal[batch.rotation] = batch.first_deal + batch.deals
            _check_batch(config.rules, secret, batch)
            yield batch.deals


def _check_lineup(config: TournamentConfig, lineup: Lineup) -> bytes:
    derived, secret = form_lineup(
        config.seed, dict(zip(lineup.bots, lineup.versions, strict=False))
    )
    if derived != lineup:
        raise Discrepancy(
            f"Lineup {lineup.id} ({', '.join(lineup.bots)}) does not follow from the seed and "
            "its bots' names and hashes."
        )
    return secret


def _check_batch(rules: Rules, secret: bytes, batch: StoredBatch) -> None:
    records = batch.records()
    for deal, record in enumerate(records, start=batch.first_deal):
        try:
            _same("seating", record.seating, seating(rules.sides, deal, batch.rotation))
            _check_game(rules, deal_key(secret, deal), record)
        except Discrepancy as found:
            name = game_id(batch.lineup.id, deal, batch.rotation)
            raise Discrepancy(f"Game {name}: {found}") from None
    summary = (batch.deals, batch.places, batch.stalled, batch.faulted)
    if summary != (len(records), *outcomes(records)):
        first = game_id(batch.lineup.id, batch.first_deal, batch.rotation)
        raise Discrepancy(
            f"The places, stalls or faults that the leaderboard counts for the batch from game "
            f"{first} are not those of its games."
        )


def _check_game(rules: Rules, key: bytes, record: GameRecord) -> None:
    board = Scoreboard(rules)
    forfeits: list[int] = []
    for played in record.rounds:
        if board.places:
            raise Discrepancy("it has a round after its end.")
        number = board.round_number
        if (played.deck, played.first) != (shuffled_deck(rules, key, number), board.first):
            raise Discrepancy(f"the deal of round {number} is not the one that the seed gives.")
        state = _replay(rules, played, number, forfeits)
        _same(f"places of round {number}", played.places, state.places)
        _same(f"stall of round {number}", played.stalled, state.stalled)
        board.record(state.places, state.gone_out, state.forfeited)
    _same("places", record.places, board.places)
    _same("seats at fault", sorted(fault.seat for fault in record.faults), sorted(forfeits))


def _replay(rules: Rules, played: RoundRecord, number: int, forfeits: list[int]) -> Round:
    state = Round(rules, played.deal(rules))
    made = 0
    try:
        for seat, move in played.replay(state):
            made += 1
            if move is FORFEIT:
                forfeits.append(seat)
    except IndexError:
        problem = "is not legal" if state.legal else "comes after the round has ended"
        raise Discrepancy(f"move {made + 1} of round {number} {problem}.") from None
    if state.legal:
        raise Discrepancy(f"the moves of round {number} stop before it ends.")
    return state


def _same(what: str, stored: object, derived: object) -> None:
    if stored != derived:
        raise Discrepancy(f"the stored {what} should be {derived}, not {stored}.")
