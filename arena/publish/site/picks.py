"""Which games get a replay."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import chain, combinations, zip_longest
from typing import NamedTuple, TypeVar

from arena.publish.site.bots import Bot
from arena.publish.site.stats import GameSummary, SideSummary, SiteStats
from arena.text import plural

DEFAULT_REPLAYS = 2000  # one for each pair of 60 bots, and a few more for each bot
DEFAULT_MOVES = 250_000  # so that long games get fewer replays, not a slow and heavy site
_FEATURED = 12

T = TypeVar("T")


class Highlight(NamedTuple):
    title: str
    note: str
    game: GameSummary


class Picks(NamedTuple):
    games: list[GameSummary]  # the most interesting first
    highlights: dict[str, list[Highlight]]  # by a bot's slug; all are among `games`

    def featured(self, bots: list[Bot]) -> list[tuple[Bot, Highlight]]:
        """A few of the best bots' highlights, of mixed kinds."""
        rows = []
        for number, bot in enumerate(bots[:_FEATURED]):
            own = deque(self.highlights[bot.slug])
            own.rotate(-(number % 3))
            rows.append([(bot, highlight) for highlight in own])
        by_game = {pair[1].game.id: pair for pair in _in_turn(rows)}
        return list(by_game.values())[:_FEATURED]


def pick_replays(stats: SiteStats, cap: int | None) -> Picks:
    """A highlight for each bot comes first, then a game for each pair, then all the rest."""
    parts: defaultdict[str, list[tuple[GameSummary, SideSummary]]] = defaultdict(list)
    by_lineup: defaultdict[frozenset[str], list[GameSummary]] = defaultdict(list)
    for game in stats.summaries:
        by_lineup[frozenset(side.bot.slug for side in game.sides)].append(game)
        for side in game.sides:
            parts[side.bot.slug].append((game, side))
    highlights = {
        slug: [*_distinct(_highlights(parts[slug]))]
        + [
            Highlight("A fault", f"forfeited: {kind}", game)
            for kind, game in sorted(profile.fault_games.items())
        ]
        for slug, profile in stats.profiles.items()
    }
    best_of_each = [found[0].game for found in highlights.values() if found]
    wanted = chain(
        best_of_each,
        _one_a_pair(stats.summaries, best_of_each),
        (highlight.game for highlight in _in_turn(highlights.values())),
        _in_turn(by_lineup.values()),
    )

    picked: dict[str, GameSummary] = {}
    moves = 0
    for game in wanted:
        if len(picked) == cap or (
            cap is None and (len(picked) == DEFAULT_REPLAYS or moves >= DEFAULT_MOVES)
        ):
            break
        if game.id not in picked:
            picked[game.id] = game
            moves += game.moves
    return Picks(
        list(picked.values()),
        {slug: [h for h in found if h.game.id in picked] for slug, found in highlights.items()},
    )


def _highlights(parts: list[tuple[GameSummary, SideSummary]]) -> Iterator[Highlight]:
    clean = [(game, side) for game, side in parts if not game.faulted and not game.stalled]
    wins = [(game, side) for game, side in clean if game.winner is side]
    if wins:
        game, side = min(wins, key=lambda part: (_best_rival(*part), part[0].moves))
        yield Highlight("Best win", f"beat the bot ranked {_best_rival(game, side)}", game)
        game, side = max(wins, key=lambda part: part[1].largest_hand)
        if side.largest_hand:
            yield Highlight("Comeback", f"won after holding {side.largest_hand} cards", game)
        game, _ = min(wins, key=lambda part: part[0].moves)
        yield Highlight("Quickest win", f"over in {plural(game.moves, 'move')}", game)
    if losses := [(game, side) for game, side in clean if side.cards_left and side.place > 1]:
        game, side = min(losses, key=lambda part: (part[1].cards_left, part[0].moves))
        yield Highlight("Narrowest loss", f"left with {plural(side.cards_left, 'card')}", game)
    if stalls := [game for game, _ in parts if game.stalled]:
        yield Highlight("A stall", "nobody gave way", min(stalls, key=lambda game: game.moves))


def _best_rival(game: GameSummary, own: SideSummary) -> int:
    return min(side.bot.rating.rank for side in game.sides if side is not own and side.bot.rating)


def _distinct(highlights: Iterator[Highlight]) -> Iterator[Highlight]:
    seen = set()
    for highlight in highlights:
        if highlight.game.id not in seen:
            seen.add(highlight.game.id)
            yield highlight


def _pairs(game: GameSummary) -> set[tuple[str, str]]:
    return set(combinations(sorted(side.bot.slug for side in game.sides), 2))


def _one_a_pair(games: list[GameSummary], picked: list[GameSummary]) -> Iterator[GameSummary]:
    """Short games that were played out, for the best bots first."""
    met = {pair for game in picked for pair in _pairs(game)}

    def merit(game: GameSummary) -> tuple[int, bool, bool, int]:
        ranks = sum(side.bot.rating.rank for side in game.sides if side.bot.rating)
        return ranks, game.faulted, game.stalled, game.moves

    for game in sorted(games, key=merit):
        if not met >= _pairs(game):
            met |= _pairs(game)
            yield game


def _in_turn(rows: Iterable[list[T]]) -> Iterator[T]:
    """The first of each row, then the second of each, and so on."""
    return (item for column in zip_longest(*rows) for item in column if item is not None)
