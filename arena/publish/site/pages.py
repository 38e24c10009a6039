"""The pages, badges and assets, from their templates."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from arena.narration import ordinal, rule_sheet
from arena.palace.cards import JOKER, LOWEST, rank_label
from arena.palace.needs import needs_for
from arena.palace.rules import nearest_preset
from arena.publish.site import figures
from arena.publish.site.bots import PublicBots
from arena.publish.site.picks import Picks
from arena.publish.site.recipe import reproducing_command
from arena.publish.site.stats import SiteStats
from arena.publish.text_tables import rate_text
from arena.store import Results
from arena.text import plural, printable
from arena.version import VERSION

HEAT_MAP_BOTS = 100  # beyond that the page grows too heavy; the bots' own pages list everyone
_HERE = Path(__file__).parent


def assets() -> Iterator[tuple[str, str]]:
    for path in sorted((_HERE / "assets").glob("[a-z]*.*")):
        yield f"assets/{path.name}", path.read_text("utf-8")


class Pages:
    """Templates never get the store, nor the seed unless it is to be revealed."""

    def __init__(
        self,
        results: Results,
        roster: PublicBots,
        survey: SiteStats,
        picks: Picks,
        *,
        title: str,
        seed: str | None,
        anonymous: bool,
    ) -> None:
        self._roster = roster
        config, standings = results.config, roster.standings
        preset, changes = nearest_preset(config.rules)
        powers = needs_for(config.rules).power
        self._templates = _environment()
        self._templates.filters["ranked"] = lambda rank: roster.playing[rank - 1]
        self._templates.globals.update(
            title=printable(title),
            anonymous=anonymous,
            seed=seed and printable(seed),
            roster=roster,
            standings=standings,
            survey=survey,
            picks=picks,
            rules=config.rules,
            rules_name=f"{preset}{', with changes' if changes else ''}",
            sheet=rule_sheet(config.rules),
            faces={rank: (rank_label(rank), powers[rank]) for rank in range(LOWEST, JOKER + 1)},
            limits=config.limits,
            sandboxed=config.sandbox != "off",
            sandboxes=results.sandboxes,
            commitment=config.commitment,
            runs=results.runs,
            command=reproducing_command(results, seed),
            axis=figures.rating_axis(bot.rating for bot in roster.playing if bot.rating),
            edition=_edition(roster, picks),
        )

    def render_all(self) -> Iterator[tuple[str, str]]:
        """The front page comes last, so that it never links to what is not there yet."""
        for bot in self._roster.bots:
            values = {"bot": bot, "badge": figures.badge_text(bot, len(self._roster.playing))}
            yield f"badges/{bot.slug}.svg", self._render("badge.svg", **values)
            yield f"bot/{bot.slug}.html", self._render("bot.html", root="../", **values)
        for name in ("about", "replay", "match", "head-to-head", "index"):
            yield f"{name}.html", self._render(f"{name}.html", root="")

    def _render(self, template: str, **values: Any) -> str:
        return self._templates.get_template(template).render(values)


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


def _edition(roster: PublicBots, picks: Picks) -> str:
    """Goes into URLs, so that a browser does not mix a new page with data that it has cached."""
    content = [VERSION, roster.standings.games, len(picks.games), *(b.slug for b in roster.bots)]
    return sha256(repr([content, roster.standings.bots]).encode()).hexdigest()[:8]
