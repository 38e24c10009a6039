"""Builds one bot, plays it, and says whether it would fault in a tournament."""

import math
import os
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from arena.builds import Build, Program, tidy_up
from arena.builds.entry.tryout import Tryout
from arena.catalogue import stored_rules
from arena.cores import on_one_core
from arena.errors import UsageError
from arena.feedback.diagnose import diagnose, explain, short_log
from arena.feedback.log import Log, Moment, log_text
from arena.feedback.rehearsal import Rehearsal, rehearsing, undo_changes
from arena.feedback.resend import read_transcript, resend
from arena.feedback.trial import Trial, spar
from arena.feedback.usage import close_calls, spent_at_fault, usage_table
from arena.games import Ruleset
from arena.limits import Limits
from arena.referee.faults import classify
from arena.referee.protocol import Conversation
from arena.scheduling.prepare import prepare, start_bot
from arena.settings import Settings, load_settings
from arena.store import StoredGame, open_results
from arena.store.transcripts import game_transcript
from arena.submissions import Submission
from arena.submissions.filetypes import is_archive, is_clutter, is_set_aside, stem_of, suffix_of
from arena.text import listed, name_key, plural, printable, shell_word
from arena.workflows.progress import Reporter
from arena.workflows.setup import Setup
from arena.workflows.variants import BotName, as_variant, paths_of, read_bot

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
    _omitted: int  # from the middle of the log
    _move_text: Callable[[Any], str] = field(repr=False, compare=False)
    _verdict: str
    _version: str  # the hash of its files
    _build: Build = field(repr=False, compare=False)

    @property
    def text(self) -> str:
        if self.log is None:
            return self._verdict
        return f"{log_text(self.log, self._omitted, self._move_text)}\n\n{self._verdict}"

    @property
    def reason(self) -> str | None:
        return None if self.ok else self._verdict

    def to_dict(self) -> dict[str, Any]:
        names = "ok", "language", "entry", "warnings", "reason"
        log = {} if self.log is None else {"log": self.log, "log_omitted": self._omitted}
        return {name: getattr(self, name) for name in names} | {"version": self._version} | log

    def __str__(self) -> str:
        return self.text


class _Wishes(NamedTuple):
    """What an author may ask of a check. A hand-in gets the usual one."""

    opponents: Sequence[Submission] = ()
    games: int | None = None
    seed: str | None = None
    log: bool = False


_USUAL = _Wishes()


class _StoredSeat(NamedTuple):
    title: str  # such as "game 3f-1-0"
    seat: int
    lines: list[bytes]  # that it was sent


def check_path(
    given: BotName,
    flags: Mapping[str, Any],
    reporter: Reporter,
    game: str | None = None,
    save_transcript: Path | None = None,
    transcript: Path | None = None,
) -> Check:
    """With `game` or `transcript`, the bot is sent what it was sent in that stored game."""
    if (game is not None or transcript) and any(map(flags.get, ("rules", "rule", "seats"))):
        raise UsageError("A stored game has its own rules. Leave out --rules, --rule and --seats.")
    if (game is not None or transcript) and any(map(flags.get, ("opponent", "games", "seed"))):
        raise UsageError("That game has been played. Leave out --opponent, --games and --seed.")
    if save_transcript is not None:
        _require_room(save_transcript)
    bot, stored = read_bot(given), None
    path = bot.source
    # For a bot in a club's bots folder, this finds the arena.toml beside that folder.
    typed = flags.get("opponent") or ()
    named = paths_of([given, *(typed if isinstance(typed, list | tuple) else [typed])])
    settings = replace(load_settings(flags, named=named, near=path.parent), bots=None)
    if game is not None:
        settings, stored = _stored_seat(settings, flags, game, bot, reporter)
    elif transcript is not None:
        settings, stored = _saved_seat(settings, flags, transcript)
    opponents = [] if stored else [read_bot(name) for name in settings.opponent]
    if len(opponents) >= settings.rules.sides:
        room = plural(settings.rules.sides - 1, "opponent")
        raise UsageError(f"This table has room for {room}. Name fewer, or raise --seats.")
    # A seed in arena.toml is the tournament's secret, and no reason to check on other deals.
    seed = None if flags.get("seed") is None else settings.seed
    wishes = _Wishes(opponents, settings.games, seed, settings.log)
    check = check_bot(bot, settings, reporter, stored, save_transcript, path, wishes)
    if is_set_aside(os.path.basename(os.path.abspath(path))):
        check.warnings.append("a tournament skips names that start with . or _")
    return check


def check_bot(
    bot: Submission,
    settings: Settings,
    reporter: Reporter,
    stored: _StoredSeat | None = None,
    save_transcript: Path | None = None,
    handed_in: Path | None = None,
    wishes: _Wishes = _USUAL,
) -> Check:
    """`handed_in` is the path that the author gave."""
    setup = Setup(settings, [bot, *wishes.opponents], reporter)
    with rehearsing(setup.conditions) as setup.conditions:
        return _check(bot, setup, stored, save_transcript, handed_in, wishes)


def _check(
    bot: Submission,
    setup: Setup,
    stored: _StoredSeat | None,
    save_transcript: Path | None,
    handed_in: Path | None,
    wishes: _Wishes,
) -> Check:
    settings, reporter, sandbox = setup.settings, setup.reporter, setup.conditions.sandbox
    rivals = [as_variant(one, one.name) for one in wishes.opponents]
    plan = {"Bot": as_variant(bot, bot.name), "Against": ", ".join(rivals), **setup.describe()}
    reporter.plan(plan | {"Seed": wishes.seed})
    log = Log() if wishes.log else None
    tryout = start_bot(bot, setup.languages, setup.conditions)
    if isinstance(sandbox, Rehearsal) and undo_changes(tryout.build.program):
        tryout = start_bot(bot, setup.languages, setup.conditions)  # they may be an earlier run's
    tidy_up()
    built, warnings = tryout.build, [*tryout.build.warnings]
    rows = {"Language": built.language, "Entry": built.entry}
    about = "".join(f"{title:<14} {printable(text)}\n" for title, text in rows.items() if text)
    about += f"Hash: {bot.version}"

    def result(ok: bool, heading: str, *bodies: str) -> Check:
        advice = "" if tryout.answered or ok else _folder_advice(handed_in, tryout)
        text = _blocks(heading, *bodies, advice, about)
        lines = log.entries(built.program.without_paths if built.program else str) if log else None
        told = lines, log.omitted if log else 0, settings.rules.presenter().move_text, text
        return Check(ok, built.language, built.entry, warnings, *told, bot.version, built)

    if built.program is None:
        heading = f"FAILED: {bot.name} would not play ({built.status})."
        return result(False, heading, built.reason or "", short_log(built.log))
    if said := short_log(built.log):
        reporter.note(f"The build said:\n{said}")
    opponents = [
        prepare(one, setup.languages, setup.conditions).require_program(f"The opponent {one.name}")
        for one in wishes.opponents
    ]
    with on_one_core():
        if stored is not None:
            trial = resend(built.program, setup.conditions, stored.lines, stored.seat, log)
        elif tryout.failure:
            hello = Conversation().hello(settings.rules, settings.limits)
            trial = Trial(fault=tryout.failure, transcript=lambda: [hello])
            if log:
                log.add(Moment("startup"), tryout.stderr.encode().splitlines())
        else:
            trial = spar(built.program, setup.conditions, opponents, wishes.games, wishes.seed, log)
    if save_transcript is not None:
        save_transcript.write_bytes(b"".join(trial.transcript()))
        reporter.note(f"What the bot was sent is in {save_transcript}.")

    warnings += [] if trial.fault else close_calls(trial.spent, settings.limits)
    for number, fault in trial.opponents_faults.items():
        why = diagnose(fault, settings.limits)
        warnings.append(f"the opponent {rivals[number]} faulted, which cut a game short: {why}.")
    unmet = [name for name in settings.rules.analyst().decisions() if not trial.met[name]]
    if unmet and not (trial.fault or stored):
        warnings.append(f"these decisions never came up, so they are untested: {', '.join(unmet)}.")
    if isinstance(sandbox, Rehearsal):
        warnings += sandbox.warnings(built.program)
        if (changes := undo_changes(built.program)) and not trial.fault:
            return result(False, f"FAILED: {bot.name} writes in its own folder.", changes)
    verdict = _verdict(bot.name, built.program, trial, settings, stored.title if stored else None)
    hints = tryout.hints if tryout.failure and trial.fault else ""
    return result(trial.fault is None, *verdict, hints)


def _verdict(
    name: str, program: Program, trial: Trial, settings: Settings, stored_game: str | None
) -> tuple[str, ...]:
    """A heading, and the paragraphs under it."""
    limits, fault = settings.limits, trial.fault
    used = usage_table(trial.spent, limits)
    if fault is None and stored_game:
        return f"OK: {name} answered every message of {stored_game}.", used
    if fault is None:
        heading = f"OK: {name} played {plural(trial.games, 'game')} without a fault."
        decisions = (f"{trial.met[d]:,} {d}" for d in settings.rules.analyst().decisions())
        return heading, f"{'Decisions':<14} {', '.join(decisions)}\n{used}"
    where = "hello"
    if fault.message_id:
        game = stored_game or f"game {trial.games}"
        where = f"message {fault.message_id}, at seat {trial.seat} of {game}"
    heading = f"FAILED: {name} faulted ({classify(fault)[0]}) on {where}."
    return heading, explain(fault, limits, program.without_paths), spent_at_fault(fault, limits)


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


def _blocks(heading: str, *bodies: str) -> str:
    return "\n\n".join([heading, *(textwrap.indent(body, "  ") for body in bodies if body)])


def _stored_seat(
    settings: Settings, flags: Mapping[str, Any], game_id: str, bot: Submission, reporter: Reporter
) -> tuple[Settings, _StoredSeat]:
    """With the settings of that game, but for any limit that a flag gives."""
    with open_results(settings.results) as results:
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
    settings = _under(settings, flags, config.rules, config.limits)
    return settings, _StoredSeat(f"game {game.id}", seat, lines)


def _saved_seat(
    settings: Settings, flags: Mapping[str, Any], path: Path
) -> tuple[Settings, _StoredSeat]:
    """With the rules and the clocks of the transcript's hello."""
    try:
        hello, seat, lines = read_transcript(path)
        rules = stored_rules(hello.rules, hello.seats)
        if not all(0 < time < math.inf for time in (hello.move_time, hello.game_time or 1)):
            raise ValueError("its hello gives no time to think")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(
            f"{path} is no transcript: {str(error).rstrip('.')}. Give a file that "
            "--save-transcript or `arena replay --transcript` wrote."
        ) from error
    limits = replace(settings.limits, move_time=hello.move_time, game_time=hello.game_time)
    return _under(settings, flags, rules, limits), _StoredSeat(printable(path.name), seat, lines)


def _under(
    settings: Settings, flags: Mapping[str, Any], rules: Ruleset, limits: Limits
) -> Settings:
    typed = {name: value for name, value in asdict(settings.limits).items() if flags.get(name)}
    return replace(settings, rules=rules, limits=replace(limits, **typed))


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
