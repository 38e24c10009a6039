"""Settles the league's top places in a stage of its own, or goes on with one that was begun."""

from collections.abc import Iterator, Sequence
from itertools import chain, count

import msgspec

from arena.errors import ArenaError, UsageError
from arena.scheduling.backlog import Backlog, Schedule
from arena.scheduling.final_rounds import rounds
from arena.scheduling.prepare import PreparedBot
from arena.settings import Settings
from arena.standings import compute_standings
from arena.standings.podium import (
    Final,
    FinalConfig,
    final_for,
    finals,
    read_final,
    stored_config,
)
from arena.store import Results, ResultsWriter, Run, Stage
from arena.store.model import FINAL, Placing
from arena.submissions import Submission
from arena.text import listed, name_key, plural
from arena.workflows.progress import Reporter
from arena.workflows.setup import Setup, as_stored, claim_for_play, folder_bots
from arena.workflows.stage import StagePlay, open_stage

_NAMES_LISTED = 8
_MARGINS = 0.1, 25


def run_final(settings: Settings, margin: float, reporter: Reporter) -> Final:
    """`margin` is the least edge that matters, in points: 2 means a score of 52%."""
    least, most = _MARGINS
    if not least <= margin <= most:
        raise UsageError(
            f"--margin: give from {least} to {most} points (2 means 52%), not {margin:g}."
        )
    with claim_for_play(settings) as store:
        config = _config_from_league(store, settings.top, margin / 100, reporter)
        submissions = _finalists(config, store, settings, reporter)
        earlier = finals(store)
        store.stage = _stage_for(config, store)
        if earlier and earlier[-1].stage.name == store.stage.name:
            if (final := read_final(store)).settled:
                return final
        elif earlier:
            reporter.note(
                f"The league, --top or --margin has changed since the stage "
                f"{earlier[-1].stage.name}. Its games are kept, and do not count here."
            )

        settings = as_stored(settings, store, reporter)
        setup = Setup(settings, submissions, reporter)
        bots = setup.prepare()
        _require_working(bots)
        with open_stage(setup, bots) as stage:
            for run in store.runs[-1:]:
                if store.standings_after(run) is None:  # it was interrupted
                    _keep_standings(store, run, settled=False)
            with store.transaction():
                store.set_entrants({bot.entrant: bot.log for bot in bots})
                run = store.add_run(deals=0, lineups=0, planned_games=0)
            names = [bot.name for bot in config.finalists if bot.name not in config.unplaced]
            rows = {
                "Stage": f"{store.stage.name}, for the top {min(config.top, len(names))}",
                "Finalists": f"{len(names)}: {listed(names, _NAMES_LISTED)}",
                **setup.describe(),
                "Workers": stage.runner.cores,
                "Results": store.folder,
            }
            reporter.plan(rows)
            settled = _play(config, store, stage, reporter)
        _keep_standings(store, run, settled=settled)
        return read_final(store)


def _config_from_league(
    league: ResultsWriter, top: int, margin: float, reporter: Reporter
) -> FinalConfig:
    if league.blank or not league.runs:
        raise UsageError(
            f"{league.folder} holds no league, and a final starts from one. "
            "Run `arena tournament` first, or name its folder with --results."
        )
    standings, sides = compute_standings(league), league.config.rules.sides
    config = final_for(league, standings, top, margin)
    if len(config.finalists) < sides:
        raise UsageError(
            f"A table needs {sides} bots, and only {len(config.finalists)} of the league's can "
            "play. Add bots and run `arena tournament`, or undo an exclusion."
        )
    if len(config.finalists) == len(config.unplaced):
        raise UsageError("No author's bot has a rating, and reference bots take no place.")
    if standings.partial:
        reporter.warn(
            f"the league has played only {standings.games:,} of its {standings.planned_games:,} "
            "games. The final starts from those. If you finish the league, it starts afresh."
        )
    return config


def _finalists(
    config: FinalConfig, league: Results, settings: Settings, reporter: Reporter
) -> list[Submission]:
    """From the folder of bots, which must hold the very versions that the league rated."""
    if settings.bots is None:
        raise UsageError("Name the folder of bots, as in: arena final bots/")
    found = {bot.name: bot for bot in folder_bots(settings)}
    problems = [
        f"{bot.name} {'has changed' if bot.name in found else 'is missing'}"
        for bot in config.finalists
        if bot.name not in found or found[bot.name].version != bot.version
    ]
    if problems:
        raise UsageError(
            f"{settings.bots} does not hold the finalists that the league rated: "
            f"{', '.join(problems)}. Put them back as they were, or run `arena tournament` first."
        )
    rated = {(bot.name, bot.version) for bot in league.entrants}
    if new := [name for name, bot in found.items() if (name, bot.version) not in rated]:
        reporter.warn(
            "new or changed since the league, and so not in the final: "
            f"{listed(new, _NAMES_LISTED)}. "
            "Run `arena tournament` first to give them their chance."
        )
    return [found[bot.name] for bot in config.finalists]


def _stage_for(config: FinalConfig, results: Results) -> Stage:
    """One question gets one final, so that asking again cannot bring a luckier answer."""
    for final in finals(results):
        if stored_config(final) == config:
            return final.stage
    taken = {name_key(stage.name) for stage in results.stages}
    names: Iterator[str] = chain([FINAL], (f"{FINAL}-{number}" for number in count(2)))
    return Stage(next(n for n in names if n not in taken), FINAL, msgspec.to_builtins(config))


def _require_working(bots: Sequence[PreparedBot]) -> None:
    if problems := [bot.why_not() for bot in bots if bot.program is None]:
        remedy = (
            "A finalist must not lose its place because it cannot be started today, so no game "
            "was played. Put that right, or leave the bot out with `arena exclude`."
        )
        raise ArenaError("\n".join([*problems, remedy]))


def _play(config: FinalConfig, store: ResultsWriter, stage: StagePlay, reporter: Reporter) -> bool:
    """False if the time runs out first."""
    versions = {bot.name: bot.version for bot in config.finalists}
    for number, planned in enumerate(rounds(config, store.config.rules.sides, store.tallies), 1):
        backlog = Backlog(Schedule(planned.lineups, versions), store)
        store.revise_plan(planned.deals, games := backlog.games_at(planned.deals))
        if games == backlog.stored_games:
            continue
        if not stage.fits(backlog, backlog.level + 1):
            reporter.note(
                f"The time that is left is too short for one more deal in round {number}."
            )
            return False
        bots = planned.open_bots
        who = listed(bots, _NAMES_LISTED)
        reporter.note(f"Round {number}, {plural(len(bots), 'bot')} in doubt: {who}")
        if stage.fits(backlog, planned.deals):
            stage.play_all(backlog, planned.deals)
        elif stage.play(backlog, planned.deals) < planned.deals:
            return False
    return True


def _keep_standings(store: ResultsWriter, run: Run, *, settled: bool) -> None:
    final = read_final(store)
    versions = {bot.name: bot.version for bot in final.config.finalists}
    bots = [Placing(b.name, versions[b.name], "ok", b.games, b.rank, b.mu) for b in final.ranking]
    store.add_standings(run, final.games, bots, finished=settled and not final.repeating)
