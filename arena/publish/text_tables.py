"""The leaderboard for people: a table for the terminal, and the same in Markdown."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from textwrap import indent

from arena.standings import Rating, Score, Standing, Standings
from arena.standings.grades import Grade
from arena.store.repeats import counted_as
from arena.tables import markdown_cell, paragraph, span, table
from arena.text import plural, printable

_WIDEST_GRID = 7  # bots; a larger field's head to head is a list
_REASON_LINES = 6
_LEFT_ALIGNED = {"Bot", "Author", "Opponent", "Lead"}
_HEAD_TO_HEAD = (
    "Head to head: each bot's share of the points against each opponent, a tie counting half, "
    "with its 95% interval."
)


def as_text(standings: Standings, baseline: str | None, head_to_head: bool, markdown: bool) -> str:
    blocks = [_ratings(standings, baseline, markdown)] if standings.rated else []
    blocks.append(paragraph(" ".join(_notes(standings, baseline, markdown)), markdown))
    if head_to_head and standings.games:
        scores = _grid if len(standings.rated) <= _WIDEST_GRID else _pairs
        blocks += [paragraph(_HEAD_TO_HEAD, markdown), scores(standings, markdown)]
    if absent := [bot for bot in standings.bots if not bot.rating]:
        blocks.append(without_games("Did not play:", absent, markdown))
    return "\n\n".join(blocks) + "\n"


def _ratings(standings: Standings, baseline: str | None, markdown: bool) -> str:
    rated, rows = standings.rated, []
    has_authors = any(bot.author for bot, _ in rated)
    for bot, rating in rated:
        row = {
            "Rank": str(rating.rank),
            "Range": span(rating.rank_low, rating.rank_high),
            "Bot": bot.name,
            "Author": bot.author or "",
            "Rating (95%)": f"{rating.mu:.2f} ± {rating.high - rating.mu:.2f}",
            "Games": f"{bot.games:,}",
            "Wins": rate_text(bot.wins, bot.games),
            "Stalls": rate_text(bot.stalls, bot.games),
            "Faults": rate_text(bot.faults, bot.games),
            "ms/move": "-" if bot.think_time is None else f"{bot.think_time * 1000:.2f}",
            "Lead": _lead(rating) if rating.rank < len(rated) else "",
        }
        if not has_authors:
            del row["Author"]
        if baseline is not None:
            row["Vs baseline"] = _score(standings.score(bot.name, baseline))
        rows.append(row)
    return table(list(rows[0]), [list(row.values()) for row in rows], _LEFT_ALIGNED, markdown)


def _notes(standings: Standings, baseline: str | None, markdown: bool) -> Iterator[str]:
    if standings.partial:
        yield f"Partial results: {standings.games:,} of {standings.planned_games:,} games."
    else:
        yield f"{plural(standings.games, 'game')}."
    if not standings.games:
        return
    if repeats := standings.worth < standings.games:
        yield counted_as(standings.worth)
    if any(rating.level_with for _, rating in standings.rated):
        yield "Range: the ranks that the games leave open, at 95% confidence."
    else:
        yield "Every rank is settled at 95% confidence."
    if any(rating.more_deals != 0 for _, rating in standings.rated[:-1]):
        yield "A bot whose lead is too close cannot be told apart from the next."
        if not repeats or any(rating.more_deals for _, rating in standings.rated):
            yield (
                "In brackets is about how many more deals for each lineup would separate them, "
                "if the gap holds."
            )
    if baseline is not None:
        name = markdown_cell(baseline) if markdown else baseline
        yield (
            f"Vs baseline: the share of the points against {name}, a tie "
            "counting half, with its 95% interval."
        )
        strangers = [b for b, _ in standings.rated if not standings.score(b.name, baseline)]
        if strangers := [bot for bot in strangers if bot.name != baseline]:
            remedy = "finish the tournament" if standings.partial else "raise --lineups"
            yield f"{plural(len(strangers), 'bot')} never met it: {remedy}."


def _grid(standings: Standings, markdown: bool) -> str:
    names = [bot.name for bot, _ in standings.rated]
    rows = [[name, *(_score(standings.score(name, other)) for other in names)] for name in names]
    return table(["Bot", *names], rows, _LEFT_ALIGNED, markdown)


def _pairs(standings: Standings, markdown: bool) -> str:
    headers = "Bot", "Opponent", "Score", "Wins", "Ties", "Losses"
    rows = [
        (name, other, _score(score), f"{score.wins:,}", f"{score.ties:,}", f"{score.losses:,}")
        for name, other in combinations([bot.name for bot, _ in standings.rated], 2)
        if (score := standings.score(name, other))
    ]
    return table(headers, rows, _LEFT_ALIGNED, markdown)


def _lead(rating: Rating) -> str:
    if rating.more_deals is None:
        return "too close"
    return f"too close (+{rating.more_deals:,})" if rating.more_deals else "clear"


def rate_text(count: int, games: int) -> str:
    if not games:
        return "-"
    # One fault in ten thousand games must not look like none.
    return "<0.1%" if 0 < count < games / 1000 else f"{count / games:.1%}"


def _score(score: Score | None) -> str:
    return f"{score.score:.1%} ({score.low * 100:.1f}-{score.high * 100:.1f})" if score else "-"


def without_games(heading: str, bots: Iterable[Standing | Grade], markdown: bool) -> str:
    """Markdown is meant to be published, so it lacks the reasons, which quote build logs."""
    if markdown:
        return f"{heading} {', '.join(f'{markdown_cell(b.name)} ({b.status})' for b in bots)}."
    lines = [heading]
    for bot in bots:
        reason = printable(bot.reason or "", multiline=True).strip().splitlines()
        if len(reason) > _REASON_LINES:
            reason[_REASON_LINES - 1 :] = ["... (--format json has the rest)"]
        lines += [f"  {printable(bot.name)}: {bot.status}", *(indent(r, "    ") for r in reason)]
    return "\n".join(lines)
