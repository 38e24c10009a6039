"""Seeded tournaments whose true ratings are known, for the benchmarks and the tests."""

import random
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations

import numpy as np
import trueskill
from numpy.typing import ArrayLike, NDArray

from arena.palace import Game, Rules
from arena.records import UsageTotals
from arena.standings import Standings
from arena.standings.leaderboard import standings_of
from arena.store import Entrant, Tally
from arena.store.seeds import seating

Lineup = tuple[str, ...]
Places = NDArray[np.int64]  # rotation x deal x the lineup's bots
Tournament = dict[Lineup, Places]

# What a performance's variance is made of. The cards make the games of one deal pull against each
# other, and a deal that suits a bot makes them agree.
CARDS, SUITS_THE_BOT, CHANCE = 0.4, 0.15, 0.45


def evenly_skilled(bots: int, spread: float) -> dict[str, float]:
    """True ratings, best first, with their mean at 25."""
    skills = np.linspace(25 + spread / 2, 25 - spread / 2, bots)
    return {f"bot{number:04}": skill for number, skill in enumerate(skills.tolist())}


def modelled(
    skills: Mapping[str, float],
    lineups: Iterable[Lineup],
    deals: int,
    dice: np.random.Generator,
    stall_rate: float = 0.0,
) -> Tournament:
    """Games in which the better performance wins, as in TrueSkill. In a stall the last two tie."""
    tournament = {}
    for lineup in lineups:
        sides = len(lineup)
        cards = dice.normal(size=(deals, sides))
        luck = (
            CARDS**0.5 * np.stack([np.roll(cards, turn, axis=1) for turn in range(sides)])
            + SUITS_THE_BOT**0.5 * dice.normal(size=(deals, sides))
            + CHANCE**0.5 * dice.normal(size=(sides, deals, sides))
        )
        performance = np.array([skills[name] for name in lineup]) + trueskill.BETA * luck
        places = 1 + (-performance).argsort(axis=2).argsort(axis=2)
        stalled = dice.random((sides, deals, 1)) < stall_rate
        tournament[lineup] = np.where(stalled, np.minimum(places, sides - 1), places)
    return tournament


def salted_copies(rules: Rules, bots: int, deals: int, seed: int) -> Tournament:
    """Games of Palace between copies of one randomised bot, which are therefore all equal."""
    tournament = {}
    for lineup in combinations(evenly_skilled(bots, 0), rules.sides):
        places = np.zeros((rules.sides, deals, rules.sides), np.int64)
        for rotation, deal in np.ndindex(places.shape[:2]):
            order = seating(rules.sides, deal, rotation)
            salts = [lineup[order[seat % rules.sides]] for seat in range(rules.seats)]
            by_seat = _play(rules, f"{seed} {lineup} {deal}", salts)
            places[rotation, deal, list(order)] = by_seat[: rules.sides]
        tournament[lineup] = places
    return tournament


def _play(rules: Rules, deal: str, salts: list[str]) -> list[int]:
    """Each seat plays its lowest card, but one time in ten any move."""
    game = Game(rules, deal)
    dice = [random.Random(f"{deal} {seat} {salt}") for seat, salt in enumerate(salts)]
    while not game.over:
        own = dice[game.seat]
        game.apply(own.randrange(len(game.legal)) if own.random() < 0.1 else 0)
    return game.places


def tally(lineup: Lineup, rotation: int, first_deal: int, places: ArrayLike) -> Tally:
    grid = np.asarray(places, np.uint8)
    deals, sides = grid.shape
    return Tally(
        lineup=" ".join(lineup),
        bots=lineup,
        rotation=rotation,
        first_deal=first_deal,
        deals=deals,
        places=grid.tobytes(),
        stalled=(grid.max(axis=1) < sides).tobytes(),
        faulted=bytes(grid.size),
        usage=[UsageTotals(deals, deals / 1000)] * sides,
    )


def tallies(tournament: Tournament) -> Iterator[Tally]:
    for lineup, rotations in tournament.items():
        for rotation, places in enumerate(rotations):
            yield tally(lineup, rotation, 0, places)


def entrant(name: str) -> Entrant:
    return Entrant(name=name, author=None, version=name, status="ok", reason=None, language=None)


def rate(tournament: Tournament) -> Standings:
    names = {name for lineup in tournament for name in lineup}
    return standings_of(map(entrant, names), tallies(tournament))


def ratings_by_name(standings: Standings) -> dict[str, float]:
    return {bot.name: rating.mu for bot, rating in standings.rated}
