"""A round as a list of steps, for everyone or from one seat.

From one seat, a jump or second play that another seat declined is no step at all: what follows
from it is told with the step before.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from arena.errors import ArenaError
from arena.narration.lines import Decision, Narrator
from arena.narration.scene import Scene, scene_of
from arena.palace.moves import Event, Move
from arena.palace.round import Round
from arena.palace.rules import Rules
from arena.palace.scoring import Scoreboard
from arena.records import RoundRecord


class Step(NamedTuple):
    state: Scene  # after the move
    seat: int | None  # None for the deal
    move: Move | None  # None for the deal, and for another seat's secret choice of face-up cards
    events: list[Event]
    line: str


class ToldRound(NamedTuple):
    steps: list[Step]
    scores: list[int]  # after the round


def steps(
    rules: Rules, round_record: RoundRecord, names: Sequence[str], viewer: int | None = None
) -> list[Step]:
    """The deal, then each decision. `names` are by seat, as from `seat_names`."""
    return _walk(rules, round_record, names, viewer)[0]


def tell_game(
    rules: Rules, rounds: Iterable[RoundRecord], names: Sequence[str], viewer: int | None = None
) -> list[ToldRound]:
    board, told = Scoreboard(rules), []
    for played in rounds:
        walked, ended = _walk(rules, played, names, viewer)
        board.record(ended.places, ended.gone_out, ended.forfeited)
        told.append(ToldRound(walked, board.scores))
    return told


def opening(state: Round, names: Sequence[str], viewer: int | None) -> Step:
    """The step for a round that has just begun."""
    line = Narrator(names, viewer).opening_line(state)
    return Step(scene_of(state, viewer), None, None, state.events[:], line)


def follow(
    state: Round, moves: Iterable[tuple[int, Move]], names: Sequence[str], viewer: int | None
) -> list[Step]:
    """The steps of `moves`, which yields each seat and move just before making it on `state`."""
    narrator = Narrator(names, viewer)

    def step_for(made: Decision) -> Step:
        secret = made.move.action == "arrange" and not narrator.sees(made.seat)
        return Step(
            scene_of(state, viewer),
            made.seat,
            None if secret else made.move,
            state.events[made.events_before :],
            narrator.line(made, state),
        )

    told: list[Step] = []
    latest = None
    for seat, move in moves:
        declined = move.action == "pass" and state.phase in ("again", "jump")
        if declined and not narrator.sees(seat):
            continue
        if latest:
            told.append(step_for(latest))
        forced = len(state.legal) == 1
        latest = Decision(seat, move, state.phase, forced, state.draw, len(state.events))
    if latest:
        told.append(step_for(latest))
    return told


def _walk(
    rules: Rules, played: RoundRecord, names: Sequence[str], viewer: int | None
) -> tuple[list[Step], Round]:
    state = Round(rules, played.deal(rules))
    begun = state.copy()
    begun.begin()
    try:
        told = [opening(begun, names, viewer), *follow(state, played.replay(state), names, viewer)]
    except IndexError as error:
        raise _damaged(str(error)) from error
    if state.legal:
        raise _damaged("its moves stop before the end")
    return told, state


def _damaged(reason: str) -> ArenaError:
    return ArenaError(f"A stored game cannot be replayed: {reason}. Run `arena verify`.")
