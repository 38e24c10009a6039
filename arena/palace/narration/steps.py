"""A round as a list of steps, for the terminal and the site alike.

One walk through the round serves every view: a step has all the cards and each seat's line.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from arena.games.replay import replay
from arena.palace.adapter.state import PalaceState
from arena.palace.moves import FORFEIT, Event, Move
from arena.palace.narration.endings import points_text
from arena.palace.narration.lines import Decision, Narrator
from arena.palace.round import Round
from arena.palace.rules import Rules
from arena.palace.view import OFFER_PHASES, Scene, is_secret, scene_of, without_offers
from arena.records import FORFEITED, Fault, GameRecord


class Step(NamedTuple):
    """The deal or one move, and the table after it."""

    scene: Scene
    events: list[Event]
    line: str
    # By seat, unless all get `line`. None for a seat that must not see this moment, because
    # another seat is about to turn down an offer.
    seat_lines: list[str | None] | None = None
    mover: int | None = None  # None for the deal
    flipped: int | None = None  # which face-down card
    # What the other seats take the table to be while one has an offer, which it will not decline.
    public_scene: Scene | None = None


class ToldRound(NamedTuple):
    steps: list[Step]
    stalled: bool
    places: list[int]
    scores: list[int]  # after the round
    points: str  # how they came about; empty unless the game is continuous


def told_rounds(
    rules: Rules, game: GameRecord, game_id: str, names: Sequence[str]
) -> list[ToldRound]:
    state, rounds = PalaceState(rules), []
    for record, moves in replay(state, game, game_id):
        before = state.board.copy()
        steps = list(round_steps(state.round, moves, names, game.faults))
        points = points_text(state.round, before, names)
        rounds.append(ToldRound(steps, record.stalled, record.places, state.board.scores, points))
    return rounds


def steps_so_far(
    dealt: Round, indexes: list[int], names: Sequence[str], faults: Sequence[Fault]
) -> Iterator[Step]:
    """Of a round that may still be going on, played again on a copy of it as it was `dealt`."""
    state = dealt.copy()
    return round_steps(state, _moves(state, indexes), names, faults)


def _moves(state: Round, indexes: list[int]) -> Iterator[tuple[int, Move]]:
    state.begin()
    for index in indexes:
        if index == FORFEITED:
            yield state.seat, FORFEIT
            state.forfeit()
        else:
            yield state.seat, state.move(index)
            state.apply(index)


def round_steps(
    state: Round,
    moves: Iterable[tuple[int, Move]],
    names: Sequence[str],
    faults: Sequence[Fault] = (),
) -> Iterator[Step]:
    """`moves` begins `state`, and yields each seat and move just before making it."""
    private, public = Narrator(names, faults, private=True), Narrator(names, faults, private=False)
    seats = state.rules.seats
    made: Decision | None = None
    last_public: Decision | None = None
    secrets: dict[int, Decision] = {}  # by seat, the decisions since `last_public`
    # Each turn of this loop comes just before a move, and one more after the last.
    upcoming: Iterator[tuple[int, Move | None]] = chain(moves, [(0, None)])
    for seat, move in upcoming:
        secret = move is not None and is_secret(state, move)
        if made is None or last_public is None:
            yield Step(scene_of(state), state.events[:], public.opening_line(state))
        else:
            # Each seat is told of the latest decision that it knows of, with all that followed.
            line = private.line(made, state)
            lines: list[str | None] = [public.line(last_public, state)] * seats
            for own in (last_public, *secrets.values()):
                lines[own.seat] = line if own is made else private.line(own, state)
            if secret:
                lines = [text if viewer == seat else None for viewer, text in enumerate(lines)]
            yield Step(
                scene_of(state),
                state.events[made.events_before :],
                line,
                None if lines.count(line) == seats else lines,
                made.seat,
                made.move.get("index"),
                _without_offers(state) if state.phase in OFFER_PHASES and not secret else None,
            )
        if move is not None:
            forced = state.choices == 1
            made = Decision(seat, move, state.phase, forced, state.draw, len(state.events))
            if secret:
                secrets[seat] = made
            else:
                last_public, secrets = made, {}


def _without_offers(state: Round) -> Scene:
    """The table as it would be if nobody had the cards for an offer."""
    quiet = without_offers(state)
    scene = scene_of(quiet)
    return scene._replace(phase="play") if quiet.stalled else scene  # the offer averts the stall


def seen_by(steps: Iterable[Step], viewer: int | None) -> Iterator[Step]:
    """The steps as `viewer` saw them: one that it must not see is joined to the next.

    A move's number is its place in this list, so that no gap gives a secret away.
    """
    if viewer is None:
        yield from steps
        return
    joined: list[Step] = []
    for step in steps:
        joined.append(step)
        if line := step.seat_lines[viewer] if step.seat_lines else step.line:
            events = [event for part in joined for event in part.events]
            scene = step.scene if viewer == step.scene.seat else step.public_scene or step.scene
            first = joined[0]
            yield Step(scene.seen_by(viewer), events, line, None, first.mover, first.flipped)
            joined = []


def last_progress(steps: Sequence[Step]) -> int:
    """The number of the step from which a stall's turns were counted."""
    return max(
        number
        for number, step in enumerate(steps)
        if number == 0 or any(map(_is_progress, step.events))
    )


def _is_progress(event: Event) -> bool:
    return event["action"] in ("arrange", "draw", "burn", "flip") or event.get("from") == "face_up"
