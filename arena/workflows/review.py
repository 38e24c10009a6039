"""Tells an author why their bot loses."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from arena.errors import ArenaError, UsageError
from arena.feedback.diagnose import explain
from arena.feedback.examples import examples
from arena.feedback.review import Faults, Finding, Review
from arena.files import write_output
from arena.referee.coaching import COACHS_FAULT
from arena.referee.table import Playable
from arena.scheduling.deadline import Deadline
from arena.scheduling.prepare import PreparedBot
from arena.scheduling.review import (
    BOT,
    COACH,
    OPPONENT,
    SECOND_COACH,
    USUAL_DEALS,
    Arm,
    Measured,
    Played,
    Reviewer,
    Takeover,
)
from arena.scheduling.trials import Trial
from arena.settings import Settings
from arena.standings.leaderboard import DIGITS
from arena.standings.paired import Estimate
from arena.store import Incident, StoredBatch, TournamentConfig
from arena.store.repeats import MOSTLY_REPEATS, REMEDY
from arena.store.transcripts import fault_transcript
from arena.submissions import Submission
from arena.text import duration, plural, printable
from arena.workflows.progress import Reporter, Step
from arena.workflows.setup import Setup, config_for
from arena.workflows.variants import Bot, as_variant, own_settings, read_bot

USUAL_SECONDS = 55
MOST_DEALS = 20_000  # the games are held in memory


def review_path(
    bot: Bot,
    against: Bot | None,
    coach: Bot | None,
    flags: Mapping[str, Any],
    reporter: Reporter,
    output: Path | None = None,
) -> Review:
    """`output` is for its page."""
    if output and not (output.suffix.lower() in (".html", ".htm") and output.parent.is_dir()):
        raise UsageError(f"Cannot write {output}. Name an .html file in a folder that exists.")
    submission = read_bot(bot)
    settings = own_settings(flags, submission, [bot, against, coach])
    opponent, stronger = (None if one is None else read_bot(one) for one in (against, coach))
    typed = "BOT" if callable(bot) else os.fspath(bot)
    review = review_bot(submission, settings, reporter, opponent, stronger, typed)
    if output:
        write_output(output, [review.page().encode()])
        reporter.note(f"Open {output} in a browser to watch the positions.")
    return review


def review_bot(
    bot: Submission,
    settings: Settings,
    reporter: Reporter,
    against: Submission | None = None,
    coach: Submission | None = None,
    typed: str = "BOT",
) -> Review:
    """`typed` is what the author called the bot, for the commands that they are given."""
    rules, deals, seconds = settings.rules, settings.deals, settings.finish_in
    if deals is None:
        deals, seconds = (MOST_DEALS, seconds) if seconds else (USUAL_DEALS, USUAL_SECONDS)
    if deals > MOST_DEALS:
        raise UsageError(f"A review takes at most {MOST_DEALS:,} deals. Lower --deals.")
    coaches = [coach] if coach else list(map(read_bot, rules.coaches))
    if not coaches:
        raise UsageError(f"No shipped bot can coach {rules.title}. Name a strong bot with --coach.")
    bots = [bot, against or read_bot(rules.baseline), *coaches]
    setup = Setup(replace(settings, cluster=None), bots, reporter)
    session = _Session(setup, config_for(settings, None), typed)
    return session.review(deals, Deadline(seconds, reporter.started) if seconds else None)


class _Session:
    def __init__(self, setup: Setup, config: TournamentConfig, typed: str) -> None:
        self._setup, self._config, self._reporter = setup, config, setup.reporter
        self._secret = sha256(f"review {config.seed}".encode()).digest()
        self._bots = _prepare(setup)
        self._names = {role: _name(bot) for role, bot in self._bots.items()}
        self._typed = typed
        self._step: Step | None = None
        self._title = ""
        self._games: Counter[str] = Counter()  # these three by the faulty one's role
        self._faults: Counter[str] = Counter()
        self._first_faults: dict[str, tuple[StoredBatch, Incident]] = {}

    def review(self, deals: int, deadline: Deadline | None) -> Review:
        setup, names = self._setup, self._names
        self._reporter.plan(
            {
                "Bot": names[BOT],
                "Coach": " and ".join(
                    names[role] for role in (COACH, SECOND_COACH) if role in names
                ),
                "Against": names[OPPONENT],
                **setup.describe(),
                "Time": deadline and f"at most {duration(deadline.allowed)}",
                "Seed": self._config.seed,
            }
        )
        playing = {role: bot.playable() for role, bot in self._bots.items()}
        seats: dict[str, Playable] = {**playing}
        with setup.runner_for({}, seats, setup.settings.jobs) as runner:
            rules, secret = self._config.rules, self._secret
            reviewer = Reviewer(runner, seats, playing, rules, secret, deadline, self._watch)
            measured = reviewer.measure(deals)
            self._begin("", 0)
        overall, fresh = measured.overall, measured.fresh
        played = len(fresh.scores(BOT))
        return Review(
            names[BOT],
            names[COACH],
            names[OPPONENT],
            _score(overall, BOT),
            _score(overall, COACH) if COACH in overall.trials else None,
            played,
            self._notes(measured, played < min(deals, USUAL_DEALS) / 2),
            [self._finding(fresh, *gain) for gain in measured.gains],
            list(measured.stages),
            measured.tried,
            names.get(SECOND_COACH),
            self._own_faults(),
            self._config,
            self._typed,
        )

    def _begin(self, title: str, deals: int) -> None:
        if self._step:
            self._step.report("done", finished=True)
        self._title = title
        self._step = Step(self._reporter, title, deals, "deals") if title else None

    def _watch(self, arm: Arm, trial: Trial, title: str, deals: int) -> None:
        if title != self._title:
            self._begin(title, deals)
        if self._step and trial.bot == BOT:  # the last arm of a span
            self._step.advance(trial.batches[0].deals)
            self._step = self._step if self._step.done < deals else None
        for batch in trial.batches:
            self._games[trial.bot] += batch.deals
            for incident in batch.incidents():
                self._note_fault(arm, batch, incident)

    def _note_fault(self, arm: Arm, batch: StoredBatch, incident: Incident) -> None:
        noted = batch.differences[incident.deal - batch.first_deal] if batch.differences else ()
        role = OPPONENT if incident.bot else arm if isinstance(arm, str) else "overruled"
        if role == COACH or (role == "overruled" and COACHS_FAULT in (d.topic for d in noted)):
            coach = arm if isinstance(arm, str) else arm.coach
            raise ArenaError(
                f"The coach {self._names[coach]} faulted, so its advice cannot be measured. Name "
                f"another with --coach.\n{self._explain(coach, incident)}"
            )
        self._faults[role] += 1
        self._first_faults.setdefault(role, (batch, incident))

    def _explain(self, role: str, incident: Incident) -> str:
        tidy = self._bots[role].require_program().without_paths
        return explain(incident.diagnostics, self._config.limits, tidy)

    def _own_faults(self) -> Faults | None:
        if BOT not in self._first_faults:
            return None
        (batch, incident), config = self._first_faults[BOT], self._config
        sent = fault_transcript(config.rules, config.limits, self._secret, batch, incident)
        why = self._explain(BOT, incident)
        return Faults(self._faults[BOT], self._games[BOT], incident.fault.kind, why, sent)

    def _finding(self, fresh: Played, arm: Takeover, gain: Estimate) -> Finding:
        overruled = fresh.differences(arm)
        times = len(overruled) / (len(fresh.scores(arm)) * self._config.rules.sides)
        (stage, _), *others = Counter(one.stage for one in overruled).most_common()
        shown, coach = examples(fresh, arm, self._config, self._secret), self._names[arm.coach]
        return Finding(arm.topic, coach, gain, times, stage if others else None, shown)

    def _notes(self, measured: Measured, is_short: bool) -> list[str]:
        notes, fresh = [], measured.fresh
        if times := self._faults[OPPONENT]:
            notes.append(
                f"The opponent faulted {plural(times, 'time')}, which flatters the scores."
            )
        if self._faults["overruled"] and not self._faults[BOT]:
            why = self._explain(BOT, self._first_faults["overruled"][1])
            notes.append(
                f"With the coach, your bot faulted {plural(self._faults['overruled'], 'time')}, "
                "which lowers the gains. It may count on its own answers being played: read the "
                f"position from each turn instead. The first fault: {why}"
            )
        if COACH not in measured.overall.trials:
            return notes
        if max(map(fresh.weight, fresh.trials)) < MOSTLY_REPEATS:
            notes.append(f"Most games were repeats, which are no fresh evidence. {REMEDY}.")
        elif is_short:
            notes.append(
                "So few deals fitted in the time that only a large gain could be shown. "
                "Give a longer --finish-in, or a quicker --coach."
            )
        elif measured.tried and not measured.gains:
            notes.append("To look for smaller gains, give more --deals or a longer --finish-in.")
        return notes


def _prepare(setup: Setup) -> dict[str, PreparedBot]:
    bot, opponent, *coaches = setup.prepare()
    while len(coaches) > 1 and not coaches[0].can_play:
        setup.reporter.note(coaches.pop(0).why_not())
    bots = {BOT: bot, OPPONENT: opponent, **dict(zip((COACH, SECOND_COACH), coaches, strict=False))}
    for role, one in bots.items():
        one.contestant(f"The {role} {_name(one)}")
    return bots


def _name(bot: PreparedBot) -> str:
    return printable(as_variant(bot.submission, bot.entrant.name))


def _score(played: Played, arm: str) -> float:
    return round(float(played.scores(arm).mean()), DIGITS)
