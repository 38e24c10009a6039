"""What each version of each bot has done in a league that is still being played."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial

from msgspec import Struct

from arena.builds.logs import without_paths
from arena.cache import cache_folder
from arena.feedback.diagnose import explain
from arena.feedback.usage import close_calls, spent_at_fault, usage_table
from arena.records import UsageTotals
from arena.store import Incident
from arena.store.live import LiveResults
from arena.store.model import game_id, unpack_usage
from arena.text import printable

MOST_CAUSES = 20  # beyond these, crashes are no longer told apart


class Cause(Struct, frozen=True):
    kind: str
    detail: str
    times: int
    game: str | None  # an example, once there is one whose deal may be shown
    explanation: str


class VersionReport(Struct, frozen=True):
    """Of all its games, also those against versions that have since been replaced."""

    games: int = 0
    causes: list[Cause] = []  # the commonest first
    usage: str = ""
    close_calls: list[str] = []

    @property
    def faults(self) -> int:
        return sum(cause.times for cause in self.causes)


class _Faults:
    """Those of one cause, and an example."""

    def __init__(self, lineup: str, game: str, incident: Incident) -> None:
        self.times = 0
        self.lineup, self.game, self.incident = lineup, game, incident


class _Version:
    def __init__(self) -> None:
        self.games = 0
        self.spent = UsageTotals()
        self.faults: dict[tuple[str, ...], _Faults] = {}


class VersionReports:
    """Reads each batch once, however often it is asked."""

    def __init__(self) -> None:
        self._versions: defaultdict[tuple[str, str], _Version] = defaultdict(_Version)
        self._last_batch = 0
        self._unfinished: set[tuple[str, str]] = set()  # whose reports lack an example

    def changes(self, results: LiveResults) -> Iterator[tuple[str, str, VersionReport]]:
        """The name, version and report of each that has something new. The first time, all."""
        last, changed = results.last_batch, set(self._unfinished)
        finished = cache(partial(results.finished_deals, last_batch=last))

        def may_show(faults: _Faults) -> bool:
            return faults.incident.deal in finished(faults.lineup)

        for batch in results.batches_after(self._last_batch):
            bots = list(zip(batch.lineup.bots, batch.lineup.versions, strict=True))
            changed.update(bots)
            for bot, used in zip(bots, unpack_usage(batch.packed_usage), strict=True):
                self._versions[bot].games += batch.deals
                self._versions[bot].spent.add(used)
            for incident in batch.incidents():
                game = game_id(batch.lineup.id, incident.deal, batch.rotation)
                new = _Faults(batch.lineup.id, game, incident)
                _add(self._versions[bots[incident.bot]].faults, new, may_show)
        self._last_batch = last
        self._unfinished = {
            bot for bot in changed if not all(map(may_show, self._versions[bot].faults.values()))
        }
        for bot in changed:
            yield *bot, _report(results, self._versions[bot], may_show)


def _add(
    known: dict[tuple[str, ...], _Faults], new: _Faults, may_show: Callable[[_Faults], bool]
) -> None:
    key = _cause_of(new.incident)
    if key not in known and len(known) >= MOST_CAUSES:
        key = key[:2]
    old = known.setdefault(key, new)
    if not may_show(old):
        new.times, known[key] = old.times, new
    known[key].times += 1


def _cause_of(incident: Incident) -> tuple[str, ...]:
    """Crashes differ by their last line of stderr, but not by the numbers or quotations in it."""
    why = incident.diagnostics
    last = why.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    words = re.sub(r"""\d+|'.*'|".*"|\[.*\]|\{.*\}""", "", last) if why.cause == "ended" else ""
    return incident.fault.kind, why.cause, words


def _report(
    results: LiveResults, version: _Version, may_show: Callable[[_Faults], bool]
) -> VersionReport:
    limits, causes = results.config.limits, []
    tidy = partial(without_paths, folder=results.folder.absolute(), known=[str(cache_folder())])
    for faults in sorted(version.faults.values(), key=lambda faults: -faults.times):
        fault, why = faults.incident.fault, faults.incident.diagnostics
        game, words = None, ""
        if fault.kind != "benched" and may_show(faults):
            game, words = (
                faults.game,
                f"{explain(why, limits, tidy)}\n{spent_at_fault(why, limits)}",
            )
        explanation = printable(words, multiline=True)
        causes.append(Cause(fault.kind, fault.detail, faults.times, game, explanation))
    usage = usage_table(version.spent, limits)
    return VersionReport(version.games, causes, usage, close_calls(version.spent, limits))
