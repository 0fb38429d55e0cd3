"""What one block of counters allows: metrics, and notes on how far to trust them."""

from collections.abc import Iterator

from msgspec import Struct

from asmview.counters.tally import Tally
from asmview.model.counters import CounterBlock
from asmview.model.events import SOFTWARE, event_of
from asmview.model.log import Trial
from asmview.units import counted, listed, percent, quantity

_RATES = (
    ("front-end stalls", "stalled-cycles-frontend", "cycles", "% of cycles"),
    ("back-end stalls", "stalled-cycles-backend", "cycles", "% of cycles"),
    ("branch misses", "branch-misses", "branches", "% of branches"),
    ("L1 data misses", "L1-dcache-load-misses", "L1-dcache-loads", "% of loads"),
    ("L1 instruction misses", "L1-icache-load-misses", "L1-icache-loads", "% of loads"),
    ("last-level misses", "LLC-load-misses", "LLC-loads", "% of its loads"),
    ("cache misses", "cache-misses", "cache-references", "% of references"),
    ("dTLB misses", "dTLB-load-misses", "dTLB-loads", "% of its loads"),
    ("iTLB misses", "iTLB-load-misses", "iTLB-loads", "% of its loads"),
)
_HEAVY_MULTIPLEXING = 50.0  # percent of the time counted
_STEADY = 2.0  # percent
_MANY_PER_SECOND = {"cpu-migrations": 10, "context-switches": 1000}
_TOO_FEW_TO_MATTER = 20  # events in a whole run, as its start alone can have
_BUSY = 0.9  # CPUs


class Metric(Struct, frozen=True):
    name: str
    value: float
    unit: str


class Counted(Struct, frozen=True):
    trial: Trial
    block: CounterBlock
    metrics: list[Metric]
    notes: list[str]


def counted_in(trial: Trial, block: CounterBlock) -> Counted:
    tally = Tally(block)
    notes = [*_missing(tally), *_multiplexing(tally), *_interference(tally), *_steadiness(tally)]
    return Counted(trial, block, metrics_of(tally), notes)


def metrics_of(tally: Tally) -> list[Metric]:
    cycles, flops = tally["cycles"], tally.flops
    values = [
        ("instructions per cycle", tally.ratio("instructions", "cycles") or tally["ipc"], ""),
        ("flops per cycle", flops / cycles if flops is not None and cycles else None, ""),
        *((name, _percent(tally.ratio(top, bottom)), unit) for name, top, bottom, unit in _RATES),
        *(
            (name, tally[name], "% of slots")
            for name in sorted(tally.levels, key=lambda x: tally.levels[x].line)
        ),
        ("CPUs used", tally.cpus_used, ""),
        ("clock", tally.clock, "GHz"),
        ("elapsed", tally["elapsed"], "s"),
        *(
            (name, tally[clock], "s")
            for name, clock in (("user", "user"), ("system", "sys"))
            if tally.splits_time
        ),
        ("off CPU", tally.off_cpu, "s"),
    ]
    return [Metric(name, value, unit) for name, value, unit in values if value is not None]


def _percent(fraction: float | None) -> float | None:
    """Some CPUs count misses and accesses on different levels. A rate past 100% is no rate."""
    return 100 * fraction if fraction is not None and fraction <= 1 else None


def _missing(tally: Tally) -> Iterator[str]:
    missing = [name for name, count in tally.block.events.items() if count.value is None]
    hardware = [name for name in tally.events if name not in SOFTWARE]
    if not hardware and any(event_of(name).name == "cycles" for name in missing):
        yield (
            "No hardware counter worked, as is usual in a VM, so there is no IPC. "
            "perfasm on cycles will not work there either: use -prof perfasm:events=cpu-clock."
        )
    elif missing:
        yield f"Not counted, so unknown rather than zero: {listed(missing)}."
    if unread := tally.block.unread:
        yield (
            f"{counted(len(unread), 'line')} among the counts could not be read: "
            f"{listed(list(map(str, unread)))}."
        )
    if tally.is_last_run:
        yield (
            "This version of perf prints the counts of the last run beside the mean time of all runs. "
            "The CPU time that is used here is the mean, taken from perf's own rates."
        )
    if tally.pmu:
        yield (
            "This CPU has several kinds of core. Each is scaled to the whole run, so they are not added: "
            f"the metrics are those of {tally.pmu}, which ran most of the work."
        )


def _multiplexing(tally: Tally) -> Iterator[str]:
    thin = {
        name: count.running
        for name, count in tally.counts.items()
        if count.running and count.running < _HEAVY_MULTIPLEXING
    }
    if thin:
        yield (
            f"Heavy multiplexing: {listed(list(thin), 3)} ran for as little as "
            f"{percent(min(thin.values()))} of the time, "
            "so the counts are scaled estimates. Count fewer events at once with -e."
        )


def _interference(tally: Tally) -> Iterator[str]:
    """A program's own sleeps and reads are switches too, and a thread that wakes may do so on another CPU."""
    seconds = tally.cpu.value if tally.cpu else None
    if (tally.cpus_used or 0) < _BUSY or tally.block.whole_cpus:
        return
    # Several threads may be waiting for each other.
    counts = {
        x: tally[x] or 0 for x in _MANY_PER_SECOND if x == "cpu-migrations" or tally.off_cpu is not None
    }
    many = [
        f"{quantity(round(count / seconds))} {name.replace('-', ' ').replace('cpu', 'CPU')}"
        for name, count in counts.items()
        if seconds and count >= max(_MANY_PER_SECOND[name] * seconds, _TOO_FEW_TO_MATTER)
    ]
    if many:
        yield f"Interference: {listed(many)} per CPU second. Pin the run to idle cores with taskset -c 2,3."


def _steadiness(tally: Tally) -> Iterator[str]:
    noisy = [f"{name} (±{error:.2f}%)" for name, error in tally.noise.items() if error > _STEADY]
    if noisy and tally.block.origin != "perfnorm":
        yield f"Too noisy for small changes, by their standard errors: {listed(noisy, 6)}."
