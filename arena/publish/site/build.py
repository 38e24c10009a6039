"""From a results folder to a site."""

from collections.abc import Iterable
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena.cache import key_of
from arena.errors import UsageError
from arena.limits import Limits
from arena.publish.data_tables import as_json, head_to_head_csv
from arena.publish.site import again, figures
from arena.publish.site.bots import Bot, PublicBots, pseudonyms_for
from arena.publish.site.earlier import (
    NAMES_FILE,
    Names,
    choose_names,
    earlier_replays,
    remember_replays,
)
from arena.publish.site.folder import Draft, Files, replacing_site
from arena.publish.site.games import GameTable, TallyLog
from arena.publish.site.history import podium, timelines
from arena.publish.site.pages import assets, environment
from arena.publish.site.picks import pick_replays
from arena.publish.site.scripts import match_scripts, replay_scripts
from arena.publish.site.stats import SiteStats
from arena.publish.tables import render
from arena.settings import as_flags
from arena.store import Results
from arena.store.memory import Memory, remembering
from arena.store.schema import TABLES
from arena.text import printable
from arena.version import VERSION


class Options(NamedTuple):
    title: str
    replays: int | None = None  # None leaves it to the length of the games
    reveal_seed: bool = False
    anonymous: bool = False
    real_names: bool = False  # even of students, and even though there are pseudonyms
    served: bool = False  # by `arena serve`, whose league is still being played
    key_in: Path | None = None  # the folder of the pseudonyms' key, if not the results


class Published(NamedTuple):
    digests: dict[str, str]  # of the site's files, by path
    replays: list[str]  # their ids
    bots: int
    games: int
    planned_games: int
    partial: bool
    losses_left_out: int
    anonymous: bool


class Site:
    """`earlier` are the ids of the replays that links may lead to."""

    def __init__(
        self, results: Results, options: Options, earlier: Iterable[str], memory: Memory
    ) -> None:
        self._results, self._options = results, options
        pseudonyms, log = _pseudonyms(results, options), TallyLog()
        bots = PublicBots(results, pseudonyms, log.copying(results.tallies()), options.served)
        table = GameTable(log, list(bots.by_stored_name), results.config.rules.sides)
        del log  # as large as the table
        stats = SiteStats(results, table, len(bots.playing), memory)
        self.picks = pick_replays(bots, stats, options.replays, earlier)
        self.bots, self._table, self._stats = bots, table, stats
        # It goes into URLs, so that a browser does not mix a new page with data that it has cached.
        content = [VERSION, bots.standings.games, *self.picks.games, *(b.slug for b in bots.bots)]
        self._stamp = sha256(repr([content, bots.standings.bots]).encode()).hexdigest()[:8]

    def files(self) -> Files:
        """Each is made when it is asked for, which needs the results to be open still."""
        standings = self.bots.standings
        return {
            ".nojekyll": str,  # an empty file, or GitHub Pages would run the site through Jekyll
            **{path: partial(str, text) for path, text in assets()},
            "leaderboard.csv": partial(render, standings, "csv"),
            "leaderboard.md": partial(render, standings, "markdown"),
            "leaderboard.json": partial(as_json, standings, None, False, self.bots.provisional),
            "head-to-head.csv": partial(head_to_head_csv, standings),
            **replay_scripts(self._results, self.bots, self.picks),
            **match_scripts(self.bots, self._table, self.picks, self._stamp),
            **self._pages(),
        }

    def _pages(self) -> Files:
        """Templates never get the store, nor the seed unless it is to be revealed."""
        results, public_bots, config = self._results, self.bots, self._results.config
        seed = config.seed if self._options.reveal_seed else None
        preset, changes = config.rules.as_typed()
        variant = f"{preset}{', with changes' if changes else ''}"
        templates = environment()
        templates.filters["ranked"] = lambda rank: public_bots.playing[rank - 1]
        templates.globals.update(
            title=printable(self._options.title),
            anonymous=public_bots.anonymous,
            seed=seed and printable(seed),
            public_bots=public_bots,
            standings=public_bots.standings,
            stats=self._stats,
            picks=self.picks,
            rules=config.rules,
            rules_name=config.rules.title if config.rules.generic else variant,
            rule_flags=as_flags(config.rules, Limits(), "auto") if config.rules.generic else [],
            presenter=config.rules.presenter(),
            limits=config.limits,
            sandboxed=config.sandbox != "off",
            sandboxes=results.sandboxes,
            commitment=config.commitment,
            runs=results.runs,
            commands=again.commands(results, public_bots, self._table, seed),
            timelines=timelines(results, public_bots),
            podium=podium(results, public_bots),
            cache_key=self._stamp,
            served=self._options.served,
        )

        def page(template: str, root: str = "", bot: Bot | None = None) -> str:
            badge = bot and figures.badge_text(bot, len(public_bots.playing))
            return templates.get_template(template).render(root=root, bot=bot, badge=badge)

        files: Files = {}
        for bot in public_bots.bots:
            files[f"badges/{bot.slug}.svg"] = partial(page, "badge.svg", "../", bot)
            files[f"bot/{bot.slug}.html"] = partial(page, "bot.html", "../", bot)
        # The front page comes last, so that it never links to what is not there yet.
        for name in ("about", "replay", "match", "head-to-head", "index"):
            files[f"{name}.html"] = partial(page, f"{name}.html")
        return files


def publish_site(results: Results, folder: Path, options: Options) -> Published:
    results.require_league()
    if results.folder.resolve().is_relative_to(folder.resolve()):
        raise UsageError(
            f"{folder} holds the results, and with them the seed and the bots' logs. "
            "Publish into a folder of its own."
        )
    results.config.rules.require_code()  # even if no replay is made
    with (
        replacing_site(folder) as draft,
        remembering(results, f"site {folder.resolve()}") as memory,
    ):
        names = choose_names(Names(options.anonymous, options.real_names), results, folder)
        options = options._replace(anonymous=names.anonymous)
        draft.write(NAMES_FILE, msgspec.json.encode(names).decode())
        earlier = earlier_replays(results, draft.earlier, options.replays)
        # All that a site is made from, but for the earlier replays.
        stored = list(map(results.checksums, TABLES))
        sources = key_of(stored, options, names, _pseudonyms(results, options))
        last: Published | None = memory.earlier.get((sources, frozenset(earlier)))
        if last and draft.keep(last.digests):
            published = last
        else:
            published = _write(Site(results, options, earlier, memory), draft, memory)
            memory.used[sources, frozenset(published.replays)] = published
    remember_replays(results, options.replays, published.replays)
    return published


def _write(site: Site, draft: Draft, memory: Memory) -> Published:
    """Replays are most of the work, so one is made only if the folder does not have it."""
    files, replays = site.files(), site.picks.games.values()

    def write(path: str) -> str:
        return draft.write(path, files[path]())

    for replay in replays:
        key = replay.path, *((bot.slug, bot.name) for bot in replay.bots)
        digest = memory.get(key, partial(write, replay.path))
        if replay.path not in draft.digests:
            draft.keep({replay.path: digest})
    for path in files:
        if path not in draft.digests:
            write(path)
    standings = site.bots.standings
    return Published(
        draft.digests,
        [replay.id for replay in replays],
        len(standings.bots),
        standings.games,
        standings.planned_games,
        standings.partial,
        site.picks.losses_left_out,
        site.bots.anonymous,
    )


def _pseudonyms(results: Results, options: Options) -> dict[str, str] | None:
    names = (entrant.name for entrant in results.entrants)
    return pseudonyms_for(names, options.key_in or results.folder) if options.anonymous else None
