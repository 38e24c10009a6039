"""A grading stage: which bots it takes on, which keep their grades, and whom they all play."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from arena.errors import UsageError
from arena.scheduling.backlog import Schedule
from arena.standings.grades import REJECTED, UNFINISHED, WHY_UNFINISHED, games_a_deal, last_verdicts
from arena.store import GRADE, LEAGUE, Entrant, ResultsWriter, Stage
from arena.submissions import Submission
from arena.submissions.manifest import MAX_NAME, tidy_text
from arena.text import name_key, unknown


def find_stage(store: ResultsWriter, typed: str | None) -> Stage:
    """The stored grading stage of this name, or a new one that has no baselines yet."""
    try:
        name = tidy_text(typed or GRADE, MAX_NAME) or GRADE
    except ValueError as error:
        raise UsageError(f"The name after --stage {error}.") from None
    stages = [LEAGUE, *([] if store.blank else store.stages)]
    found = next((stage for stage in stages if name_key(stage.name) == name_key(name)), None)
    kind = found.kind if found else GRADE
    if name_key(name).rstrip("0123456789 -") == "final" and not found:
        kind = "final"
    if kind != GRADE:
        raise UsageError(f"The stage name {name} is for a {kind}. Give --stage another, like hw1.")
    return found or Stage(name, GRADE, {})


@dataclass
class Intake:
    """What a run does with the folder's bots. One that failed has no grade, so it tries again."""

    deals: int  # that the stage's grades are from; 0 until there is one
    ungraded: list[Submission] = field(default_factory=list)  # to be built and played
    graded: dict[Entrant, int] = field(default_factory=dict)  # with the deals that each has
    idle: list[Entrant] = field(default_factory=list)  # which are not even built
    rejected: list[Entrant] = field(default_factory=list)  # which never reached the folder
    # The names of those that the organiser should hear of.
    new: list[str] = field(default_factory=list)
    mended: list[str] = field(default_factory=list)
    regraded: list[str] = field(default_factory=list)
    barred: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)  # or new, and not taken in
    gone: list[str] = field(default_factory=list)


def take_in(
    store: ResultsWriter, submissions: Sequence[Submission], regrade: Collection[str], closed: bool
) -> Intake:
    """A `closed` stage takes no bot or version that it does not have, but for `regrade`."""
    begun = not store.blank and bool(store.runs)
    entered = {(bot.name, bot.version): bot for bot in store.versions()} if begun else {}
    current = {bot.name: bot for bot in store.versions(everything=False)} if begun else {}
    verdicts = last_verdicts(store) if begun else {}
    grades = {name: verdict for name, verdict in verdicts.items() if verdict.status == "ok"}
    spellings = {name_key(name): name for name, _ in entered}
    bots = {
        bot.name: bot
        for bot in (replace(s, name=spellings.get(name_key(s.name), s.name)) for s in submissions)
    }
    barred = store.barred()
    chosen = {_to_regrade(typed, bots, barred) for typed in regrade}

    deals = {name: grade.games // games_a_deal(store) for name, grade in grades.items()}
    intake = Intake(max(deals.values(), default=0))
    for name in sorted(bots.keys() - chosen) if closed else ():
        if name in current and current[name].version == bots[name].version:
            bots[name] = replace(bots[name], owner=current[name].owner)
        else:
            intake.changed.append(bots.pop(name).name)
    for name in sorted({*bots, *grades, *(current if closed else ())}):
        bot, grade, is_barred = bots.get(name), grades.get(name), name_key(name) in barred
        if is_barred:
            intake.barred.append(name)
        if grade and (bot is None or is_barred or bot.version == grade.version):
            entrant = entered[name, grade.version]
            entrant = entrant._replace(owner=bot.owner) if bot else entrant
            if is_barred:
                intake.idle.append(entrant)
            else:
                intake.graded[entrant] = deals[name]
            if bot is None and name not in intake.changed:
                intake.gone.append(name)
        elif bot is None:
            intake.idle.append(current[name])
        elif is_barred:
            unbuilt = Entrant(name, bot.version, bot.author, UNFINISHED, WHY_UNFINISHED, None)
            intake.idle.append(entered.get((name, bot.version), unbuilt)._replace(owner=bot.owner))
        else:
            intake.ungraded.append(bot)
            if grade:
                intake.regraded.append(name)
            elif name in verdicts and verdicts[name].version != bot.version:
                intake.mended.append(name)
            elif begun and name not in current:
                intake.new.append(name)
    absent = () if closed else sorted(current.keys() - {*bots, *grades})
    intake.rejected = [current[name] for name in absent if current[name].status == REJECTED]
    return intake


def _to_regrade(typed: str, bots: Collection[str], barred: Collection[str]) -> str:
    name = next((name for name in bots if name_key(name) == name_key(typed)), None)
    if name is None:
        raise UsageError(f"--regrade takes a bot of the folder. {unknown('bot', typed, bots)}")
    if name_key(name) in barred:
        raise UsageError(f"{name} is barred from this stage. `arena exclude --undo` lets it back.")
    return name


def apart_from(baselines: Sequence[Submission], names: Collection[str]) -> list[Submission]:
    """The baselines, under names that no graded bot has. No deal or id depends on these."""
    taken, renamed = set(map(name_key, names)), []
    for baseline in baselines:
        name = baseline.name
        while name_key(name) in taken:
            name += " (baseline)"
        taken.add(name_key(name))
        renamed.append(replace(baseline, name=name))
    return renamed


def grading_schedule(bots: Mapping[str, str], baselines: Mapping[str, str], sides: int) -> Schedule:
    """Both give versions by name. Copies of one baseline take all the other sides of a table."""
    lineups = [(bot, *[baseline] * (sides - 1)) for bot in bots for baseline in baselines]
    return Schedule(lineups, {**bots, **baselines})
