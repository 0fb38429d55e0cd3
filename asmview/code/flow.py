"""Finds loops from branch targets. A jump backwards is a loop only if control can come round again."""

from asmview.code.body import Body, Cycle, Op
from asmview.code.catalogue import NEVER_RETURNS


def linked(ops: list[Op]) -> tuple[Op, ...]:
    """Ties each jump to its target, where that is printed."""
    at = {op.instruction.address: op.position for op in ops if op.instruction.address is not None}
    jumps = {op.position: at[to] for op in ops if op.effect.jumps and (to := op.destination) in at and to}
    sources = {target: source for source, target in jumps.items()}
    return tuple(
        op._replace(leads_to=jumps.get(place), reached_from=sources.get(place))
        if place in jumps or place in sources
        else op
        for place, op in enumerate(ops)
    )


def successors(body: Body, op: Op) -> list[Op]:
    leaves = op.callee is not None and NEVER_RETURNS.search(op.callee)
    return [*([] if leaves else body.after(op, 1)), *filter(None, [body.target(op)])]


def find_cycles(body: Body) -> dict[int, Cycle]:
    """The loop nesting forest, by Tarjan's method: nearly linear, however many branches there are."""
    if not any(op.leads_to is not None and op.leads_to <= op.position for op in body.ops):
        return {}
    edges = [[each.position for each in successors(body, op)] for op in body.ops]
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
        own, children = [header], list[int]()
        while waiting:
            member = find(waiting.pop())
            if member != header and first[member] in below:
                leader[member] = header
                waiting += sources[member]
                (children if member in cycles else own).append(member)
        cycles[header] = Cycle(header, tuple(sorted(own)), tuple(children))
    return cycles


def on_every_trip(body: Body, cycle: Cycle, ops: set[Op]) -> bool:
    """Whether there is no way round a loop that avoids all of `ops`."""
    allowed, header = set(body.inside(cycle)) - ops, body.ops[cycle.header]
    waiting = [header] if header in allowed else []
    while waiting:
        for following in successors(body, waiting.pop()):
            if following is header:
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
