"""Finds loops from branch targets. A jump backwards is a loop only if control can come round again."""

from asmview.analysis.catalogue import NEVER_RETURNS
from asmview.analysis.code import Body, Cycle, Op


def successors(body: Body, op: Op) -> list[Op]:
    leaves = op.callee is not None and NEVER_RETURNS.search(op.callee)
    return [*([] if leaves else body.after(op, 1)), *([op.target] if op.target else [])]


def find_cycles(body: Body) -> list[Cycle]:
    """The loop nesting forest, by Tarjan's method: nearly linear, however many branches there are."""
    if not any(op.target and op.target.index <= op.index for op in body.ops):
        return []
    edges = [[each.index for each in successors(body, op)] for op in body.ops]
    order, first, last = _depth_first(edges)
    sources: list[list[int]] = [[] for _ in edges]
    for source, targets in enumerate(edges):
        for target in targets:
            sources[target].append(source)
    leader = list(range(len(edges)))  # the header of the outermost loop found so far around each op

    def find(node: int) -> int:
        while leader[node] != node:
            leader[node] = leader[leader[node]]
            node = leader[node]
        return node

    cycles: dict[int, Cycle] = {}
    for header in reversed(order):
        below = range(first[header], last[header] + 1)
        waiting = [source for source in sources[header] if first[source] in below]
        if not waiting:
            continue
        cycle = cycles[header] = Cycle(body.ops[header], [body.ops[header]])
        while waiting:
            member = find(waiting.pop())
            if member == header or first[member] not in below:
                continue
            leader[member] = header
            waiting += sources[member]
            if inner := cycles.get(member):
                inner.parent = cycle
                cycle.children.append(inner)
            else:
                cycle.ops.append(body.ops[member])
        cycle.ops.sort(key=lambda op: op.index)
    return list(cycles.values())


def on_every_trip(body: Body, cycle: Cycle, ops: set[Op]) -> bool:
    """Whether there is no way round a loop that avoids all of `ops`."""
    allowed = set(cycle.all_ops()) - ops
    waiting = [cycle.header] if cycle.header in allowed else []
    while waiting:
        for following in successors(body, waiting.pop()):
            if following is cycle.header:
                return False
            if following in allowed:
                allowed.remove(following)
                waiting.append(following)
    return True


def _depth_first(edges: list[list[int]]) -> tuple[list[int], list[int], list[int]]:
    """The nodes in preorder, the place of each in it, and the place of its last descendant."""
    order: list[int] = []
    first, last = [-1] * len(edges), [0] * len(edges)
    waiting = list(reversed(range(len(edges))))
    while waiting:
        node = waiting.pop()
        if node < 0:
            last[~node] = len(order) - 1
        elif first[node] < 0:
            first[node] = len(order)
            order.append(node)
            waiting += [~node, *reversed(edges[node])]
    return order, first, last
