"""Counters as perf stat, time or JMH printed them."""

from typing import Literal

from msgspec import Struct, field


class Count(Struct, frozen=True):
    value: float | None
    line: int
    unit: str | None = None
    noise: float | None = None  # percent of the value: perf's standard error, or JMH's 99.9% error
    running: float | None = None  # percent of the time in which the counter ran
    rate: float | None = None  # for each second on a CPU, as perf printed it; of a clock, the CPUs utilized
    approximate: bool = False  # printed as ≈ 10⁻⁶: only its order is known


class CounterBlock(Struct, frozen=True):
    origin: Literal["perf stat", "-prof perf", "perfnorm", "time"]
    label: str | None
    line: int
    events: dict[str, Count]
    clocks: dict[str, Count]  # elapsed, user and sys, in seconds
    command: str | None = None
    repeats: int | None = None
    whole_cpus: bool = False  # counted with -a or -C, and so not for one program
    unread: tuple[int, ...] = ()  # the numbers of lines among the counts that fit no rule
    # Top-down levels in percent of the slots, by the kind of core, if any, and by name.
    levels: dict[tuple[str, str], Count] = field(default_factory=dict)
