"""A review as its reader gets it: in words, as JSON, and as a page with the viewer."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from arena.catalogue import DEFAULT_RULES
from arena.feedback.examples import Example
from arena.feedback.pages import standalone
from arena.feedback.reports import check_transcript
from arena.publish.site.scripts import replay_script
from arena.records import Topic
from arena.settings import as_flags
from arena.standings.leaderboard import DIGITS
from arena.standings.paired import Estimate
from arena.store import StoredGame, TournamentConfig
from arena.text import plural


class Finding(NamedTuple):
    topic: Topic
    coach: str
    gain: Estimate
    times: float  # a game
    stage: Topic | None  # in which that mostly happens, if it does in several
    examples: list[Example]

    @property
    def frequency(self) -> str:
        often = f"{self.times:.1f} times a game"
        if self.times < 0.5:
            often = f"once in {1 / self.times:.0f} games"
        when = f", mostly {_within_sentence(self.stage.title)}" if self.stage else ""
        return f"The coach {self.coach} chooses otherwise {often}{when}."


class Faults(NamedTuple):
    """Of the bot when it played alone."""

    times: int
    games: int
    kind: str  # the rest is of the first
    explanation: str
    transcript: bytes

    @property
    def summary(self) -> str:
        return (
            f"Your bot faulted in {self.times:,} of {plural(self.games, 'game')}. "
            "A fault loses the game, so mend that first."
        )


@dataclass(frozen=True, repr=False)
class Review:
    """Why a bot loses. `str` gives it as `arena review` prints it."""

    bot: str
    coach: str
    against: str
    score: float
    coach_score: float | None  # None if the bot faulted too often to be reviewed
    deals: int  # fresh ones, on which the findings were measured
    notes: list[str]
    _findings: list[Finding]
    _stages: list[tuple[Topic, Estimate]]
    _tried: int
    _second_coach: str | None
    _faults: Faults | None
    _config: TournamentConfig = field(compare=False)
    _typed: str  # the bot, as a command takes it

    @property
    def findings(self) -> list[dict[str, Any]]:
        return [
            {
                **_figures(finding.topic, finding.gain),
                "coach": finding.coach,
                "advice": finding.topic.advice,
                "times_a_game": round(finding.times, 2),
                "examples": [
                    {"position": one.position, **one.facts, **self._again(one.transcript)}
                    for one in finding.examples
                ],
            }
            for finding in self._findings
        ]

    def to_dict(self) -> dict[str, Any]:
        first = None
        if faults := self._faults:
            first = {"kind": faults.kind, "explanation": faults.explanation}
            first |= self._again(faults.transcript)
        return {
            "faults": faults.times if faults else 0,
            "first_fault": first,
            **{name: value for name, value in vars(self).items() if not name.startswith("_")},
            "findings": self.findings,
            "stages": [_figures(*stage) for stage in self._stages],
        }

    def page(self) -> str:
        """One HTML file, which needs no other."""
        replays = {
            (name := f"{number}-{at}-{who}"): self._replay(name, game)
            for number, finding in enumerate(self._findings, start=1)
            for at, one in enumerate(finding.examples, start=1)
            for who, game in (("own", one.alone), ("coach", one.coached))
            if game
        }
        limits = as_flags(DEFAULT_RULES, self._config.limits, "auto")
        return standalone("review.html", self._config.rules).render(
            review=self,
            summary=self._summary(),
            when=self._when(),
            findings=self._findings,
            stages=self._stages,
            faults=self._faults,
            replays=replays,
            check=" ".join(["arena check BOT", *limits]),
            points=points,
        )

    def __repr__(self) -> str:
        return "\n\n".join(self._paragraphs())

    def _paragraphs(self) -> Iterator[str]:
        if faults := self._faults:
            again = f"To see it again:\n    {self._again(faults.transcript)['reproduce']}"
            yield faults.summary
            yield _indented(f"The first ({faults.kind}): {faults.explanation}\n{again}")
        yield "\n".join(self._summary())
        for number, finding in enumerate(self._findings, start=1):
            about = filter(None, [finding.topic.advice, finding.frequency])
            yield f"{number}. {finding.topic.title}: {points(finding.gain)}"
            yield _indented("\n".join(about))
            for one in finding.examples:
                moves = f"Your bot: {one.move:<18}  The coach: {one.coach_move}"
                again = self._again(one.transcript)["reproduce"]
                yield _indented(f"{one.position}\n{moves}\n{again}", 6)
        if self._stages:
            width = max(len(stage.title) for stage, _ in self._stages)
            rows = (f"{stage.title:<{width}}  {points(gain)}" for stage, gain in self._stages)
            yield "\n".join([self._when(), *map(_indented, rows)])
        yield from self.notes

    def _summary(self) -> Iterator[str]:
        yield f"{self.bot} scores {self.score:.0%} against {self.against}."
        if self.coach_score is None:
            yield "It faults too often for its moves to be reviewed."
            return
        yield f"The coach, {self.coach}, scores {self.coach_score:.0%} on the same deals."
        who = f"It and a second coach, {self._second_coach}," if self._second_coach else "It"
        tried = f"{who} tried taking over {plural(self._tried, 'kind')} of decision, one at a time"
        if self._findings:
            yield f"{tried}. These gained on {plural(self.deals, 'fresh deal')}:"
        elif self._tried:
            yield f"{tried}, and none was shown to gain on {plural(self.deals, 'fresh deal')}."
        else:
            yield "It would have made the same moves in every game that it watched."

    def _when(self) -> str:
        lost = [(gain.mean, stage.title) for stage, gain in self._stages if gain.low > 0]
        verdict = "No stage of the game is shown to lose points."
        if lost:
            verdict = f"Most points are lost here: {_within_sentence(max(lost)[1])}."
        return f"{verdict} If the coach makes every move of one stage:"

    def _again(self, transcript: bytes) -> dict[str, str]:
        return {"reproduce": f"{check_transcript(self._typed, self._config, transcript)} --log"}

    def _replay(self, name: str, game: StoredGame) -> str:
        own = self.bot if name.endswith("own") else f"{self.bot} with the coach"
        sides = [(None, self.against if bot else own) for bot in game.record.seating]
        return replay_script(f"replays/{name}.js", self._config.rules, game.record, game.id, sides)


def points(gain: Estimate) -> str:
    mean, low, high = (round(100 * figure) for figure in gain)
    return f"{mean:+} points ({low} to {high})"


def _figures(topic: Topic, gain: Estimate) -> dict[str, Any]:
    figures = dict(zip(("gain", "low", "high"), (round(x, DIGITS) for x in gain), strict=True))
    return {"kind": topic.kind, "detail": topic.detail, "title": topic.title, **figures}


def _within_sentence(title: str) -> str:
    return title[0].lower() + title[1:]


def _indented(text: str, spaces: int = 3) -> str:
    return textwrap.indent(text, " " * spaces)
