"""Which games get a replay.

Only a claim that is checked against every game may say "best" or "worst". The sample gives
examples: "a quick win".
"""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, takewhile, zip_longest
from statistics import median
from typing import NamedTuple, TypeVar

import numpy as np

from arena.publish.site.bots import Bot, PublicBots
from arena.publish.site.games import GameTable, Numbers
from arena.publish.site.stats import Profile, SideSummary, SiteStats
from arena.standings import Score
from arena.text import plural

DEFAULT_REPLAYS = 2000  # one for each pair of 60 bots, and a few more for each bot
DEFAULT_MOVES = 250_000  # so that long games get fewer replays, not a slow and heavy site
_FILLED = 0.75  # of those, at most, by games of no special interest: the rest is for later bots
_LEADERS = 24  # whose pairs come before any bot's best win
_FEATURED = 12
_WORST_LOSS = "A loss to its worst opponent"

T = TypeVar("T")


class Highlight(NamedTuple):
    title: str
    note: str
    game: int
    rival: str = ""  # whom the title means, if the game has several


class Replay(NamedTuple):
    id: str
    bots: list[Bot]  # in the lineup's order
    moves: int

    @property
    def path(self) -> str:
        return f"replays/{self.id}.js"


class Picks(NamedTuple):
    games: dict[int, Replay]  # by number
    highlights: list[list[Highlight]]  # by rank; all are among `games`
    losses_left_out: int  # bots whose loss to their worst opponent found no room

    def featured(self, bots: list[Bot]) -> list[tuple[Bot, Highlight]]:
        """A few of the best bots' highlights, of mixed kinds."""
        rows = []
        for rank, bot in enumerate(bots[:_FEATURED]):
            own = deque(h for h in self.highlights[rank] if h.title != _WORST_LOSS)
            own.rotate(-(rank % 3))
            rows.append([(bot, highlight) for highlight in own])
        by_game = {pair[1].game: pair for pair in _in_turn(rows)}
        return list(by_game.values())[:_FEATURED]


def usual_leads(score: Score) -> set[int]:
    """How a pair's games tend to end, for its first bot: ahead (1), tied (0) or behind (-1)."""
    leads = {1 if score.wins > score.losses else -1} if score.wins != score.losses else set()
    if score.ties > max(score.wins, score.losses):
        return leads | {0}
    return leads or {1, -1}


def pick_replays(
    public_bots: PublicBots, stats: SiteStats, cap: int | None, earlier: Iterable[str]
) -> Picks:
    """`earlier` are the ids of games that links may lead to. Those that still count are kept."""
    table = stats.table

    @cache
    def load(game: int) -> Replay:
        game_id, ranks = table.id_of(game), table.members[table.lineup_of(game)].tolist()
        bots = [public_bots.playing[rank] for rank in ranks]
        return Replay(game_id, bots, stats.moves_in(game_id))

    def within(share: float, games: Iterable[int]) -> dict[int, Replay]:
        """The first of `games` that fit in the cap, or else in a share of the default room."""
        most = DEFAULT_REPLAYS * share if cap is None else cap
        moves_left = DEFAULT_MOVES * share if cap is None else np.inf
        taken: dict[int, Replay] = {}
        for game in games:
            if len(taken) >= most or moves_left <= 0:
                break
            if game not in taken:
                taken[game] = load(game)
                moves_left -= taken[game].moves
        return taken

    kept = sorted({game for game in map(table.find, earlier) if game is not None})
    finder = _Finder(public_bots, table, kept)
    bots = range(len(public_bots.playing))
    losses = [finder.worst_loss(bot) for bot in bots]
    wins = [finder.best_win(bot) for bot in bots]
    examples = list(_examples(stats, table))
    faults = [min(one.fault_games.values()) for one in stats.profiles if one.fault_games]

    needed = within(
        1,
        chain(
            finder.with_usual_results(loss.game for loss in losses if loss),
            finder.usual_results(bots[:_LEADERS]),
            finder.with_usual_results(win.game for win in wins if win),
            finder.with_usual_results(kept),
            finder.with_usual_results(faults),
            finder.usual_results(bots),
            finder.with_usual_results(example.game for example in _in_turn(examples)),
        ),
    )
    if cap is None:
        picked = {game: load(game) for game in kept} | needed
        picked |= within(_FILLED, chain(picked, _evenly(table)))
    elif len(kept) <= cap:
        picked = within(1, chain(kept, needed, _evenly(table)))
    else:
        picked = within(1, chain(needed, kept))

    highlights = [
        _distinct(h for h in (win, loss, *others) if h and h.game in picked)
        for win, others, loss in zip(wins, examples, losses, strict=True)
    ]
    left_out = sum(loss.game not in picked for loss in losses if loss)
    return Picks(dict(sorted(picked.items())), highlights, left_out)


class _Finder:
    """Searches all the games. It remembers the results that it has offered for each pair."""

    def __init__(self, public_bots: PublicBots, table: GameTable, kept: list[int]) -> None:
        self._public_bots, self._table = public_bots, table
        self._offered: set[tuple[int, int, int]] = set()  # bot, opponent and lead
        # A game that was played out is best, and then one that has a replay already.
        self._flaws = table.faulted * np.int8(4) + table.stalled * np.int8(2) + np.int8(1)
        self._flaws[kept] -= 1

    def worst_loss(self, bot: int) -> Highlight | None:
        scores = self._public_bots.worst_first(self._public_bots.playing[bot])
        for opponent, score in takewhile(lambda pair: pair[1].score == scores[0][1].score, scores):
            games = self._table.games_of(bot, opponent).ended(opponent, -1)
            if (game := self._best_of(games)) is not None:
                note = f"scores {score.score:.1%} against it, over {plural(score.games, 'game')}"
                rival = self._public_bots.playing[opponent].name if self._table.sides > 2 else ""
                return Highlight(_WORST_LOSS, note, game, rival)
        return None

    def best_win(self, bot: int) -> Highlight | None:
        games = self._table.games_of(bot)
        wins, rivals = games.numbers[games.won], games.rivals[games.won].min(axis=1)
        if not len(wins) or (game := self._best_of(wins[rivals == rivals.min()])) is None:
            return None
        how = ", with a forfeit" * self._table.faulted.item(game)
        how = how or ", with a stall" * self._table.stalled.item(game)
        return Highlight("Best win", f"beat the bot ranked {rivals.min() + 1}{how}", game)

    def usual_results(self, bots: range) -> Iterator[int]:
        """For each pair of these, the best bots' first."""
        for bot in bots:
            for opponent in range(bot):
                yield from self._usual_result(bot, opponent)

    def with_usual_results(self, games: Iterable[int]) -> Iterator[int]:
        """So that an upset is never a pair's only replay.

        Only with two sides. With more, each such game would bring in yet more pairs.
        """
        for game in games:
            bots = self._offer(game)
            if len(bots) == 2:
                yield from self._usual_result(*bots)
            yield game

    def _usual_result(self, bot: int, opponent: int) -> Iterator[int]:
        playing = self._public_bots.playing
        if not (score := self._public_bots.score(playing[bot], playing[opponent])):
            return
        for lead in sorted(usual_leads(score)):
            shown = {lead, -lead} if score.wins == score.losses else {lead}  # either will do
            if not any((bot, opponent, either) in self._offered for either in shown):
                game = self._best_of(self._table.games_of(bot, opponent).ended(opponent, lead))
                if game is not None:
                    self._offer(game)
                    yield game

    def _offer(self, game: int) -> list[int]:
        bots: list[int] = self._table.members[self._table.lineup_of(game)].tolist()
        placed = list(zip(bots, self._table.places[game].tolist(), strict=True))
        self._offered.update((a, b, (p < q) - (p > q)) for a, p in placed for b, q in placed)
        return bots

    def _best_of(self, games: Numbers) -> int | None:
        games = games[self._table.showable[games]]
        return int(games[self._flaws[games].argmin()]) if len(games) else None


def _examples(stats: SiteStats, table: GameTable) -> Iterator[list[Highlight]]:
    usual_moves = median([s.moves for profile in stats.profiles for s in profile.sample] or [0])

    def of(profile: Profile) -> Iterator[Highlight]:
        sample = [side for side in profile.sample if not table.faulted[side.game]]
        clean = [side for side in sample if not table.stalled[side.game]]
        yield from _best_feat(side for side in clean if side.won)
        if wins := [side for side in clean if side.won and side.moves < usual_moves]:
            side = min(wins, key=lambda side: side.moves)
            yield Highlight("A quick win", f"over in {plural(side.moves, 'move')}", side.game)
        yield from _best_feat(side for side in clean if not side.won)
        if stalls := [side for side in sample if table.stalled[side.game]]:
            yield Highlight("A stall", "nobody gave way", min(stalls, key=lambda s: s.moves).game)
        for kind, game in sorted(profile.fault_games.items()):
            yield Highlight("A fault", f"forfeited: {kind}", game)

    return (list(of(profile)) for profile in stats.profiles)


def _best_feat(sides: Iterable[SideSummary]) -> Iterator[Highlight]:
    if feats := [(side.feat, side.game) for side in sides if side.feat]:
        feat, game = max(feats, key=lambda pair: pair[0].merit)
        yield Highlight(feat.title, feat.note, game)


def _distinct(highlights: Iterable[Highlight]) -> list[Highlight]:
    by_game: dict[int, Highlight] = {}
    for highlight in highlights:
        by_game.setdefault(highlight.game, highlight)
    return list(by_game.values())


def _evenly(table: GameTable) -> Iterator[int]:
    """The first game of each lineup, then the second of each, and so on."""
    lengths = np.diff(table.starts)
    for turn in range(lengths.max(initial=0)):
        games = table.starts[:-1][lengths > turn] + turn
        yield from games[table.showable[games]].tolist()


def _in_turn(rows: Iterable[list[T]]) -> Iterator[T]:
    """The first of each row, then the second of each, and so on."""
    return (item for column in zip_longest(*rows) for item in column if item is not None)
