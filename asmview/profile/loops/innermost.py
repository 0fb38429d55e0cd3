"""Describes the innermost loops: vector width, unrolling, arithmetic and overhead."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from asmview.code.body import WORK, Category, Cycle, Op
from asmview.code.loops import holders_of, packed_ops, unroll_of
from asmview.model.code import MISSING, Listing
from asmview.profile.heat import HotBody, dump_cells, heat, share_of, slow_before
from asmview.profile.results import CompiledLoop


def loops_of(bodies: Sequence[HotBody]) -> list[CompiledLoop]:
    """The innermost loops, hottest first. Beside sampled code, a loop without samples is only margin."""
    sampled = any(body.share for body in bodies)
    loops = [
        _describe(body, cycle, ops)
        for body in bodies
        for cycle, ops in body.innermost()
        if not body.measured or not sampled or heat(ops)
    ]
    return sorted(loops, key=lambda loop: (-weight(loop), loop.line))


def weight(loop: CompiledLoop) -> float:
    """Its share. A hex dump has only its region's, which goes to the loops in which its few samples lie."""
    if loop.share is not None:
        return loop.share
    body, region = loop.body, loop.body.listing.share or 0.0
    if whole := dump_cells(body.ops):
        return region * dump_cells(loop.ops) / whole
    return 0.0 if any(cycle != loop.cycle for cycle, _ in body.innermost()) else region


def vector_width(
    bodies: Sequence[HotBody], loops: list[CompiledLoop], listings: Sequence[Listing]
) -> int | None:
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
    ops = [op for body in java for op in body.ops if share_of(op) or not body.measured]
    is_scalar = all(op.effect.vector_bits == 0 and op.instruction.mnemonic != MISSING for op in ops)
    return 0 if ops and is_scalar else None


def _describe(body: HotBody, cycle: Cycle, ops: list[Op]) -> CompiledLoop:
    share = heat(ops)
    # A packed instruction's samples can all land on the one after it.
    packed = [op for op in packed_ops(ops) if not share or heat([op, *body.after(op, 1)])]
    widths = {op.effect.vector_bits for op in packed}
    bits = None if None in widths else max(filter(None, widths), default=0)
    lane_bits = Counter(
        op.effect.lane_bits for op in packed if op.effect.lane_bits and op.effect.vector_bits == bits
    )
    overhead: dict[Category, float] = defaultdict(float)
    for op in ops:
        category = (slow_before(body, op) or op).category
        if category not in WORK and category != "other":
            overhead[category] += share_of(op)
    holders = holders_of(ops)
    return CompiledLoop(
        share=share if body.measured and body.share else None,
        length=len(ops),
        vector_bits=bits,
        lanes=bits // lane_bits.most_common(1)[0][0] if bits and lane_bits else None,
        unroll=unroll_of(ops),
        flops=sum(op.effect.flops for op in ops),
        overhead=dict(sorted(overhead.items(), key=lambda item: -item[1])),
        method=holders[-1] if holders else body.owner.name,
        source_line=hottest_line(ops, holders),
        address=ops[0].instruction.address,
        line=ops[0].line,
        body=body,
        cycle=cycle,
        ops=tuple(ops),
        holders=holders,
    )


def hottest_line(ops: list[Op], holders: tuple[str, ...]) -> int | None:
    lines: dict[int | None, float] = defaultdict(float)
    depth = len(holders)
    for op in ops if holders else ():
        if len(op.frames) >= depth and (frame := op.frames[depth - 1]).method == holders[-1]:
            lines[frame.line] += share_of(op) + 1e-6
    return max(lines, key=lines.__getitem__, default=None)
