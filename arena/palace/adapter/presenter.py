"""Palace for people. The words are in `narration`, and the drawing in `terminal` and `site`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from arena.games.presenter import Offer, Presenter, Sheet
from arena.games.replay import RoundReplay
from arena.games.state import Player
from arena.palace.adapter.state import PalaceState, plain_moves
from arena.palace.cards import JOKER, LOWEST, rank_label
from arena.palace.deal import deal_out
from arena.palace.moves import MAX_ALIKE, Move
from arena.palace.narration.endings import LAST_PROGRESS, points_text
from arena.palace.narration.sheet import rule_sheet, special_ranks
from arena.palace.narration.steps import (
    Step,
    ToldRound,
    last_progress,
    seen_by,
    steps_so_far,
    told_rounds,
)
from arena.palace.narration.words import asked_text, cards_text, why_asked
from arena.palace.needs import needs_for
from arena.palace.rules import Rules
from arena.palace.view import HIDDEN, Scene, scene_of
from arena.records import Fault, GameRecord
from arena.text import plural, printable


class PalacePresenter(Presenter[PalaceState]):
    template = "palace.html"
    # The table is as it was before the move. Cards are ranks with spaces between them.
    columns = (
        "phase", "choices", "chosen", "action", "rank", "count", "arranged",
        "hand", "hand_count", "face_up", "face_down_count",
        "pile_top", "pile_count", "need_min", "need_max", "need_count", "draw_count",
    )  # fmt: skip

    def __init__(self, rules: Rules) -> None:
        self.rules, powers = rules, needs_for(rules).power
        # For the template: each rank's label and power, and what the special ones do.
        self.faces = {rank: (rank_label(rank), powers[rank]) for rank in range(LOWEST, JOKER + 1)}
        self.special_ranks = special_ranks(rules)

    def sheet(self) -> Sheet:
        return rule_sheet(self.rules)

    def move_text(self, move: Any) -> str:
        match move:
            case {"action": "play", "rank": int(rank), "count": int(count)} if count <= MAX_ALIKE:
                return f"play {cards_text([rank] * count)}"
            case {"action": "arrange", "face_up": [int(), int(), int()] as cards}:
                return f"arrange {cards_text(cards)}"
            case {"action": "flip", "index": index}:
                return printable(f"flip index {index}")
        return printable(str(move.get("action")))

    def decision(self, state: PalaceState) -> tuple[str, list[str]]:
        scene, me = scene_of(state.round), state.seat
        lines = [f"You: {_holding(scene, me, cards_text(scene.hands[me]) or 'nothing')}"]
        for step in range(1, self.rules.seats):
            seat = (me + step * scene.direction) % self.rules.seats
            if scene.status[seat] == "in":
                who = "Next player" if len(lines) == 1 else "Then"
                partner = " (your partner)" if step == self.rules.sides else ""
                held = plural(len(scene.hands[seat]), "card")
                lines.append(f"{who}{partner}: {_holding(scene, seat, held)}")
        if scene.phase != "arrange":
            pile = f"{cards_text(scene.pile)} (top card last)" if scene.pile else "empty"
            asked = f"Needed: {asked_text(scene)}. {plural(scene.draw_count, 'card')} to draw."
            lines.append(f"Pile: {pile}. {asked}")
        return "\n".join(lines), list(map(self.move_text, state.legal))

    def person(
        self, names: Sequence[str], read_line: Callable[[], str], faults: Callable[[], list[Fault]]
    ) -> Player:
        from arena.palace.terminal.person import Person  # which brings in rich

        return Person(self.rules, names, read_line, faults)

    def show(
        self, game: GameRecord, game_id: str, names: Sequence[str], viewer: int | None
    ) -> None:
        from arena.palace.terminal.screen import CardScreen

        CardScreen(self.rules, names).rounds(told_rounds(self.rules, game, game_id, names), viewer)

    def steps(
        self, game: GameRecord, game_id: str, names: Sequence[str], viewer: int | None
    ) -> list[dict[str, Any]]:
        return [
            {
                "places": told.places,
                "stalled": told.stalled,
                "scores": told.scores,
                "steps": list(map(_step, seen_by(told.steps, viewer))),
            }
            for told in told_rounds(self.rules, game, game_id, names)
        ]

    def frames(self, game: GameRecord, game_id: str, names: Sequence[str]) -> list[dict[str, Any]]:
        """As site/frames.js reads them. The viewer knows no rule, so the words are made here."""
        return list(map(_round, told_rounds(self.rules, game, game_id, names)))

    def follow(
        self, state: PalaceState, seat: int, names: Sequence[str], faults: Callable[[], list[Fault]]
    ) -> Callable[[], dict[str, Any]]:
        dealt, before = state.round.copy(), state.board.copy()

        def so_far() -> dict[str, Any]:
            steps = list(seen_by(steps_so_far(dealt, state.moves, names, faults()), seat))
            round = state.round
            points = "" if round.choices else points_text(round, before, names)
            return _round(ToldRound(steps, round.stalled, round.places, state.board.scores, points))

        return so_far

    def offer(self, state: PalaceState) -> Offer:
        scene, choices = scene_of(state.round), list(map(self._choice, state.legal))
        if scene.phase == "arrange":
            return Offer("Choose three cards to lie face up. You play them near the end.", choices)
        if state.legal[0].action == "flip":
            return Offer("Turn over a card. If it does not fit, you pick up the pile.", choices)
        needed = f". You may play {asked_text(scene)}" if scene.phase == "play" else ""
        return Offer(f"{why_asked(scene)}{needed}.", choices)

    def _choice(self, move: Move) -> tuple[str, str]:
        match move.action:
            case "arrange":
                return cards_text(move["face_up"]), ""
            case "flip":
                return f"Card {move['index'] + 1}", ""
            case "pickup":
                return "Pick up the pile", ""
            case "pass":
                return "Pass", ""
        return f"Play {cards_text([move.rank] * move.count)}", self.special_ranks.get(move.rank, "")

    def deal(self, state: PalaceState) -> dict[str, Any]:
        deal = deal_out(self.rules, state.deck, state.round.first)
        return {
            "hands": [list(cards) for cards in deal.hands],
            "face_up": [list(cards) for cards in deal.face_up],
            "face_down": [list(cards) for cards in deal.face_down],
            "draw": list(deal.draw),
            "first": deal.first,
        }

    def own_moves(self, moves: RoundReplay) -> list[list[Any]]:
        return plain_moves(moves)

    def moves(self, moves: RoundReplay) -> list[Any]:
        return list(moves)

    def row(self, state: PalaceState, move: Move, index: int) -> tuple[object, ...]:
        round, seat = state.round, state.seat
        hand, pile, need = round.hand(seat), round.pile, round.need
        return (
            round.phase, round.choices, index,
            move.action, move.rank, move.count, _ranks(move.get("face_up", ())),
            _ranks(hand), len(hand), _ranks(round.face_up[seat]), len(round.face_down[seat]),
            pile[-1] if pile else 0, len(pile), need.min, need.max, need.count, len(round.draw),
        )  # fmt: skip


def _holding(scene: Scene, seat: int, hand: str) -> str:
    face_up = cards_text(scene.face_up[seat]) or "nothing"
    return f"{hand} in hand, {face_up} face up, {len(scene.face_down[seat])} face down."


def _ranks(cards: Iterable[int]) -> str:
    return " ".join(map(str, cards))


def _round(told: ToldRound) -> dict[str, Any]:
    return {
        "frames": list(map(_frame, told.steps)),
        "places": told.places or None,
        "scores": told.scores,
        "points": told.points,
        "stall": (last_progress(told.steps), LAST_PROGRESS) if told.stalled else None,
    }


def _frame(step: Step) -> tuple[object, ...]:
    """Read by position, as is a turn."""
    scene, public = step.scene, step.public_scene
    cards = scene.hands, scene.face_up, scene.face_down, scene.draw_count, scene.pile
    turns = _turn(scene), public and _turn(public)
    return step.line, step.seat_lines, step.events, step.flipped, scene.status, *cards, *turns


def _turn(scene: Scene) -> tuple[object, ...]:
    return scene.seat, scene.phase, asked_text(scene), scene.direction, scene.descending


def _step(step: Step) -> dict[str, object]:
    scene = step.scene
    rows = {"hands": scene.hands, "face_up": scene.face_up, "face_down": scene.face_down}
    return {
        "seat": step.mover,
        "text": step.line,
        "events": step.events,
        **{
            name: [[None if card == HIDDEN else card for card in row] for row in by_seat]
            for name, by_seat in rows.items()
        },
        "pile": list(scene.pile),
        "need": scene.need.shown,
        "draw_count": scene.draw_count,
    }
