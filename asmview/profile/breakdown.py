"""Where the time goes: by inlined method, by source line and by category."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct, field

from asmview.profile.costs import MATTERS, cost_of
from asmview.profile.results import CategoryShare, Line, Method, Routine, Sample
from asmview.units import largest_first, totals

By = Literal["method", "line", "category"]


class _Node(Struct, eq=False):
    own: float = 0.0
    total: float = 0.0
    children: dict[str, "_Node"] = field(default_factory=dict)


def stack_shares(samples: Sequence[Sample]) -> dict[tuple[str, ...], float]:
    return totals((sample.stack, sample.share) for sample in samples)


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
        coolest = sorted(node.children.items(), key=lambda item: item[1].total)
        waiting += [(name, depth + 1, child) for name, child in coolest]
    return methods


def source_lines(samples: Sequence[Sample], price: float | None) -> list[Line]:
    shares = totals(((x.frames[-1].method, x.frames[-1].line), x.share) for x in samples if x.frames)
    return [
        Line(method=method, line=line, share=share, cost=cost_of(share, price))
        for (method, line), share in largest_first(shares).items()
    ]


def category_shares(samples: Sequence[Sample], price: float | None) -> list[CategoryShare]:
    shares = largest_first(totals((x.category, x.share) for x in samples if x.category))
    return [CategoryShare(name=name, share=x, cost=cost_of(x, price)) for name, x in shares.items()]


def background_shares(routines: Iterable[Routine]) -> dict[str, float]:
    shares = totals((x.background, x.share or 0) for x in routines if x.background)
    return {kind: share for kind, share in shares.items() if share >= MATTERS}
