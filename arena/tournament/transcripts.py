"""The lines that one seat of a stored game was sent."""

from collections.abc import Iterator

from arena.palace.rules import require_seat
from arena.referee.transcript import transcript
from arena.store import Results
from arena.tournament.seeds import deal_key, secret_of


def game_transcript(results: Results, game_id: str, seat: int) -> Iterator[bytes]:
    """Whole lines, from the process's `hello`. Nothing for a bot that was benched."""
    event = results.event
    require_seat(event.rules, seat)
    batch, place = results.find(game_id)
    secret = secret_of(event.seed, batch.lineup)
    games = [
        (deal_key(secret, deal), record)
        for deal, record in enumerate(batch.records(), start=batch.first_deal)
    ]
    return transcript(event.rules, event.limits, games, place, seat)
