"""Lineups, seats and deals, as they follow from the seed. Stored results depend on these."""

import json
import os
from collections.abc import Mapping, Sequence
from functools import cache
from hashlib import sha256
from itertools import permutations

from arena.store.model import COMPARED, GRADE, LEAGUE, Lineup

GUESSABLE_BELOW = 20  # characters


def random_seed() -> str:
    return os.urandom(16).hex()


def commitment(seed: str) -> str:
    """Publish this before the event and the seed after it, to show that no deal was chosen."""
    return sha256(f"arena:{seed}".encode()).hexdigest()


def stage_seed(seed: str, stage: str) -> str:
    """So that no stage meets a deal of another."""
    if stage == LEAGUE.name:
        return seed
    return sha256(json.dumps(["stage", seed, stage]).encode()).hexdigest()


def renewed(version: str, run: int) -> str:
    """A version that has the same deals as this one, and none of its stored games."""
    return f"{version}+{run}"


def form_lineup(seed: str, versions: Mapping[str, str]) -> tuple[Lineup, bytes]:
    """A lineup, from its bots' names and hashes, and the secret that all its deals come from."""
    parts = sorted((name, *version.partition("+")) for name, version in versions.items())
    secret = sha256(json.dumps(["lineup", seed, [part[:2] for part in parts]]).encode()).digest()
    # Shuffled, so that no seat or neighbour goes with a place in the alphabet.
    bots = sorted(versions, key=lambda name: sha256(b"order" + secret + name.encode()).digest())
    runs = "".join(plus + run for _, _, plus, run in parts)  # of those that are `renewed`
    public_id = sha256(b"id" + secret + runs.encode()).hexdigest()[:14]
    return Lineup(public_id, tuple(bots), tuple(versions[name] for name in bots)), secret


def graded_lineup(seed: str, bots: Sequence[str], versions: Sequence[str]) -> tuple[Lineup, bytes]:
    """The graded bot, then the copies of its baseline. No bot has any bearing on the secret."""
    secret = sha256(json.dumps(["common", seed]).encode()).digest()
    public_id = sha256(b"id" + secret + json.dumps([bots[0], *versions]).encode()).hexdigest()[:14]
    return Lineup(public_id, tuple(bots), tuple(versions)), secret


def compared_lineup(
    seed: str, bots: Sequence[str], versions: Sequence[str]
) -> tuple[Lineup, bytes]:
    """Two bots and their copies. Names have no bearing on the secret, so variants share deals."""
    _, secret = form_lineup(seed, {version.partition("+")[0]: version for version in versions})
    return _with_secret(secret, bots, versions)


def paired_lineup(seed: str, bots: Sequence[str], versions: Sequence[str]) -> tuple[Lineup, bytes]:
    """One of two that are compared, then the copies of a third. All of these share their deals."""
    return _with_secret(sha256(json.dumps(["paired", seed]).encode()).digest(), bots, versions)


def _with_secret(
    secret: bytes, bots: Sequence[str], versions: Sequence[str]
) -> tuple[Lineup, bytes]:
    public_id = sha256(b"id" + secret + json.dumps([*bots, *versions]).encode()).hexdigest()[:14]
    return Lineup(public_id, tuple(bots), tuple(versions)), secret


def form_again(seed: str, kind: str, lineup: Lineup) -> tuple[Lineup, bytes]:
    """What a stored lineup's names and hashes give, in a stage of this kind."""
    if kind == GRADE:
        return graded_lineup(seed, lineup.bots, lineup.versions)
    if kind == COMPARED.kind:  # one folder may hold both sorts, which their ids tell apart
        paired = paired_lineup(seed, lineup.bots, lineup.versions)
        is_paired = paired[0] == lineup
        return paired if is_paired else compared_lineup(seed, lineup.bots, lineup.versions)
    return form_lineup(seed, dict(zip(lineup.bots, lineup.versions, strict=False)))


def deal_key(secret: bytes, deal: int) -> bytes:
    """Fixes the cards and the bots' dice of one deal, in every rotation."""
    return b"%d %b" % (deal, secret)


def seating(sides: int, deal: int, rotation: int) -> tuple[int, ...]:
    """For each side, the index of the lineup's bot that sits there."""
    orders = _orders(sides)
    order = orders[deal % len(orders)]
    return order[rotation:] + order[:rotation]


@cache
def _orders(sides: int) -> tuple[tuple[int, ...], ...]:
    """Every way round the table, listed so that any prefix spreads the neighbours evenly.

    An order is followed by those that take every second, third, ... of its bots. With 3 or 5
    sides such a group has each bot follow each other exactly once. With 4 no group can, and an
    order is paired with its mirror image, the only one with which it shares no follower.
    """
    orders: dict[tuple[int, ...], None] = {}
    for others in permutations(range(1, sides)):
        base = (0, *others)
        for step in range(1, sides):
            order = tuple(base[place * step % sides] for place in range(sides))
            if len(set(order)) == sides:
                orders[order] = None
    return tuple(orders)
