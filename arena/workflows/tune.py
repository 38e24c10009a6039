"""Finds the values of a bot's variables with which it scores most."""

import shlex
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from math import prod
from time import monotonic
from typing import Any

import numpy as np

from arena.builds import Program
from arena.errors import ArenaError
from arena.feedback.diagnose import explain
from arena.feedback.reports import check_transcript, check_under
from arena.referee.function import Function
from arena.referee.table import Playable
from arena.scheduling.prepare import PreparedBot, prepare
from arena.scheduling.tuning import (
    FIRST_GAMES,
    MEASURING_GAMES,
    PLACES,
    Candidate,
    Record,
    first_candidates,
    search,
)
from arena.scheduling.tuning_games import OPPONENT, Heats
from arena.settings import Settings
from arena.standings.leaderboard import DIGITS
from arena.standings.paired import interval
from arena.store.repeats import MOSTLY_REPEATS, REMEDY, counted_as
from arena.store.transcripts import fault_transcript
from arena.submissions import Submission
from arena.text import duration, listed, plural, shell_word
from arena.workflows.progress import Reporter, Step
from arena.workflows.setup import Setup, config_for, shipped_bots
from arena.workflows.tune_values import Variable, read_variables
from arena.workflows.variants import Bot, as_variant, label_of, own_settings, paths_of, read_bot

USUAL_SECONDS = 300
# Shares of the time, by which these end: the search, the test of each variable, and all play.
_SEARCHED, _TESTED, _MEASURED = 0.7, 0.75, 0.93
_FEW_GAMES = 20  # in which to play alike says nothing
_TOO_WIDE = 0.1  # for the interval of a score that is to tell settings apart
_FAULTS_EXPLAINED = 3


@dataclass(frozen=True)
class Tuning:
    """`score` is that of the `best` values on fresh deals. `str` gives it as `arena tune` does."""

    best: dict[str, str]
    score: float
    low: float
    high: float
    games: int  # of the search and the measurement together
    fresh_games: int
    candidates: int  # that played
    variant: str | None  # the bot with those values, as a command takes it. None for a function
    finished: bool  # False if the time cut it short, and then a seed does not repeat it
    ignored: list[str]  # the variables that changed no game
    faults: list[dict[str, Any]]  # one for each candidate that faulted. They quote its stderr
    warnings: list[str]
    text: str

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "text"}

    def __str__(self) -> str:
        return self.text


def tune_bot(
    bot: Bot,
    values: Mapping[str, object] | Iterable[str],
    against: Bot | None,
    flags: Mapping[str, Any],
    reporter: Reporter,
) -> Tuning:
    """`values` is whatever `read_variables` takes."""
    variables, submission = read_variables(values), read_bot(bot)
    settings = own_settings(flags, submission, [bot, against])
    opponent = settings.rules.baseline if against is None else against
    path = next(paths_of([bot]), None)
    is_named = path is None or path in shipped_bots().values()
    word = submission.name if is_named else shlex.quote(str(path))
    return _Tuner(submission, word, variables, opponent, settings, reporter).run()


class _Tuner:
    """`word` names the bot in a variant."""

    def __init__(
        self,
        bot: Submission,
        word: str,
        variables: Sequence[Variable],
        opponent: Bot,
        settings: Settings,
        reporter: Reporter,
    ) -> None:
        self._bot, self._word, self._variables, self._reporter = bot, word, variables, reporter
        self._settings, self._config = settings, config_for(settings, None)
        self._seconds = settings.finish_in or USUAL_SECONDS
        self._sizes = [len(variable.values) for variable in variables]
        self._dice = np.random.default_rng(list(self._secret("candidates")))
        self._first = first_candidates(self._sizes, self._dice)
        self._against = label_of(opponent)
        bots = [self._variant(self._first[0]), read_bot(opponent)]
        self._setup = Setup(settings, bots, reporter)
        built, rival = self._setup.prepare()
        self._seats: dict[str, Playable] = {OPPONENT: rival.playable(self._against)}
        self._built = self._start_any(built)

    def run(self) -> Tuning:
        setup, rules = self._setup, self._settings.rules
        self._reporter.plan(
            {
                "Bot": as_variant(self._bot, self._word),
                "Values": "; ".join(f"{one.name}: {one.description}" for one in self._variables),
                "Against": self._against,
                **setup.describe(),
                "Time": f"at most {duration(self._seconds)}",
                "Seed": self._config.seed,
            }
        )
        with setup.runner_for({}, self._seats, setup.settings.jobs) as runner:
            shared, fresh = self._heats = [
                Heats(runner, rules, self._secret(part), self._enter, self._moment(share))
                for part, share in (("search", _SEARCHED), ("measurement", _MEASURED))
            ]
            ranked = search(self._sizes, self._first, self._play_round, self._dice)
            ranked = [one for one in ranked if shared.records[one].scores]
            shared.ends = self._moment(_TESTED)
            ignored = self._ignored(ranked[0]) if ranked else []
            for best in (one for one in ranked if one not in shared.faults):
                title = "Measuring the best on fresh deals"
                if not self._play(fresh, title, [best], MEASURING_GAMES, 1.0)[best].scores:
                    break
                if best not in fresh.faults:
                    return self._result(best, ranked[ranked.index(best) + 1 :], ignored)
        faults = self._faults()
        if all(one in shared.faults or one in fresh.faults for one in shared.records):
            raise ArenaError(
                "\n".join(
                    ["Every candidate faulted, so there is no best.", *self._fault_lines(faults)]
                )
            )
        raise ArenaError("\n".join([self._too_little(), *self._fault_lines(faults)]))

    def _secret(self, part: str) -> bytes:
        return sha256(f"tune {part} {self._config.seed}".encode()).digest()

    def _moment(self, share: float) -> float:
        return self._reporter.started + share * self._seconds

    def _values(self, candidate: Candidate) -> dict[str, str]:
        places = zip(self._variables, candidate, strict=True)
        return {variable.name: variable.values[place] for variable, place in places}

    def _name(self, candidate: Candidate) -> str:
        return _assignments(self._values(candidate))

    def _variant(self, candidate: Candidate) -> Submission:
        variables = dict(self._bot.variables) | self._values(candidate)
        return replace(self._bot, variables=tuple(variables.items()))

    def _typed(self, candidate: Candidate) -> str:
        return as_variant(self._variant(candidate), self._word)

    def _start_any(self, first: PreparedBot) -> PreparedBot:
        """A bot may refuse some values at once. Its build is in the cache for the next try."""
        bot, setup = first, self._setup
        for candidate in self._first[1:]:
            if bot.entrant.status != "startup_failed" or monotonic() > self._moment(_SEARCHED):
                break
            bot = prepare(self._variant(candidate), setup.languages, setup.conditions)
        if bot.can_play:
            return bot
        typed = self._typed(self._first[0])
        raise ArenaError(
            f"No candidate that was tried started. {first.why_not(typed)}\n"
            f"To see it again:\n    {check_under(typed, self._config)}"
        )

    def _enter(self, candidate: Candidate) -> str:
        seat, variables = self._built.playable(), self._variant(candidate).variables
        if isinstance(seat, Program):
            seat = replace(seat, launch=seat.launch.extended((), variables))
        elif isinstance(seat, Function):
            seat = replace(seat, variables=variables, forfeits=True)
        self._seats[self._name(candidate)] = seat
        return self._name(candidate)

    def _play_round(
        self, playing: Sequence[Candidate], games: int, share: float
    ) -> Mapping[Candidate, Record]:
        title = f"Trying {plural(len(playing), 'candidate')}"
        return self._play(self._heats[0], title, playing, games, share)

    def _play(
        self, heats: Heats, title: str, playing: Sequence[Candidate], games: int, share: float
    ) -> Mapping[Candidate, Record]:
        if not (missing := heats.games_missing(playing, games)) or monotonic() > heats.ends:
            return heats.play(playing, games, share)  # which has no progress to show
        step = Step(self._reporter, title, missing, "games")

        def report(played: int = 0) -> None:
            step.done += played
            left = duration(max(self._moment(1) - monotonic(), 0))
            step.report(f"at most {left} left in all", finished=not played)

        heats.on_games = report
        heats.play(playing, games, share)
        heats.on_games = lambda _: None
        report()
        return heats.records

    def _ignored(self, best: Candidate) -> list[str]:
        """The variables that change no game when the others keep their best values."""
        shared = self._heats[0]

        def is_alike(other: Candidate) -> bool:
            record = shared.play([other], FIRST_GAMES)[other]
            games = min(len(record.scores), len(shared.records[best].scores)) * shared.rules.sides
            is_telling = games >= _FEW_GAMES and not record.faulted
            return is_telling and record.plays_like(shared.records[best])

        ignored = []
        for at, (variable, size) in enumerate(zip(self._variables, self._sizes, strict=True)):
            places = sorted({round(fifth * (size - 1) / 5) for fifth in range(6)} - {best[at]})
            if places and all(is_alike((*best[:at], one, *best[at + 1 :])) for one in places):
                ignored.append(variable.name)
        return ignored

    def _result(self, best: Candidate, rivals: list[Candidate], ignored: list[str]) -> Tuning:
        shared, fresh = self._heats
        record, faults = fresh.records[best], self._faults()
        weight, games = record.repeats.weight, len(record.scores) * fresh.rules.sides
        figures = interval(np.array(record.scores), weight)
        score, low, high = (round(min(max(figure, 0.0), 1.0), DIGITS) for figure in figures)
        tried = len(shared.thinking)
        lines = [
            f"Best: {self._name(best)}",
            f"It scored {score:.1%} ({low:.1%} to {high:.1%}) against {self._against}, "
            f"in {plural(games, 'game')} on fresh deals.",
            f"The search tried {plural(tried, 'candidate')}, in {plural(shared.games, 'game')}.",
        ]
        if rivals and not ignored and shared.records[rivals[0]].may_beat(shared.records[best]):
            lines.append(f"{self._name(rivals[0])} may be as good.")
        finished = not (shared.was_cut or fresh.was_cut)
        warnings = list(self._doubts(ignored))
        if weight < MOSTLY_REPEATS:
            warnings.append(f"{counted_as(games * weight)} {REMEDY}.")
        if not finished:
            is_poor = high - low > _TOO_WIDE or tried < prod(self._sizes) <= PLACES
            cut = "The time cut it short, so a longer --finish-in may find better values."
            warnings.append(self._too_little() if is_poor else cut)
        variant = None if self._bot.choose else self._typed(best)
        if variant:
            steps = f"Other commands take it as a variant: {shell_word(variant)}"
        else:
            steps = "The function found these values in os.environ."
        advice = "A tournament sets no variables, so put the values into the bot's code."
        told = self._fault_lines(faults)
        paragraphs = lines, warnings, told, [steps, advice]
        return Tuning(
            self._values(best),
            score,
            low,
            high,
            shared.games + fresh.games,
            games,
            tried,
            variant,
            finished,
            ignored,
            faults,
            warnings + told[:1],
            "\n\n".join("\n".join(paragraph) for paragraph in paragraphs if paragraph),
        )

    def _doubts(self, ignored: list[str]) -> Iterable[str]:
        if prod(self._sizes) == 1:
            yield "There was nothing to choose from. Give a list such as 1,2,3, or a range: 0:1."
        if ignored:
            is_all = len(ignored) == sum(size > 1 for size in self._sizes)
            who = "All candidates" if is_all else f"Those that differed only in {listed(ignored)}"
            yield (
                f"{who} played the very same games. Does the bot read {listed(ignored)} from its "
                "environment, spelled just so?"
            )
        if times := sum(heats.opponents_faults for heats in self._heats):
            yield f"The opponent faulted {plural(times, 'time')}, which flatters the scores."

    def _too_little(self) -> str:
        shared, fresh = self._heats
        slowest = ""
        if thinking := shared.thinking:
            one = max(thinking, key=thinking.__getitem__)
            slowest = f" The slowest, {self._name(one)}, thought for {thinking[one]:.3f} s a game."
        return (
            f"Too little fitted in {duration(self._seconds)} to tell which is best: "
            f"{plural(shared.games + fresh.games, 'game')}, by {len(thinking)} of "
            f"{plural(len(shared.records), 'candidate')}.{slowest} "
            "Raise --finish-in, or try fewer values."
        )

    def _faults(self) -> list[dict[str, Any]]:
        config, program, faults = self._config, self._built.program, []
        for heats in self._heats:
            for candidate, (batch, incident) in heats.faults.items():
                fault, command = incident.fault, None
                if program is None:
                    why = incident.diagnostics.stderr.decode(errors="replace").rstrip()
                else:
                    why = explain(incident.diagnostics, config.limits, program.without_paths)
                    sent = fault_transcript(
                        config.rules, config.limits, heats.secret, batch, incident
                    )
                    command = check_transcript(self._typed(candidate), config, sent)
                told = {"kind": fault.kind, "explanation": why, "reproduce": command}
                faults.append({"values": self._values(candidate), **told})
        return faults

    def _fault_lines(self, faults: Sequence[dict[str, Any]]) -> list[str]:
        """Who faulted, and then the first fault of each kind."""
        if not faults:
            return []
        names = listed([f"[{_assignments(fault['values'])}]" for fault in faults], 10)
        lines = [f"{plural(len(faults), 'candidate')} faulted, and so lost: {names}."]
        kinds = [fault["kind"] for fault in faults]
        for kind in list(dict.fromkeys(kinds))[:_FAULTS_EXPLAINED]:
            fault = faults[kinds.index(kind)]
            again = f"\nTo see it again:\n    {fault['reproduce']}" if fault["reproduce"] else ""
            lines.append(f"{_assignments(fault['values'])} ({kind}):")
            lines.append(textwrap.indent(fault["explanation"] + again, "  "))
        return lines


def _assignments(values: Mapping[str, str]) -> str:
    return " ".join(f"{name}={shlex.quote(value)}" for name, value in values.items())
