"""`arena exclude`"""

from pathlib import Path

import click

from arena.cli import options
from arena.cli.output import reporting, show_as
from arena.errors import UsageError
from arena.tables import table


@click.command("exclude")
@click.argument("bot", required=False)
@options.option("--reason", "TEXT", "Why. The bot's author sees it; the site does not.")
@click.option("--disqualify", is_flag=True, help="Mark it as disqualified, not merely excluded.")
@click.option("--undo", is_flag=True, help="Let the bot back in, with the games that it had.")
@options.option("--stage", "NAME", "Only in this stage, such as league or grade.", "all")
@options.results_option
@options.game_file_option
@options.format_option
def command(
    bot: str | None,
    reason: str | None,
    disqualify: bool,
    undo: bool,
    stage: str | None,
    results: Path,
    rules: str | None,
    format: str,
) -> None:
    """Take the bot named BOT out of the league and the grades. Without BOT, list the rulings.

    Its games stop counting, and it plays no more, whatever version it hands in. Every ruling is
    recorded, and no game is deleted.
    """
    from arena.settings import named_game_file
    from arena.store import open_results
    from arena.store.model import DISQUALIFIED, EXCLUDED, REINSTATED
    from arena.workflows.exclude import rule_on

    if undo and disqualify:
        raise UsageError("--undo lifts either kind of ruling. Leave out --disqualify.")
    if bot is not None:
        action = REINSTATED if undo else DISQUALIFIED if disqualify else EXCLUDED
        game_file = named_game_file(rules)
        with reporting() as reporter:
            rulings = [rule_on(results, bot, action, reason, stage, reporter, game_file)]
    elif reason is not None or disqualify or undo:
        raise UsageError('Name the bot, as in: arena exclude greedy --reason "copied"')
    else:
        with open_results(results, stage) as stored:
            wanted = stored.stage.name
            rulings = [r for r in stored.rulings if stage is None or r.stage in (None, wanted)]
    rows = [(r.made, r.name, r.action, r.stage or "all", r.reason) for r in rulings]
    text = table(("Time", "Bot", "Ruling", "Stage", "Reason"), rows)
    document = {"rulings": [ruling._asdict() for ruling in rulings]}
    show_as(format, document, text if rulings else "There are no rulings.")
