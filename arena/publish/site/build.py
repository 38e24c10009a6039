"""From a results folder to a site."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena.errors import UsageError
from arena.publish.data_tables import as_json, head_to_head_csv
from arena.publish.site.bots import KEY_FILE, PublicBots, pseudonyms_for
from arena.publish.site.earlier import (
    NAMES_FILE,
    Names,
    choose_names,
    earlier_replays,
    remember_replays,
)
from arena.publish.site.folder import Files, replacing_site
from arena.publish.site.games import GameTable, TallyLog
from arena.publish.site.memory import SiteMemory
from arena.publish.site.pages import assets, cache_key, pages
from arena.publish.site.picks import Picks, pick_replays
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
    real_names: bool = False  # even of students, and even though there are pseudonyms
    served: bool = False  # by `arena serve`, whose league is still being played
    key_in: Path | None = None  # the folder of the pseudonyms' key, if not the results


class Site(NamedTuple):
    standings: Standings
    bots: PublicBots
    picks: Picks
    files: Files  # each is made when it is asked for, which needs the results to be open still


class Published(NamedTuple):
    standings: Standings
    picks: Picks
    size: int  # bytes
    key: Path | None  # to the pseudonyms


def build_site(
    results: Results,
    options: Options,
    earlier: Iterable[str] = (),
    memory: SiteMemory | None = None,
) -> Site:
    """Writes no page. `earlier` are the ids of the replays that links may lead to."""
    names = (entrant.name for entrant in results.entrants)
    key_folder = options.key_in or results.folder
    pseudonyms = pseudonyms_for(names, key_folder) if options.anonymous else None
    log, memory = TallyLog(), memory or SiteMemory()
    public_bots = PublicBots(results, pseudonyms, log.copying(results.tallies()), options.served)
    table = GameTable(log, list(public_bots.by_stored_name), results.config.rules.sides)
    del log  # as large as the table
    stats = SiteStats(results, table, len(public_bots.playing), memory)
    picks = pick_replays(results, public_bots, table, stats, options.replays, earlier, memory)
    standings, stamp = public_bots.standings, cache_key(public_bots, picks)
    seed = results.config.seed if options.reveal_seed else None
    files: Files = {
        ".nojekyll": str,  # an empty file, or GitHub Pages would run the site through Jekyll
        **{path: partial(str, text) for path, text in assets()},
        "leaderboard.csv": partial(render, standings, "csv"),
        "leaderboard.md": partial(render, standings, "markdown"),
        "leaderboard.json": partial(as_json, standings, None, False, public_bots.provisional),
        "head-to-head.csv": partial(head_to_head_csv, standings),
        **replay_scripts(results, public_bots, picks),
        **match_scripts(public_bots, table, picks, stamp),
        **pages(
            results, public_bots, table, stats, picks, options.title, seed, stamp, options.served
        ),
    }
    return Site(standings, public_bots, picks, files)


def publish_site(results: Results, folder: Path, options: Options) -> Published:
    results.require_league()
    if results.folder.resolve().is_relative_to(folder.resolve()):
        raise UsageError(
            f"{folder} holds the results, and with them the seed and the bots' logs. "
            "Publish into a folder of its own."
        )
    with replacing_site(folder) as draft:
        names = choose_names(Names(options.anonymous, options.real_names), results, folder)
        options = options._replace(anonymous=names.anonymous)
        draft.write(NAMES_FILE, msgspec.json.encode(names).decode())
        earlier = earlier_replays(results, draft.earlier, options.replays)
        site = build_site(results, options, earlier)
        for path, make in site.files.items():
            draft.write(path, make())
    remember_replays(results, options.replays, (game.id for game in site.picks.games.values()))
    key = results.folder / KEY_FILE if options.anonymous else None
    return Published(site.standings, site.picks, draft.size, key)
