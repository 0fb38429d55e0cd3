"""What the analysis finds. These are the objects behind `show --format json`."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from pydantic import Field, computed_field

from asmview.analysis.heat import HotBody
from asmview.code.body import Category, Cycle, Op
from asmview.code.names import Kind, Symbol
from asmview.model.base import Address, Internal, Model
from asmview.model.code import Frame, Listing, Row
from asmview.model.counters import Count, CounterBlock
from asmview.model.log import Mode, Report, Score, Trial

State = Literal["inlined", "called", "both", "unseen"]


class Proof(NamedTuple):
    line: int
    text: str
    frames: tuple[Frame, ...] = ()  # root first
    depth: int | None = None  # of the routine's own frame, if it is one of them

    @property
    def site(self) -> Frame | None:
        """Where the routine is called or inlined."""
        callers = self.frames[: self.depth]
        return callers[-1] if callers else None


class Sample(NamedTuple):
    """A share that cannot be divided further: one instruction, or what a row has beyond its listing."""

    stack: tuple[str, ...]
    share: float
    owner: Symbol
    op: Op | None = None
    category: Category | None = None  # of that instruction, or of the slow one that it waits for
    doubtful: bool = False


class Evidence(Model):
    source: str
    line: int
    side: Literal["a", "b"] | None = None
    text: str


class Finding(Model):
    kind: str
    routine: str | None = None
    cost: float | None = Field(
        default=None, description="B − A in nanoseconds per operation; null where it is not established"
    )
    part: float | None = Field(default=None, description="percent of the gap between A and B")
    evidence: tuple[Evidence, ...]
    headline: Internal[str]
    detail: Internal[str]
    commands: Internal[tuple[str, ...]] = ()  # what to run next

    @computed_field  # type: ignore[prop-decorator]
    @property
    def message(self) -> str:
        return " ".join(filter(None, [f"{self.headline}.", self.detail, "; ".join(self.commands)]))


class Problem(Model):
    code: str
    message: str


class Routine(Model):
    name: str
    state: State
    share: float | None = Field(description="its own, without what is inlined into it or called by it")
    cost: float | None = Field(description="nanoseconds per operation")
    error: float | None = Field(description="the 95% sampling error of the share, in points")
    kind: Kind
    compilers: tuple[str, ...]
    background: str | None = Field(description="the kind of background work, which has no cost")
    called_share: Internal[float]  # of the code that is its own compilation, with what is inlined there
    row: Internal[Proof | None]
    call: Internal[Proof | None]
    inline: Internal[Proof | None]


class Line(Model):
    method: str
    line: int | None
    share: float
    cost: float | None


@dataclass(frozen=True, slots=True)
class Method:
    """A node of the inline tree. They are listed depth first, hottest first."""

    name: str
    depth: int
    own: float
    total: float


class CategoryShare(Model):
    name: Category
    overhead: bool
    share: float
    cost: float | None


class Loop(Model):
    share: float | None
    length: int
    vector_bits: int | None
    lanes: int | None
    unroll: int | None
    flops: int = Field(description="floating-point operations on one trip")
    overhead: dict[Category, float] = Field(description="the share of each kind of overhead in it")
    method: str = Field(description="the innermost method that holds all of it")
    source_line: int | None = Field(description="the hottest line of that method in it")
    address: Address | None
    line: int
    body: Internal[HotBody]
    cycle: Internal[Cycle]
    ops: Internal[tuple[Op, ...]]
    holders: Internal[tuple[str, ...]]  # `method` and those that it is inlined into


class Profile(Model):
    benchmark: str | None
    params: dict[str, str]
    mode: Mode | None
    fork: int | None
    jvm: str | None
    compiler: str | None
    source: str
    run: int
    label: str | None
    event: str | None
    samples: int | None
    score: Score | None
    time: float | None = Field(description="nanoseconds per operation")
    vector_bits: int | None
    regions: tuple[Row, ...]
    listings: tuple[Listing, ...]
    routines: tuple[Routine, ...]
    lines: tuple[Line, ...]
    methods: tuple[Method, ...]
    categories: tuple[CategoryShare, ...]
    loops: tuple[Loop, ...]
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]
    trial: Internal[Trial]
    report: Internal[Report | None]
    bodies: Internal[list[HotBody]]
    parts: Internal[list[Sample]]
    price: Internal[float | None]  # nanoseconds per operation for one percent of the samples


class Metric(Model):
    name: str
    value: float
    unit: str


class Counters(Model):
    label: str | None
    benchmark: str | None
    params: dict[str, str]
    source: str
    run: int
    origin: str
    events: dict[str, Count]
    metrics: tuple[Metric, ...]
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]
    block: Internal[CounterBlock]
    trial: Internal[Trial | None]


class Step(Model):
    params: dict[str, str]
    time: float | None
    growth: float | None = Field(description="its time ÷ that of the next smaller size")
    exponent: float | None = Field(description="k, if time grows as size to the power of k")
    costs: dict[str, float | None]


class Sweep(Model):
    benchmark: str
    mode: Mode | None
    steps: tuple[Step, ...]


class Analysis(Model):
    schema_version: Literal[1] = Field(default=1, serialization_alias="schema")
    profiles: tuple[Profile, ...]
    counters: tuple[Counters, ...]
    sweeps: tuple[Sweep, ...]

    @property
    def runs(self) -> list[int]:
        return sorted({each.run for each in self.profiles} | {each.run for each in self.counters})
