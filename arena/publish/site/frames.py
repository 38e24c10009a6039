"""A game as frames for the viewer, which draws them and knows no rule.

One walk through the game serves every view: a frame has all the cards and what each seat is told.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

from msgspec import Struct

from arena.narration import need_text, places_text, seat_names
from arena.narration.lines import Decision, Narrator
from arena.narration.scene import scene_of
from arena.palace.moves import PASS, Event, Move
from arena.palace.round import Round
from arena.palace.rules import Rules
from arena.palace.scoring import Scoreboard
from arena.publish.site.summaries import GameSummary
from arena.records import GameRecord, RoundRecord

_need_text = cache(need_text)


class Frame(Struct, array_like=True, gc=False):
    """The table after a move. assets/frames.js reads the fields by position."""

    line: str  # `@2` stands for the name of seat 2
    # By seat, unless all are told `line`. None for a seat that must not see this moment, which
    # would show that another seat had been offered a jump or a second play.
    seat_lines: list[str | None] | None
    events: list[Event]
    flipped: int | None  # which face-down card
    hands: list[bytes]
    face_up: list[bytes]
    face_down: list[bytes]
    status: list[str]
    draw_count: int
    pile: bytes
    need: str
    direction: int
    descending: bool
    phase: str
    seat: int | None


class Chapter(Struct):
    """A round."""

    frames: list[Frame]
    places: list[int]
    scores: list[int]  # after it


class Replay(Struct):
    bots: list[tuple[str, str]]  # the slug and name of each side
    names: list[str]  # by seat
    places: list[int]
    result: str
    faults: list[str]
    rounds: list[Chapter]


def replay_of(rules: Rules, game: GameSummary, record: GameRecord) -> Replay:
    bots = [side.bot for side in game.sides]
    marks = [f"@{seat}" for seat in range(rules.seats)]
    board, rounds = Scoreboard(rules), []
    for played in record.rounds:
        state = Round(rules, played.deal(rules))
        frames = list(_frames(state, played, marks))
        board.record(state.places, state.gone_out, state.forfeited)
        rounds.append(Chapter(frames, state.places, board.scores))
    return Replay(
        [(bot.slug, bot.name) for bot in bots],
        seat_names([bot.name for bot in bots] * (rules.seats // rules.sides)),
        record.places,
        places_text(marks, record.places),
        [f"{marks[fault.seat]} {fault.detail} ({fault.kind})." for fault in record.faults],
        rounds,
    )


def _frames(state: Round, played: RoundRecord, marks: Sequence[str]) -> Iterator[Frame]:
    seats = range(state.rules.seats)
    insider, outsider = Narrator(marks, None), Narrator(marks, len(seats))  # who sits at no seat
    made: Decision | None = None
    public: Decision | None = None  # the latest that all saw; since then, only declined offers
    declined: dict[int, Decision] = {}
    # Each turn of this loop comes just before a move, and one more after the last.
    moves: Iterator[tuple[int, Move | None]] = chain(played.replay(state), [(0, None)])
    for seat, move in moves:
        declines = move is PASS and state.phase in ("again", "jump")
        if made is None or public is None:
            yield _frame(state, insider.opening_line(state), None, state.events[:], None)
        else:
            line = insider.line(made, state)
            lines: list[str | None] = [outsider.line(public, state)] * len(seats)
            lines[public.seat] = insider.line(public, state) if declined else line
            for viewer, own in declined.items():
                lines[viewer] = insider.line(own, state)
            if declines:
                lines = [told if viewer == seat else None for viewer, told in enumerate(lines)]
            yield _frame(
                state,
                line,
                None if lines.count(line) == len(seats) else lines,
                state.events[made.events_before :],
                made.move.get("index"),
            )
        if move is not None:
            forced = len(state.legal) == 1
            made = Decision(seat, move, state.phase, forced, state.draw, len(state.events))
            if declines:
                declined[seat] = made
            else:
                public, declined = made, {}


def _frame(
    state: Round,
    line: str,
    seat_lines: list[str | None] | None,
    events: list[Event],
    flipped: int | None,
) -> Frame:
    scene = scene_of(state, None)
    return Frame(
        line,
        seat_lines,
        events,
        flipped,
        scene.hands,
        scene.face_up,
        scene.face_down,
        scene.status,
        scene.draw_count,
        scene.pile,
        _need_text(scene.need),
        scene.direction,
        scene.descending,
        scene.phase,
        scene.seat,
    )
