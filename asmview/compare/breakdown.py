"""Both sides' time by inlined method, by source line or by category, averaged over the forks."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from itertools import dropwhile

from msgspec import Struct

from asmview.code.names import is_harness
from asmview.compare.routines import counterparts
from asmview.compare.sides import Both
from asmview.profile.breakdown import By
from asmview.profile.costs import MATTERS
from asmview.profile.measurement import Measurement
from asmview.profile.results import Sample
from asmview.profile.statistics import Amount, within_sampling_error
from asmview.units import totals

RowKey = tuple[Hashable, ...]
_MOSTLY = 0.5  # of a routine's samples


class Part(Struct, frozen=True):
    name: str
    line: int | None
    depth: int  # A method includes those below it, which are inlined into it.
    a: Amount
    b: Amount
    delta: float | None
    within_noise: bool


def breakdown(sides: Both[Measurement], by: By) -> list[Part]:
    """The largest difference first. Empty unless both sides can be broken down that way."""
    opaque = {name for side in sides for name in _opaque(side)}
    if by == "method":
        return _tree(sides, opaque)

    def place_of(sample: Sample) -> list[RowKey]:
        whole: list[RowKey] = [(name, None) for name in sample.stack if name in opaque]
        return whole[-1:] or (_line if by == "line" else _category)(sample)

    shares = Both(*(_shares(side, place_of) for side in sides))
    if not all(_shares(side, _line if by == "line" else _category) for side in sides):
        return []
    return sorted((_part(sides, shares, x, x[0], x[1]) for x in shares.a | shares.b), key=_by_size)


def _opaque(side: Measurement) -> list[str]:
    """Routines that are mostly without a listing. Each gets one row, so that like is set against like."""
    whole = _shares(side, lambda sample: [(name,) for name in set(sample.stack)])
    unlisted = _shares(side, lambda sample: [] if sample.is_located else [sample.stack[-1:]])
    return [str(x[0]) for x, share in unlisted.items() if share >= max(MATTERS, _MOSTLY * whole[x])]


def remainder(sides: Both[Measurement], parts: list[Part]) -> Part:
    """With the parts, this adds up to each side's time."""
    tops = [each for each in parts if not each.depth]
    shown = Both(sum(each.a.cost or 0 for each in tops), sum(each.b.cost or 0 for each in tops))
    costs = Both(*(x.time - shown.of(side) if x.time and x.price else None for side, x in sides.items()))
    delta = None if costs.a is None or costs.b is None else costs.b - costs.a
    return Part("rest", None, 0, Amount(None, costs.a), Amount(None, costs.b), delta, False)


def _line(sample: Sample) -> list[RowKey]:
    return [(frame.method, frame.line) for frame in sample.frames[-1:]]


def _category(sample: Sample) -> list[RowKey]:
    return [(sample.category, None)] if sample.category else []


def _shares(side: Measurement, paths_of: Callable[[Sample], list[RowKey]]) -> dict[RowKey, float]:
    samples = (each for fork in side.sampled for each in fork.samples if not each.owner.background)
    return dict(totals((path, x.share / len(side.sampled)) for x in samples for path in paths_of(x)))


def _tree(sides: Both[Measurement], opaque: set[str]) -> list[Part]:
    """A method that is compiled alone on either side starts a tree on both, so that its rows pair."""
    a, b = sides
    renamed = {other: name for name, other in counterparts(a.trial, a.routines, b.trial, b.routines).items()}

    def stack_of(sample: Sample) -> list[str]:
        return [renamed.get(x, x) for x in list(dropwhile(is_harness, sample.stack)) or sample.stack[:1]]

    roots = {stack_of(each)[0] for side in sides for fork in side.sampled for each in fork.samples}

    def paths_of(sample: Sample) -> list[RowKey]:
        stack = stack_of(sample)
        start = max(depth for depth, name in enumerate(stack) if name in roots)
        deepest = start + 1 if stack[start] in opaque else len(stack)
        return [tuple(stack[start:end]) for end in range(start + 1, deepest + 1)]

    shares = Both(_shares(a, paths_of), _shares(b, paths_of))
    below: dict[RowKey, list[tuple[Part, RowKey]]] = defaultdict(list)
    if not all(shares):
        return []
    for path in shares.a | shares.b:
        below[path[:-1]].append((_part(sides, shares, path, path[-1], depth=len(path) - 1), path))
    return list(_walk(below))


def _walk(below: dict[RowKey, list[tuple[Part, RowKey]]]) -> Iterator[Part]:
    waiting: list[tuple[Part | None, RowKey]] = [(None, ())]
    while waiting:
        part, path = waiting.pop()
        if part:
            yield part
        waiting += sorted(below[path], key=lambda each: _by_size(each[0]), reverse=True)


def _part(
    sides: Both[Measurement],
    shares: Both[dict[RowKey, float]],
    path: RowKey,
    name: Hashable,
    line: Hashable = None,
    depth: int = 0,
) -> Part:
    a, b = sides.a.amount(shares.a.get(path)), sides.b.amount(shares.b.get(path))
    delta = (b.cost or 0) - (a.cost or 0) if sides.a.price and sides.b.price else None
    is_noise = delta is not None and within_sampling_error(a, b)
    return Part(str(name), line if isinstance(line, int) else None, depth, a, b, delta, is_noise)


def _by_size(part: Part) -> tuple[float, float, str, int]:
    return -abs(part.delta or 0), -max(part.a.share or 0, part.b.share or 0), part.name, part.line or 0
