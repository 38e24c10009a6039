"""What a bot used, set against what it may use."""

from collections.abc import Mapping
from typing import NamedTuple

from arena.limits import Limits
from arena.records import FaultDiagnostics, UsageTotals
from arena.sandbox.policy import MIB
from arena.text import printable

# A slower machine or a longer run can easily take the rest.
CLOSE_SHARE = 0.7
_LEAST_SLEEP_MS = 0.1  # a move; less may be an error of measurement


class Gauge(NamedTuple):
    title: str
    used: float
    limit: float
    unit: str

    @property
    def reading(self) -> str:
        digits = {" s": 3, " MiB": 1}.get(self.unit, 0)
        return f"{self.used:.{digits}f}{self.unit} of {self.limit:g}{self.unit}"


def gauges(spent: UsageTotals, limits: Limits) -> list[Gauge]:
    # Prompt answers are not timed one by one, but none can be slower than the slowest.
    slowest = max(spent.slowest_move, spent.cpu / spent.turns if spent.turns else 0)
    times = [Gauge("Slowest move", slowest, limits.move_time, " s")]
    if limits.game_time is not None:
        times.append(Gauge("Slowest round", spent.slowest_round, limits.game_time, " s"))
    return [
        *times,
        Gauge("Slowest start", spent.slowest_start, limits.start_time, " s"),
        Gauge("Memory", spent.memory / MIB, limits.memory, " MiB"),
        Gauge("Processes", spent.processes, limits.processes, ""),
        Gauge("Disk", spent.disk / MIB, limits.disk, " MiB"),
    ]


def labelled(rows: Mapping[str, str | None]) -> str:
    """A line for each title that has a text."""
    return "\n".join(f"{title:<14} {printable(text)}" for title, text in rows.items() if text)


def usage_table(spent: UsageTotals, limits: Limits) -> str:
    mean = {"Mean move": _mean_move(spent) if spent.turns else None}
    return labelled(mean | {gauge.title: gauge.reading for gauge in gauges(spent, limits)})


def _mean_move(spent: UsageTotals) -> str:
    cpu, asleep = (1000 * seconds / spent.turns for seconds in (spent.cpu, spent.asleep))
    if asleep < _LEAST_SLEEP_MS:
        return f"{cpu:.3f} ms of CPU time"
    return f"{cpu + asleep:.3f} ms: {cpu:.3f} ms of CPU time and {asleep:.3f} ms asleep"


def close_calls(spent: UsageTotals, limits: Limits) -> list[str]:
    return [
        f"{gauge.title} is close to the limit: {gauge.reading}. Leave more room."
        for gauge in gauges(spent, limits)
        if CLOSE_SHARE * gauge.limit < gauge.used <= gauge.limit
        if gauge.title != "Processes"  # which do not vary with the machine
    ]


def spent_at_fault(diagnostics: FaultDiagnostics, limits: Limits) -> str:
    step, limit, a_round = "start", limits.start_time, ""
    if diagnostics.message_id:
        step, limit = "move", limits.move_time
        if limits.game_time is not None:
            a_round = f" In that round: {diagnostics.round_time:.3f} s of {limits.game_time:g} s."
    memory = Gauge("", diagnostics.memory / MIB, limits.memory, " MiB")
    return (
        f"Time used on that {step}: {diagnostics.cpu:.3f} s of CPU and {diagnostics.blocked:.3f} s "
        f"asleep, of {limit:g} s.{a_round} Memory: {memory.reading}."
    )
