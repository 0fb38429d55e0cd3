"""Counters as perf stat, time or JMH printed them."""

from typing import Literal

from asmview.model.base import Internal, Model


class Count(Model):
    value: float | None
    unit: str | None = None
    noise: float | None = None  # percent of the value: perf's standard error, or JMH's 99.9% error
    running: float | None = None  # percent of the time in which the counter ran
    approximate: bool = False  # printed as ≈ 10⁻⁶: only its order is known
    line: int


class CounterBlock(Model):
    origin: Literal["perf stat", "-prof perf", "perfnorm", "time"]
    label: str | None
    command: str | None = None
    line: int
    run: int
    repeats: int | None = None
    unread: tuple[int, ...] = ()  # the numbers of lines among the counts that fit no rule
    events: Internal[dict[str, Count]]
    clocks: Internal[dict[str, Count]]  # elapsed, user and sys, in seconds
