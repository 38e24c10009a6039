"""What a final's games prove about the top places. docs/final.md explains the test."""

from collections.abc import Collection, Iterable
from itertools import permutations
from typing import Any, NamedTuple

import msgspec
import numpy as np

from arena.reference_bots import reference_names
from arena.standings.fit import MODEL, Prior, fit_skills, gap_for
from arena.standings.leaderboard import DIGITS, Standings, standings_of
from arena.standings.outcomes import Outcomes, Totals
from arena.standings.uncertainty import assess, interval_errors
from arena.store import LEAGUE, Entrant, Results, Tally, by_lineup
from arena.store.model import FINAL
from arena.store.repeats import ONLY_REPEATS
from arena.text import name_key

# The chance of a false claim about a close pair, which all the close pairs share. Each figure is
# below the 5% that is promised, because the test looks again after every round and so has many
# chances to go wrong. benchmarks/final.py measures what comes of them.
_FALSE_LEAD = 0.0015
_FALSE_LEVEL = 0.0125
_CLOSE = 2  # margins
_FEWEST_DEALS = 20  # of a lineup, before it is given up: a few may be the league's by luck


class Finalist(msgspec.Struct, frozen=True):
    """A bot as the league left it."""

    name: str
    version: str
    mu: float
    error: float  # the standard error of `mu`


class FinalConfig(msgspec.Struct, frozen=True):
    """Stored with the stage, so that a league that goes on cannot change a final."""

    top: int
    margin: float  # as a share of the points: 0.02 makes 48% to 52% level
    finalists: tuple[Finalist, ...]  # in the league's order
    unplaced: tuple[str, ...] = ()  # the reference bots among them, which only fill the table


class Place(msgspec.Struct, frozen=True):
    name: str
    rank: int
    rank_low: int  # the ranks among the finalists that the games leave open
    rank_high: int
    mu: float
    games: int  # in the final
    level_with: tuple[str, ...]  # shown to be within the margin, and not shown to differ


class Verdict(NamedTuple):
    ranking: tuple[Place, ...]  # best first
    open_pairs: list[tuple[str, str]]  # neither ordered nor level, and one is in the top
    games: int
    repeating: bool = False  # other such pairs are given up, as their games only repeat


class Final(NamedTuple):
    stage: str
    config: FinalConfig
    settled: bool
    games: int
    ranking: tuple[Place, ...]
    repeating: bool = False  # it cannot be settled, as more games would only be repeats

    def to_dict(self) -> dict[str, Any]:
        return {
            "settled": self.settled,
            "games": self.games,
            "stage": self.stage,
            "top": self.config.top,
            "margin": self.config.margin,
            "ranking": msgspec.json.decode(msgspec.json.encode(self.ranking)),
            **({"repeating": True} if self.repeating else {}),
        }

    def follows_from(self, league: Results, standings: Standings) -> bool:
        """False once the league has other games, bots or rulings that bear on the finalists."""
        return self.config == final_for(league, standings, self.config.top, self.config.margin)


def final_for(league: Results, standings: Standings, top: int, margin: float) -> FinalConfig:
    """The final that the league calls for now. A bot barred from one final stays out of all."""
    barred = {key for final in finals(league) for key in final.barred()}
    entrants = [bot for bot in league.entrants if name_key(bot.name) not in barred]
    if any(name_key(bot.name) in barred for bot, _ in standings.rated):
        standings = standings_of(entrants, league.tallies())
    sides = league.config.rules.sides
    return choose_finalists(standings, entrants, sides, top, margin, reference_bots(league))


def reference_bots(results: Results) -> set[str]:
    """The shipped bots of a league to which authors have handed bots in. They take no place."""
    bots = results.in_stage(LEAGUE.name).versions()
    authors = {bot.name for bot in bots if bot.owner}
    return reference_names() - authors if authors else set()


def choose_finalists(
    league: Standings,
    entrants: Iterable[Entrant],
    sides: int,
    top: int,
    margin: float,
    reference: Collection[str] = (),
) -> FinalConfig:
    """The bots whose range of ranks reaches the top, and enough of the next to fill a table."""
    versions = {bot.name: bot.version for bot in entrants}
    rated = league.rated
    # The league's intervals are about the mean of the field, which each bot drags along with it.
    scale = (len(rated) / max(len(rated) - 1, 1)) ** 0.5 / interval_errors(np.inf)
    chosen, passed = set(), list[str]()
    for bot, it in rated:
        if bot.name in reference:
            passed.append(bot.name)
        elif it.rank_low <= top + len(passed) or it.rank <= max(top, sides) + len(passed):
            chosen.add(bot.name)
    unplaced = tuple(passed[: max(sides - len(chosen), 0)])
    finalists = (
        Finalist(bot.name, versions[bot.name], it.mu, round((it.high - it.mu) * scale, DIGITS))
        for bot, it in rated
        if bot.name in chosen or bot.name in unplaced
    )
    return FinalConfig(top, margin, tuple(finalists), unplaced)


def judge(config: FinalConfig, tallies: Iterable[Tally]) -> Verdict:
    """Starts from the league's ratings, and adds the final's games to them."""
    names = [bot.name for bot in config.finalists]
    lineups = list(by_lineup(tallies))
    outcomes = Outcomes(names, lineups)
    totals = Totals(outcomes)
    mu, error = np.array([(bot.mu, bot.error) for bot in config.finalists]).T
    prior = Prior(mu, np.maximum(error, 10**-DIGITS) ** -2)
    fit = fit_skills(totals.evidence.wins, totals.evidence.ties, prior)
    # Rounded, so that every machine decides alike.
    mu, error = fit.mu.round(DIGITS), assess(fit, outcomes, totals).gap_error.round(DIGITS)

    order = np.argsort(-mu, kind="stable")
    order = order[[names[bot] not in config.unplaced for bot in order]]
    names, mu, error = [names[bot] for bot in order], mu[order], error[np.ix_(order, order)]
    gap, margin = mu[:, None] - mu, gap_for(0.5 + config.margin)
    matters = np.triu(np.ones_like(gap, bool), 1)
    matters[config.top :] = False
    close = max(int((matters & (gap < _CLOSE * margin)).sum()), 1)
    ahead = gap > MODEL.ppf(1 - _FALSE_LEAD / close) * error
    ordered = ahead | ahead.T | np.eye(len(names), dtype=bool)
    level = ~ordered & (abs(gap) + MODEL.ppf(1 - _FALSE_LEVEL / close) * error < margin)

    games = totals.places.sum(axis=1)[order].tolist()
    above, below = ahead.sum(axis=0).tolist(), ahead.sum(axis=1).tolist()
    ranking = tuple(
        Place(
            name,
            rank=bot + 1,
            rank_low=1 + above[bot],
            rank_high=len(names) - below[bot],
            mu=mu.item(bot),
            games=games[bot],
            level_with=tuple(names[other] for other in level[bot].nonzero()[0]),
        )
        for bot, name in enumerate(names)
    )
    in_doubt = [(names[a], names[b]) for a, b in np.argwhere(matters & ~ordered & ~level)]
    given_up = {
        pair
        for lineup in lineups
        if lineup.weight <= ONLY_REPEATS and lineup.games >= _FEWEST_DEALS * outcomes.sides
        for pair in permutations(lineup.bots, 2)
    }
    open_pairs = [pair for pair in in_doubt if pair not in given_up]
    return Verdict(ranking, open_pairs, outcomes.games, open_pairs != in_doubt)


def finals(results: Results) -> list[Results]:
    """The stages that are finals. The one that was run last comes last."""
    stages = [results.in_stage(stage.name) for stage in results.stages if stage.kind == FINAL]
    return sorted(stages, key=lambda final: final.runs[-1].id)


def read_final(stage: Results) -> Final:
    """A finalist that has since lost its right to a place is left out, which unsettles it."""
    config, barred, reference = stored_config(stage), stage.barred(), reference_bots(stage)
    left = tuple(bot for bot in config.finalists if name_key(bot.name) not in barred)
    unplaced = tuple(bot.name for bot in left if bot.name in reference)
    if len(left) == len(unplaced):
        return Final(stage.stage.name, config, False, 0, ())
    now = FinalConfig(config.top, config.margin, left, unplaced)
    verdict = judge(now, stage.tallies())
    # Games from part of a round may happen to look decisive. Only a run can say that it is over.
    ends = (stage.standings_after(run) for run in stage.runs)
    settled = now == config and any(end and end.finished for end in ends)
    repeating = verdict.repeating and not verdict.open_pairs and now == config
    return Final(stage.stage.name, config, settled, verdict.games, verdict.ranking, repeating)


def latest_final(results: Results) -> Final | None:
    stages = finals(results)
    return read_final(stages[-1]) if stages else None


def stored_config(stage: Results) -> FinalConfig:
    return msgspec.convert(stage.stage.settings, FinalConfig)
