"""A JMH log: benchmarks with their scores and perfasm reports."""

import re
from typing import Literal, NamedTuple

from msgspec import Struct, field

from asmview.model.code import Listing, Row
from asmview.model.counters import CounterBlock
from asmview.model.edits import Edits
from asmview.model.jit import Decision
from asmview.model.stacks import Stacks

Mode = Literal["thrpt", "avgt", "sample", "ss"]
Message = Literal["no-hsdis", "asm-skipped", "no-hot-region", "few-samples", "no-perf-data"]
ALLOCATED = "gc.alloc.rate.norm"  # the secondary result of -prof gc that gives bytes per operation
ByFork = tuple[tuple[float, ...], ...]  # for each fork, the scores of its iterations
JMH_DECIMALS = 3  # of every score that it prints
_SINGLE_DIGIT_BELOW = 10 ** (1 - JMH_DECIMALS)
UNNAMED = "param"  # with a number, the name of a parameter whose heading is lost


class Unread(NamedTuple):
    """A line that looks like a result."""

    line: int
    why: str


class Score(Struct, frozen=True):
    value: float
    error: float | None
    unit: str
    mode: Mode | None
    line: int = 0
    approximate: bool = False  # printed as ≈ 10⁻⁶: only its order is known
    count: int | None = None  # JMH's Cnt: the iterations of all forks, or in sample mode the samples
    forks: ByFork = ()  # of a secondary result; those of the primary one are Trial.iterations

    @property
    def is_coarse(self) -> bool:
        """JMH prints three decimals, which leaves a small score a single digit."""
        return self.value < _SINGLE_DIGIT_BELOW and self.value == round(self.value, JMH_DECIMALS)


class Setup(Struct, frozen=True):
    """The header of a benchmark. None is what the text does not say."""

    jvm: str | None = None
    options: str | None = None
    blackhole: str | None = None
    threads: int | None = None
    grouped: bool = False
    seconds: float | None = None  # measured in one fork
    profilers: str = ""
    invoker: str | None = None
    batch: int | None = None  # the calls that make one measured operation

    @property
    def release(self) -> int | None:
        found = re.match(r"JDK (?:1\.)?([0-9]{1,3})", self.jvm or "")
        return int(found[1]) if found else None

    @property
    def collector(self) -> str | None:
        """The one that the options choose."""
        chosen = re.findall(
            r"-XX:\+Use(G1|Parallel|Serial|Z|Shenandoah|ConcMarkSweep|Epsilon)GC", self.options or ""
        )
        return {"Z": "ZGC", "ConcMarkSweep": "CMS"}.get(chosen[-1], chosen[-1]) if chosen else None


class SampledEvent(Struct, frozen=True):
    event: str
    samples: int


class Saved(Struct, frozen=True):
    """What JMH's saved files add to a report."""

    # All generated code but the interpreter, in place of the rows of the tables. Those have line 0 that
    # the report does not list.
    generated: tuple[Row, ...] | None = None
    decisions: tuple[Decision, ...] | None = None  # of the sampled compilations; None without a log
    troubles: tuple[str, ...] = ()  # why a file is not used, or only in part
    logged_whole: frozenset[str] = frozenset()  # the methods of which `decisions` has every call


class Report(Struct, frozen=True):
    """What perfasm printed for one fork, and its call stacks. With stacks alone it has no columns."""

    line: int = 0
    columns: tuple[SampledEvent, ...] = ()
    listings: tuple[Listing, ...] = ()
    regions: tuple[Row, ...] = ()
    methods: tuple[Row, ...] = ()
    sources: tuple[Row, ...] = ()
    messages: frozenset[Message] = frozenset()
    unread: tuple[int, ...] = ()  # the numbers of lines in a listing or table that fit no rule
    columns_lost: bool = False  # collapsed spaces hide which event a lone cell belongs to
    skipped: float | None = None  # the seconds before its first sample
    files: tuple[str | None, str | None] = (None, None)  # the paths of savePerf and saveLog, as it names them
    saved: Saved = field(default_factory=Saved)
    score: Score | None = None  # of the profiled run, where other forks gave the trial its score
    stacks: Stacks | None = None

    @property
    def event(self) -> str | None:
        return self.columns[0].event if self.columns else None

    @property
    def samples(self) -> int | None:
        return self.columns[0].samples if self.columns else None


class Trial(Struct, frozen=True):
    """One benchmark in one mode with one set of parameters, a pasted fragment, or a block of counters."""

    source: str
    run: int  # trials of one JMH invocation share it
    label: str | None
    line: int
    counters: tuple[CounterBlock, ...]
    benchmark: str | None = None
    params: dict[str, str] = field(default_factory=dict)
    mode: Mode | None = None
    setup: Setup = field(default_factory=Setup)
    score: Score | None = None
    secondary: dict[str, Score] = field(default_factory=dict)
    iterations: ByFork = ()  # the measured ones, in the unit of the score, of each fork that has any
    warmups: ByFork = ()  # of the same forks
    recording: str | None = None  # Trials that share it are one run, in which a benchmark may repeat.
    fork: int | None = None  # where this is one fork alone, picked from a trial
    failure: str | None = None
    reports: tuple[Report, ...] = ()
    decisions: tuple[Decision, ...] = ()  # from -XX:+PrintInlining
    unread: tuple[Unread, ...] = ()  # near it in the text
    own: tuple[str, ...] = ()  # the packages of their own code, where the user has named them
    edits: Edits | None = None

    def took_turns_with(self, other: "Trial") -> bool:
        """The sides of one recording have the same name, up to a dash."""
        names = {each.recording and each.recording.partition("-")[0] for each in (self, other)}
        return None not in names and len(names) == 1
