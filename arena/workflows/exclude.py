"""Bars a bot from the results, or lets it back, and rewrites what was saved from them."""

from collections.abc import Iterable
from pathlib import Path

from arena.errors import ArenaError, UsageError
from arena.publish.saved import save_leaderboard
from arena.standings import compute_standings
from arena.standings.history import keep_unfinished_standings
from arena.store import GRADE, LEAGUE, Results, ResultsWriter, Ruling, claim_results, open_results
from arena.store.model import REINSTATED
from arena.store.schema import LEADERBOARD_FILES
from arena.text import name_key, printable, unknown
from arena.workflows.assignment import grading_stages, leave_feedback
from arena.workflows.progress import Reporter

LONGEST_REASON = 1000  # characters


def rule_on(
    folder: Path,
    bot: str,
    action: str,
    reason: str | None,
    stage: str | None,
    reporter: Reporter,
    game_file: Path | None = None,
) -> Ruling:
    """For one stage, or without `stage` for all. No game is removed, so it can be undone."""
    reason = tidy_reason(reason or "") or None
    if reason is None and action != REINSTATED:
        raise UsageError('Say why, as in: --reason "handed in after the last deadline"')
    if len(reason or "") > LONGEST_REASON:
        raise UsageError(f"The reason is over {LONGEST_REASON:,} characters. Shorten it.")
    with open_results(folder, glance=True):  # `claim_results` would take a folder that has none
        pass
    with claim_results(folder, game_file=game_file) as store:
        everywhere = [store.in_stage(each.name) for each in store.stages]
        stages = everywhere if stage is None else [store.in_stage(stage)]
        name = _stored_name(bot, everywhere)
        if action == REINSTATED and not _is_barred(name, stages, all_stages=stage is None):
            raise UsageError(f"{name} is not barred. `arena exclude` lists the rulings.")
        if any(changed.stage.kind == GRADE for changed in stages):
            store.config.rules.require_code()  # which their feedback pages cannot do without
        keep_unfinished_standings(store)
        ruling = store.add_ruling(stage and stages[0].stage.name, name, action, reason)
        for changed in stages:
            if changed.stage == LEAGUE and (folder / LEADERBOARD_FILES["json"]).exists():
                save_leaderboard(folder, compute_standings(changed))
            elif changed.stage.kind == GRADE:
                leave_feedback(changed, reporter)
    return ruling


def add_rulings(store: ResultsWriter, rulings: Iterable[Ruling], reporter: Reporter) -> None:
    """For a server, which holds the store. One that is in force already is not made twice."""
    for _, stage, name, action, reason in rulings:
        last = store.barred().get(name_key(name))
        if not last or (last.stage, last.action, last.reason) != (stage, action, reason):
            store.add_ruling(stage, name, action, reason)
    for graded in grading_stages(store):
        try:
            leave_feedback(store.in_stage(graded.name), reporter)
        except (ArenaError, OSError) as error:
            reporter.warn(f"the saved feedback pages do not have the latest ruling. {error}")


def tidy_reason(typed: str) -> str:
    return printable(" ".join(typed.split()))


def _stored_name(typed: str, stages: list[Results]) -> str:
    names = {name_key(bot.name): bot.name for stage in stages for bot in stage.versions()}
    # A server may have ruled on a team that has no bot yet.
    names = {name_key(r.name): r.name for stage in stages[:1] for r in stage.rulings} | names
    if name_key(typed) not in names:
        raise UsageError(unknown("bot", typed, sorted(names.values())))
    return names[name_key(typed)]


def _is_barred(name: str, stages: list[Results], all_stages: bool) -> bool:
    """A ruling for all stages may be lifted in each one so far, and still hold for later ones."""
    general = [r for r in stages[0].rulings if r.stage is None and r.name == name]
    in_later = all_stages and bool(general) and general[-1].action != REINSTATED
    return in_later or any(name_key(name) in stage.barred() for stage in stages)
