"""The pages, badges and assets, from their templates."""

import shlex
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from arena.narration import ordinal, rule_sheet
from arena.palace.rules import nearest_preset
from arena.publish.site import figures
from arena.publish.site.bots import PublicBots
from arena.publish.site.frames import card_faces
from arena.publish.site.picks import Picks
from arena.publish.site.stats import SiteStats
from arena.publish.text_tables import rate_text
from arena.settings import as_flags
from arena.store import Results
from arena.text import plural, printable
from arena.version import VERSION

HEAT_MAP_BOTS = 100  # beyond that the page grows too heavy; the bots' own pages list everyone
_HERE = Path(__file__).parent


def assets() -> Iterator[tuple[str, str]]:
    for path in sorted((_HERE / "assets").glob("[a-z]*.*")):
        yield f"assets/{path.name}", path.read_text("utf-8")


def render_pages(
    results: Results,
    public_bots: PublicBots,
    stats: SiteStats,
    picks: Picks,
    *,
    title: str,
    seed: str | None,
    anonymous: bool,
) -> Iterator[tuple[str, str]]:
    """Templates never get the store, nor the seed unless it is to be revealed."""
    config, standings = results.config, public_bots.standings
    preset, changes = nearest_preset(config.rules)
    templates = _environment()
    templates.filters["ranked"] = lambda rank: public_bots.playing[rank - 1]
    templates.globals.update(
        title=printable(title),
        anonymous=anonymous,
        seed=seed and printable(seed),
        public_bots=public_bots,
        standings=standings,
        stats=stats,
        picks=picks,
        rules=config.rules,
        rules_name=f"{preset}{', with changes' if changes else ''}",
        sheet=rule_sheet(config.rules),
        faces=card_faces(config.rules),
        limits=config.limits,
        sandboxed=config.sandbox != "off",
        sandboxes=results.sandboxes,
        commitment=config.commitment,
        runs=results.runs,
        command=_command(results, seed),
        axis=figures.rating_axis(bot.rating for bot in public_bots.playing if bot.rating),
        cache_key=_cache_key(public_bots, picks),
    )
    template = templates.get_template
    for bot in public_bots.bots:
        values = {"bot": bot, "badge": figures.badge_text(bot, len(public_bots.playing))}
        yield f"badges/{bot.slug}.svg", template("badge.svg").render(values)
        yield f"bot/{bot.slug}.html", template("bot.html").render(values, root="../")
    # The front page comes last, so that it never links to what is not there yet.
    for name in ("about", "replay", "match", "head-to-head", "index"):
        yield f"{name}.html", template(f"{name}.html").render(root="")


def _environment() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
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
        shade=figures.shade,
        spans=figures.spans,
    )
    templates.globals.update(
        span=figures.span,
        statuses=figures.STATUSES,
        heat_map_bots=HEAT_MAP_BOTS,
        version=VERSION,
    )
    return templates


def _command(results: Results, seed: str | None) -> list[str]:
    """Plays the event again, in pieces that belong on one line. Defaults may change: use none."""
    config, runs = results.config, results.runs
    flags = as_flags(config.rules, config.limits, config.sandbox, defaults=True)
    if runs:
        flags.append(f"--deals {max(run.deals for run in runs)}")
        if config.rules.sides > 2:
            flags.append(f"--lineups {runs[-1].lineups}")
    shown = "SEED" if seed is None else shlex.quote(printable(seed))
    return ["arena tournament bots", *flags, f"--seed {shown}"]


def _cache_key(public_bots: PublicBots, picks: Picks) -> str:
    """Goes into URLs, so that a browser does not mix a new page with data that it has cached."""
    standings, slugs = public_bots.standings, [bot.slug for bot in public_bots.bots]
    content = [VERSION, standings.games, len(picks.games), *slugs]
    return sha256(repr([content, standings.bots]).encode()).hexdigest()[:8]
