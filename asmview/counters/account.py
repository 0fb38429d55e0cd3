"""Accounts for a change in cycles or time by the counters that changed with it."""

import math
from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from asmview.counters import tally as costs
from asmview.counters.tally import Tally
from asmview.model.counters import Count
from asmview.profile.statistics import ASSUMED_NOISE, Delta, noise_between
from asmview.units import figure, quantity

_SAME_WORK = 0.01  # of the instructions, which vary less between runs than time does
_IN_THE_KERNEL = 0.75  # of a change in CPU time, for it to be the kernel's


class Contribution(Struct, frozen=True):
    kind: str
    name: str
    events: tuple[str, ...]
    arithmetic: str
    amount: float  # in cycles, or in seconds where there are none
    estimate: bool = False
    is_noise: bool = False
    within: str | None = None  # the row that has counted the same cycles


def _beyond(delta: Delta, work: Delta | None) -> tuple[float, str]:
    """More work brings its own stalls and misses, and those are already counted with it."""
    if work and work.a and work.b:
        beyond = min(work.a, work.b) * (delta.b / work.b - delta.a / work.a)
        if beyond * delta.change <= 0 or abs(beyond) < abs(delta.change):
            return beyond if beyond * delta.change > 0 else 0, " beyond the change in work"
    return delta.change, ""


class Account:
    def __init__(self, a: Tally, b: Tally) -> None:
        self.a, self.b = a, b
        self.cycles, self.instructions = self.delta("cycles"), self.delta("instructions")
        self.elapsed = self.delta("elapsed")
        self.cpu = self._delta(a.cpu, b.cpu)

    def delta(self, event: str) -> Delta | None:
        return (
            None if self.mismatch(event) else self._delta(self.a.counts.get(event), self.b.counts.get(event))
        )

    def mismatch(self, event: str) -> str | None:
        """Why the two counts of an event cannot be subtracted."""
        a, b = self.a.events.get(event), self.b.events.get(event)
        if a and b and a.mode != b.mode:
            first, second = (
                f"{each.mode} mode only" if each.mode else "user and kernel mode" for each in (a, b)
            )
            return (
                f"A counted {first} and B {second}, so their counts do not compare. "
                "Count both alike, for instance with perf stat --all-user."
            )
        if a and b and a.core and b.core and a.core != b.core:
            return (
                f"A was counted mostly on {a.pmu} and B on {b.pmu}, so their counts do not compare. "
                f"Pin both to one kind of core with taskset -c "
                f"$(cat /sys/bus/event_source/devices/{a.core}/cpus)."
            )
        return None

    @property
    def same_work(self) -> bool:
        work = self.instructions
        return work is not None and (work.is_noise or abs(work.change) <= _SAME_WORK * work.mean)

    @property
    def work_is_unresolved(self) -> bool:
        """The instructions are inside their noise, but that is too wide to call them the same."""
        work = self.instructions
        return work is not None and work.is_noise and abs(work.change) > ASSUMED_NOISE * work.mean

    @property
    def quiet_kinds(self) -> set[str]:
        """Those that are counted, but have a row only where they changed."""
        faults = self.delta("minor-faults") or self.delta("page-faults")
        return {kind for kind, delta in (("more-work", self.instructions), ("paging", faults)) if delta}

    def causes_in_cycles(self) -> list[Contribution]:
        """Slots come before stalls, and those before misses. The first that is counted holds the others."""
        causes: list[Contribution] = []
        for cause in self._in_cycles():
            counted = (x.name for x in causes if x.kind == cause.kind and not x.estimate)
            causes.append(replace(cause, within=next(counted, None)))
        return causes

    def _in_cycles(self) -> Iterator[Contribution]:
        cycles = self.cycles
        yield from self._work(cycles, lambda each: f"{each:.2f} cycles")
        yield from self._levels(cycles)
        yield from self._cause("memory", "back-end stalls", "stalled-cycles-backend")
        yield from self._cause("frontend", "front-end stalls", "stalled-cycles-frontend")
        yield from self._cause("branches", "branch misses", "branch-misses", costs.BRANCH_MISS_CYCLES)
        last_level = "LLC-load-misses" if self.delta("LLC-load-misses") else "cache-misses"
        yield from self._cause("memory", "last-level cache misses", last_level, costs.CACHE_MISS_CYCLES)
        yield from self._cause("memory", "L1 data misses", "L1-dcache-load-misses", costs.L1_MISS_CYCLES)
        yield from self._cause("memory", "dTLB misses", "dTLB-load-misses", costs.TLB_MISS_CYCLES)
        yield from self._cause(
            "frontend", "L1 instruction misses", "L1-icache-load-misses", costs.L1_MISS_CYCLES
        )
        yield from self._cause("frontend", "iTLB misses", "iTLB-load-misses", costs.TLB_MISS_CYCLES)
        if cycles and self.cpu and self.cpu.mean:
            yield from self._paging(cycles.mean / self.cpu.mean)

    def causes_in_seconds(self) -> Iterator[Contribution]:
        yield from self._work(self.cpu, lambda each: f"{figure(each * 1e9)} ns")
        yield from self._levels(self.cpu or self.elapsed)
        yield from self._paging(1)

    def _work(self, total: Delta | None, words: Callable[[float], str]) -> Iterator[Contribution]:
        """More instructions, each at what one costs on the side where that is less."""
        work = self.instructions
        if total and work and work.a and work.b and not self.same_work:
            each = min(total.a / work.a, total.b / work.b)
            arithmetic, amount = f"{quantity(work.change, True)} × about {words(each)}", work.change * each
            yield Contribution(
                "more-work", "instructions", ("instructions",), arithmetic, amount, estimate=True
            )

    def _levels(self, total: Delta | None) -> Iterator[Contribution]:
        """A top-down level takes its share of the cycles or the time. Retiring is the work itself."""
        shares = {
            name: delta
            for name in costs.deepest(self.a.levels.keys() & self.b.levels)
            if (delta := self.delta(name))
        }
        if not total or self.mismatch("cycles"):
            return
        amounts = {name: Delta(x.a * total.a / 100, x.b * total.b / 100, None) for name, x in shares.items()}
        work = self.instructions or amounts.get("retiring")
        work = work if work and work.a and work.b and work.is_real and not self.same_work else None
        for name, amount in amounts.items():
            change, note = _beyond(amount, work)
            arithmetic = f"{shares[name].a:.1f}% → {shares[name].b:.1f}% of the slots"
            if name != "retiring":
                kind, is_noise = costs.LEVEL_KINDS[name], not amount.is_real
                yield Contribution(
                    kind, f"{name} slots", (name,), arithmetic + note, change, is_noise=is_noise
                )
            elif work and not self.instructions:
                change = work.change * min(total.a / work.a, total.b / work.b)
                arithmetic += ", with their stalls"
                yield Contribution("more-work", "retiring slots", (name,), arithmetic, change, estimate=True)

    def waiting(self) -> Contribution | None:
        """In seconds, whatever the other causes are counted in."""
        before, after = self.a.off_cpu, self.b.off_cpu
        if before is None or after is None or not self.elapsed or not self.cpu:
            return None
        noise = math.hypot(self.elapsed.noise or 0, self.cpu.noise or 0) or ASSUMED_NOISE * self.elapsed.mean
        arithmetic = f"{figure(before)} s → {figure(after)} s"
        change, faults = after - before, self.delta("major-faults")
        if faults and costs.waits_for_disk(abs(change), math.copysign(1, change) * faults.change):
            # A major fault is a read from disk. The CPU time that the kernel spends on it goes with the wait.
            amount = change + (self.cpu.change if self._is_in_the_kernel(self.cpu) else 0)
            arithmetic = f"{quantity(round(faults.change), True)} reads from disk, with their wait"
            return Contribution(
                "paging", "time in major faults", ("major-faults", "elapsed"), arithmetic, amount
            )
        events = ("elapsed", "task-clock", "user")
        return Contribution(
            "off-cpu", "time off CPU", events, arithmetic, change, is_noise=abs(change) <= noise
        )

    def _is_in_the_kernel(self, cpu: Delta) -> bool:
        system = self.delta("sys")
        return system is not None and system.change * cpu.change >= _IN_THE_KERNEL * cpu.change**2

    def _cause(self, kind: str, name: str, event: str, cycles_each: int = 1) -> Iterator[Contribution]:
        delta, work = self.delta(event), self.instructions
        if not delta:
            return
        change, note = _beyond(delta, None if self.same_work else work)
        unit = f"misses{note} × about {cycles_each} cycles" if cycles_each > 1 else f"cycles{note}"
        arithmetic = f"{quantity(change, True)} {unit}"
        yield Contribution(
            kind, name, (event,), arithmetic, change * cycles_each, cycles_each > 1, delta.is_noise
        )

    def _paging(self, per_second: float) -> Iterator[Contribution]:
        event = "minor-faults" if self.delta("minor-faults") else "page-faults"
        if (faults := self.delta(event)) and faults.is_real:
            arithmetic = (
                f"{quantity(round(faults.change), True)} faults × about {costs.PAGE_FAULT_SECONDS * 1e6:g} µs"
            )
            amount = faults.change * costs.PAGE_FAULT_SECONDS * per_second
            yield Contribution("paging", event.replace("-", " "), (event,), arithmetic, amount, estimate=True)

    def _delta(self, a: Count | None, b: Count | None) -> Delta | None:
        if not a or not b or a.value is None or b.value is None:
            return None
        errors = [(x.value or 0) * x.noise / 100 for x in (a, b) if x.noise is not None]
        return Delta(a.value, b.value, noise_between(errors, self.a.block.origin == "perfnorm"))
