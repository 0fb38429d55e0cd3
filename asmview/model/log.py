"""A JMH log: benchmarks with their scores and perfasm reports."""

from typing import Literal, NamedTuple

from asmview.model.base import Internal, Model
from asmview.model.code import Listing, Row
from asmview.model.counters import CounterBlock

Mode = Literal["thrpt", "avgt", "sample", "ss"]
Message = Literal["no-hsdis", "asm-skipped", "no-hot-region", "few-samples", "no-perf-data"]


class Score(Model):
    value: float
    error: float | None
    unit: str
    mode: Mode | None
    line: Internal[int] = 0
    approximate: Internal[bool] = False  # printed as ≈ 10⁻⁶: only its order is known

    @property
    def is_coarse(self) -> bool:
        """JMH prints three decimals, which leaves a small score a single digit."""
        return self.value < 0.01 and self.value == round(self.value, 3)


class Setup(NamedTuple):
    """The header of a benchmark. None is what the text does not say."""

    jvm: str | None = None
    options: str | None = None
    blackhole: str | None = None
    threads: int | None = None
    grouped: bool = False
    seconds: float | None = None  # measured in one fork
    profilers: str = ""


class Column(NamedTuple):
    event: str
    samples: int


class Report(Model):
    """What perfasm printed for one fork."""

    line: int
    columns: Internal[tuple[Column, ...]]
    listings: Internal[tuple[Listing, ...]]
    regions: Internal[tuple[Row, ...]]
    methods: Internal[tuple[Row, ...]]
    sources: Internal[tuple[Row, ...]]
    messages: Internal[frozenset[Message]]
    unread: Internal[tuple[int, ...]]  # the numbers of lines in a listing or table that fit no rule
    columns_lost: bool  # collapsed spaces hide which event a lone cell belongs to


class Trial(Model):
    """One benchmark in one mode with one set of parameters, or a pasted fragment."""

    source: str
    run: int  # trials of one JMH invocation share it
    label: str | None
    line: int
    benchmark: str | None
    params: dict[str, str]
    mode: Mode | None
    setup: Internal[Setup]
    score: Internal[Score | None]
    secondary: Internal[dict[str, Score]]
    failure: str | None
    reports: Internal[tuple[Report, ...]]
    counters: Internal[tuple[CounterBlock, ...]]


class Log(NamedTuple):
    source: str
    trials: tuple[Trial, ...]
    counters: tuple[CounterBlock, ...]  # those of no benchmark
