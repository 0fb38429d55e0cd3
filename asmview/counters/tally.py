"""A counter block by canonical event, whatever perf called them."""

import math
from dataclasses import replace

from asmview.model.counters import Count, CounterBlock
from asmview.model.events import FLOPS, Event, event_of

# Rules of thumb. Every figure that rests on one is marked as an estimate.
BRANCH_MISS_CYCLES = 20
CACHE_MISS_CYCLES = 100
L1_MISS_CYCLES = 10
TLB_MISS_CYCLES = 30
PAGE_FAULT_SECONDS = 2e-6

# perfnorm prints three decimals, so a ratio to less than this is mostly rounding.
_SMALLEST_DIVISOR = 0.05
_CLOCKS_AGREE = 1.25
# task-clock and elapsed time come from different clocks, so one thread can seem to use a little more than
# a CPU.
_ONE_THREAD = 1.05
_ALL_IN_USER_MODE = 0.97
_HALF_A_DIGIT = 0.0005  # perf prints its rates with three decimals
_RATES_AGREE = 0.005
_FEWEST_MAJOR_FAULTS = 10
_SLOWEST_READ_SECONDS = 0.01  # a seek of a spinning disk


class Tally:
    def __init__(self, block: CounterBlock) -> None:
        self.block = block
        events = [
            (event_of(printed), count) for printed, count in block.events.items() if count.value is not None
        ]
        running: dict[str, float] = {}
        for event, count in events:
            if event.pmu.startswith("cpu_"):
                running[event.pmu] = max(running.get(event.pmu, 0), count.running or 100)
        # Each kind of core is scaled up to the whole run, so they are never added: the busier one counts.
        self.pmu = (
            max(running, key=lambda pmu: (running[pmu], pmu == "cpu_core")) if len(running) > 1 else None
        )
        self.counts: dict[str, Count] = {}
        self.events: dict[str, Event] = {}
        for event, count in events:
            if not count.approximate and (event.pmu not in running or self.pmu in (None, event.pmu)):
                self.counts.setdefault(event.name, count)
                self.events.setdefault(event.name, event)
        self.counts.update(block.clocks)
        self.noise = {name: count.noise for name, count in self.counts.items() if count.noise is not None}
        self.is_last_run = False
        if clock := self.counts.get("task-clock"):
            self._use_rates(clock)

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
        return user + system <= _CLOCKS_AGREE * (cpu.value or 0) + 0.01


def waits_for_disk(seconds: float, major_faults: float) -> bool:
    """Whether that many reads from disk can account for that wait."""
    return major_faults >= _FEWEST_MAJOR_FAULTS and 0 < seconds <= major_faults * _SLOWEST_READ_SECONDS


def _is_precise(rate: float) -> bool:
    """Whether it has four digits. Old versions of perf print 0.002 M/sec, which has one."""
    return float(f"{rate:.3g}") != round(rate, 3)
