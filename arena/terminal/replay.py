"""Shows a stored game move by move."""

from rich.text import Text

from arena.narration import Step, round_steps, seat_names, seen_by
from arena.palace.rules import Rules, describe_rules
from arena.records import replay
from arena.store import StoredGame
from arena.terminal.screen import Screen
from arena.text import printable

NUMBER_WIDTH = 4
_INDENT = " " * (NUMBER_WIDTH + 2)


def show_game(rules: Rules, game: StoredGame, viewer: int | None) -> None:
    names = seat_names(game.bots)
    rounds = [  # in full first, so that nothing is shown of a damaged game
        (list(seen_by(round_steps(state, moves, names), viewer)), record.places, board.scores)
        for record, state, board, moves in replay(rules, game.record, game.id)
    ]
    screen = Screen(rules, names)
    screen.say(f"Game {game.id}", "bold")
    screen.say(f"Rules: {describe_rules(rules)}")
    screen.say(f"Seats: {', '.join(f'{s} {printable(bot)}' for s, bot in enumerate(game.bots))}")
    screen.say("All cards are shown.\n" if viewer is None else f"As {names[viewer]} saw it.\n")
    for number, (steps, places, scores) in enumerate(rounds, start=1):
        if rules.lose_at:
            screen.say(f"Round {number}", "bold")
        _show_round(screen, steps, names)
        screen.round_result(places, scores)
    for fault in game.faults:
        reason = printable(f"{fault.detail} ({fault.kind})")
        screen.say(f"Fault: {names[fault.seat]} {reason}.", "red")
    screen.game_result(game.places)


def _show_round(screen: Screen, steps: list[Step], names: list[str]) -> None:
    phase = "deal"
    for number, step in enumerate(steps):
        scene = step.scene
        screen.step(step, f"{number:>{NUMBER_WIDTH}}  ")
        if step.mover is None or scene.phase == "over" or phase == "arrange" != scene.phase:
            screen.table(scene)
        elif phase != "arrange":
            rows = scene.hands[step.mover], scene.face_up[step.mover], scene.face_down[step.mover]
            held = Text(" | ").join(map(screen.cards, rows))
            labels = (f"{_INDENT}  {names[step.mover]}: ", "dim"), ("    pile: ", "dim")
            screen.say(Text.assemble(labels[0], held, labels[1], screen.pile(scene)))
        phase = scene.phase
