"""Shows a stored game move by move."""

from rich.text import Text

from arena.narration import (
    LAST_PROGRESS,
    Step,
    last_progress,
    result_text,
    seat_names,
    seen_by,
    told_rounds,
)
from arena.palace.rules import Rules, describe_rules
from arena.store import StoredGame
from arena.terminal.screen import Screen
from arena.text import printable

NUMBER_WIDTH = 4
_INDENT = " " * (NUMBER_WIDTH + 2)


def show_game(rules: Rules, game: StoredGame, viewer: int | None) -> None:
    names = seat_names(game.bots)
    rounds = told_rounds(rules, game.record, game.id, names)
    screen = Screen(rules, names)
    screen.say(f"Game {game.id}", "bold")
    screen.say(f"Rules: {describe_rules(rules)}")
    screen.say(f"Seats: {', '.join(f'{s} {printable(bot)}' for s, bot in enumerate(game.bots))}")
    screen.say("All cards are shown.\n" if viewer is None else f"As {names[viewer]} saw it.\n")
    for number, told in enumerate(rounds, start=1):
        if rules.lose_at:
            screen.say(f"Round {number}", "bold")
        _show_round(screen, list(seen_by(told.steps, viewer)), names, stalled=told.stalled)
        if told.points:
            screen.say(f"{told.points}\n")
    screen.say(result_text(rules, names, game.places), "bold")


def _show_round(screen: Screen, steps: list[Step], names: list[str], *, stalled: bool) -> None:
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
