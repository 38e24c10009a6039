"""Draws cards, the table and stored rounds."""

from collections.abc import Sequence
from typing import TextIO

from rich.table import Table
from rich.text import Text

from arena.games.screen import Screen
from arena.games.words import team_name
from arena.palace.cards import rank_label
from arena.palace.narration.endings import LAST_PROGRESS
from arena.palace.narration.steps import Step, ToldRound, last_progress, seen_by
from arena.palace.narration.words import asked_text
from arena.palace.needs import needs_for
from arena.palace.rules import Rules
from arena.palace.view import HIDDEN, Scene
from arena.text import plural

PILE_SHOWN = 10  # cards from the top
BACKS_SHOWN = 6  # more hidden cards than this are given as a number
NUMBER_WIDTH = 4
_INDENT = " " * (NUMBER_WIDTH + 2)
_EVENT_STYLES = {"forfeit": "bold red", "out": "bold green", "burn": "red", "pickup": "yellow"}


class CardScreen(Screen):
    def __init__(self, rules: Rules, names: Sequence[str], file: TextIO | None = None) -> None:
        super().__init__(file)
        self._rules = rules
        self._names = names
        self._margin = " " if self.console.color_system and not self.console.no_color else ""

    def step(self, step: Step, prefix: str = "") -> None:
        actions = [event["action"] for event in step.events]
        style = next((style for action, style in _EVENT_STYLES.items() if action in actions), "")
        self.say(Text.assemble((prefix, "dim"), (step.line, style)))

    def cards(self, ranks: bytes) -> Text:
        if len(ranks) > BACKS_SHOWN and not any(ranks):
            return self._card(HIDDEN) + Text(f" x {len(ranks)}")
        return Text(" ").join(map(self._card, ranks)) if ranks else Text("-")

    def pile(self, scene: Scene) -> Text:
        if not scene.pile:
            return Text("empty")
        beneath = len(scene.pile) - PILE_SHOWN
        more = f"({beneath} more) " if beneath > 0 else ""
        return Text.assemble(more, self.cards(scene.pile[-PILE_SHOWN:]))

    def table(self, scene: Scene) -> None:
        seats = Table(box=None, header_style="dim", pad_edge=False)
        for heading in ("", "Hand", "Face up", "Face down"):
            seats.add_column(heading, overflow="fold")
        for seat, status in enumerate(scene.status):
            cells = self._rows(scene, seat) if status == "in" else [Text(status, "italic")]
            seats.add_row(self._seat_label(scene, seat), *cells)
        self.say()
        self.console.print(seats)
        self.say(Text.assemble("  Pile: ", self.pile(scene)))
        facts = [f"Draw pile: {plural(scene.draw_count, 'card')}."]
        if scene.direction < 0 and self._rules.seats > 2:
            facts.append("Turns go up this list.")
        if scene.descending:
            facts.append("Play is downwards.")
        if asked := asked_text(scene):
            facts.append(f"To play: {asked}.")
        self.say(f"  {' '.join(facts)}\n")

    def rounds(self, rounds: list[ToldRound], viewer: int | None) -> None:
        whose = "All cards are shown" if viewer is None else f"As {self._names[viewer]} saw it"
        self.say(f"{whose}.\n")
        for number, told in enumerate(rounds, start=1):
            if self._rules.lose_at:
                self.say(f"Round {number}", "bold")
            self._round(list(seen_by(told.steps, viewer)), stalled=told.stalled)
            if told.points:
                self.say(f"{told.points}\n")

    def _round(self, steps: list[Step], *, stalled: bool) -> None:
        stalled_from = last_progress(steps) if stalled else None
        phase = "deal"
        for number, step in enumerate(steps):
            scene, mover = step.scene, step.mover
            self.step(step, f"{number:>{NUMBER_WIDTH}}  ")
            if number == stalled_from:
                self.say(f"{_INDENT}{LAST_PROGRESS}", "magenta")
            if mover is None or scene.phase == "over" or phase == "arrange" != scene.phase:
                self.table(scene)
            elif phase != "arrange":
                held = Text(" | ").join(self._rows(scene, mover))
                labels = (f"{_INDENT}  {self._names[mover]}: ", "dim"), ("    pile: ", "dim")
                self.say(Text.assemble(labels[0], held, labels[1], self.pile(scene)))
            phase = scene.phase

    def _rows(self, scene: Scene, seat: int) -> list[Text]:
        return [self.cards(row[seat]) for row in (scene.hands, scene.face_up, scene.face_down)]

    def _seat_label(self, scene: Scene, seat: int) -> Text:
        team = f", {team_name(seat % self._rules.sides)}" if self._rules.teams else ""
        label = f"{self._names[seat]}{team}"
        return Text(f"> {label}", "bold") if seat == scene.seat else Text(f"  {label}")

    def _card(self, rank: int) -> Text:
        if rank == HIDDEN:
            label, style = "?", "bright_white on blue"
        else:
            special = needs_for(self._rules).power[rank]
            label, style = rank_label(rank), f"black on bright_{'yellow' if special else 'white'}"
        return Text.assemble((f"{self._margin}{label}{self._margin}", style))
