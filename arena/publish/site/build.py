"""From a results folder to a site."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from arena.errors import UsageError
from arena.publish.site.bots import KEY_FILE, PublicBots, pseudonyms_for
from arena.publish.site.folder import replacing_site
from arena.publish.site.pages import assets, render_pages
from arena.publish.site.picks import pick_replays
from arena.publish.site.scripts import match_scripts, replay_scripts
from arena.publish.site.stats import SiteStats
from arena.publish.tables import render
from arena.standings import Standings
from arena.store import Results


class Options(NamedTuple):
    title: str
    replays: int | None = None  # None leaves it to the length of the games
    reveal_seed: bool = False
    anonymous: bool = False


class Published(NamedTuple):
    standings: Standings
    replays: int
    size: int  # bytes
    key: Path | None  # to the pseudonyms


def publish_site(results: Results, folder: Path, options: Options) -> Published:
    if results.folder.resolve().is_relative_to(folder.resolve()):
        raise UsageError(
            f"{folder} holds the results, and with them the seed and the bots' logs. "
            "Publish into a folder of its own."
        )
    with replacing_site(folder) as draft:
        names = (entrant.name for entrant in results.entrants)
        public_bots = PublicBots(
            results, pseudonyms_for(names, results.folder) if options.anonymous else None
        )
        stats = SiteStats(results, public_bots, least_summaries=options.replays or 0)
        picks = pick_replays(stats, options.replays)
        pages = render_pages(
            results,
            public_bots,
            stats,
            picks,
            title=options.title,
            seed=results.config.seed if options.reveal_seed else None,
            anonymous=options.anonymous,
        )
        for path, text in chain(
            [(".nojekyll", "")],  # or GitHub Pages would run the site through Jekyll
            assets(),
            _downloads(public_bots.standings),
            replay_scripts(results, picks),
            match_scripts(public_bots, stats, picks),
            pages,
        ):
            draft.write(path, text)
    key = results.folder / KEY_FILE if options.anonymous else None
    return Published(public_bots.standings, len(picks.games), draft.size, key)


def _downloads(standings: Standings) -> Iterator[tuple[str, str]]:
    yield "leaderboard.csv", render(standings, "csv")
    yield "leaderboard.md", render(standings, "markdown")
    yield "leaderboard.json", render(standings, "json")
    yield "head-to-head.csv", render(standings, "csv", head_to_head=True)
