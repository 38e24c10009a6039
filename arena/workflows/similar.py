"""Finds the pairs of bots that are much alike in source or in play, for a person to read."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import arena.bot
from arena.classroom.handout import protocol_page
from arena.classroom.similar_play import Play, agreement, read_play, simple_rule, stored_batches
from arena.classroom.similar_source import Match, Source, SourceComparison, SourceReader
from arena.errors import ArenaError, UsageError
from arena.games import Ruleset
from arena.reference_bots import PLAY_ANY_GAME, reference_bots_folder
from arena.scheduling.batches import Batch, play_in_order
from arena.settings import Settings, settings_file_in
from arena.standings.grades import grading_stage
from arena.store import GRADE, Results, StoredBatch, open_results
from arena.store.schema import FILE_NAME
from arena.store.seeds import graded_lineup
from arena.submissions import Submission, find_submissions, read_entries, read_submission
from arena.templates import MAIN_FILES, starter_files
from arena.text import listed, name_key, unknown
from arena.workflows.progress import Reporter, Step
from arena.workflows.setup import Setup, as_stored, folder_bots, languages_of

LISTED_FROM = 0.3  # by either measure
_SHIPPED_DEALS = 20  # that each shipped bot plays now, to be compared with
# Nothing tells arena how much there is to invent in another game, so play alone lists no pair.
_MAY_BE_SOLVED = "play means little: good bots may all play this game alike"


class Pair(NamedTuple):
    a: str
    b: str
    b_is_shipped: bool
    b_folder: str | None  # if it is from one of the other folders
    source: float | None  # the share of the smaller bot's own code that the other has too
    play: float | None  # the share of their common games that were the same, move for move
    games: int  # in common
    note: str | None  # why `play` means little
    matches: list[Match]

    @property
    def is_only_simple(self) -> bool:
        """Whether all that the two have in common is a way to play that anybody would find."""
        return bool(self.note) and (self.source or 0) < LISTED_FROM


class Similarities(NamedTuple):
    pairs: list[Pair]  # most alike first
    left_out: int  # pairs beyond the limit
    simple_play: dict[str, list[str]]  # hand-ins, by the simple rule that they follow

    def to_dict(self) -> dict[str, Any]:
        def described(match: Match) -> dict[str, object]:
            places = {"a": match.a, "b": match.b}
            return {"tokens": match.tokens} | {
                side: {"path": it.path, "first": it.first, "last": it.last}
                for side, it in places.items()
            }

        pairs = [p._asdict() | {"matches": list(map(described, p.matches))} for p in self.pairs]
        return self._asdict() | {"pairs": pairs}


def find_similar(
    settings: Settings,
    reporter: Reporter,
    ignore: Sequence[Path],
    also: Sequence[Path],
    only: str | None,
    limit: int,
) -> Similarities:
    """`ignore` is code that everybody was given. With `only`, just the pairs of that bot.

    `also` are other folders of bots, which are compared with the hand-ins but not among themselves.
    """
    if settings.bots is None:
        raise UsageError("Name the folder of bots, as in: arena similar bots/")
    suffixes = languages_of(settings).suffixes
    shipped = read_entries(reference_bots_folder(), suffixes)
    # `arena init` puts the shipped bots in the folder, and nobody has handed those in.
    as_shipped = {(bot.name, bot.version, None) for bot in shipped}
    shipped = [bot for bot in shipped if not settings.generic or bot.name in PLAY_ANY_GAME]
    folders = _other_folders(also, settings.bots)
    hand_ins, *others = (
        [bot for bot in found if (bot.name, bot.version, bot.owner) not in as_shipped]
        for found in (folder_bots(settings), *(find_submissions(f, suffixes) for f in folders))
    )
    bots = [*hand_ins, *chain(*others), *shipped]
    folder_of = [None for _ in hand_ins] + [
        str(folder) for folder, found in zip(folders, others, strict=True) for _ in found
    ]
    names = [bot.name for bot in bots]
    if only is not None and name_key(only) not in map(name_key, names):
        raise UsageError(unknown("bot", only, sorted(set(names))))

    sizes = [len(found) for found in (hand_ins, *others)]
    # The game's file is only read, and never run.
    ignore = [*ignore, *filter(None, [settings.game_file])]
    source = SourceComparison(_read_sources(bots, ignore, reporter), sizes)
    if source.has_common_code:
        reporter.note("Code that more than half of the hand-ins have is treated as a starter's.")
    plays, rules = _read_plays(hand_ins, shipped, settings, reporter)
    generic = rules.generic if rules else settings.generic
    if generic and settings.distrust:
        reporter.warn(settings.distrust)
    if rules and not settings.game_file and (game := rules.as_typed()[0]).endswith(".py"):
        reporter.warn(f"a copy of {game} counts as a bot's own code. Name that file with --rules.")
    plays[len(hand_ins) : len(hand_ins)] = [read_play(())] * sum(sizes[1:])  # they had other deals
    play, games = agreement(plays)
    plays_alike = (play >= LISTED_FROM) & (not generic)
    # Only the bots that play like some other bot are worth replaying.
    has_twin = plays_alike.sum(axis=1) > 1
    simple = [
        simple_rule(it, rules) if rules and has_twin[n] else None for n, it in enumerate(plays)
    ]

    is_simple = np.array([rule is not None for rule in simple])
    telling_play = np.where(is_simple[:, None] | is_simple | generic, 0, np.nan_to_num(play))
    shares = np.nan_to_num(source.shares)
    likeness = np.maximum(shares, telling_play)
    # An untouched starter has no code of its own, and plays as every other one does.
    listed = (likeness >= LISTED_FROM) | (plays_alike & ~np.isnan(source.shares))
    listed[len(hand_ins) :] = False
    if only is not None:
        asked = np.array([name_key(name) == name_key(only) for name in names])
        listed &= asked[:, None] | asked
    first, second = np.triu(listed, 1).nonzero()
    ties = source.shared, shares + telling_play
    order = np.lexsort([-table[first, second] for table in (*ties, likeness)])

    def pair(a: int, b: int) -> Pair:
        rule = (simple[a] or simple[b]) if play[a, b] >= LISTED_FROM else None
        note = rule and f"play means little: such bots nearly always {rule}"
        if generic and play[a, b] >= LISTED_FROM:
            note = _MAY_BE_SOLVED
        measures = _share(source.shares.item(a, b)), _share(play.item(a, b)), games.item(a, b)
        is_shipped = b >= len(folder_of)
        folder, matches = None if is_shipped else folder_of[b], source.matches(a, b)
        return Pair(names[a], names[b], is_shipped, folder, *measures, note, matches)

    pairs = [pair(first.item(n), second.item(n)) for n in order[:limit]]
    by_rule = defaultdict(list)
    for bot, rule in zip(hand_ins, simple, strict=False):
        if rule:
            by_rule[rule].append(bot.name)
    return Similarities(pairs, len(order) - len(pairs), dict(by_rule))


def _other_folders(also: Sequence[Path], own: Path) -> list[Path]:
    """Each once. An event's folder stands for its bots."""
    folders: dict[Path, Path] = {}
    for folder in also:
        if settings_file_in(folder) and (folder / "bots").is_dir():
            folder /= "bots"
        if not folder.is_dir():
            raise UsageError(f"There is no folder {folder}. Give --also a folder of bots.")
        folders.setdefault(folder.resolve(), folder)
    # Settings that list every year's folder have this year's too.
    return [folder for place, folder in folders.items() if place != own.resolve()]


def _share(value: float) -> float | None:
    return None if math.isnan(value) else round(value, 3)


def _read_sources(
    bots: Sequence[Submission], ignore: Sequence[Path], reporter: Reporter
) -> list[Source]:
    starters = (
        {name: path.read_bytes() for name, path in starter_files(language, generic).items()}
        for language in MAIN_FILES
        for generic in (False, True)
    )
    given = [read_submission(path) for path in (Path(arena.bot.__file__).parent, *ignore)]
    for code in given:
        if code.problem:
            raise UsageError(f"Cannot read {code.source}. {code.problem}")
    examples = re.findall(r"```python\n(.*?)```", protocol_page(), re.DOTALL)
    from_page = ({"example.py": example.encode()} for example in examples)
    reader = SourceReader([*starters, *from_page, *(code.read_files() for code in given)])
    step, sources = Step(reporter, "Reading", len(bots), "bots"), []
    for bot in bots:
        sources.append(reader.read(bot.read_files()))
        step.advance()
    for bot, source in zip(bots, sources, strict=True):
        if bot.source.parent == reference_bots_folder():  # which no user can mend
            continue
        if source.unread:
            files = listed(source.unread)
            reporter.warn(f"too large or too slow to compare, in {bot.name}: {files}.")
        elif not source.files:
            reporter.warn(f"{bot.name} has no source to compare. {bot.problem or ''}".rstrip())
    return sources


def _read_plays(
    hand_ins: Sequence[Submission],
    shipped: Sequence[Submission],
    settings: Settings,
    reporter: Reporter,
) -> tuple[list[Play], Ruleset | None]:
    """Those of the hand-ins, and then those of the shipped bots. Also the graded rules."""
    if (settings.results / FILE_NAME).is_file():
        with open_results(settings.results) as results:
            if graded := [stage.name for stage in results.stages if stage.kind == GRADE]:
                name = settings.stage or (GRADE if GRADE in graded else graded[-1])
                stage = grading_stage(results, name)
                plays = list(_graded_plays(stage, hand_ins, reporter))
                played = _play_shipped(stage, shipped, settings, reporter)
                return plays + [read_play(played[bot.name]) for bot in shipped], stage.config.rules
    reporter.note(f"Only source is compared: {settings.results} holds no games of `arena grade`.")
    return [read_play(()) for _ in (*hand_ins, *shipped)], None


def _graded_plays(stage: Results, bots: Sequence[Submission], reporter: Reporter) -> Iterator[Play]:
    # Those of a disqualified bot too: it may be what the others copied.
    lineups = defaultdict(list)
    for lineup in stage.lineups(everything=True):
        lineups[lineup.bots[0], lineup.versions[0]].append(lineup)
    graded = {(bot.name, bot.version) for bot in stage.versions()}
    if new := [bot.name for bot in bots if (bot.name, bot.version) not in graded]:
        reporter.warn(f"new or changed since grading, so play is not compared: {', '.join(new)}.")
    for bot in bots:
        own = lineups[bot.name, bot.version]
        yield read_play(batch for lineup in own for batch in stored_batches(stage, lineup))


def _play_shipped(
    stage: Results, shipped: Sequence[Submission], settings: Settings, reporter: Reporter
) -> defaultdict[str, list[StoredBatch]]:
    """The shipped bots were not graded, so they play the first deals now. Nothing is stored."""
    played: defaultdict[str, list[StoredBatch]] = defaultdict(list)
    rules = stage.config.rules
    if rules.generic:  # where play lists no pair, so the game need not be run
        return played
    graded_against = {baseline.version for baseline in stage.baselines}
    baseline = next((bot for bot in shipped if bot.version in graded_against), None)
    if baseline is None:
        reporter.note("No baseline is a shipped bot, so play is compared among the hand-ins only.")
        return played
    settings = replace(as_stored(settings, stage, reporter), cluster=None)
    try:
        setup = Setup(settings, shipped, reporter)
        bots = setup.prepare()
        for bot in bots:
            if bot.program is None and bot.submission != baseline:
                reporter.warn(f"play is not compared with the shipped {bot.why_not()}")
            else:
                bot.require_program()
        others, batches = [baseline] * (rules.sides - 1), []
        for table in ([bot.submission, *others] for bot in bots if bot.program):
            formed = graded_lineup(stage.seed, [b.name for b in table], [b.version for b in table])
            batches += [Batch(*formed, turn, range(_SHIPPED_DEALS)) for turn in range(rules.sides)]
        step = Step(reporter, "Playing the shipped bots", len(batches) * _SHIPPED_DEALS, "games")
        with setup.runner(bots) as runner, closing(play_in_order(runner, batches)) as done:
            for batch in done:
                played[batch.lineup.bots[0]].append(batch)
                step.advance(batch.deals)
    except ArenaError as error:
        reporter.warn(f"play is compared among the hand-ins only. {error}")
        played.clear()
    return played
