"""A counter block by canonical event, whatever perf called them."""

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
        """Seconds of waiting. With more than one CPU in use the subtraction means nothing."""
        used, elapsed = self.cpus_used, self["elapsed"]
        return max(0.0, 1 - used) * elapsed if used is not None and elapsed and used <= _ONE_THREAD else None

    @property
    def splits_time(self) -> bool:
        """Under -prof perf, user and system time include the warm-up, which the counters leave out."""
        user, system, cpu = self["user"], self["sys"], self.cpu
        if user is None or system is None or not cpu or self.block.origin == "-prof perf":
            return False
        return user + system <= _CLOCKS_AGREE * (cpu.value or 0) + 0.01
