"""Rebuilds the lines that a process was sent, by playing its games again from their records."""

from collections.abc import Iterator, Sequence

from arena.games import Ruleset
from arena.games.course import dice_seeds
from arena.games.replay import replay
from arena.limits import Limits
from arena.records import Fault, GameRecord
from arena.referee.faults import BENCH_AFTER, faults_in_a_row
from arena.referee.protocol import Conversation, hello_line
from arena.store.model import Incident, StoredBatch
from arena.store.reader import Results
from arena.store.seeds import deal_key


def transcript(
    rules: Ruleset,
    limits: Limits,
    batch: Sequence[tuple[bytes, GameRecord]],
    game: int,
    seat: int,
    ids: Sequence[str] = (),
) -> Iterator[bytes]:
    """What `seat` of `batch[game]` was sent, from `hello` to the end of that game or its fault.

    `batch` holds the key and record of each game, and `ids` their ids if they are stored.
    A benched bot had no process, so gets nothing.
    """
    bot, partner = batch[game][1].seating[seat % rules.sides], seat // rules.sides
    seats = [record.seating.index(bot) + partner * rules.sides for _, record in batch]
    faults = [_fault(record, seats[at]) for at, (_, record) in enumerate(batch)]
    if _benched([record for _, record in batch[:game]], bot, rules.sides):
        return
    conversation = Conversation()
    yield hello_line(rules, limits)
    next_fault = next(filter(None, faults[game:]), None)
    if next_fault and next_fault.kind != "benched" and not next_fault.greeted:
        return

    def lines_of(at: int) -> Iterator[bytes]:
        (key, record), own, state = batch[at], seats[at], rules.new_game()
        for _, moves in replay(state, record, ids[at] if ids else str(at + 1)):
            conversation.start(state, own, dice_seeds(key, state.round_number, rules.seats)[own])
            for mover, move in moves:
                if mover == own and state.choices > 1:
                    yield conversation.turn(state)
                    if move is state.forfeit_move:
                        return
            conversation.end(state)

    started = max((at + 1 for at in range(game) if faults[at]), default=0)
    for at in range(started, game + 1):
        yield from lines_of(at)
    yield conversation.unsent


def _fault(record: GameRecord, seat: int) -> Fault | None:
    return next((fault for fault in record.faults if fault.seat == seat), None)


def _benched(earlier: Sequence[GameRecord], bot: int, sides: int) -> bool:
    in_a_row = 0
    for record in earlier:
        faulted = any(record.seating[fault.seat % sides] == bot for fault in record.faults)
        in_a_row = faults_in_a_row(in_a_row, faulted)
    return in_a_row >= BENCH_AFTER


def fault_transcript(
    rules: Ruleset, limits: Limits, secret: bytes, batch: StoredBatch, incident: Incident
) -> bytes:
    """Up to a fault in a batch that is not stored."""
    keyed = [(deal_key(secret, game.deal), game.record) for game in batch.games()]
    at = incident.deal - batch.first_deal
    return b"".join(transcript(rules, limits, keyed, at, incident.fault.seat))


def game_transcript(results: Results, game_id: str, seat: int) -> Iterator[bytes]:
    """Whole lines, from the process's `hello`. Nothing for a bot that was benched."""
    config = results.config
    config.rules.require_seat(seat)
    batch, place = results.find(game_id)
    secret = results.secret_of(batch.lineup)
    games = batch.games()
    keyed = [(deal_key(secret, game.deal), game.record) for game in games]
    return transcript(config.rules, config.limits, keyed, place, seat, [g.id for g in games])
