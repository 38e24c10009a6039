"""The leaderboard for programs and spreadsheets: JSON and CSV."""

import csv
import io
import json
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product

from arena.standings import Score, Standing, Standings
from arena.standings.leaderboard import DIGITS
from arena.tables import spreadsheet_cell

Record = dict[str, object]

_BOM = "\ufeff"  # without it Excel reads UTF-8 as a legacy code page
_RATING_FIELDS = ("mu", "sigma", "low", "high", "rank_low", "rank_high")
_SCORE_FIELDS = Score.__struct_fields__
_GRADEBOOK_COLUMNS = (
    *("rank", "name", "author", "status", *_RATING_FIELDS),
    *("games", "wins", "stalls", "faults", "win_rate", "stall_rate", "fault_rate", "think_ms"),
)


def as_json(
    standings: Standings,
    baseline: str | None,
    head_to_head: bool,
    provisional: Container[str] = (),
) -> str:
    """Nothing here depends on timing, so every run of one tournament gives the same text."""
    bots = [
        _bot_record(bot) | ({"provisional": True} if bot.name in provisional else {})
        for bot in standings.bots
    ]
    document: Record = {"games": standings.games, "planned_games": standings.planned_games}
    if baseline is not None:
        document["baseline"] = baseline
        for bot, record in zip(standings.bots, bots, strict=True):
            score = standings.score(bot.name, baseline)
            record["baseline"] = _score_record(score) if score else None
    document["bots"] = bots
    if head_to_head:
        document["head_to_head"] = [
            {"name": bot.name, "opponent": opponent.name, **_score_record(score)}
            for bot, opponent in product(standings.bots, repeat=2)
            if (score := standings.score(bot.name, opponent.name))
        ]
    return json.dumps(document, indent=2) + "\n"


def as_csv(standings: Standings, baseline: str | None, head_to_head: bool) -> str:
    """A row for each bot, or with `head_to_head` for each pair: a CSV file holds one table."""
    if head_to_head:
        return "".join(head_to_head_csv(standings))
    columns = list(_GRADEBOOK_COLUMNS)
    rows = [_bot_record(bot) | _rates(bot) for bot in standings.bots]
    if baseline is not None:
        columns += [f"baseline_{field}" for field in _SCORE_FIELDS]
        for bot, row in zip(standings.bots, rows, strict=True):
            if score := standings.score(bot.name, baseline):
                row |= {f"baseline_{field}": v for field, v in _score_record(score).items()}
    return csv_text(columns, rows)


def head_to_head_csv(standings: Standings) -> Iterator[str]:
    """In pieces, a bot at a time: 700 bots have half a million rows."""

    @lru_cache(4096)
    def figures(score: Score) -> str:
        return _csv_row(_score_record(score).values())

    yield _BOM + _csv_row(("name", "opponent", *_SCORE_FIELDS))
    cells = {bot.name: _csv_row([bot.name]).removesuffix("\r\n") for bot, _ in standings.rated}
    for name, cell in cells.items():
        row = zip(cells.values(), standings.scores(name), strict=True)
        yield "".join(f"{cell},{opponent},{figures(score)}" for opponent, score in row if score)


def _bot_record(bot: Standing) -> Record:
    rating = bot.rating
    record: Record = {
        "rank": rating and rating.rank,
        "name": bot.name,
        "author": bot.author,
        "status": bot.status,
        **{field: rating and getattr(rating, field) for field in _RATING_FIELDS},
        "games": bot.games,
        "wins": bot.wins,
        "faults": bot.faults,
        "stalls": bot.stalls,
        "more_deals": rating and rating.more_deals,
    }
    return record if rating else record | {"reason": bot.reason}


def _rates(bot: Standing) -> Record:
    if not bot.games:
        return {}
    return {
        "win_rate": round(bot.wins / bot.games, DIGITS),
        "stall_rate": round(bot.stalls / bot.games, DIGITS),
        "fault_rate": round(bot.faults / bot.games, DIGITS),
        "think_ms": None if bot.think_time is None else round(bot.think_time * 1000, 3),
    }


def _score_record(score: Score) -> Record:
    return {field: round(getattr(score, field), DIGITS) for field in _SCORE_FIELDS}


def csv_text(columns: Sequence[str], rows: Iterable[Record]) -> str:
    return _BOM + "".join(map(_csv_row, [columns, *(map(row.get, columns) for row in rows)]))


def _csv_row(cells: Iterable[object]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(spreadsheet_cell(c) if isinstance(c, str) else c for c in cells)
    return text.getvalue()
