"""Finds out whether a bot is stronger than each of its opponents."""

import shlex
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, NamedTuple

from arena.errors import UsageError
from arena.feedback.diagnose import explain
from arena.feedback.reports import check_game, check_transcript
from arena.publish.saved import save_leaderboard
from arena.scheduling.batches import span_end
from arena.scheduling.compare import A, B, C, Match, compare, games_a_deal, tables
from arena.scheduling.prepare import PreparedBot
from arena.settings import Settings
from arena.standings import compute_standings
from arena.standings.history import keep_standings, keep_unfinished_standings
from arena.standings.leaderboard import DIGITS
from arena.standings.sequential import Verdict
from arena.store import (
    COMPARED,
    Entrant,
    Incident,
    ResultsWriter,
    StoredBatch,
    TournamentConfig,
    claim_results,
)
from arena.store.repeats import REMEDY, counted_as
from arena.store.seeds import compared_lineup, paired_lineup
from arena.store.transcripts import fault_transcript
from arena.submissions import Submission
from arena.text import name_key, plural, printable
from arena.workflows.progress import Reporter, Step
from arena.workflows.setup import Setup, as_entered, config_for
from arena.workflows.variants import Bot, as_variant, label_of, read_bot


@dataclass(frozen=True)
class Comparison:
    """`score` is A's share of the points. `str` gives it all as `arena compare` prints it.

    Against a third bot, `low` and `high` are those of the `difference`.
    """

    verdict: Verdict
    score: float
    low: float
    high: float
    games: int
    faults: dict[str, int]  # of "a", "b" and any third bot, "c"
    first_faults: list[dict[str, Any]]  # one for each bot that faulted. They quote its stderr
    text: str
    score_b: float | None = None  # against the third bot
    difference: float | None = None  # `score` less `score_b`

    def to_dict(self) -> dict[str, Any]:
        return {k: value for k, value in vars(self).items() if k != "text" and value is not None}

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Comparisons:
    """One bot against several. `str` gives it all as `arena compare` prints it."""

    opponents: list[str]
    comparisons: list[Comparison]

    def to_dict(self) -> dict[str, Any]:
        pairs = zip(self.opponents, self.comparisons, strict=True)
        return {"comparisons": [{"opponent": name, **result.to_dict()} for name, result in pairs]}

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.comparisons))


class _Entry(NamedTuple):
    bot: PreparedBot
    label: str  # what messages call it
    names: list[str]  # in stored games: its own, then one for each copy at a larger table


def compare_bots(
    bot: Bot | Submission,
    opponents: Sequence[Bot | Submission],
    settings: Settings,
    reporter: Reporter,
    margin: float,
    max_games: int,
    keep: Path | None = None,
    against: Bot | None = None,
) -> Comparisons:
    """`margin` is the least edge that matters, in points: 2 means a score of 52%.

    `keep` is a results folder for the games. With `against`, all play that bot, not each other.
    """
    paired = against is not None
    named = [bot, *opponents] if against is None else [bot, *opponents, against]
    bots, labels = zip(*(_read(given, reporter) for given in named), strict=True)
    if not (isinstance(margin, int | float) and 0 < margin < 50):
        raise UsageError(f"--margin must be above 0 and under 50 (2 means 52%), not {margin!r}.")
    if not opponents:
        raise UsageError("Name at least one opponent.")
    sides = settings.rules.sides
    if (most_deals := max_games // games_a_deal(sides, paired)) < 1:
        raise UsageError(f"One deal takes {games_a_deal(sides, paired)} games. Raise --max-games.")
    for one in bots:
        if keep is not None and keep.resolve().is_relative_to(one.source.resolve()):
            raise UsageError(
                f"{keep} is inside the bot {one.name}, where the games would count as its files. "
                "Keep them in a folder outside it."
            )
    with ExitStack() as leaving:
        store = (
            None
            if keep is None
            else leaving.enter_context(claim_results(keep, COMPARED, settings.game_file))
        )
        config = config_for(settings, store)
        settings = replace(settings, cluster=None, results=keep or settings.results)
        setup = Setup(settings, as_entered(bots, store), reporter)
        copies = [1] * (len(bots) - 1) + [sides - 1] if paired else [(sides + 1) // 2] * len(bots)
        first, *others = entries = _prepare(setup, labels, copies)
        third = {C: others.pop()} if paired else {}
        reporter.plan(
            {
                "A": first.label,
                "B": ", then ".join(other.label for other in others),
                "Against": third and f"C, {third[C].label}, on the same deals",
                **setup.describe(),
                "Margin": _points(margin),
                # One from arena.toml may be a tournament's secret.
                "Seed": None if settings.seed else config.seed,
                "Results": keep,
            }
        )
        keeper = None
        if store is not None:
            logs = {
                entry.bot.entrant._replace(name=name): entry.bot.log
                for entry in entries
                for name in entry.names
            }
            lineups = len(others) + 1 if paired else len(others) * len(tables(sides))
            keeper = leaving.enter_context(_stored_run(store, config, logs, lineups))
        pairings = (_Pairing(setup, config, keeper, {A: first, B: one, **third}) for one in others)
        comparisons = [pairing.play(margin, most_deals) for pairing in pairings]
        return Comparisons([other.label for other in others], comparisons)


def _read(given: Bot | Submission, reporter: Reporter) -> tuple[Submission, str]:
    """With what messages are to call it."""
    if isinstance(given, Submission):
        return given, given.name
    bot, label = read_bot(given), label_of(given)
    if words := shlex.join(bot.arguments):
        reporter.note(f"There is no path {label}, so {bot.name} is started with: {words}")
    return bot, label


def _prepare(setup: Setup, labels: Sequence[str], copies: Sequence[int]) -> list[_Entry]:
    bots = setup.prepare()
    own = [as_variant(bot.submission, bot.entrant.name) for bot in bots]
    claims = Counter(map(name_key, own))
    taken: set[str] = set()
    entries = []
    for bot, label, name, wanted in zip(bots, labels, own, copies, strict=True):
        bot.contestant(label)
        # new/bot.py and old/bot.py are told apart by their paths.
        base = name if claims[name_key(name)] == 1 else printable(label)
        numbered = chain([base], (f"{base} ({number})" for number in count(2)))
        names = list(islice((one for one in numbered if name_key(one) not in taken), wanted))
        taken.update(map(name_key, names))
        entries.append(_Entry(bot, label, names))
    return entries


class _Keeper:
    """Stores each game once, though an earlier run or another pairing may have played it too.

    A batch that a verdict cut short waits for the end of the run, as the next pairing may play
    more of it. Stored in two parts, it would not repeat for a bot that remembers earlier games.
    """

    def __init__(self, store: ResultsWriter) -> None:
        self.store = store
        self._cut_short: list[StoredBatch] = []

    def add(self, batch: StoredBatch) -> None:
        if batch.first_deal + batch.deals == span_end(batch.first_deal):
            self._write(batch)
        else:
            self._cut_short.append(batch)

    def finish(self) -> None:
        for batch in sorted(self._cut_short, key=lambda batch: (batch.first_deal, -batch.deals)):
            self._write(batch)

    def _write(self, batch: StoredBatch) -> None:
        stored = self.store.stored_deals(batch.lineup.id)
        known = max((deals.stop for turn, deals in stored if turn == batch.rotation), default=0)
        if known < (end := batch.first_deal + batch.deals):
            self.store.add_batch(batch.only(range(known, end)))


@contextmanager
def _stored_run(
    store: ResultsWriter, config: TournamentConfig, build_logs: Mapping[Entrant, str], lineups: int
) -> Iterator[_Keeper]:
    """Comparing into the folder again adds another run, as a tournament does."""
    keep_unfinished_standings(store)
    with store.transaction():
        if store.blank:
            store.create(config)
        store.set_entrants(build_logs)
        run = store.add_run(0, lineups, 0)  # how many games it takes is not known yet
    store.begin_playing()
    try:
        yield (keeper := _Keeper(store))
    finally:
        keeper.finish()
    batches = [batch for _, batches in store.counting_deals() for batch in batches]
    most_deals = max((first + deals for first, deals in batches), default=0)
    store.revise_plan(most_deals, sum(deals for _, deals in batches))
    standings = compute_standings(store)
    keep_standings(store, run, standings)
    save_leaderboard(store.folder, standings)


@dataclass
class _Pairing:
    """One bot against one opponent."""

    _setup: Setup
    _config: TournamentConfig
    _keeper: _Keeper | None
    _entries: dict[str, _Entry]  # by A, B and any C
    _first_faults: dict[str, dict[str, Any]] = field(default_factory=dict)

    def play(self, margin: float, most_deals: int) -> Comparison:
        sides, seed, entries = self._config.rules.sides, self._config.seed, self._entries
        reporter, paired = self._setup.reporter, C in entries
        most_games = most_deals * games_a_deal(sides, paired)
        step = Step(reporter, "Comparing", most_games, "games at most")

        def report(match: Match, finished: bool = False) -> None:
            step.done = match.games
            outlook = f"A less B is {_difference(match)}" if paired else f"A scores {_score(match)}"
            step.report(outlook, finished=finished)

        bots = [e.bot._replace(entrant=e.bot.entrant._replace(name=x)) for x, e in entries.items()]
        versions = {bot.entrant.name: bot.entrant.version for bot in bots}
        chance = self._config.rules.chance
        with self._setup.runner(bots) as runner:
            match = compare(
                runner, versions, sides, seed, margin / 100, most_deals, report, self._take, chance
            )
        report(match, finished=True)

        verdict, score, low, high = match.comparison
        a, b, *c = (f"{side.upper()} ({entry.label})" for side, entry in entries.items())
        there = f" against {c[0]}" if paired else ""
        advice = "Raise --max-games or --margin."
        if verdict == "undecided" and match.over:
            reporter.warn("stopped early, as new deals only repeat the same games.")
            advice = f"{REMEDY}."
        contest = f"Whether {a} or {b} is stronger{there}" if paired else f"{a} against {b}"
        sentence = {
            "a": f"{a} is stronger than {b}{there}.",
            "b": f"{b} is stronger than {a}{there}.",
            "equal": f"{a} and {b} are equal{there}: any edge is under {_points(margin)}.",
            "undecided": f"{contest} is undecided. {advice}",
        }[verdict]
        played = plural(match.games, "game")
        lines, of_pair = [sentence, f"A scored {_score(match)} in {played}."], []
        if paired:
            of_pair, score = [match.score_b, score], match.score_b + score
            lines[1] = (
                f"A scored {score:.1%} and B {match.score_b:.1%}, in {played} in all. "
                f"The difference is {_difference(match)}."
            )
        if match.weight < 1:
            lines.append(counted_as(match.games * match.weight))
        faults = [fault for _, fault in sorted(self._first_faults.items())]
        for fault in faults:
            times = plural(match.faults[fault["bot"]], "time")
            reporter.warn(f"{entries[fault['bot']].label} faulted {times}.")
            advice = f"To see the first ({fault['kind']}) again:\n    {fault['reproduce']}"
            lines.append(f"{fault['bot'].upper()} faulted {times}. {advice}")
        score, low, high, *of_pair = (round(one, DIGITS) for one in (score, low, high, *of_pair))
        told = match.games, match.faults, faults, "\n".join(lines)
        return Comparison(verdict, score, low, high, *told, *of_pair)

    def _take(self, batch: StoredBatch) -> None:
        table = batch.lineup.bots
        names = [self._entries[x].names[table[:at].count(x)] for at, x in enumerate(table)]
        form = paired_lineup if C in table else compared_lineup
        lineup, secret = form(self._config.seed, names, batch.lineup.versions)
        batch = batch._replace(lineup=lineup)
        if self._keeper is not None:
            self._keeper.add(batch)
        for incident in batch.incidents():
            if (side := table[incident.bot]) not in self._first_faults:
                self._first_faults[side] = self._report_fault(side, batch, secret, incident)

    def _report_fault(
        self, side: str, batch: StoredBatch, secret: bytes, incident: Incident
    ) -> dict[str, Any]:
        config, (bot, label, _) = self._config, self._entries[side]
        fault = incident.fault
        if self._keeper is None:
            game = None
            sent = fault_transcript(config.rules, config.limits, secret, batch, incident)
            command = check_transcript(label, config, sent)
        else:
            game = batch.games()[incident.deal - batch.first_deal].id
            command = check_game(label, game, self._keeper.store)
        why = explain(incident.diagnostics, config.limits, bot.require_program().without_paths)
        where = f"game {game}" if game else f"deal {incident.deal}"
        self._setup.reporter.warn(
            f"{label} faulted ({fault.kind}) at seat {fault.seat} of {where}:\n"
            + textwrap.indent(f"{why}\nTo see it again:\n    {command}", "  ")
        )
        return {
            "bot": side,
            "kind": fault.kind,
            "seat": fault.seat,
            "game": game,
            "explanation": why,
            "reproduce": command,
        }


def _points(margin: float) -> str:
    return f"{margin:g} point{'s' * (margin != 1)}"


def _difference(match: Match) -> str:
    _, *shares = match.comparison
    mean, low, high = (f"{100 * share:+.1f}" if share else "0" for share in shares)
    return f"{mean} points ({low} to {high})"


def _score(match: Match) -> str:
    _, score, low, high = match.comparison
    return f"{score:.1%} ({low:.1%} to {high:.1%})"
