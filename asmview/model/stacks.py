"""Call stacks, as async-profiler, Flight Recorder or JMH's stack profiler took them."""

from typing import Literal

from msgspec import Struct, field

# "java" is Java code of an unknown type, "native" a native method of Java, and "c++" also C and stubs.
FrameKind = Literal["interpreted", "c1", "compiled", "inlined", "java", "native", "c++", "kernel"]
# A .jfr file of async-profiler or of the JDK, the text of -prof stack or -prof async, or collapsed stacks.
Sampler = Literal["async", "jfr", "stack", "summary", "collapsed"]
Wait = Literal["sleep", "park", "monitor", "wait", "file", "socket"]  # "wait" is Object::wait
CPU_EVENTS = frozenset({"cpu", "itimer", "ctimer", "cpu-clock", "task-clock", "cycles", "cpu-cycles"})
WALL, ALLOC, LOCK = "wall", "alloc", "lock"


class StackFrame(Struct, frozen=True, cache_hash=True):
    method: str  # pkg.Class::method, or a symbol. A sampler's own remark is in brackets: [unknown].
    line: int | None
    kind: FrameKind

    @property
    def is_java(self) -> bool:
        return self.kind not in ("c++", "kernel")


class Stack(Struct, frozen=True, gc=False):
    frames: tuple[StackFrame, ...]  # root first, and never empty
    weight: int
    thread: str | None = None
    address: int | None = None  # of the sampled instruction
    line: int = 0  # in the text; 0 for a .jfr file
    state: str | None = None  # of the thread, such as BLOCKED, from -prof stack
    subject: str | None = None  # the class that is allocated, or that of the lock: byte[], java.lang.String
    wait: Wait | None = None
    is_truncated: bool = False  # the sampler keeps only so many frames, so callers may be missing

    @property
    def has_lost_root(self) -> bool:
        """Whether the sampler failed on its way to the root. The first frame is then its remark."""
        return self.frames[0].method.startswith("[")


class Stacks(Struct, frozen=True):
    """Weights are samples unless a field says otherwise. Those of -prof stack are tenths of a percent."""

    source: str
    sampler: Sampler
    event: str | None = None  # such as cpu, wall, alloc, lock or cache-misses; None where nothing says
    cpu: tuple[Stack, ...] = ()  # also those of an event that is not named
    wall: tuple[Stack, ...] = ()  # of running and waiting threads alike
    # Flight Recorder's samples of threads in native methods, which may run or wait. They are taken apart
    # from `cpu`, at a rate of their own.
    native: tuple[Stack, ...] = ()
    allocations: tuple[Stack, ...] = ()  # in bytes, except that collapsed stacks do not say their unit
    waits: tuple[Stack, ...] = ()  # in nanoseconds
    counts: tuple[Stack, ...] = ()  # of any other event, such as lock or cache-misses
    tops: tuple[Stack, ...] = ()  # a summary's flat table: one frame each, counted over all samples
    states: dict[str, int] = field(default_factory=dict)  # the weight of each thread state, from -prof stack
    interval: int | None = None  # the nanoseconds between samples of `cpu`, as they were asked for
    wall_interval: int | None = None
    native_interval: int | None = None
    engine: str | None = None  # async-profiler's, such as perf_events. A timer may miss the interval.
    seconds: float | None = None  # that the recording spans
    total: int | None = None  # the weight of all samples, where the text lists only some
    pauses: tuple[int, ...] | None = None  # of the collector, in nanoseconds; None if they are not recorded
    unread: tuple[int, ...] = ()  # the numbers of damaged lines

    @property
    def is_time(self) -> bool:
        """Whether it has samples that stand for time."""
        return bool(self.cpu or self.wall)

    @property
    def every_stack(self) -> tuple[Stack, ...]:
        return (*self.cpu, *self.wall, *self.native, *self.allocations, *self.waits, *self.counts)
