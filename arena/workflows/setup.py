"""From settings to what it takes to play: languages, a sandbox, built bots and workers."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, replace
from pathlib import Path

from arena import cluster
from arena.builds import Languages, load_languages
from arena.cache import cache_folder
from arena.errors import UsageError
from arena.referee.shipped import shipped_by_version
from arena.referee.table import Conditions, Playable
from arena.reference_bots import PLAY_ANY_GAME, reference_bots_folder
from arena.sandbox import open_sandbox, other_system
from arena.scheduling.batches import Runner
from arena.scheduling.league import require_same_config
from arena.scheduling.pool import LocalPool
from arena.scheduling.prepare import PreparedBot, prepare_all
from arena.settings import RULE_KEYS, Settings
from arena.store import Results, ResultsWriter, TournamentConfig, claim_results, open_results
from arena.store.seeds import commitment, random_seed, renewed
from arena.submissions import Submission, find_submissions, settle_names
from arena.submissions.filetypes import is_clutter, is_set_aside, stem_of
from arena.text import name_key, unknown
from arena.workflows.progress import Reporter, Step


def languages_of(settings: Settings) -> Languages:
    return load_languages(settings.languages, settings.file and settings.file.parent)


def require_trust(settings: Settings) -> None:
    """For whatever stores results, which would be wrong without the settings that were left out."""
    if settings.distrust:
        raise UsageError(settings.distrust)


def folder_bots(settings: Settings) -> list[Submission]:
    if settings.bots is None:
        raise UsageError("Name the folder of bots, as in: arena tournament bots/")
    require_trust(settings)
    bots, results = settings.bots.resolve(), settings.results.resolve()
    if results == bots or _is_among(results, bots):
        raise UsageError(
            f"The results folder {settings.results} is inside the bots folder, where it would be "
            "taken for a bot. Name another with --results."
        )
    if settings.game_file and _is_among(settings.game_file.resolve(), bots):
        raise UsageError(
            f"The game {settings.game_file} is inside the bots folder, where it is a bot's file. "
            "Move it out, to lie beside that folder."
        )
    found = find_submissions(settings.bots, languages_of(settings).suffixes)
    if any(bot.claim not in (None, bot.name) for bot in found):  # it stays with whoever had it
        with suppress(UsageError), open_results(settings.results) as stored:
            stages = [stored.in_stage(stage.name) for stage in stored.stages]
            return settle_names(found, [bot for stage in stages for bot in stage.entrants])
    return found


def _is_among(path: Path, bots: Path) -> bool:
    """Whether it would be taken for a bot, or for part of one."""
    return path.is_relative_to(bots) and not is_set_aside(str(path.relative_to(bots)))


def shipped_bots(generic: bool = False) -> dict[str, Path]:
    """With `generic`, only those that can play any game."""
    return {
        stem_of(path.name): path
        for path in sorted(reference_bots_folder().iterdir())
        if not is_set_aside(path.name) and not is_clutter(path.name)
        if not generic or stem_of(path.name) in PLAY_ANY_GAME
    }


def find_bot(given: str | os.PathLike[str]) -> Path:
    """A path, or else the bare name of a shipped bot."""
    typed = os.fspath(given)
    if typed and (os.path.exists(typed) or os.path.basename(typed) != typed):
        return Path(typed)
    shipped = shipped_bots()
    if name_key(typed) in shipped:
        return shipped[name_key(typed)]
    raise UsageError(
        f"There is no file or folder {typed}. {unknown('shipped bot', typed, shipped)}"
    )


def as_stored(
    settings: Settings, results: Results, reporter: Reporter, keep: Collection[str] = ()
) -> Settings:
    """The stored games' rules and limits, but for the settings named in `keep`.

    Stored results never turn the sandbox off.
    """
    if results.blank:
        return settings
    stored = results.config
    if stored.sandbox != settings.sandbox == "auto":
        reporter.warn("the stored games had no sandbox. Add --sandbox off if the bots need it.")
    if set(RULE_KEYS).isdisjoint(keep):
        settings = settings.under(stored.rules)
        stored.rules.require_code()  # before any build
    kept = {name: value for name, value in asdict(settings.limits).items() if name in keep}
    return replace(settings, limits=replace(stored.limits, **kept))


def _require_files(bots: Iterable[Submission]) -> None:
    if functions := [bot.name for bot in bots if bot.choose is not None]:
        raise UsageError(
            f"The function {functions[0]} plays only in your own process, so not on a cluster. "
            "Play without the cluster, or put the function in a file that ends with run(choose)."
        )


def claim_for_play(
    settings: Settings, bots: Sequence[Submission] = ()
) -> AbstractContextManager[ResultsWriter]:
    """Refuses a cluster that cannot be used first, before anything is built."""
    if settings.cluster:
        _require_files(bots)
        cluster.check(settings.cluster)
    return claim_results(settings.results, game_file=settings.game_file)


def as_entered(bots: Sequence[Submission], results: Results | None) -> list[Submission]:
    """A function may have changed unseen, so in each later run it is a new version."""
    run = len(results.runs) + 1 if results and not results.blank else 1
    return [
        bot if bot.choose is None or run == 1 else replace(bot, version=renewed(bot.version, run))
        for bot in bots
    ]


def config_for(settings: Settings, results: Results | None) -> TournamentConfig:
    """What to play under. Refuses settings that differ from those of the stored games."""
    stored = results if results and not results.blank else None
    seed = settings.seed
    if seed is None:
        seed = stored.config.seed if stored else random_seed()
    config = TournamentConfig(
        settings.rules, settings.limits, settings.sandbox, seed, commitment(seed)
    )
    if stored:
        require_same_config(stored, config)
    return config


def _needs_no_sandbox(bots: Sequence[Submission]) -> bool:
    """Whether they are functions, with nothing beside them but arena's own Python bots."""
    others = [bot.version for bot in bots if bot.choose is None]
    return len(others) < len(bots) and shipped_by_version().keys() >= set(others)


class Setup:
    """Opens the sandbox for `bots`. It hides their files and builds, and the organiser's."""

    def __init__(self, settings: Settings, bots: Sequence[Submission], reporter: Reporter) -> None:
        if settings.distrust:
            reporter.warn(settings.distrust)
        self.settings, self._bots, self.reporter = settings, bots, reporter
        self.languages = languages_of(settings)
        if settings.sandbox == "off":
            reporter.warn(
                "the sandbox is off, so every bot can do whatever you can on this machine."
            )
        sources = [bot.source for bot in bots if bot.source.parent != settings.bots]
        private = [settings.bots, settings.results, settings.file, cache_folder(), *sources]
        private += [settings.rules.file, *settings.private]
        mode = "off" if other_system() and _needs_no_sandbox(bots) else settings.sandbox
        sandbox = open_sandbox(mode, [path for path in private if path is not None])
        self.conditions = Conditions(settings.rules, settings.limits, sandbox)

    def describe(self) -> dict[str, object]:
        """The rows that every plan has."""
        return {
            "Settings": self.settings.file,
            "Rules": self.conditions.rules.describe(),
            "Limits": self.conditions.limits.describe(),
            "Sandbox": self.conditions.sandbox.name,
        }

    def prepare(self) -> list[PreparedBot]:
        step = Step(self.reporter, "Building", len(self._bots), "bots")
        jobs = self.settings.jobs
        bots = prepare_all(self._bots, self.languages, self.conditions, jobs, step.advance)
        for bot in bots:
            for warning in bot.warnings:
                self.reporter.warn(f"{bot.entrant.name}: {warning}")
        return bots

    def runner(self, bots: Sequence[PreparedBot]) -> AbstractContextManager[Runner]:
        """One that knows each bot by its entrant's name."""
        submissions = {bot.entrant.name: bot.submission for bot in bots}
        programs = {bot.entrant.name: bot.contestant() for bot in bots if bot.can_play}
        return self.runner_for(submissions, programs, self.settings.jobs)

    def runner_for(
        self, submissions: Mapping[str, Submission], programs: Mapping[str, Playable], workers: int
    ) -> AbstractContextManager[Runner]:
        address, warn = self.settings.cluster, self.reporter.warn
        if address:
            _require_files(self._bots)
            return cluster.connect(address, submissions, self.languages, self.conditions, warn)
        return LocalPool(programs, self.conditions, workers, warn)
