"""Shows a stored game move by move."""

from collections.abc import Sequence

from rich.text import Text

from arena.palace.narration.endings import LAST_PROGRESS
from arena.palace.narration.steps import Step, ToldRound, last_progress, seen_by
from arena.palace.rules import Rules
from arena.palace.terminal.screen import CardScreen

NUMBER_WIDTH = 4
_INDENT = " " * (NUMBER_WIDTH + 2)


def show_rounds(
    rules: Rules, rounds: list[ToldRound], names: Sequence[str], viewer: int | None
) -> None:
    screen = CardScreen(rules, names)
    screen.say("All cards are shown.\n" if viewer is None else f"As {names[viewer]} saw it.\n")
    for number, told in enumerate(rounds, start=1):
        if rules.lose_at:
            screen.say(f"Round {number}", "bold")
        _show_round(screen, list(seen_by(told.steps, viewer)), names, stalled=told.stalled)
        if told.points:
            screen.say(f"{told.points}\n")


def _show_round(
    screen: CardScreen, steps: list[Step], names: Sequence[str], *, stalled: bool
) -> None:
    stalled_from = last_progress(steps) if stalled else None
    phase = "deal"
    for number, step in enumerate(steps):
        scene = step.scene
        screen.step(step, f"{number:>{NUMBER_WIDTH}}  ")
        if number == stalled_from:
            screen.say(f"{_INDENT}{LAST_PROGRESS}", "magenta")
        if step.mover is None or scene.phase == "over" or phase == "arrange" != scene.phase:
            screen.table(scene)
        elif phase != "arrange":
            rows = scene.hands[step.mover], scene.face_up[step.mover], scene.face_down[step.mover]
            held = Text(" | ").join(map(screen.cards, rows))
            labels = (f"{_INDENT}  {names[step.mover]}: ", "dim"), ("    pile: ", "dim")
            screen.say(Text.assemble(labels[0], held, labels[1], screen.pile(scene)))
        phase = scene.phase
