"""Describes the innermost loops: vector width, unrolling, arithmetic and overhead."""

from collections import Counter, defaultdict
from itertools import pairwise, takewhile

from asmview.analysis.code import WORK, Body, Category, Cycle, Op
from asmview.analysis.results import Loop
from asmview.model.code import Listing

_LOOP_CONTROL = ("if", "goto", "iinc")
_MOST = 0.85
_CANDIDATES = 5


def loops_of(bodies: list[Body]) -> list[Loop]:
    """The innermost loops, hottest first. Beside sampled code, a loop without samples is only margin."""
    sampled = any(body.share for body in bodies)
    loops = [
        _describe(body, cycle)
        for body in bodies
        for cycle in body.loops
        if not cycle.children and (not body.measured or not sampled or any(op.share for op in cycle.ops))
    ]
    return sorted(loops, key=lambda loop: (-weight(loop), loop.line))


def weight(loop: Loop) -> float:
    """Its share. A hex dump has only its region's, which goes to the loops in which its few samples lie."""
    if loop.share is not None:
        return loop.share
    body, region = loop.body, loop.body.listing.share or 0.0
    if body.sliver:
        return region * sum(op.sliver for op in loop.cycle.ops) / body.sliver
    others = (cycle for cycle in body.loops if not cycle.children and cycle is not loop.cycle)
    return 0.0 if any(others) else region


def vector_width(bodies: list[Body], loops: list[Loop], listings: tuple[Listing, ...]) -> int | None:
    java = [body for body in bodies if body.is_java]
    hidden = max((listing.share or 0 for listing in listings if listing.too_big), default=0)
    if hidden > sum(body.share if body.measured else body.listing.share or 0 for body in bodies):
        return None
    if loops:
        # A hex dump's few samples can show that a packed loop ran, but not that it did not.
        hottest = loops[0]
        agree = len({loop.vector_bits for loop in loops if loop.body is hottest.body}) == 1
        is_sure = hottest.share is not None or agree or (weight(hottest) and hottest.vector_bits)
        return hottest.vector_bits if is_sure else None
    ops = [op for body in java for op in body.ops if op.share or not body.measured]
    return 0 if ops and all(op.effect.vector_bits == 0 for op in ops) else None


def packed_ops(ops: list[Op]) -> list[Op]:
    """Saving a vector register, or clearing a new object with one, is no vectorised work."""
    return [op for op in ops if op.effect.vector_bits != 0 and op.category not in ("spills", "allocation")]


def _describe(body: Body, cycle: Cycle) -> Loop:
    ops = cycle.ops
    share = sum(op.share for op in ops)
    # A packed instruction's samples can all land on the one after it.
    packed = [
        op for op in packed_ops(ops) if not share or op.share or any(each.share for each in body.after(op, 1))
    ]
    widths = {op.effect.vector_bits for op in packed}
    bits = None if None in widths else max(filter(None, widths), default=0)
    lane_bits = Counter(
        op.effect.lane_bits for op in packed if op.effect.lane_bits and op.effect.vector_bits == bits
    )
    overhead: dict[Category, float] = defaultdict(float)
    for op in ops:
        category = (op.skid or op).category
        if category not in (*WORK, "other"):
            overhead[category] += op.share
    holders = _holders(ops)
    return Loop(
        share=share if body.measured and body.share else None,
        length=len(ops),
        vector_bits=bits,
        lanes=bits // lane_bits.most_common(1)[0][0] if bits and lane_bits else None,
        unroll=_unroll(ops),
        flops=sum(op.effect.flops for op in ops),
        overhead=dict(sorted(overhead.items(), key=lambda item: -item[1])),
        method=holders[-1] if holders else body.owner.name,
        source_line=_hottest_line(ops, holders),
        address=ops[0].instruction.address,
        line=ops[0].line,
        body=body,
        cycle=cycle,
        holders=holders,
    )


def _holders(ops: list[Op]) -> tuple[str, ...]:
    """The inline stack of the method whose loop this is. C2 leaves stray tags, so loop control decides."""
    tagged = [op for op in ops if op.instruction.comment.frames and op.frames] or [
        op for op in ops if op.frames
    ]
    stacks = Counter(op.stack[: len(op.frames)] for op in tagged)
    control = {
        op.stack[: len(op.frames)]
        for op in tagged
        if op.effect.jumps or (op.tag or "").startswith(_LOOP_CONTROL)
    }
    for candidate in sorted(control or stacks, key=lambda stack: (len(stack), stack))[:_CANDIDATES]:
        if sum(
            count for stack, count in stacks.items() if stack[: len(candidate)] == candidate
        ) >= _MOST * len(tagged):
            return candidate
    return tuple(
        names[0] for names in takewhile(lambda names: len(set(names)) == 1, zip(*stacks, strict=False))
    )


def _hottest_line(ops: list[Op], holders: tuple[str, ...]) -> int | None:
    lines: dict[int | None, float] = defaultdict(float)
    for op in ops:
        if holders and len(op.frames) >= len(holders) and op.frames[len(holders) - 1].method == holders[-1]:
            lines[op.frames[len(holders) - 1].line] += op.share + 1e-6
    return max(lines, key=lines.__getitem__, default=None)


def _unroll(ops: list[Op]) -> int | None:
    """How many times one array access is repeated at even distances, if the counter steps over them all."""
    compared = {register for op in ops if op.effect.kind == "compare" for register in op.effect.reads}
    steps = {abs(op.effect.step) for op in ops if op.effect.step and op.effect.writes in compared}
    accesses: dict[tuple[str, int], dict[int, int]] = defaultdict(dict)
    for op in ops:
        if (memory := op.effect.memory) and op.effect.area == "heap" and memory.index_register:
            accesses[memory.name, memory.scale][memory.value] = op.effect.vector_bits or op.effect.bits
    for (_, scale), widths in sorted(accesses.items(), key=lambda item: -len(item[1])):
        offsets = sorted(widths)
        distances = {after - before for before, after in pairwise(offsets)} or {widths[offsets[0]] // 8}
        if len(distances) == 1 and any(step * scale == len(offsets) * min(distances) for step in steps):
            return len(offsets)
    return 1 if steps == {1} else None
