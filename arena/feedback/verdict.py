"""The outcome of a check, in words."""

import textwrap

from arena.builds import Build, Program
from arena.feedback.diagnose import explain, short_log
from arena.feedback.trial import Trial, possible_decisions
from arena.feedback.usage import spending_table, spent_at_fault
from arena.referee.faults import classify
from arena.referee.table import Conditions
from arena.text import plural


def unbuilt(name: str, built: Build) -> str:
    heading = f"FAILED: {name} would not play ({built.status})."
    return _blocks(heading, built.reason or "", short_log(built.log))


def judged(
    name: str, program: Program, trial: Trial, conditions: Conditions, stored_game: str | None
) -> str:
    limits, fault = conditions.limits, trial.fault
    used = spending_table(trial.spent, limits)
    if fault is None and stored_game:
        return _blocks(f"OK: {name} answered every message of game {stored_game}.", used)
    if fault is None:
        heading = f"OK: {name} played {plural(trial.games, 'game')} without a fault."
        decisions = (f"{trial.met[d]:,} {d}" for d in possible_decisions(conditions.rules))
        return _blocks(heading, f"{'Decisions':<14} {', '.join(decisions)}\n{used}")
    where = "hello"
    if fault.message_id:
        game = stored_game or trial.games
        where = f"message {fault.message_id}, at seat {trial.seat} of game {game}"
    heading = f"FAILED: {name} faulted ({classify(fault)[0]}) on {where}."
    return _blocks(
        heading, explain(fault, limits, program.without_paths), spent_at_fault(fault, limits)
    )


def _blocks(heading: str, *bodies: str) -> str:
    return "\n\n".join([heading, *(textwrap.indent(body, "  ") for body in bodies if body)])
