"""Builds one bot, plays it, and says whether it would fault in a tournament."""

import os
import textwrap
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from arena.builds import Program, build
from arena.errors import UsageError
from arena.feedback.diagnose import explain, short_log
from arena.feedback.trial import Trial, possible_decisions, resend, spar
from arena.feedback.usage import close_calls, spent_at_fault, usage_table
from arena.referee.faults import classify
from arena.settings import Settings, load_settings
from arena.store import StoredGame, open_results
from arena.submissions import Submission, read_submission
from arena.submissions.filetypes import is_set_aside
from arena.text import name_key, plural
from arena.tournament.transcripts import game_transcript
from arena.tournament.worker import on_one_core
from arena.workflows.progress import Reporter
from arena.workflows.setup import Setup


@dataclass(frozen=True)
class Check:
    """The verdict on a bot. `str` gives it as `arena check` prints it."""

    ok: bool
    language: str | None
    entry: str | None  # the file that was started
    warnings: list[str]
    text: str

    @property
    def reason(self) -> str | None:
        return None if self.ok else self.text

    def to_dict(self) -> dict[str, Any]:
        names = "ok", "language", "entry", "warnings", "reason"
        return {name: getattr(self, name) for name in names}

    def __str__(self) -> str:
        return self.text


class _StoredSeat(NamedTuple):
    game_id: str
    seat: int
    lines: list[bytes]  # that it was sent


def check_path(
    path: Path,
    flags: Mapping[str, Any],
    reporter: Reporter,
    game: str | None = None,
    save_transcript: Path | None = None,
) -> Check:
    """With `game`, the bot is sent what it was sent in that stored game."""
    if game is not None and any(flags.get(name) for name in ("rules", "rule", "seats")):
        raise UsageError("A stored game has its own rules. Leave out --rules, --rule and --seats.")
    if save_transcript is not None:
        _require_room(save_transcript)
    # For a bot in a club's bots folder, this finds the arena.toml beside that folder.
    settings = replace(load_settings(flags, path.parent), bots=None)
    bot, stored = read_submission(path), None
    if game is not None:
        settings, stored = _stored_seat(settings, flags, game, bot, reporter)
    check = check_bot(bot, settings, reporter, stored, save_transcript)
    if is_set_aside(os.path.basename(os.path.abspath(path))):
        check.warnings.append("a tournament skips names that start with . or _")
    return check


def check_bot(
    bot: Submission,
    settings: Settings,
    reporter: Reporter,
    stored: _StoredSeat | None = None,
    save_transcript: Path | None = None,
) -> Check:
    setup = Setup(settings, [bot], reporter)
    reporter.plan({"Bot": bot.name, **setup.describe()})
    built = build(bot, setup.languages, setup.conditions.sandbox)
    if built.program is None:
        heading = f"FAILED: {bot.name} would not play ({built.status})."
        text = _blocks(heading, built.reason or "", short_log(built.log))
        return Check(False, built.language, built.entry, [*built.warnings], text)
    if log := short_log(built.log):
        reporter.note(f"The build said:\n{log}")
    with on_one_core():
        if stored is None:
            trial = spar(built.program, setup.conditions)
        else:
            trial = resend(built.program, setup.conditions, stored.lines, stored.seat)
    if save_transcript is not None:
        save_transcript.write_bytes(b"".join(trial.transcript()))
        reporter.note(f"What the bot was sent is in {save_transcript}.")

    warnings = [
        *built.warnings,
        *(() if trial.fault else close_calls(trial.spent, settings.limits)),
    ]
    unmet = [name for name in possible_decisions(settings.rules) if not trial.met[name]]
    if unmet and not (trial.fault or stored):
        warnings.append(f"these decisions never came up, so they are untested: {', '.join(unmet)}.")
    text = _verdict(bot.name, built.program, trial, settings, stored.game_id if stored else None)
    return Check(trial.fault is None, built.language, built.entry, warnings, text)


def _verdict(
    name: str, program: Program, trial: Trial, settings: Settings, stored_game: str | None
) -> str:
    limits, fault = settings.limits, trial.fault
    used = usage_table(trial.spent, limits)
    if fault is None and stored_game:
        return _blocks(f"OK: {name} answered every message of game {stored_game}.", used)
    if fault is None:
        heading = f"OK: {name} played {plural(trial.games, 'game')} without a fault."
        decisions = (f"{trial.met[d]:,} {d}" for d in possible_decisions(settings.rules))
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


def _stored_seat(
    settings: Settings, flags: Mapping[str, Any], game_id: str, bot: Submission, reporter: Reporter
) -> tuple[Settings, _StoredSeat]:
    """With the settings of that game, but for any limit that a flag gives."""
    with open_results(settings.results) as results:
        config, game = results.config, results.game(game_id)
        seat = _seat_of(game, bot.name)
        lines = b"".join(game_transcript(results, game.id, seat)).splitlines(keepends=True)
    if not lines:
        raise UsageError(
            f"{game.bots[seat]} was benched in game {game.id}, so it was sent nothing. "
            "Choose one of the faults before it, which its report lists."
        )
    if game.versions[seat] != bot.version:
        reporter.note(f"This is not the version that played game {game.id}.")
    typed = {name: value for name, value in asdict(settings.limits).items() if flags.get(name)}
    settings = replace(settings, rules=config.rules, limits=replace(config.limits, **typed))
    return settings, _StoredSeat(game.id, seat, lines)


def _seat_of(game: StoredGame, bot: str) -> int:
    """The bot's own seat. A mended copy under another name gets the seat that faulted."""
    faulted = [fault.seat for fault in game.faults]
    for seat in [*faulted, *range(len(game.bots))]:
        if name_key(game.bots[seat]) == name_key(bot):
            return seat
    if len(faulted) == 1:
        return faulted[0]
    players = ", ".join(sorted(set(game.bots)))
    raise UsageError(
        f"{bot} did not play in game {game.id}. Name it after the bot to stand in for: {players}."
    )


def _require_room(transcript: Path) -> None:
    if not transcript.parent.is_dir():
        raise UsageError(f"There is no folder {transcript.parent} to save the transcript in.")
    if transcript.is_file():
        with transcript.open("rb") as file:
            if not b'{"type":"hello"'.startswith(file.read(15)):
                raise UsageError(f"{transcript} exists and is no transcript. Name another file.")
