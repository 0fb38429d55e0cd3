"""A counter block by canonical event, whatever perf called them."""

import math
from collections import defaultdict
from collections.abc import Set

from msgspec.structs import replace

from asmview.model.counters import Count, CounterBlock
from asmview.model.events import FIRST_LEVELS, FLOPS, LEVEL_NAMES, SOFTWARE, Event, event_of

# Rules of thumb. Every figure that rests on one is marked as an estimate.
BRANCH_MISS_CYCLES = 20
CACHE_MISS_CYCLES = 100
L1_MISS_CYCLES = 10
TLB_MISS_CYCLES = 30
PAGE_FAULT_SECONDS = 2e-6

# The kind of finding that a top-down level speaks for.
LEVEL_KINDS = {
    "retiring": "more-work",
    "bad speculation": "branches",
    "front-end bound": "frontend",
    "back-end bound": "memory",
    "memory bound": "memory",
    "core bound": "execution",
}

# perfnorm prints three decimals, so a ratio to less than this is mostly rounding.
_SMALLEST_DIVISOR = 0.05
# User and system time may be this many times the CPU time and one tick more, and still be of the same run.
_CLOCKS_AGREE = 1.25
_TICK_SECONDS = 0.01
# task-clock and elapsed time come from different clocks, so one thread can seem to use a little more than
# a CPU.
_ONE_THREAD = 1.05
_ALL_IN_USER_MODE = 0.97  # of the CPU time
_HALF_A_DIGIT = 0.0005  # perf prints its rates with three decimals
_RATES_AGREE = 0.005  # of the CPU time, which is more than rounding explains
_FEWEST_MAJOR_FAULTS = 10  # Starting any program can take a few.
_SLOWEST_READ_SECONDS = 0.01  # a seek of a spinning disk


class Tally:
    def __init__(self, block: CounterBlock) -> None:
        self.block = block
        events = [
            (event_of(printed), count) for printed, count in block.events.items() if count.value is not None
        ]
        # Each kind of core is scaled up to the whole run, so they are never added: the busier one counts.
        cores = {event.core for event, _ in events} - {""}
        self.pmu = max(sorted(cores), key=lambda core: _busyness(core, events)) if len(cores) > 1 else None
        own = [(x, count) for x, count in events if not count.approximate and self._is_counted(x.core)]
        chosen = _in_one_mode(own)
        self.events = {event.name: event for event, _ in chosen}
        self.counts = {event.name: count for event, count in chosen}
        self.levels = self._levels()
        self.counts.update(self.levels)
        self.counts.update(block.clocks)
        self.noise = {name: count.noise for name, count in self.counts.items() if count.noise is not None}
        self.is_last_run = False
        if clock := self.counts.get("task-clock"):
            self._use_rates(clock)

    def _is_counted(self, core: str) -> bool:
        return not core or self.pmu in (None, core)

    def _levels(self) -> dict[str, Count]:
        """As perf printed them, or else from the counts of slots."""
        slots = {LEVEL_NAMES[name]: count for name, count in self.counts.items() if name in LEVEL_NAMES}
        total = (
            sum(slots[name].value or 0 for name in FIRST_LEVELS) if slots.keys() >= set(FIRST_LEVELS) else 0
        )
        counted = {
            name: Count(100 * (x.value or 0) / total, x.line, "%") for name, x in slots.items() if total
        }
        printed = [(name, x) for (core, name), x in self.block.levels.items() if self._is_counted(core)]
        return counted | dict(reversed(printed))

    def _use_rates(self, clock: Count) -> None:
        """perf's own rates hold two times that it may not print: the elapsed one, and the mean CPU time."""
        seconds = (clock.value or 0) / 1000
        if "elapsed" not in self.counts and clock.rate:
            rounding = 100 * _HALF_A_DIGIT / clock.rate
            noise = rounding if rounding > 1 else clock.noise
            self.counts["elapsed"] = Count(seconds / clock.rate, clock.line, "seconds", noise)
        # With -r, perf 6.1 prints the last run's counts, but divides them by the mean CPU time.
        rated = [
            x for x in self.counts.values() if x is not clock and x.value and x.rate and _is_precise(x.rate)
        ]
        means = [(x.value or 0) / (x.rate or 1) for x in rated]
        if means and clock.noise is not None and abs(means[0] - seconds) > _RATES_AGREE * seconds:
            self.is_last_run = True
            spread = math.sqrt(self.block.repeats or 1)  # from the error of a mean to that of one run
            self.counts |= {
                x: replace(self.counts[x], noise=(self.counts[x].noise or 0) * spread) for x in self.events
            }
            self.counts["task-clock"] = replace(clock, value=1000 * means[0])

    def __getitem__(self, name: str) -> float | None:
        return self.counts[name].value if name in self.counts else None

    def ratio(self, top: str, bottom: str) -> float | None:
        over, under = self[top], self[bottom]
        if len({self.events[name].mode for name in (top, bottom) if name in self.events}) > 1:
            return None
        return over / under if over is not None and under and under >= _SMALLEST_DIVISOR else None

    @property
    def flops(self) -> float | None:
        counts = [(self[name] or 0) * operations for name, operations in FLOPS.items() if name in self.counts]
        return sum(counts) if counts else None

    @property
    def cpu(self) -> Count | None:
        """Seconds on a CPU, of all threads."""
        if (clock := self.counts.get("task-clock")) and self.block.origin != "perfnorm":
            return replace(clock, value=(clock.value or 0) / 1000)
        user, system = self.counts.get("user"), self["sys"]
        return replace(user, value=(user.value or 0) + system) if user and system is not None else None

    @property
    def clock(self) -> float | None:
        """GHz. Cycles of user mode alone give it only if hardly any time was spent in the kernel."""
        cycles, seconds = self["cycles"], self.cpu and self.cpu.value
        if not cycles or not seconds:
            return None
        mode, user, system = self.events["cycles"].mode, self["user"] or 0, self["sys"] or 0
        covered = not mode or (mode == "user" and user > _ALL_IN_USER_MODE * (user + system))
        return cycles / seconds / 1e9 if covered else None

    @property
    def cpus_used(self) -> float | None:
        cpu, elapsed = self.cpu, self["elapsed"]
        return (cpu.value or 0) / elapsed if cpu and elapsed else None

    @property
    def off_cpu(self) -> float | None:
        """Seconds of waiting. The subtraction means something only for one thread of one program."""
        used, elapsed = self.cpus_used, self["elapsed"]
        # Without a heading, cpu-clock is the only sign of -a or -C, whose default it is.
        whole_cpus = self.block.whole_cpus or (not self.block.command and "cpu-clock" in self.block.events)
        contradicted = "user" in self.counts and self.block.origin == "perf stat" and not self.splits_time
        if whole_cpus or contradicted:
            return None
        return max(0.0, 1 - used) * elapsed if used is not None and elapsed and used <= _ONE_THREAD else None

    @property
    def splits_time(self) -> bool:
        """Under -prof perf, user and system time include the warm-up, which the counters leave out."""
        user, system, cpu = self["user"], self["sys"], self.cpu
        if user is None or system is None or not cpu or self.block.origin == "-prof perf":
            return False
        return user + system <= _CLOCKS_AGREE * (cpu.value or 0) + _TICK_SECONDS


def _busyness(core: str, events: list[tuple[Event, Count]]) -> tuple[bool, float, float]:
    own = [(event.name, count) for event, count in events if event.core == core and count.value]
    work = [count for name, count in own if name in ("cycles", "instructions")]
    counts = work or [count for _, count in own]
    return bool(work), max((x.running or 100 for x in counts), default=0), sum(x.value or 0 for x in counts)


def _in_one_mode(events: list[tuple[Event, Count]]) -> list[tuple[Event, Count]]:
    """Each event once, and as many as can be in the same mode. User and kernel counts add up to a whole."""
    modes: dict[str, dict[str, tuple[Event, Count]]] = defaultdict(dict)
    for event, count in events:
        modes[event.name].setdefault(event.mode, (event, count))
    for name, each in modes.items():
        if each.keys() == {"user", "kernel"}:
            (event, user), (_, kernel) = each["user"], each["kernel"]
            total = (
                user
                if name == "task-clock"
                else replace(user, value=(user.value or 0) + (kernel.value or 0), rate=None)
            )
            each[""] = replace(event, mode=""), total
    common = max(
        ("", "user", "kernel"),
        key=lambda mode: sum(mode in each for name, each in modes.items() if name not in SOFTWARE),
    )
    return [each.get(common) or each.get("") or next(iter(each.values())) for each in modes.values()]


def deepest(levels: Set[str]) -> list[str]:
    """Those with a kind, such that none holds another."""
    halves = {"memory bound", "core bound"}
    left_out = {"back-end bound"} if levels >= halves else halves if "back-end bound" in levels else set()
    return [name for name in LEVEL_KINDS if name in levels and name not in left_out]


def waits_for_disk(seconds: float, major_faults: float) -> bool:
    """Whether that many reads from disk can account for that wait."""
    return major_faults >= _FEWEST_MAJOR_FAULTS and 0 < seconds <= major_faults * _SLOWEST_READ_SECONDS


def _is_precise(rate: float) -> bool:
    """Whether it has four digits. Old versions of perf print 0.002 M/sec, which has one."""
    return float(f"{rate:.3g}") != round(rate, 3)
