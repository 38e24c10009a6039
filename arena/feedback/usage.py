"""What a bot used, set against what it may use."""

from typing import NamedTuple

from arena.limits import Limits
from arena.records import FaultDiagnostics, UsageTotals
from arena.sandbox.policy import MIB

# A slower machine or a longer run can easily take the rest.
CLOSE_SHARE = 0.7


class Gauge(NamedTuple):
    title: str
    used: float
    limit: float
    unit: str

    @property
    def reading(self) -> str:
        digits = {" s": 3, " MiB": 1}.get(self.unit, 0)
        return f"{self.used:.{digits}f}{self.unit} of {self.limit:g}{self.unit}"

    @property
    def close(self) -> bool:
        return CLOSE_SHARE * self.limit < self.used <= self.limit


def add_usage(total: UsageTotals, more: UsageTotals) -> None:
    total.turns += more.turns
    total.cpu += more.cpu
    total.slowest_move = max(total.slowest_move, more.slowest_move)
    total.slowest_start = max(total.slowest_start, more.slowest_start)
    total.memory = max(total.memory, more.memory)
    total.processes = max(total.processes, more.processes)
    total.disk = max(total.disk, more.disk)


def gauges(spent: UsageTotals, limits: Limits) -> list[Gauge]:
    # Prompt answers are not timed one by one, but none can be slower than the slowest.
    slowest = max(spent.slowest_move, spent.cpu / spent.turns if spent.turns else 0)
    return [
        Gauge("Slowest move", slowest, limits.move_time, " s"),
        Gauge("Slowest start", spent.slowest_start, limits.start_time, " s"),
        Gauge("Memory", spent.memory / MIB, limits.memory, " MiB"),
        Gauge("Processes", spent.processes, limits.processes, ""),
        Gauge("Disk", spent.disk / MIB, limits.disk, " MiB"),
    ]


def usage_table(spent: UsageTotals, limits: Limits) -> str:
    rows = [(gauge.title, gauge.reading) for gauge in gauges(spent, limits)]
    if spent.turns:
        rows.insert(0, ("Mean move", f"{1000 * spent.cpu / spent.turns:.3f} ms of CPU time"))
    return "\n".join(f"{title:<14} {text}" for title, text in rows)


def close_calls(spent: UsageTotals, limits: Limits) -> list[str]:
    return [
        f"{gauge.title} is close to the limit: {gauge.reading}. Leave more room."
        for gauge in gauges(spent, limits)
        if gauge.close and gauge.title != "Processes"  # which do not vary with the machine
    ]


def spent_at_fault(diagnostics: FaultDiagnostics, limits: Limits) -> str:
    step, limit = (
        ("move", limits.move_time) if diagnostics.message_id else ("start", limits.start_time)
    )
    memory = Gauge("", diagnostics.memory / MIB, limits.memory, " MiB")
    return (
        f"Time used on that {step}: {diagnostics.cpu:.3f} s of CPU and {diagnostics.blocked:.3f} s "
        f"asleep, of {limit:g} s. Memory: {memory.reading}."
    )
