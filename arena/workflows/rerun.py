"""Has the bots play stored games again, to check that they make the same moves."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from arena.errors import ArenaError, UsageError
from arena.games import Ruleset
from arena.games.replay import replay
from arena.reference_bots import reference_bots_folder
from arena.scheduling.batches import Batch, play_in_order
from arena.settings import Settings
from arena.store import COMPARED, GRADE, Lineup, Results, StoredGame
from arena.store.model import FINAL
from arena.submissions import Submission, read_entries
from arena.submissions.swap import ARCHIVE
from arena.text import name_key
from arena.workflows.baselines import kept_copy
from arena.workflows.progress import Reporter, Step
from arena.workflows.setup import Setup, as_stored, languages_of, require_trust
from arena.workflows.variants import as_compared


def rerun_games(
    league: Results, folder: Path, bot: str | None, settings: Settings, reporter: Reporter
) -> int:
    """Returns how many were played. Raises at the first that differs."""
    require_trust(settings)
    settings = replace(as_stored(settings, league, reporter), bots=folder)
    stages = [league.in_stage(stage.name) for stage in league.stages]
    return sum(
        _rerun(stage, lineups, folder, settings, reporter)
        for stage, lineups in _lineups_to_rerun(league, stages, bot)
    )


def _lineups_to_rerun(
    league: Results, stages: Sequence[Results], bot: str | None
) -> list[tuple[Results, list[Lineup]]]:
    """Those that count, stage by stage. Of a final, those whose bots the league still has."""
    current, found = {(entrant.name, entrant.version) for entrant in league.entrants}, {}
    for stage in stages:
        with suppress(UsageError):
            found[stage] = [
                one
                for one in stage.lineups(None if bot is None else stage.require_bot(bot))
                if stage.stage.kind != FINAL
                or current.issuperset(zip(one.bots, one.versions, strict=True))
            ]
    if bot is not None and not found:
        stages[0].require_bot(bot)
    return [(stage, lineups) for stage, lineups in found.items() if lineups]


def _rerun(
    results: Results, lineups: list[Lineup], folder: Path, settings: Settings, reporter: Reporter
) -> int:
    if results.stage.kind == GRADE:
        lineups = _with_baselines_apart(lineups)
    versions = {n: v for one in lineups for n, v in zip(one.bots, one.versions, strict=True)}
    submissions = _find_versions(versions, folder, settings, results, reporter)
    changed = ", ".join(bot.name for bot in submissions if bot.version != versions[bot.name])
    if changed:
        reporter.warn(f"{folder} has other versions than those that played, of: {changed}.")
    setup = Setup(settings, submissions, reporter)
    bots = setup.prepare()
    for bot in bots:
        bot.require_program()

    # Each batch keeps its stored bounds, as a bot may carry state from one game to the next.
    batches = [
        Batch(lineup, results.secret_of(lineup), rotation, deals)
        for lineup in lineups
        for rotation, deals in results.stored_deals(lineup.id)
    ]
    step = Step(reporter, "Playing again", sum(len(batch.deals) for batch in batches), "games")
    with setup.runner(bots) as runner, closing(play_in_order(runner, batches)) as played:
        for again in played:
            games = again.games()
            for stored, game in zip(results.find(games[0].id)[0].games(), games, strict=True):
                if difference := _difference(results.config.rules, stored, game):
                    raise ArenaError(f"Game {game.id}: {difference}")
            step.advance(again.deals)
    if changed:
        raise ArenaError(f"The moves agree, but {folder} lacks the stored version of: {changed}.")
    return step.done


def _with_baselines_apart(lineups: list[Lineup]) -> list[Lineup]:
    """A late hand-in may have the name under which a baseline played the others."""
    return [
        one._replace(bots=(one.bots[0], *(f"baseline {v[:12]}" for v in one.versions[1:])))
        for one in lineups
    ]


def _find_versions(
    versions: dict[str, str], folder: Path, settings: Settings, stage: Results, reporter: Reporter
) -> list[Submission]:
    """Each bot by its hash, wherever arena may have put it. Failing that, by its name."""
    suffixes = languages_of(settings).suffixes
    entries = read_entries(folder, suffixes)
    by_name = {name_key(bot.name): bot for bot in entries}
    by_version = {bot.version: bot for bot in entries}
    for place in (reference_bots_folder(), *filter(Path.is_dir, folder.glob(f"{ARCHIVE}/*/*"))):
        if not by_version.keys() >= set(versions.values()):
            by_version = {bot.version: bot for bot in read_entries(place, suffixes)} | by_version
    if stage.stage.kind == GRADE:
        baselines = {baseline.version for baseline in stage.baselines}
        started = {bot.name: bot.entry for bot in stage.entrants}
        for name, version in versions.items():
            if version in by_version:
                continue
            if copy := kept_copy(stage.folder, version, started.get(name)):
                by_version[version] = copy
                if version not in baselines:
                    reporter.warn(f"{folder} lacks the graded {name}, so its kept copy plays.")
    found = {n: by_version.get(v) or by_name.get(name_key(n)) for n, v in sorted(versions.items())}
    if missing := ", ".join(name for name, bot in found.items() if bot is None):
        raise ArenaError(f"{folder} lacks: {missing}. Give --rerun the folder of bots that played.")
    if COMPARED in stage.stages:
        found = {name: bot and as_compared(bot, name) for name, bot in found.items()}
    return [replace(bot, name=name) for name, bot in found.items() if bot]


def _difference(rules: Ruleset, stored: StoredGame, again: StoredGame) -> str | None:
    if stored.rounds == again.rounds:
        return None
    pairs = zip_longest(_moves(rules, stored), _moves(rules, again))
    (where, seat, before), (_, _, now) = next(pair for pair in pairs if pair[0] != pair[1])
    return (
        f"{where} differs. {stored.bots[seat]}, at seat {seat}, played {before} in the stored "
        f"game and {now} this time. A bot repeats its games only if its dice come from the `seed` "
        "in `start`, and its moves do not depend on the clock."
    )


def _moves(rules: Ruleset, game: StoredGame) -> Iterator[tuple[str, int, str]]:
    for round_number, (_, moves) in enumerate(replay(rules.new_game(), game.record, game.id), 1):
        for number, (seat, move) in enumerate(moves, start=1):
            yield f"move {number} of round {round_number}", seat, json.dumps(move)
