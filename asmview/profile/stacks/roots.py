"""Gives stacks back the callers that the sampler lost."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from asmview.model.stacks import Stack, StackFrame

_NEARLY_ALL = 0.9  # of a method's samples have to come by one path, for that to be taken as its callers


def with_roots(stacks: Sequence[Stack], others: Sequence[Stack] = ()) -> list[Stack]:
    """A stack without a root gets the path by which its first method is nearly always reached."""
    firsts = {each: first for each in stacks if lacks_root(each) and (first := _first(each)) is not None}
    wanted = {each.frames[first].method for each, first in firsts.items()}
    paths: dict[str, Counter[tuple[StackFrame, ...]]] = defaultdict(Counter)
    for stack in (each for each in (*stacks, *others) if wanted and not lacks_root(each)):
        methods = [frame.method for frame in stack.frames]
        for method in wanted.intersection(methods):
            callers = stack.frames[: methods.index(method)]
            paths[method][callers] += stack.weight
    usual = {method: path for method, seen in paths.items() if (path := _usual(seen))}

    def mended(stack: Stack) -> Stack:
        first = firsts.get(stack)
        if first is None or not (path := usual.get(stack.frames[first].method)):
            return stack
        return replace(stack, frames=(*path, *stack.frames[first:]), is_truncated=False)

    return [mended(each) if lacks_root(each) else each for each in stacks]


def lacks_root(stack: Stack) -> bool:
    return stack.has_lost_root or stack.is_truncated


def _first(stack: Stack) -> int | None:
    return next((place for place, frame in enumerate(stack.frames) if frame.is_java), None)


def _usual(seen: Counter[tuple[StackFrame, ...]]) -> tuple[StackFrame, ...]:
    """Paths that differ only in how their methods were compiled count as one."""
    alike: Counter[object] = Counter()
    for path, weight in seen.items():
        alike[_places(path)] += weight
    places, weight = alike.most_common(1)[0]
    if weight < _NEARLY_ALL * seen.total():
        return ()
    return next(path for path, _ in seen.most_common() if _places(path) == places)


def _places(path: tuple[StackFrame, ...]) -> tuple[tuple[str, int | None], ...]:
    return tuple((frame.method, frame.line) for frame in path)
