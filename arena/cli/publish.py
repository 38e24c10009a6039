"""`arena publish`"""

from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.cli.output import say, show, warn
from arena.text import plural


@click.command("publish")
@click.argument("site", metavar="SITE_DIR", type=options.PATH)
@options.results_option
@options.game_file_option
@options.option("--title", "TEXT", "The heading.", "the game's name, as in Palace tournament")
@options.option(
    "--replays",
    "N",
    "Publish at most this many games' moves.",
    "about 2000; fewer if they are long",
    type=click.IntRange(0, 1_000_000),
)
@click.option("--reveal-seed", is_flag=True, help="Show the seed, once the event is over.")
@click.option("--anonymous", is_flag=True, help="Use pseudonyms. The key stays with the results.")
@click.option("--real-names", is_flag=True, help="Name students, or bots that have had pseudonyms.")
def command(site: Path, results: Path, rules: str | None, title: str | None, **flags: Any) -> None:
    """Write the results, finished or not, as a static web site in SITE_DIR.

    SITE_DIR must be new, empty, or a site that arena wrote. Files that you added to it are kept.
    A class, from an import or a roster, goes by pseudonyms unless you give --real-names.
    """
    from arena.publish.site import Options, publish_site
    from arena.publish.site.bots import KEY_FILE
    from arena.settings import named_game_file
    from arena.store import GRADE, open_results
    from arena.store.seeds import GUESSABLE_BELOW

    with open_results(results, None, named_game_file(rules)) as stored:
        asked = Options((title or "").strip() or f"{stored.config.rules.title} tournament", **flags)
        published = publish_site(stored, site, asked)
        guessable = len(stored.config.seed) < GUESSABLE_BELOW
        graded = any(stage.kind == GRADE for stage in stored.stages)
    size = sum((site / path).stat().st_size for path in published.digests)
    key = results / KEY_FILE if published.anonymous else None
    contents = (
        f"{plural(published.bots, 'bot')}, {plural(published.games, 'game')}, "
        f"{plural(len(published.replays), 'replay')}, {size / 1e6:.1f} MB"
    )
    show(f"Published {site / 'index.html'} ({contents})")
    if published.partial:
        say(f"It is marked as partial: {published.planned_games:,} games are planned.")
    if published.losses_left_out and asked.replays != 0:
        bots = plural(published.losses_left_out, "bot")
        say(f"There was no room for a loss to the worst opponent of {bots}: raise --replays.")
    if key and not asked.anonymous:
        say("These are students' bots, so they go by pseudonyms. --real-names shows their names.")
    if key:
        say(f"The key to the pseudonyms is {key}. Keep it private.")
    if asked.reveal_seed:
        games = "the games still to be played" if published.partial else "any game added later"
        secrets = "deals" if stored.config.rules.generic else "cards"
        warn(f"whoever reads the seed can work out the {secrets} of {games} in {results}.")
    elif guessable:
        warn("the seed is short enough to be guessed from the commitment that the site shows.")
    if asked.reveal_seed and graded:
        warn("the seed also gives away the deals of grading, which late hand-ins will meet.")
    if asked.reveal_seed and key:
        warn("with the seed, whoever has the submissions can work out the pseudonyms.")
