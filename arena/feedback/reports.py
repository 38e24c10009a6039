"""A private report for each bot of a tournament, which the organiser can pass to its author."""

import os
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from arena.builds.logs import without_paths
from arena.cache import cache_folder
from arena.catalogue import DEFAULT_RULES
from arena.feedback.diagnose import diagnose, explain, short_log
from arena.feedback.resend import keep_transcript
from arena.feedback.usage import close_calls, labelled, spent_at_fault, usage_table
from arena.files import file_stem, replace_own_files
from arena.records import FAULT_KINDS, FaultDiagnostics, UsageTotals
from arena.settings import as_flags
from arena.store import Entrant, Incident, LineupTally, Results, TournamentConfig
from arena.store.schema import REPORTS_FOLDER
from arena.text import name_key, printable, shell_word

FAULTS_TOLD = 20  # and beyond that, the first of each cause that is new
_YOUR_BOT = "YOUR_BOT"


class _Games:
    """One bot's games, in a size that does not grow with their number."""

    def __init__(self) -> None:
        self.count = 0
        self.spent = UsageTotals()
        self.kinds: Counter[str] = Counter()
        self.told: list[tuple[str, Incident]] = []
        self._causes = {"benched"}  # which has nothing to tell

    def add_fault(self, game: str, incident: Incident) -> None:
        cause = incident.diagnostics.cause
        self.kinds[incident.fault.kind] += 1
        if cause not in self._causes or (cause != "benched" and len(self.told) < FAULTS_TOLD):
            self._causes.add(cause)
            self.told.append((game, incident))


class Reports:
    """Reads the tallies on their way to the ratings, so that the store is read only once."""

    def __init__(
        self, results: Results, may_tell: Callable[[str, int], bool] = lambda *_: True
    ) -> None:
        """Only the faults whose lineup's id and deal pass `may_tell` are reported."""
        self._results, self._may_tell = results, may_tell
        self._bots = {entrant.name: _Games() for entrant in results.entrants}

    def noting(self, tallies: Iterable[LineupTally]) -> Iterator[LineupTally]:
        for tally in tallies:
            for side, used in enumerate(tally.usage):
                games = self._bots[tally.bots[side]]
                games.count += tally.games
                games.spent.add(used)
            if any(tally.faults):
                for game, incident in self._results.incidents(self._results.lineup(tally.lineup)):
                    if self._may_tell(tally.lineup, incident.deal):
                        self._bots[tally.bots[incident.bot]].add_fault(game, incident)
            yield tally

    def write(self, sources: Mapping[str, Path]) -> list[Path]:
        """One for each current bot. Returns the files of other people that were in the way."""
        results = self._results
        folder = results.folder / REPORTS_FOLDER
        if os.path.lexists(folder) and not folder.is_dir():
            return [folder]
        folder.mkdir(mode=0o700, exist_ok=True)
        reports = (
            (f"{file_stem(bot.name)}.txt", self.text(bot, sources[bot.name]))
            for bot in results.entrants
        )
        return replace_own_files(results.folder, reports, 0o600, REPORTS_FOLDER)

    def text(self, bot: Entrant, source: Path | None) -> str:
        """With no `source` it is for an author on a server, and names none of its paths."""
        parts = _report(self._results, bot, self._bots[bot.name], source)
        return printable("\n\n".join(parts), multiline=True) + "\n"


def _report(
    results: Results, entrant: Entrant, games: _Games, source: Path | None
) -> Iterator[str]:
    config = results.config
    counts = ", ".join(f"{games.kinds[k]:,} {k}" for k in FAULT_KINDS if k in games.kinds)
    rows = {
        "Bot": entrant.name,
        "Author": entrant.author,
        "Language": entrant.language,
        "Entry": entrant.entry,
        "Version": entrant.version,
        "Rules": config.rules.describe(),
        "Limits": config.limits.describe(),
        "Status": entrant.status,
        "Games": f"{games.count:,}",
        "Faults": counts or "none",
    }
    yield labelled(rows)
    if name_key(entrant.name) in results.barred():
        yield _section("Why it did not play", entrant.reason or "")
    elif entrant.status != "ok":
        again = f"To see it again:\n    {check_under(source or _YOUR_BOT, config)}"
        yield _section("Why it did not play", str(entrant.reason), again)
    if games.count:
        used = usage_table(games.spent, config.limits)
        yield _section("What it used", used, *close_calls(games.spent, config.limits))
    if games.told:
        yield from _faults(results, games, source)
    yield _section("Build log", short_log(results.build_log(entrant.name)) or "(empty)")


def _faults(results: Results, games: _Games, source: Path | None) -> Iterator[str]:
    limits = results.config.limits
    tidy = partial(
        without_paths, folder=(source or results.folder).absolute(), known=[str(cache_folder())]
    )
    for number, (game, incident) in enumerate(games.told, start=1):
        fault, diagnostics = incident.fault, incident.diagnostics
        again = (
            f"To see it again:\n    {check_game(source, game, results)}"
            if source
            else f"To see it again, download /transcripts/{game}.jsonl from this site, and run:\n"
            f"    arena check {_YOUR_BOT} --transcript {game}.jsonl"
        )
        title = f"Fault {number}: {fault.kind}, at seat {fault.seat} of game {game}"
        why = explain(diagnostics, limits, tidy)
        yield _section(title, why, spent_at_fault(diagnostics, limits), again)
    benched = games.kinds["benched"]
    if untold := games.kinds.total() - benched - len(games.told):
        yield f"Not shown: {untold:,} more, each with one of the causes above."
    if benched:
        yield f"Benched: {benched:,}. Each time, {diagnose(FaultDiagnostics('benched'), limits)}."


def _section(title: str, *parts: str) -> str:
    return "\n".join([title, *(textwrap.indent(part, "    ") for part in parts)])


def check_game(bot: Path | str, game_id: str, results: Results) -> str:
    command = f"arena check {_quoted(bot)} --game {game_id} --results {_quoted(results.folder)}"
    if file := results.config.rules.file:
        command += f" --rules {_quoted(file)}"
    return f"{command} --sandbox off" if results.config.sandbox == "off" else command


def check_under(bot: Path | str, config: TournamentConfig) -> str:
    """With flags for whatever differs from the defaults."""
    flags = as_flags(config.rules, config.limits, config.sandbox)
    if file := config.rules.file:
        flags[0] = f"--rules {_quoted(file)}"  # with its folder, which a public page leaves out
    return " ".join(["arena check", _quoted(bot), *flags])


def check_transcript(bot: Path | str, config: TournamentConfig, sent: bytes) -> str:
    """Keeps the transcript, which has the rules, so that they need no flags."""
    check = check_under(bot, replace(config, rules=DEFAULT_RULES))
    return f"{check} --transcript {shell_word(keep_transcript(sent))}"


def _quoted(path: Path | str) -> str:
    text = re.sub(r"^-", "./-", str(path))
    if text.isprintable():
        return shell_word(text)
    octal = "".join(f"\\{byte:03o}" for byte in os.fsencode(text))
    return f"\"$(printf '{octal}')\""
