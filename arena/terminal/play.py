"""One game between a person and bots."""

from collections.abc import Sequence
from hashlib import sha256

from arena.builds import Program
from arena.narration import seat_names
from arena.palace.rules import describe_rules
from arena.referee.faults import classify
from arena.referee.game import Player, play_game
from arena.referee.table import Conditions, Table
from arena.terminal.person import Commentary, Keyboard, Person, ReportingPlayer
from arena.terminal.screen import Screen


def play_against(
    bots: Sequence[tuple[str, Program]], conditions: Conditions, seat: int, seed: str
) -> None:
    """`bots` has a name and program for each seat but the person's."""
    rules = conditions.rules
    seated = [name for name, _ in bots]
    names = seat_names([*seated[:seat], "You", *seated[seat:]])
    screen = Screen(rules, names)
    screen.say(f"Palace: {describe_rules(rules)}", "bold")
    screen.say("Type help for the moves, rules for the rules, or quit.\n")
    # Hashed apart from a tournament's deals, so that no seed shows any of those.
    key = sha256(f"play:{seed}".encode()).digest()

    with Table([program for _, program in bots], conditions) as table:
        opponents = [own[0] for own in table.bot_players]
        for bot in opponents:
            bot.get_ready()
        commentary = Commentary(screen, names, seat)
        person = Person(screen, Keyboard(table.monitor.look_at_others), commentary)
        players: list[Player] = [*opponents[:seat], person, *opponents[seat:]]
        try:
            _, places = play_game(rules, key, [ReportingPlayer(p, commentary) for p in players])
        except (EOFError, KeyboardInterrupt) as leaving:
            screen.say("\nYou left the table.")
            if isinstance(leaving, EOFError):
                return
            raise
        for bot in opponents:
            if bot.forfeit:
                kind, detail = classify(bot.forfeit)
                fault = f"{names[bot.seat]} {detail} ({kind})"
                screen.say(f"Fault: {fault}. `arena check` explains more.", "red")
    screen.game_result(places)
