"""The templates and assets, which the server and the feedback pages use too."""

from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from arena.catalogue import PAGE_FOLDERS
from arena.games.words import ordinal
from arena.publish.site import figures
from arena.publish.text_tables import rate_text
from arena.store.repeats import counted_as
from arena.text import plural
from arena.version import VERSION

# Beyond these the pages grow too heavy. A bot's page then loads its other opponents on demand.
HEAT_MAP_BOTS = 100
LISTED_OPPONENTS = 100
SECTIONS = {
    "index": "Leaderboard",
    "head-to-head": "Head to head",
    "replay": "Replays",
    "about": "About",
}
_HERE = Path(__file__).parent


@cache
def asset_files() -> dict[str, Path]:
    """The site's own and the games', by name."""
    paths = (path for folder in (_HERE / "assets", *PAGE_FOLDERS) for path in folder.iterdir())
    return {path.name: path for path in sorted(paths) if path.suffix in (".css", ".js", ".svg")}


def assets() -> Iterator[tuple[str, str]]:
    return ((f"assets/{name}", path.read_text("utf-8")) for name, path in asset_files().items())


@cache
def served_url(path: Path) -> str:
    """Where `arena serve` has an asset. It changes with the file, so a browser may keep it."""
    return f"/static/{path.name}?{sha256(path.read_bytes()).hexdigest()[:8]}"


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
        counted_as=counted_as,
        span=figures.span,
        rating_axis=figures.rating_axis,
        statuses=figures.STATUSES,
        heat_map_bots=HEAT_MAP_BOTS,
        listed_opponents=LISTED_OPPONENTS,
        version=VERSION,
        sections=SECTIONS.items(),
        served=False,
        served_url=lambda name: served_url(asset_files()[name]),
    )
    return templates
