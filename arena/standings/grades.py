"""What a grading stage shows: each bot's score against the baselines. See docs/grading.md."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from arena.cache import key_of
from arena.errors import ArenaError, UsageError
from arena.standings.head_to_head import Score, score_of
from arena.standings.leaderboard import DIGITS
from arena.store import GRADE, Entrant, Results, Tally
from arena.store.memory import Memory, remembering
from arena.store.model import DISQUALIFIED, EXCLUDED, Placing
from arena.store.repeats import Repeats
from arena.text import name_key, unknown

UNFINISHED = "unfinished"  # the status of a bot that works, but has yet to play all its deals
# On a server, those of a team whose uploads were all rejected, and of one that made none.
REJECTED, MISSING = "rejected", "missing"
WHY_UNFINISHED = "It has not played all its deals. Run `arena grade` again."


@dataclass(frozen=True)
class Grade:
    """Only a bot whose status is ok has a score, and then the score is from all its deals."""

    name: str
    owner: str | None
    author: str | None
    version: str
    entry: str | None
    status: str
    reason: str | None
    rank: int | None = None  # equal scores share one
    score: float | None = None  # the share of the points, 0 to 1
    low: float | None = None
    high: float | None = None
    deals: int = 0
    games: int = 0
    faults: int = 0
    baseline_faults: int = 0
    against: dict[str, float] = field(default_factory=dict)  # the score against each baseline
    weight: float = 1.0  # of each game as evidence: less if there are repeats


def grading_stage(results: Results, name: str | None = None) -> Results:
    """The grading stage that a user named, or else the usual one."""
    names = [stage.name for stage in results.stages if stage.kind == GRADE]
    if not names:
        raise UsageError(f"{results.folder} holds no grades. Run `arena grade` first.")
    if name_key(name or GRADE) not in map(name_key, names):
        raise UsageError(f"{unknown('grading stage', name or GRADE, names)} Name one with --stage.")
    return results.in_stage(name or GRADE)


def compute_grades(results: Results, just_played: Mapping[str, int] | None = None) -> list[Grade]:
    """Best first, then those without a score.

    A bot's score is from the deals that it had when a run last finished, so the games of a run
    that was cut short change no grade. `just_played` has the deals, by name, of one that is ending.
    """
    with remembering(results, "grades") as memory:
        return _grades(results, just_played or {}, memory)


def _grades(results: Results, just_played: Mapping[str, int], memory: Memory) -> list[Grade]:
    verdicts = last_verdicts(results)
    deals = {
        bot.name: verdict.games // games_a_deal(results)
        for bot in results.entrants
        if (verdict := verdicts.get(bot.name)) and verdict.version == bot.version
    } | dict(just_played)
    stored = results.batch_counts()
    keys = {
        bot: key_of(bot, deals.get(bot.name, 0), stored.get(bot.name), results.baselines)
        for bot in results.entrants
    }
    changed = {bot.name for bot, key in keys.items() if key not in memory.earlier}
    lineups = [lineup for lineup in results.lineups() if lineup.bots[0] in changed]
    baselines = {baseline.version: number for number, baseline in enumerate(results.baselines)}
    opponents = {lineup.id: baselines[lineup.versions[1]] for lineup in lineups}
    tallies: defaultdict[str, list[tuple[int, Tally]]] = defaultdict(list)
    for tally in results.tallies_of(lineups):
        tallies[tally.bots[0]].append((opponents[tally.lineup], tally))
    grades = [
        memory.get(key, partial(_grade, results, bot, deals.get(bot.name, 0), tallies[bot.name]))
        for bot, key in keys.items()
    ]
    scores = [grade.score for grade in grades if grade.score is not None]
    for at, grade in enumerate(grades):
        if grade.score is not None:
            grades[at] = replace(grade, rank=1 + sum(score > grade.score for score in scores))
    return sorted(grades, key=lambda grade: (grade.rank is None, grade.rank or 0, grade.name))


def games_a_deal(results: Results) -> int:
    """For each bot: every rotation against every baseline."""
    return results.config.rules.sides * len(results.baselines)


def last_verdicts(results: Results) -> dict[str, Placing]:
    """By name, the last score or failure that a finished run recorded. `mu` holds the score."""
    return {
        bot.name: bot
        for run in results.runs
        if (standings := results.standings_after(run)) and standings.finished
        for bot in standings.bots
        if bot.status not in (UNFINISHED, EXCLUDED, DISQUALIFIED)
    }


def check_grades(results: Results) -> int:
    """Raises unless each grade is the one that was recorded. Returns how many there are."""
    verdicts, checked = last_verdicts(results), 0
    for grade in _grades(results, {}, Memory()):  # from the games, whatever is remembered
        recorded = verdicts.get(grade.name)
        if recorded and recorded.version == grade.version and grade.status in ("ok", UNFINISHED):
            if recorded.mu != grade.score:
                raise ArenaError(
                    f"The stage {results.stage.name} recorded a score of {recorded.mu} for "
                    f"{grade.name}, but its stored games give {grade.score}."
                )
            checked += grade.score is not None
    return checked


def as_placings(grades: list[Grade]) -> list[Placing]:
    return [
        Placing(g.name, g.version, g.status, g.games, g.rank, g.score, g.low, g.high)
        for g in grades
    ]


def _grade(stage: Results, bot: Entrant, deals: int, tallies: list[tuple[int, Tally]]) -> Grade:
    """Each tally comes with the number of its baseline."""
    baselines, sides = [baseline.name for baseline in stage.baselines], stage.config.rules.sides
    grade = Grade(bot.name, bot.owner, bot.author, bot.version, bot.entry, bot.status, bot.reason)
    if bot.status != "ok":
        return grade
    # Baseline x rotation x deal x side, with the graded bot as side 0.
    places, faulted = np.zeros((2, len(baselines), sides, deals, sides), np.uint8)
    repeats = Repeats()
    for baseline, tally in tallies:
        span = slice(tally.first_deal, tally.first_deal + tally.deals)
        for table, packed in (places, tally.places), (faulted, tally.faulted):
            rows = table[baseline, tally.rotation, span]
            rows[:] = np.frombuffer(packed, np.uint8).reshape(-1, sides)[: len(rows)]
        repeats.add((baseline, tally.rotation), tally.checksums[: len(rows)])
    if not deals or not places.all():
        return replace(grade, status=UNFINISHED, reason=WHY_UNFINISHED)
    ahead, level = places[..., :1] < places[..., 1:], places[..., :1] == places[..., 1:]
    wins, ties = (table.sum(axis=(0, 1, 3)).tolist() for table in (ahead, level))
    total = _score(wins, ties, ahead.size // deals, repeats.weight)
    each = (ahead + level / 2).mean(axis=(1, 2, 3)).round(DIGITS).tolist()
    return replace(
        grade,
        score=round(total.score, DIGITS),
        low=round(total.low, DIGITS),
        high=round(total.high, DIGITS),
        deals=deals,
        games=places.size // sides,
        faults=int(faulted[..., 0].sum()),
        baseline_faults=int(faulted[..., 1:].sum()),
        against=dict(zip(baselines, each, strict=True)),
        weight=repeats.weight,
    )


def _score(wins: list[int], ties: list[int], meetings: int, weight: float) -> Score:
    """As a head-to-head score, from each deal's results in its `meetings` with a baseline."""
    points = [2 * won + tied for won, tied in zip(wins, ties, strict=True)]
    deals, losses = len(points), len(points) * meetings - sum(wins) - sum(ties)
    products = sum(each * each for each in points), sum(points) * meetings, deals * meetings**2
    score = score_of(sum(wins), sum(ties), losses, deals, *products, weight)
    assert score is not None
    return score
