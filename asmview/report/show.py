"""The objects behind `show --format json`."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field, GetPydanticSchema, PlainSerializer
from pydantic_core import to_json
from typing_extensions import TypedDict

from asmview.answers import analysis
from asmview.code.body import Category
from asmview.code.names import SymbolKind, is_harness
from asmview.code.trips import Dependence
from asmview.model import code
from asmview.model.log import Mode
from asmview.profile import results
from asmview.profile.loops.places import slow_shares
from asmview.profile.results import State
from asmview.report.common import Address, Answer, Finding, Model, Problem, Reason, Score


class Instruction(TypedDict):
    """One line of code. A long log holds a million, so this is lighter than a model."""

    address: str | None
    mnemonic: str
    operands: str
    share: float | None
    line: int


def _printed(instructions: tuple[code.Instruction, ...]) -> list[Instruction]:
    return [
        {
            "address": None if each.address is None else hex(each.address),
            "mnemonic": each.mnemonic,
            "operands": each.operands,
            "share": each.share,
            "line": each.line,
        }
        for each in instructions
    ]


class Tier(Model):
    compiler: str
    level: int | None


class Row(Model):
    """A row of a table, or the title of a region with its total."""

    share: float | None
    symbol: str
    source: str
    tier: Tier | None
    line: int


class Listing(Model):
    """A hot region as printed, a run of pasted instruction lines, or sampled code from a saved log."""

    title: Row | None
    share: float | None
    source: str = Field(description="the file that its line numbers refer to")
    line: int
    decoded: bool
    instructions: Annotated[
        tuple[code.Instruction, ...],
        GetPydanticSchema(lambda _, schema_of: schema_of(Any)),
        PlainSerializer(_printed),
    ]


class Count(Model):
    value: float | None
    unit: str | None
    noise: float | None
    running: float | None
    approximate: bool
    line: int


class Routine(Model):
    name: str
    state: State
    share: float | None = Field(description="its own, without what is inlined into it or called by it")
    total: float | None = Field(description="its share with all that it calls; null without call stacks")
    cost: float | None = Field(description="of its own share, in nanoseconds per operation")
    error: float | None = Field(description="the 95% sampling error of the share, in points")
    kind: SymbolKind
    compilers: tuple[str, ...]
    background: str | None = Field(description="the kind of background work, which has no cost")


class Line(Model):
    method: str
    line: int | None
    share: float
    cost: float | None


class Method(Model):
    """A node of the inline tree. They are listed depth first, hottest first."""

    name: str
    depth: int
    own: float
    total: float
    cost: float | None = Field(description="of its total")


class Call(Model):
    """A node of the call tree, with all that it calls."""

    method: str
    line: int | None = Field(description="the one of its own lines that has most of its time")
    share: float
    cost: float | None
    calls: "tuple[Call, ...]" = Field(description="hottest first")


class Allocation(Model):
    """A line of own code that allocates, itself or in what it calls."""

    method: str
    line: int | None
    share: float = Field(description="percent of the bytes")
    bytes: float | None = Field(description="for each operation")
    classes: tuple[str, ...] = Field(description="of what is allocated, the largest first")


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


class HottestLoop(Model):
    method: str
    source_line: int | None
    share: float = Field(description="with the other compiled copies of the same loop")
    elements: int | None = Field(description="the step of its counter")
    unit: str = Field(description='"element" if the counter indexes an array, and otherwise "counter step"')
    shortest: int | None = Field(description="instructions on one trip")
    longest: int | None
    counts: dict[str, int] = Field(description="loads, stores, calls and the like, on all the paths that run")
    chain: int | None = Field(description="instructions in the longest chain that one trip hands to the next")
    through: tuple[Dependence, ...] = Field(description="what the instructions of that chain wait for")
    slow: dict[str, float] = Field(description="for each slow instruction, the share on it or just after it")
    methods: tuple[str, ...] = Field(description="those that have code in it")


class Decision(Model):
    caller: str
    callee: str
    inlined: bool
    reason: Reason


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
    secondary: dict[str, Score] = Field(
        description="by label: gc.alloc.rate.norm, p0.99, a member of a group"
    )
    time: float | None = Field(description="nanoseconds per operation")
    vector_bits: int | None
    findings: tuple[Finding, ...]
    regions: tuple[Row, ...]
    listings: tuple[Listing, ...]
    routines: tuple[Routine, ...]
    lines: tuple[Line, ...]
    methods: tuple[Method, ...]
    calls: Call | None = Field(description="null without call stacks")
    allocations: tuple[Allocation, ...]
    categories: tuple[CategoryShare, ...]
    loops: tuple[Loop, ...]
    hottest_loop: HottestLoop | None
    decisions: tuple[Decision, ...] = Field(
        description="the JIT's, in the sampled compilations or in a paste"
    )
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]
    skid: str | None = Field(description="the largest share that belongs to the instruction before it")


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


class Analysis(Answer):
    profiles: tuple[Profile, ...]
    counters: tuple[Counters, ...]
    sweeps: tuple[Sweep, ...]
    _measured: analysis.Analysis  # for `diff`


def publish(result: analysis.Analysis) -> Analysis:
    published = _with(result, list(_profiles(result)))
    published._measured = result
    return published


def json_of(result: analysis.Analysis) -> Iterator[bytes]:
    """One profile at a time, since all their models together take more memory than the analysis."""
    for model in (Listing, Profile):  # Built from the inside out, each is built only once.
        model.model_rebuild()
    start, bracket, end = to_json(_with(result, [])).partition(b"[")
    yield start + bracket
    for place, profile in enumerate(_profiles(result)):
        if place:
            yield b","
        yield to_json(profile)
    yield end


def _with(result: analysis.Analysis, profiles: list[Profile]) -> Analysis:
    counters = [Counters.of(each, each.trial, each.block) for each in result.counters]
    return Analysis.of(result, profiles=profiles, counters=counters)


def _profiles(result: analysis.Analysis) -> Iterator[Profile]:
    for each in result.measurements:
        for fork in each.forks:
            yield Profile.of(
                fork,
                each.trial,
                each.trial.setup,
                samples=fork.sample_count,
                time=each.time,
                findings=each.findings[fork.fork],
                listings=[Listing.of(x, source=x.source or each.trial.source) for x in fork.listings],
                hottest_loop=_hottest_loop(fork) if fork.places else None,
            )


def _hottest_loop(profile: results.Profile) -> HottestLoop:
    place = profile.places[0]
    loop, chain = place.description, place.description.chain
    shortest, longest = loop.lengths or (None, None)
    return HottestLoop.of(
        place,
        loop,
        source_line=place.line,
        shortest=shortest,
        longest=longest,
        chain=len(chain.steps) if chain else None,
        through=chain.through if chain else (),
        slow=slow_shares(profile, place),
        methods=sorted({name for op in loop.ops for name in op.stack if not is_harness(name)}),
    )
