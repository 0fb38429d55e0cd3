"""The call tree: what each method costs with all that it calls."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from asmview.code.names import is_benchmark_method, is_java_method, is_jdk
from asmview.code.packages import OwnCode, is_jmh
from asmview.model.code import Frame
from asmview.profile.costs import cost_of
from asmview.profile.results import Call, CallPath, Sample

ALL = "[all]"  # the root, where the samples have several
HARNESS = "[JMH's loop]"
DEEPEST = 100  # levels. What lies below counts for the last of them, so that JSON readers can take the tree.
# The JVM's way from a call site to its target, as for + on strings. No source asks for these.
_LINKAGE = tuple(
    f"java.lang.invoke.{name}"
    for name in (
        "Invokers$Holder",
        "DirectMethodHandle$Holder",
        "DelegatingMethodHandle$Holder",
        "LambdaForm$",
    )
)
_THE_ROOT = 0.95  # of the paths that start in Java. A method that starts as many is the benchmark.


def paths_of(samples: Iterable[Sample], benchmark: str | None) -> list[CallPath]:
    """All get the same root, since a pause has none and a stub can lose the benchmark's own frame."""
    paths = [CallPath(_frames(sample), sample) for sample in samples]
    starts: dict[str, float] = defaultdict(float)
    for path in paths:
        if is_java_method(first := path.frames[0].method) and not is_jmh(first):
            starts[first] += path.sample.share
    name = max(starts, key=starts.__getitem__, default=ALL)
    is_root = is_benchmark_method(name, benchmark) or starts[name] >= _THE_ROOT * sum(starts.values())
    root = Frame(name if is_root else ALL, -1, None)
    return [x if x.frames[0].method == root.method else CallPath((root, *x.frames), x.sample) for x in paths]


def _frames(sample: Sample) -> tuple[Frame, ...]:
    frames = (*sample.callers, *(sample.frames or [Frame(sample.owner.name, -1, None)]))
    frames = tuple(each for each in frames if not each.method.startswith(_LINKAGE)) or frames
    if "_jmhTest::" not in frames[0].method:
        return frames
    return frames[1:] or (Frame(HARNESS, -1, None),)


def last_own(frames: Sequence[Frame], own: OwnCode) -> int | None:
    return next((place for place in reversed(range(len(frames))) if own.holds(frames[place].method)), None)


def without_rounds(frames: Sequence[Frame]) -> tuple[Frame, ...]:
    """A recursion appears once, with the line by which it is left. A stream inside a stream is none."""
    if len({each.method for each in frames}) == len(frames):
        return tuple(frames)
    kept: list[Frame] = []
    for frame in frames:
        at = next((at for at in reversed(range(len(kept))) if kept[at].method == frame.method), len(kept))
        is_nested = is_jdk(frame.method) and not all(is_jdk(each.method) for each in kept[at:])
        kept[len(kept) if is_nested else at :] = [frame]
    return tuple(kept)


def tree_of(paths: Sequence[CallPath], price: float | None) -> Call | None:
    return _call(paths, 0, price) if paths else None


def _call(paths: Sequence[CallPath], depth: int, price: float | None) -> Call:
    below: dict[str, list[CallPath]] = defaultdict(list)
    lines: dict[int | None, float] = defaultdict(float)
    for path in paths:
        lines[path.frames[depth].line] += path.sample.share
        if depth + 1 < min(len(path.frames), DEEPEST):
            below[path.frames[depth + 1].method].append(path)
    calls = sorted((_call(each, depth + 1, price) for each in below.values()), key=lambda call: -call.share)
    share, line = sum(lines.values()), max(filter(None, lines), key=lines.__getitem__, default=None)
    return Call(paths[0].frames[depth].method, line, share, cost_of(share, price), tuple(calls))


def totals_of(paths: Iterable[CallPath]) -> dict[str, float]:
    """Each method's share with all that it calls. A recursion counts once."""
    totals: dict[str, float] = defaultdict(float)
    for path in paths:
        for name in dict.fromkeys(frame.method for frame in path.frames):
            totals[name] += path.sample.share
    return totals


def neighbours(paths: Iterable[CallPath], method: str) -> tuple[dict[Frame, float], dict[Frame, float]]:
    """The shares of its callers, each with its line, and of its callees, each with the line that calls it.

    In a recursion the outermost call has the callers and the innermost the callees, so both add up.
    """
    callers: dict[Frame, float] = defaultdict(float)
    callees: dict[Frame, float] = defaultdict(float)
    for path in paths:
        if places := [place for place, frame in enumerate(path.frames) if frame.method == method]:
            if places[0]:
                callers[path.frames[places[0] - 1]] += path.sample.share
            if callee := path.frames[places[-1] + 1 :][:1]:
                callees[Frame(callee[0].method, -1, path.frames[places[-1]].line)] += path.sample.share
    return callers, callees


def walk(call: Call, depth: int = 0) -> Iterator[tuple[int, Call]]:
    """The calls and their depths, hottest first."""
    yield depth, call
    for each in call.calls:
        yield from walk(each, depth + 1)
