"""What is found in one fork's samples. Costs are nanoseconds per operation, and shares are percentages."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec import Struct, field

from asmview.code.body import WORK, Category, Op
from asmview.code.description import Description
from asmview.code.names import Symbol, SymbolKind
from asmview.code.packages import OwnCode
from asmview.code.reasons import Reason
from asmview.code.waits import WaitKind
from asmview.model.code import MISSING, Frame, Listing, Row
from asmview.model.jit import Decision
from asmview.model.log import Trial
from asmview.profile.heat import HotBody, skid_note
from asmview.profile.loops.compiled import CompiledLoop
from asmview.profile.statistics import Amount

# "seen" is for stacks that do not say what is inlined.
State = Literal["inlined", "called", "both", "seen", "unseen"]
WAITING = "waiting"  # the row for the time without samples


class Home(Struct, frozen=True):
    """A routine's own code: its row in a table, or the header of its listing."""

    line: int
    symbol: str
    library: str = ""
    op: Op | None = None
    share: float | None = None  # the figure on that line, if it has one


class Sighting(Struct, frozen=True):
    """The instruction that calls a routine, or shows it inlined."""

    line: int
    op: Op
    frames: tuple[Frame, ...]  # root first
    depth: int | None = None  # of the routine's own frame, if it is one of them
    logged: Decision | None = None  # where no frame is left, and the instruction is only one of its caller

    @property
    def site(self) -> Frame | None:
        callers = self.frames[: self.depth]
        return callers[-1] if callers else None


class Sample(Struct, frozen=True, gc=False):
    """A share that cannot be divided further: an instruction, a call stack, or the unlisted rest of a row."""

    share: float
    owner: Symbol  # the compiled method, stub or native function that was running
    stack: tuple[str, ...]  # the owner's name, then those of the methods and the routine inlined here
    frames: tuple[Frame, ...] = ()  # those methods with their lines, if they are known
    callers: tuple[Frame, ...] = ()  # of the owner, root first
    op: Op | None = None
    category: Category | None = None  # of that instruction, or of the slow one that it waits for
    doubtful: bool = False
    wait: WaitKind | None = None  # Its thread did not run.
    line: int = 0  # of a call stack in its text

    @property
    def is_located(self) -> bool:
        """Whether it is known where in its owner it lies."""
        return bool(self.op or self.frames)

    @property
    def is_printed(self) -> bool:
        """Whether its instruction is known. A paste can keep an instruction's share and lose its text."""
        return self.op is not None and self.op.instruction.mnemonic != MISSING


class CallPath(Struct, frozen=True):
    """A sample with its frames from the benchmark down. The last is the code that ran, or the wait."""

    frames: tuple[Frame, ...]
    sample: Sample


class Call(Struct, frozen=True):
    """A node of the call tree, with all that it calls."""

    method: str
    line: int | None  # the one of its own lines that has most of its time
    share: float
    cost: float | None
    calls: "tuple[Call, ...]"  # hottest first


class Allocation(Struct, frozen=True):
    """A line that allocates, itself or in the code of others that it calls."""

    method: str
    line: int | None
    share: float  # of the bytes
    bytes: float | None  # for each operation
    classes: tuple[str, ...]  # the largest first
    path: CallPath  # its hottest


class Traces(Struct, frozen=True):
    """The samples that have callers."""

    source: str
    samples: Sequence[Sample]
    count: int | None
    shows_inlining: bool
    shows_waits: bool
    shows_stubs: bool  # and the JVM's other native code
    allocations: Sequence[Sample] = ()  # Their shares are of the bytes, and their owners are classes.
    allocated: float | None = None  # the bytes that those stand for
    price: float | None = None  # the cost of one percent of these samples


def background_share(samples: Iterable[Sample]) -> float:
    return sum(sample.share for sample in samples if sample.owner.background)


class Problem(NamedTuple):
    code: str
    message: str


class Routine(Struct, frozen=True, gc=False):
    name: str
    state: State
    share: float | None
    cost: float | None
    error: float | None
    kind: SymbolKind
    compilers: tuple[str, ...] = ()
    background: str | None = None
    called_share: float = 0.0  # of the code that is its own compilation, with what is inlined there
    home: Home | None = None
    call: Sighting | None = None
    inline: Sighting | None = None
    total: float | None = None  # its share with all that it calls
    is_static: bool = False  # It is known to be, and so no virtual call reaches it.


class SiteDecision(Struct, frozen=True):
    """A decision of the JIT, set against its call site in the sampled code."""

    decision: Decision
    caller: str
    callee: str
    inlined: bool
    reason: Reason
    site: Frame | None = None  # where the sampled code has the call, or the code that is inlined
    call: Op | None = None  # if that is hot


class Refusal(Amount, frozen=True, kw_only=True):
    """A call that is not inlined, with the amount of what it calls, from any site."""

    decided: SiteDecision


class Line(Amount, frozen=True, kw_only=True):
    share: float
    method: str
    line: int | None


class Method(Struct, frozen=True):
    name: str
    depth: int
    own: float
    total: float
    cost: float | None


class CategoryShare(Amount, frozen=True, kw_only=True):
    share: float
    name: Category

    @property
    def overhead(self) -> bool:
        return self.name not in (*WORK, "other")


class Place(Struct, frozen=True):
    """One loop of the source with all its compiled copies, or else the Java code outside such loops."""

    members: frozenset[Op]
    share: float
    description: Description  # of its hottest copy
    root: str | None = None  # the compiled method that holds it; None outside loops
    method: str | None = None  # the one whose loop it is
    line: int | None = None
    covers: frozenset[tuple[str, int | None]] = frozenset()  # methods and lines
    nested: frozenset[Op] = frozenset()  # those of other loops inside it
    loops: list[CompiledLoop] = field(default_factory=list)  # the innermost of its copies, hottest first
    siblings: tuple[Description, ...] = ()  # further loops, if the other side does the work of all in one

    def holds(self, sample: Sample) -> bool:
        return sample.op in self.members if sample.op else not self.method and sample.owner.kind == "java"


class Capture(Struct, frozen=True, kw_only=True):
    """What a sampler took from one fork. Any source has samples, and may leave out all the rest."""

    samples: Sequence[Sample] = ()
    sample_count: int | None = None
    events: tuple[str, ...] = ()  # The shares are those of the first.
    coverage: float | None = None  # the part of the measured time with samples of the benchmark's threads
    unpriced: str | None = None  # why the sampler's shares are not shares of the time
    traces: Traces | None = None  # the same samples, or those of a second sampler
    first_line: int = 0  # of its text in the log
    rows: Sequence[Row] = ()  # one for each owner of samples
    regions: Sequence[Row] = ()
    listings: Sequence[Listing] = ()
    bodies: Sequence[HotBody] = ()
    untimed: frozenset[Op] = frozenset()  # the instructions of fixtures
    homes: Sequence[tuple[Symbol, Home]] = ()  # Of several for one routine, the first is cited.
    jit_log: tuple[Decision, ...] | None = None  # the decisions of the sampled compilations
    has_saved_files: bool = False
    problems: Sequence[Problem] = ()
    notes: Sequence[str] = ()

    @property
    def event(self) -> str | None:
        return self.events[0] if self.events else None


class Profile(Capture, frozen=True, kw_only=True, dict=True):
    """A capture with all that is worked out from it."""

    trial: Trial
    fork: int | None  # None for a score without samples
    price: float | None  # the cost of one percent of the samples
    waiting: float  # the time without samples
    compiler: str | None
    vector_bits: int | None
    routines: list[Routine]
    lines: list[Line]
    methods: list[Method]
    categories: list[CategoryShare]
    loops: list[CompiledLoop]
    warm: frozenset[Op]
    decisions: list[SiteDecision]
    refusals: list[Refusal]  # of hot calls, the costliest first
    places: list[Place]  # the hot loops, hottest first, without JMH's own
    paths: list[CallPath]  # of the traces
    calls: Call | None
    own: OwnCode
    allocations: list[Allocation]

    @property
    def is_measured(self) -> bool:
        """Whether all its listings have the samples of single instructions."""
        return all(listing.measured for listing in self.listings)

    @property
    def has_jit_log(self) -> bool:
        return self.jit_log is not None

    @property
    def skid(self) -> str | None:
        return skid_note(self.bodies)

    @cached_property
    def by_name(self) -> dict[str, Routine]:
        return {routine.name: routine for routine in self.routines}

    @cached_property
    def body_of(self) -> dict[Op, HotBody]:
        return {op: body for body in self.bodies for op in body.ops}

    def with_skid(self, ops: Iterable[Op], reach: int = 2) -> set[Op]:
        """These ops and the next few, on which their samples land."""
        found = set()
        for op in ops:
            body = self.body_of[op]
            following = [each for each in body.after(op, 2 * reach) if each.effect.kind != "nop"][:reach]
            found.update([op, *body.after(op, following[-1].position - op.position if following else 0)])
        return found
