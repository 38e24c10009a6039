"""What came before and after the leaderboard: each bot's earlier runs, and the latest final."""

from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from arena.publish.site.bots import Bot, PublicBots
from arena.standings import compute_standings
from arena.standings.podium import latest_final
from arena.store import Results, Run
from arena.store.model import Placing
from arena.text import name_key, printable

LISTED_RUNS = 12  # for each bot


class Point(NamedTuple):
    """Where a bot stood after one run. Without games it has no figures."""

    run: int  # among the league's runs alone, so that no gap tells of a grading stage
    date: str
    placing: Placing  # with no name, and under a pseudonym no version
    field: int
    version: int | None  # 1 for the first that it handed in; None under a pseudonym


def timelines(results: Results, public_bots: PublicBots) -> dict[str, tuple[list[Point], int]]:
    """By slug: points, oldest first, and the number of runs. Empty until there is a second run."""
    runs = results.runs
    slugs = {name_key(name): bot.slug for name, bot in public_bots.by_stored_name.items()}
    slugs = {key: slugs[key] for key in slugs.keys() - results.barred()}
    points: defaultdict[str, list[Point]] = defaultdict(list)
    versions: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for number, run in enumerate(runs if len(runs) > 1 else [], start=1):
        placings = _now(public_bots) if run is runs[-1] else _after(results, run, public_bots)
        field = sum(placing.rank is not None for placing in placings)
        for placing in placings:
            if slug := slugs.get(name_key(placing.name)):
                known = versions[slug]
                version = known.setdefault(placing.version, len(known) + 1)
                placing.name = ""
                point = Point(number, run.started[:10], placing, field, version)
                if public_bots.anonymous:
                    placing.version, point = "", point._replace(version=None)
                points[slug].append(point)
    return {slug: (_thinned(own), len(own)) for slug, own in points.items()}


def _now(public_bots: PublicBots) -> list[Placing]:
    """The last run as the leaderboard has it, which a ruling may have changed since."""
    bots = public_bots.by_stored_name.items()
    return [replace(bot.standing.placing(bot.version or ""), name=name) for name, bot in bots]


def _after(results: Results, run: Run, public_bots: PublicBots) -> list[Placing]:
    stored = results.standings_after(run)
    placings = stored.bots if stored else []
    if public_bots.anonymous:  # the stored ranks of tied bots follow their real names
        ratings = sorted(-placing.mu for placing in placings if placing.mu is not None)
        for placing in placings:
            placing.rank = None if placing.mu is None else bisect_left(ratings, -placing.mu) + 1
    return placings


def _thinned(points: list[Point]) -> list[Point]:
    """The first run and the last of each version come before the other latest ones."""
    last_of_version = {point.version: point.run for point in points}
    wanted = {points[0].run, *last_of_version.values()}
    kept = sorted(points, key=lambda point: (point.run in wanted, point.run))[-LISTED_RUNS:]
    return sorted(kept, key=lambda point: point.run)


class PodiumPlace(NamedTuple):
    name: str
    bot: Bot | None  # None if it has left the league
    rank_low: int
    rank_high: int
    version: str | None  # that played the final; None under a pseudonym

    @property
    def decided(self) -> bool:
        return self.rank_low == self.rank_high


class Podium(NamedTuple):
    places: list[PodiumPlace]
    settled: bool
    games: int
    finalists: int
    margin: float
    outdated: bool  # the league has moved on since


def podium(results: Results, public_bots: PublicBots) -> Podium | None:
    final = latest_final(results)
    if final is None or not final.ranking:
        return None
    bots = {name_key(name): bot for name, bot in public_bots.by_stored_name.items()}
    versions = {} if public_bots.anonymous else {b.name: b.version for b in final.config.finalists}
    places = []
    for place in final.ranking:
        if place.rank_low <= final.config.top:
            bot = bots.get(name_key(place.name))
            gone = "A bot that has left" if public_bots.anonymous else printable(place.name)
            name = bot.name if bot else gone
            ranks = place.rank_low, place.rank_high
            places.append((-place.mu, PodiumPlace(name, bot, *ranks, versions.get(place.name))))
    places.sort(key=lambda pair: (pair[0], pair[1].name))  # ties by the name that is shown
    standings = compute_standings(results) if public_bots.anonymous else public_bots.standings
    return Podium(
        [place for _, place in places],
        final.settled,
        final.games,
        len(final.ranking),
        final.config.margin,
        outdated=not final.follows_from(results, standings),
    )
