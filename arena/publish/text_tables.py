"""The leaderboard for people: a table for the terminal, and the same in Markdown."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from textwrap import fill, indent

import tabulate

from arena.publish.cells import markdown_cell
from arena.standings import Rating, Score, Standings
from arena.text import plural, printable

_WIDEST_GRID = 7  # bots; a larger field's head to head is a list
_REASON_LINES = 6
_TEXT_WIDTH = 96
_LEFT_ALIGNED = {"Bot", "Author", "Opponent", "Lead"}

tabulate.MIN_PADDING = 0  # its spare room round each heading would make the rows wrap


def as_table(standings: Standings, baseline: str | None, head_to_head: bool) -> str:
    blocks = list(_Page(standings, "simple", printable).blocks(baseline, head_to_head))
    absent = [without_games(b.name, b.status, b.reason) for b in standings.bots if not b.rating]
    if absent:
        blocks.append("\n".join(["Did not play:", *absent]))
    return "\n\n".join(blocks) + "\n"


def as_markdown(standings: Standings, baseline: str | None, head_to_head: bool) -> str:
    """Without the reasons, which quote build logs: this text is meant to be published."""
    blocks = list(_Page(standings, "pipe", markdown_cell).blocks(baseline, head_to_head))
    absent = [f"{markdown_cell(b.name)} ({b.status})" for b in standings.bots if not b.rating]
    if absent:
        blocks.append(f"Did not play: {', '.join(absent)}.")
    return "\n\n".join(blocks) + "\n"


class _Page:
    def __init__(self, standings: Standings, style: str, escape: Callable[[str], str]) -> None:
        self._standings = standings
        self._rated = standings.rated
        self._style = style
        self._escape = escape

    def blocks(self, baseline: str | None, head_to_head: bool) -> Iterator[str]:
        if self._rated:
            yield self._ratings(baseline)
        yield self._paragraph(self._notes(baseline))
        if head_to_head and self._standings.games:
            yield self._paragraph(
                [
                    "Head to head: each bot's share of the points against each opponent, a tie "
                    "counting half, with its 95% interval."
                ]
            )
            yield self._grid() if len(self._rated) <= _WIDEST_GRID else self._pairs()

    def _ratings(self, baseline: str | None) -> str:
        has_authors = any(bot.author for bot, _ in self._rated)
        rows = []
        for bot, rating in self._rated:
            row = {
                "Rank": str(rating.rank),
                "Range": rank_range_text(rating),
                "Bot": self._escape(bot.name),
                "Author": self._escape(bot.author or ""),
                "Rating (95%)": f"{rating.mu:.2f} ± {rating.high - rating.mu:.2f}",
                "Games": f"{bot.games:,}",
                "Wins": rate_text(bot.wins, bot.games),
                "Stalls": rate_text(bot.stalls, bot.games),
                "Faults": rate_text(bot.faults, bot.games),
                "ms/move": "-" if bot.think_time is None else f"{bot.think_time * 1000:.2f}",
                "Lead": _lead(rating) if rating.rank < len(self._rated) else "",
            }
            if not has_authors:
                del row["Author"]
            if baseline is not None:
                row["Vs baseline"] = _score(self._standings.score(bot.name, baseline))
            rows.append(row)
        return self._table(list(rows[0]), [list(row.values()) for row in rows])

    def _notes(self, baseline: str | None) -> Iterator[str]:
        standings = self._standings
        if standings.partial:
            yield f"Partial results: {standings.games:,} of {standings.planned_games:,} games."
        else:
            yield f"{plural(standings.games, 'game')}."
        if not standings.games:
            return
        if any(rating.level_with for _, rating in self._rated):
            yield "Range: the ranks that the games leave open, at 95% confidence."
        else:
            yield "Every rank is settled at 95% confidence."
        if any(rating.more_deals != 0 for _, rating in self._rated[:-1]):
            yield (
                "A bot whose lead is too close cannot be told apart from the next. In brackets is "
                "about how many more deals for each lineup would separate them, if the gap holds."
            )
        if baseline is not None:
            yield (
                f"Vs baseline: the share of the points against {self._escape(baseline)}, a tie "
                "counting half, with its 95% interval."
            )
            strangers = [b for b, _ in self._rated if not standings.score(b.name, baseline)]
            if strangers := [bot for bot in strangers if bot.name != baseline]:
                remedy = "finish the tournament" if standings.partial else "raise --lineups"
                yield f"{plural(len(strangers), 'bot')} never met it: {remedy}."

    def _grid(self) -> str:
        names = [bot.name for bot, _ in self._rated]
        rows = [
            [self._escape(name), *(_score(self._standings.score(name, other)) for other in names)]
            for name in names
        ]
        return self._table(["Bot", *map(self._escape, names)], rows)

    def _pairs(self) -> str:
        rows = [
            [
                self._escape(name),
                self._escape(other),
                _score(score),
                *(f"{count:,}" for count in (score.wins, score.ties, score.losses)),
            ]
            for name, other in combinations([bot.name for bot, _ in self._rated], 2)
            if (score := self._standings.score(name, other))
        ]
        return self._table(["Bot", "Opponent", "Score", "Wins", "Ties", "Losses"], rows)

    def _table(self, headers: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
        alignment = ["left" if header in _LEFT_ALIGNED else "right" for header in headers]
        # Left to itself tabulate would turn a bot called 007 into 7.
        return tabulate.tabulate(
            rows, headers, self._style, disable_numparse=True, colalign=alignment
        )

    def _paragraph(self, sentences: Iterator[str] | list[str]) -> str:
        text = " ".join(sentences)
        # In Markdown a name that came to start a line could begin a list.
        return text if self._style == "pipe" else fill(text, _TEXT_WIDTH, break_on_hyphens=False)


def rank_range_text(rating: Rating) -> str:
    low, high = rating.rank_low, rating.rank_high
    return str(low) if low == high else f"{low}-{high}"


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


def without_games(name: str, status: str, reason: str | None) -> str:
    """An item of the list of bots that did not play."""
    lines = printable(reason or "", multiline=True).strip().splitlines()
    if len(lines) > _REASON_LINES:
        lines[_REASON_LINES - 1 :] = ["... (--format json has the rest)"]
    return "\n".join([f"  {printable(name)}: {status}", *(indent(line, "    ") for line in lines)])
