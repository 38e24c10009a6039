"""Fetches what a bot was sent in a stored game, so that a check can send it again."""

from typing import NamedTuple

from arena.errors import UsageError
from arena.store import Results, StoredGame, TournamentConfig
from arena.text import name_key
from arena.tournament.transcripts import game_transcript


class StoredSeat(NamedTuple):
    config: TournamentConfig
    game_id: str
    seat: int
    version: str  # of the bot that sat there
    lines: list[bytes]


def stored_seat(results: Results, game_id: str, bot: str) -> StoredSeat:
    game = results.game(game_id)
    seat = _seat_of(game, bot)
    lines = b"".join(game_transcript(results, game.id, seat)).splitlines(keepends=True)
    if not lines:
        raise UsageError(
            f"{game.bots[seat]} was benched in game {game.id}, so it was sent nothing. "
            "Choose one of the faults before it, which its report lists."
        )
    return StoredSeat(results.config, game.id, seat, game.versions[seat], lines)


def _seat_of(game: StoredGame, bot: str) -> int:
    """The bot's own seat. A mended copy under another name gets the seat that faulted."""
    faulted = [fault.seat for fault in game.faults]
    for seat in [*faulted, *range(len(game.bots))]:
        if name_key(game.bots[seat]) == name_key(bot):
            return seat
    if len(faulted) == 1:
        return faulted[0]
    players = ", ".join(sorted(set(game.bots)))
    raise UsageError(
        f"{bot} did not play in game {game.id}. Name it after the bot to stand in for: {players}."
    )
