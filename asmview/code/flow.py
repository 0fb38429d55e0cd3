"""Finds loops from branch targets. A jump backwards is a loop only if control can come round again."""

from collections import defaultdict
from itertools import pairwise, takewhile
from typing import Any

from msgspec.structs import replace

from asmview.code.body import Body, Cycle, Op
from asmview.code.catalogue import NEVER_RETURNS
from asmview.code.sequences import is_poll
from asmview.isa.effect import ENDS

_TABLE_REACH = 3  # instructions, from the read of a switch's table to its jump
_STRIP_REACH = 24  # instructions before a jump back, which hold the poll and the next strip's limit
_MOST_CASES = 256  # of one switch. It bounds the edges of the graph.
_LEAVING = ("branch", *ENDS)


def linked(ops: list[Op]) -> tuple[Op, ...]:
    """Ties each jump to its target, where that is printed."""
    at = {op.instruction.address: op.position for op in ops if op.instruction.address is not None}
    changes: dict[int, dict[str, Any]] = defaultdict(dict)
    for op in [op for op in ops if op.effect.kind in ("branch", "jump")]:
        if (to := op.destination) and to in at:
            changes[op.position]["leads_to"], changes[at[to]]["reached_from"] = at[to], op.position
        elif _is_table_jump(ops, op):
            changes[op.position]["switches"] = True
    ops = list(ops)
    for position, fields in changes.items():
        ops[position] = replace(ops[position], **fields)
    return tuple(ops)


def _is_table_jump(ops: list[Op], op: Op) -> bool:
    """Its target is read from a table, by the jump itself or just before it."""
    if op.effect.kind != "jump" or not (op.effect.reads or op.effect.index_register):
        return False
    readers = [op] if op.effect.memory else ops[max(0, op.position - _TABLE_REACH) : op.position]
    return any(each.effect.loads and each.effect.index_register for each in readers)


def successors(body: Body, op: Op) -> list[Op]:
    if op.switches:
        return _cases(body)
    following = None if op.callee and NEVER_RETURNS.search(op.callee) else body.following(op)
    found = [following] if following else []
    return found if op.leads_to is None else [*found, body.ops[op.leads_to]]


def _cases(body: Body) -> list[Op]:
    """The table itself is not printed, so its targets are the code that nothing else leads to."""
    ends = (
        op for op in body.ops[:-1] if not op.effect.falls_through or NEVER_RETURNS.search(op.callee or "")
    )
    starts = (body.ops[op.position + 1] for op in ends)
    return [op for op in starts if op.follows and op.reached_from is None][:_MOST_CASES]


def blocks_of(body: Body) -> list[list[Op]]:
    """The stretches that run from start to end, or not at all."""
    starts = [
        op.position
        for last, op in pairwise(body.ops)
        if op.reached_from is not None
        or not op.follows
        or last.effect.kind in _LEAVING
        or (last.callee and NEVER_RETURNS.search(last.callee))
    ]
    return [list(body.ops[start:end]) for start, end in pairwise([0, *starts, len(body.ops)])]


def routes(body: Body, cycle: Cycle, allowed: set[int]) -> tuple[list[Op], list[Op]] | None:
    """The shortest and the longest way once round a loop through `allowed`, with no inner loop repeated."""
    ops, header = body.ops, cycle.header
    # For each op: the least and the most ops from it to the end of a trip, each with the op that comes next.
    least: dict[int, tuple[int, int]] = {}
    most: dict[int, tuple[int, int]] = {}
    onward: dict[int, list[int]] = {}
    waiting = [header]
    while waiting:
        if (at := waiting.pop()) < 0:  # All that follows ~at has been seen.
            at = ~at
            length = ops[at].effect.kind != "nop"
            for then in [each for each in onward[at] if each == header or each in least]:
                short = length + (0 if then == header else least[then][0]), then
                long = length + (0 if then == header else most[then][0]), then
                least[at], most[at] = min(least.get(at, short), short), max(most.get(at, long), long)
        elif at not in onward:
            onward[at] = [each.position for each in successors(body, ops[at]) if each.position in allowed]
            waiting += ~at, *onward[at]

    def walk(ways: dict[int, tuple[int, int]]) -> list[Op]:
        route = [header]
        while (at := ways[route[-1]][1]) != header:
            route.append(at)
        return [ops[at] for at in route if ops[at].effect.kind != "nop"]

    return (walk(least), walk(most)) if header in least else None


def find_cycles(body: Body) -> dict[int, Cycle]:
    """The loop nesting forest, by Tarjan's method: nearly linear, however many branches there are."""
    if not any(op.switches or (op.leads_to is not None and op.leads_to <= op.position) for op in body.ops):
        return {}
    blocks = blocks_of(body)
    numbers = {block[0].position: number for number, block in enumerate(blocks)}
    edges = [[numbers[each.position] for each in successors(body, block[-1])] for block in blocks]
    sources: list[list[int]] = [[] for _ in edges]
    for source, targets in enumerate(edges):
        for target in targets:
            sources[target].append(source)
    # Where a loop is entered decides its header. Padding before it is no way in.
    entries = [at for at, block in enumerate(blocks) if not sources[at] and block[0].effect.kind != "nop"]
    strips = [
        numbers[op.leads_to]
        for *_, op in blocks
        if op.leads_to is not None and op.leads_to < op.position and _starts_next_strip(body, op)
    ]
    first, last = _depth_first(edges, [*entries, *strips, *range(len(edges))])
    leader = list(range(len(edges)))  # the header of the outermost loop found so far around each block

    def find(node: int) -> int:
        while leader[node] != node:
            leader[node] = leader[leader[node]]
            node = leader[node]
        return node

    cycles: dict[int, Cycle] = {}
    outermost: dict[int, int] = {}  # for each header, the name of the largest loop that has it
    latched = {to for at, targets in enumerate(edges) for to in targets if first[to] <= first[at]}
    for header in sorted(latched, key=first.__getitem__, reverse=True):
        below, start = range(first[header], last[header] + 1), blocks[header][0].position
        latches = [source for source in sources[header] if first[source] in below]
        outer = [latch for latch in latches if _starts_next_strip(body, blocks[latch][-1])]
        inner = [latch for latch in latches if latch not in outer]
        for waiting in filter(None, (inner, outer)):
            is_around = header in outermost
            name = blocks[waiting[0]][-1].position if is_around else start
            members, children = ([], [start]) if is_around else ([header], list[int]())
            while waiting:
                member = find(waiting.pop())
                if member != header and first[member] in below:
                    leader[member] = header
                    waiting += sources[member]
                    (children if member in outermost else members).append(outermost.get(member, member))
            own = [op.position for member in sorted(members) for op in blocks[member]]
            if name in own:
                cycles[name], outermost[header] = Cycle(name, tuple(own), tuple(children)), name
            else:  # That jump was part of the inner loop all the same.
                known = cycles[start]
                cycles[start] = Cycle(
                    start, tuple(sorted([*known.own, *own])), (*known.children, *children[1:])
                )
    return cycles


def _starts_next_strip(body: Body, latch: Op) -> bool:
    """C2 runs a long loop in strips, with a poll between them. Both loops can jump back to one address."""
    before = body.before(latch, _STRIP_REACH)
    limit = takewhile(lambda op: op.effect.area != "heap", before)
    return sum(op.effect.selects for op in limit) + any(map(is_poll, before)) >= 2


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


def _depth_first(edges: list[list[int]], roots: list[int]) -> tuple[list[int], list[int]]:
    """The place of each node in preorder, and the place of its last descendant."""
    count, first, last = 0, [-1] * len(edges), [0] * len(edges)
    waiting = roots[::-1]
    while waiting:
        node = waiting.pop()
        if node < 0:
            last[~node] = count - 1
        elif first[node] < 0:
            first[node], count = count, count + 1
            waiting.append(~node)
            waiting += edges[node][::-1]
    return first, last
