"""Where the time goes: by inlined method, by source line and by category."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct, field

from asmview.code.body import Category
from asmview.profile.costs import MATTERS, cost_of
from asmview.profile.results import CategoryShare, Line, Method, Routine, Sample

By = Literal["method", "line", "category"]


class _Node(Struct, eq=False):
    own: float = 0.0
    total: float = 0.0
    children: dict[str, "_Node"] = field(default_factory=dict)


def stack_shares(samples: Sequence[Sample]) -> dict[tuple[str, ...], float]:
    shares: dict[tuple[str, ...], float] = defaultdict(float)
    for sample in samples:
        shares[sample.stack] += sample.share
    return shares


def method_tree(samples: Sequence[Sample], price: float | None) -> list[Method]:
    top = _Node()
    for stack, share in stack_shares(samples).items():
        node = top
        for name in stack:
            node = node.children.setdefault(name, _Node())
            node.total += share
        node.own += share
    methods = []
    waiting = [("", -1, top)]  # An inline stack can be deeper than Python's.
    while waiting:
        name, depth, node = waiting.pop()
        if node is not top:
            methods.append(Method(name, depth, node.own, node.total, cost_of(node.total, price)))
        if node.children:
            coolest = sorted(node.children.items(), key=lambda item: item[1].total)
            waiting += [(name, depth + 1, child) for name, child in coolest]
    return methods


def source_lines(samples: Sequence[Sample], price: float | None) -> list[Line]:
    shares: dict[tuple[str, int | None], float] = defaultdict(float)
    for sample in samples:
        if sample.frames:
            shares[sample.frames[-1].method, sample.frames[-1].line] += sample.share
    hottest = sorted(shares.items(), key=lambda item: -item[1])
    return [
        Line(method=method, line=line, share=share, cost=cost_of(share, price))
        for (method, line), share in hottest
    ]


def category_shares(samples: Sequence[Sample], price: float | None) -> list[CategoryShare]:
    shares: dict[Category, float] = defaultdict(float)
    for sample in samples:
        if sample.category:
            shares[sample.category] += sample.share
    return [
        CategoryShare(name=name, share=share, cost=cost_of(share, price))
        for name, share in sorted(shares.items(), key=lambda item: -item[1])
    ]


def background_shares(routines: Iterable[Routine]) -> dict[str, float]:
    shares: dict[str, float] = defaultdict(float)
    for routine in routines:
        if routine.background:
            shares[routine.background] += routine.share or 0
    return {kind: share for kind, share in shares.items() if share >= MATTERS}
