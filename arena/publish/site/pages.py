"""The pages, badges and assets, from their templates."""

from collections.abc import Iterator
from functools import cache, partial
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from arena.catalogue import PAGE_FOLDERS
from arena.games.words import ordinal
from arena.publish.site import again, figures
from arena.publish.site.bots import Bot, PublicBots
from arena.publish.site.folder import Files
from arena.publish.site.games import GameTable
from arena.publish.site.history import podium, timelines
from arena.publish.site.picks import Picks
from arena.publish.site.stats import SiteStats
from arena.publish.text_tables import rate_text
from arena.store import Results
from arena.text import plural, printable
from arena.version import VERSION

# Beyond these the pages grow too heavy. A bot's page then loads its other opponents on demand.
HEAT_MAP_BOTS = 100
LISTED_OPPONENTS = 100
_HERE = Path(__file__).parent


@cache
def asset_files() -> dict[str, Path]:
    """The site's own and the games', by name."""
    paths = (path for folder in (_HERE / "assets", *PAGE_FOLDERS) for path in folder.iterdir())
    return {path.name: path for path in sorted(paths) if path.suffix in (".css", ".js", ".svg")}


def assets() -> Iterator[tuple[str, str]]:
    return ((f"assets/{name}", path.read_text("utf-8")) for name, path in asset_files().items())


@cache
def served_url(name: str, folder: Path | None = None) -> str:
    """Where `arena serve` has an asset. It changes with the file, so a browser may keep it."""
    path = folder / name if folder else asset_files()[name]
    return f"/static/{name}?{sha256(path.read_bytes()).hexdigest()[:8]}"


def pages(
    results: Results,
    public_bots: PublicBots,
    table: GameTable,
    stats: SiteStats,
    picks: Picks,
    title: str,
    seed: str | None,
    stamp: str,
    served: bool,
) -> Files:
    """Templates never get the store, nor the seed unless it is to be revealed."""
    config, standings = results.config, public_bots.standings
    preset, changes = config.rules.as_typed()
    templates = environment()
    templates.filters["ranked"] = lambda rank: public_bots.playing[rank - 1]
    templates.globals.update(
        title=printable(title),
        anonymous=public_bots.anonymous,
        seed=seed and printable(seed),
        public_bots=public_bots,
        standings=standings,
        stats=stats,
        picks=picks,
        rules=config.rules,
        rules_name=f"{preset}{', with changes' if changes else ''}",
        presenter=config.rules.presenter(),
        limits=config.limits,
        sandboxed=config.sandbox != "off",
        sandboxes=results.sandboxes,
        commitment=config.commitment,
        runs=results.runs,
        commands=again.commands(results, public_bots, table, seed),
        timelines=timelines(results, public_bots),
        podium=podium(results, public_bots),
        cache_key=stamp,
        served=served,
    )

    def render(template: str, root: str = "", bot: Bot | None = None) -> str:
        badge = bot and figures.badge_text(bot, len(public_bots.playing))
        return templates.get_template(template).render(root=root, bot=bot, badge=badge)

    files: Files = {}
    for bot in public_bots.bots:
        files[f"badges/{bot.slug}.svg"] = partial(render, "badge.svg", "../", bot)
        files[f"bot/{bot.slug}.html"] = partial(render, "bot.html", "../", bot)
    # The front page comes last, so that it never links to what is not there yet.
    for name in ("about", "replay", "match", "head-to-head", "index"):
        files[f"{name}.html"] = partial(render, f"{name}.html")
    return files


def environment() -> Environment:
    templates = Environment(
        loader=FileSystemLoader([_HERE / "templates", *PAGE_FOLDERS]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    templates.filters.update(
        count="{:,}".format,
        fixed="{:.1f}".format,
        percent="{:.1%}".format,
        plural=plural,
        ordinal=ordinal,
        duration=figures.duration,
        rate=rate_text,
        lean=figures.lean,
        shade=figures.shade,
        short_labels=figures.short_labels,
        spans=figures.spans,
    )
    templates.globals.update(
        span=figures.span,
        rating_axis=figures.rating_axis,
        statuses=figures.STATUSES,
        heat_map_bots=HEAT_MAP_BOTS,
        listed_opponents=LISTED_OPPONENTS,
        version=VERSION,
        served=False,
        served_url=served_url,
    )
    return templates


def cache_key(public_bots: PublicBots, picks: Picks) -> str:
    """Goes into URLs, so that a browser does not mix a new page with data that it has cached."""
    standings, slugs = public_bots.standings, [bot.slug for bot in public_bots.bots]
    content = [VERSION, standings.games, *picks.games, *slugs]
    return sha256(repr([content, standings.bots]).encode()).hexdigest()[:8]
