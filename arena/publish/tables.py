"""The leaderboard in each format that `arena leaderboard` offers."""

from arena.errors import UsageError
from arena.publish.data_tables import as_csv, as_json
from arena.publish.text_tables import as_text
from arena.standings import Standings
from arena.text import name_key, unknown


def render(
    standings: Standings, format: str, *, baseline: str | None = None, head_to_head: bool = False
) -> str:
    """The whole text, with its last line end. Save it as UTF-8, line ends untouched."""
    if baseline is not None:
        baseline = _find_baseline(standings, baseline)
    if format in ("table", "markdown"):
        return as_text(standings, baseline, head_to_head, markdown=format == "markdown")
    return {"json": as_json, "csv": as_csv}[format](standings, baseline, head_to_head)


def _find_baseline(standings: Standings, typed: str) -> str:
    matches = [bot for bot in standings.bots if bot.name == typed]
    matches = matches or [bot for bot in standings.bots if name_key(bot.name) == name_key(typed)]
    if len(matches) != 1:
        raise UsageError(unknown("baseline", typed, sorted(b.name for b, _ in standings.rated)))
    if not matches[0].rating:
        raise UsageError(
            f"{matches[0].name} played no game ({matches[0].status}), so it cannot be the "
            "baseline. Name another bot, or repair it and run the tournament again."
        )
    return matches[0].name
