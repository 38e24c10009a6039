"""Builds one bot, plays it, and says whether it would fault in a tournament."""

import os
import re
import textwrap
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from math import inf
from pathlib import Path
from typing import Any

from arena.builds import Build, Program, tidy_up
from arena.builds.entry.tryout import Tryout
from arena.cores import on_one_core
from arena.errors import UsageError
from arena.feedback.diagnose import diagnose, explain, short_log
from arena.feedback.log import Log, Moment, log_text
from arena.feedback.rehearsal import Rehearsal, rehearsing, undo_changes
from arena.feedback.resend import Transcript, read_transcript, resend
from arena.feedback.trial import Trial, spar
from arena.feedback.usage import close_calls, labelled, spent_at_fault, usage_table
from arena.records import FaultDiagnostics, GameRecord
from arena.referee.faults import classify
from arena.referee.function import Function
from arena.referee.protocol import hello_line
from arena.referee.table import has_function
from arena.scheduling.prepare import prepare, start_bot
from arena.settings import RULE_KEYS, Settings, load_settings
from arena.store import StoredGame, open_results
from arena.store.transcripts import game_transcript
from arena.submissions import Submission
from arena.submissions.filetypes import is_archive, is_clutter, is_set_aside, stem_of, suffix_of
from arena.text import listed, name_key, plural, printable, shell_word
from arena.workflows.progress import Reporter
from arena.workflows.setup import Setup
from arena.workflows.variants import Bot, as_variant, label_of, paths_of, read_bot

_SOMETHING_ABSENT = (
    r"(?i)no module named|no such file|not found|undefined|unresolved|does not exist"
    r"|(?:cannot|can't|could not) (?:find|load|locate)|failed opening"
)


@dataclass(frozen=True)
class Check:
    """The verdict on a bot. `str` gives it as `arena check` prints it."""

    ok: bool
    language: str | None
    entry: str | None  # the file that was started
    warnings: list[str]
    log: list[dict[str, Any]] | None  # the lines of its stderr, if they were asked for
    text: str
    reason: str | None  # why it is not `ok`
    _verdict: str  # `text` without the log
    _omitted: int  # from the middle of the log
    _version: str  # the hash of its files
    _build: Build = field(repr=False, compare=False)
    _fault: FaultDiagnostics | None = field(repr=False, compare=False)
    _example: tuple[int, GameRecord] | None = field(repr=False, compare=False)  # as in a Trial

    def to_dict(self) -> dict[str, Any]:
        names = "ok", "language", "entry", "warnings", "reason"
        log = {} if self.log is None else {"log": self.log, "log_omitted": self._omitted}
        return {name: getattr(self, name) for name in names} | {"version": self._version} | log

    def __str__(self) -> str:
        return self.text


def check_path(
    given: Bot,
    flags: Mapping[str, Any],
    reporter: Reporter,
    game: str | None = None,
    save_transcript: Path | None = None,
    transcript: Path | None = None,
) -> Check:
    """With `game` or `transcript`, the bot is sent what it was sent in that stored game."""
    if (game is not None or transcript) and any(map(flags.get, ("opponent", "games", "seed"))):
        raise UsageError("That game has been played. Leave out --opponent, --games and --seed.")
    if save_transcript is not None:
        _require_room(save_transcript)
    bot, typed = read_bot(given), flags.get("opponent") or ()
    opponents = list(typed) if isinstance(typed, list | tuple) else [typed]
    named = list(paths_of([given, *opponents]))
    flags = {**flags, "opponent": tuple(map(label_of, opponents))}  # a setting is only text
    # For a bot in a club's bots folder, this finds the arena.toml beside that folder.
    settings = load_settings(flags, named=named, near=bot.source.parent)
    chosen = [
        key for key in RULE_KEYS if flags.get(key) and not (key == "rules" and settings.generic)
    ]
    if (game is not None or transcript) and chosen:
        raise UsageError("A stored game has its own rules. Leave out --rules, --rule and --seats.")
    # A seed in arena.toml is the tournament's secret, and no reason to check on other deals.
    seed = None if flags.get("seed") is None else settings.seed
    settings, sent = replace(settings, bots=None, seed=seed), None
    if game is not None:
        sent = _stored_seat(settings, game, bot, reporter)
    elif transcript is not None:
        sent = read_transcript(transcript, settings.limits)
    if sent:
        flagged = {key: value for key, value in asdict(settings.limits).items() if flags.get(key)}
        limits = replace(sent.limits, **flagged)
        settings = replace(settings.under(sent.rules), limits=limits, opponent=())
    opponents = opponents or list(settings.opponent)
    check = _Checker(bot, settings, reporter, bot.source, sent, opponents).run(save_transcript)
    if bot.choose is None and is_set_aside(os.path.basename(os.path.abspath(bot.source))):
        check.warnings.append("a tournament skips names that start with . or _")
    return check


def check_bot(
    bot: Submission,
    settings: Settings,
    reporter: Reporter,
    handed_in: Path | None = None,
    log: bool = False,
) -> Check:
    """A hand-in gets the usual check, whatever the settings ask of an author's."""
    usual = replace(settings, games=None, seed=None, log=log)
    return _Checker(bot, usual, reporter, handed_in).run()


def try_bot(bot: Submission, settings: Settings, games: int, seconds: float) -> Check:
    """A short check, with its log. It plays at most so many games, and begins none too late."""
    short = replace(settings, games=games, seed=None, log=True)
    return _Checker(bot, short, Reporter(), None, seconds=seconds).run()


class _Checker:
    """`handed_in` is the path that the author gave. With `sent`, those lines stand for a game."""

    def __init__(
        self,
        bot: Submission,
        settings: Settings,
        reporter: Reporter,
        handed_in: Path | None,
        sent: Transcript | None = None,
        opponents: Sequence[Bot] = (),
        seconds: float = inf,
    ) -> None:
        self._bot, self._handed_in, self._sent = bot, handed_in, sent
        self._settings, self._reporter = settings, reporter
        self._opponents = [read_bot(given) for given in opponents]
        if len(self._opponents) >= settings.rules.sides:
            room = plural(settings.rules.sides - 1, "opponent")
            raise UsageError(f"This table has room for {room}. Name fewer, or raise --seats.")
        self._rivals = [as_variant(one, one.name) for one in self._opponents]
        self._setup = Setup(settings, [bot, *self._opponents], reporter)
        self._log = Log() if settings.log else None
        self._seconds, self._trial = seconds, Trial()

    def run(self, save_transcript: Path | None = None) -> Check:
        setup, name = self._setup, self._bot.name
        with rehearsing(setup.conditions) as setup.conditions:
            tryout = self._start()
            built, sandbox = tryout.build, setup.conditions.sandbox
            if self._bot.choose is not None:
                return self._check_function(Function(self._bot.choose, forfeits=True), tryout)
            if built.program is None:
                heading = f"FAILED: {name} would not play ({built.status})."
                why = built.reason or "", short_log(built.log)
                return self._result(False, tryout, [], heading, *why)
            if said := short_log(built.log):
                self._reporter.note(f"The build said:\n{said}")
            trial = self._trial = self._play(built.program, tryout)
            if save_transcript is not None:
                save_transcript.write_bytes(b"".join(trial.transcript()))
                self._reporter.note(f"What the bot was sent is in {save_transcript}.")
            warnings = self._warnings(trial)
            if isinstance(sandbox, Rehearsal):
                warnings += sandbox.warnings(built.program)
                if (changes := undo_changes(built.program)) and not trial.fault:
                    heading = f"FAILED: {name} writes in its own folder."
                    return self._result(False, tryout, warnings, heading, changes)
            verdict = self._verdict(built.program, trial)
            hints = tryout.hints if tryout.failure and trial.fault else ""
            return self._result(trial.fault is None, tryout, warnings, *verdict, hints)

    def _start(self) -> Tryout:
        bot, setup = self._bot, self._setup
        players = {"Bot": as_variant(bot, bot.name), "Against": ", ".join(self._rivals)}
        self._reporter.plan({**players, **setup.describe(), "Seed": self._settings.seed})
        tryout = start_bot(bot, setup.languages, setup.conditions)
        if isinstance(setup.conditions.sandbox, Rehearsal) and undo_changes(tryout.build.program):
            tryout = start_bot(bot, setup.languages, setup.conditions)  # maybe an earlier run's
        tidy_up()
        return tryout

    def _check_function(self, function: Function, tryout: Tryout) -> Check:
        trial, name = self._play(function, tryout), self._bot.name
        warnings, limit = self._warnings(trial), self._settings.limits.move_time
        if fault := trial.fault:
            where = f"message {fault.message_id}, at seat {trial.seat} of game {trial.games}"
            why = printable(fault.stderr.rstrip(), multiline=True)
            return self._result(False, tryout, warnings, f"FAILED: {name} raised on {where}.", why)
        if (slowest := trial.spent.slowest_move) > limit:
            warnings.append(f"a move took {slowest:.3f} s, and a file may take only {limit:g} s.")
        heading = f"OK: {name} played {plural(trial.games, 'game')} without a fault."
        untested = "A function runs in your own process, so the sandbox and limits are untested."
        return self._result(True, tryout, warnings, heading, self._decisions(trial), untested)

    def _play(self, program: Program | Function, tryout: Tryout) -> Trial:
        settings, conditions, log = self._settings, self._setup.conditions, self._log
        prepared = (prepare(one, self._setup.languages, conditions) for one in self._opponents)
        rivals = (one.contestant(f"The opponent {one.entrant.name}") for one in prepared)
        opponents = list(rivals)
        # Threads that a function started would stay on that core for good.
        with nullcontext() if any(map(has_function, [program, *opponents])) else on_one_core():
            if self._sent and isinstance(program, Program):
                return resend(program, conditions, self._sent, log)
            if not tryout.failure:
                games, seed = settings.games, settings.seed
                return spar(program, conditions, opponents, games, seed, log, self._seconds)
        if log:
            log.add(Moment("startup"), tryout.stderr.encode().splitlines())
        hello = hello_line(settings.rules, settings.limits)
        return Trial(fault=tryout.failure, transcript=lambda: [hello])

    def _warnings(self, trial: Trial) -> list[str]:
        rules, limits = self._settings.rules, self._settings.limits
        warnings = [] if trial.fault else close_calls(trial.spent, limits)
        for number, fault in trial.opponents_faults.items():
            rival, why = self._rivals[number], diagnose(fault, limits)
            warnings.append(f"the opponent {rival} faulted, which cut a game short: {why}.")
        unmet = ", ".join(name for name in rules.analyst().decisions() if not trial.met[name])
        if unmet and not (trial.fault or self._sent):
            warnings.append(f"these decisions never came up, so they are untested: {unmet}.")
        return warnings

    def _verdict(self, program: Program, trial: Trial) -> tuple[str, ...]:
        """A heading, and the paragraphs under it."""
        name, limits = self._bot.name, self._settings.limits
        if fault := trial.fault:
            game = self._sent.title if self._sent else f"game {trial.games}"
            turn = f"message {fault.message_id}, at seat {trial.seat} of {game}"
            where = turn if fault.message_id else "hello"
            why = explain(fault, limits, program.without_paths), spent_at_fault(fault, limits)
            return f"FAILED: {name} faulted ({classify(fault)[0]}) on {where}.", *why
        used = usage_table(trial.spent, limits)
        if self._sent:
            heading = f"OK: {name} answered every message of {self._sent.title}."
            if trial.last_move is None:
                return heading, used
            move = self._settings.rules.presenter().move_text(trial.last_move)
            return heading, f"Its last answer: {move}", used
        heading = f"OK: {name} played {plural(trial.games, 'game')} without a fault."
        return heading, f"{self._decisions(trial)}\n{used}"

    def _decisions(self, trial: Trial) -> str:
        decisions = (f"{trial.met[d]:,} {d}" for d in self._settings.rules.analyst().decisions())
        return labelled({"Decisions": ", ".join(decisions)})

    def _result(
        self, ok: bool, tryout: Tryout, warnings: list[str], heading: str, *bodies: str
    ) -> Check:
        built, log, version = tryout.build, self._log, self._bot.version
        advice = "" if tryout.answered or ok else _folder_advice(self._handed_in, tryout)
        rows = labelled({"Language": built.language, "Entry": built.entry})
        if self._bot.choose is None:  # which has no files to tell of
            bodies += advice, f"{rows}\nHash: {version}".lstrip()
        verdict = "\n\n".join([heading, *(textwrap.indent(body, "  ") for body in bodies if body)])
        text, entries, omitted = verdict, None, 0
        if log:
            entries = log.entries(built.program.without_paths if built.program else str)
            omitted, move_text = log.omitted, self._settings.rules.presenter().move_text
            text = f"{log_text(entries, omitted, move_text)}\n\n{verdict}"
        facts = ok, built.language, built.entry, [*built.warnings, *warnings]
        reason = None if ok else verdict
        played = self._trial.fault, self._trial.example
        return Check(*facts, entries, text, reason, verdict, omitted, version, built, *played)


def _folder_advice(path: Path | None, tryout: Tryout) -> str:
    """For a lone file that did not start, because the rest of its project was left behind."""
    if path is None or not path.is_file() or is_archive(path.name):
        return ""
    complaint = tryout.build.log + tryout.stderr
    if not re.search(_SOMETHING_ABSENT, complaint):
        return ""
    try:
        beside = sorted(other.name for other in path.absolute().parent.iterdir())
    except OSError:
        return ""
    words = set(re.findall(r"[\w-]+", complaint))
    others = [name for name in beside if name != path.name and not is_clutter(name)]
    needed = [name for name in others if stem_of(name) in words - {stem_of(path.name)}]
    if not needed and path.stem.lower() == "main" and tryout.build.program is None:
        needed = [name for name in others if suffix_of(name) == suffix_of(path.name)]
    if not needed:
        return ""
    return printable(
        f"Only {path.name} was taken, without {listed(needed)} beside it. If they belong together, "
        f"give the whole folder: arena check {shell_word(path.parent)}"
    )


def _stored_seat(
    settings: Settings, game_id: str, bot: Submission, reporter: Reporter
) -> Transcript:
    with open_results(settings.results, game_file=settings.game_file) as results:
        config, game = results.config, results.game(game_id)
        seat = _seat_of(game, bot)
        lines = b"".join(game_transcript(results, game.id, seat)).splitlines(keepends=True)
    if not lines:
        raise UsageError(
            f"{game.bots[seat]} was benched in game {game.id}, so it was sent nothing. "
            "Choose one of the faults before it, which its report lists."
        )
    if game.versions[seat] != bot.version:
        reporter.note(f"This is not the version that played game {game.id}.")
    return Transcript(f"game {game.id}", seat, lines, config.rules, config.limits)


def _seat_of(game: StoredGame, bot: Submission) -> int:
    """The bot's own seat. A mended copy under another name gets the seat that faulted."""
    faulted = [fault.seat for fault in game.faults]
    seats, name = [*faulted, *range(len(game.bots))], as_variant(bot, bot.name)
    named = [seat for seat in seats if name_key(game.bots[seat]) == name_key(name)]
    if own := named or [seat for seat in seats if game.versions[seat] == bot.version]:
        return own[0]
    if len(faulted) == 1:
        return faulted[0]
    players = ", ".join(sorted(set(game.bots)))
    raise UsageError(
        f"{name} did not play in game {game.id}. Name it after the bot to stand in for: {players}."
    )


def _require_room(transcript: Path) -> None:
    if not transcript.parent.is_dir():
        raise UsageError(f"There is no folder {transcript.parent} to save the transcript in.")
    if transcript.is_file():
        with transcript.open("rb") as file:
            if not b'{"type":"hello"'.startswith(file.read(15)):
                raise UsageError(f"{transcript} exists and is no transcript. Name another file.")
