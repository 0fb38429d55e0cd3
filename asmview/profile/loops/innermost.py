"""The innermost loops, and the vector width that they give a profile."""

from collections.abc import Sequence

from asmview.model.code import MISSING, Listing
from asmview.profile.heat import HotBody, dump_cells, heat, share_of
from asmview.profile.loops.compiled import CompiledLoop


def loops_of(bodies: Sequence[HotBody]) -> list[CompiledLoop]:
    """The innermost loops, hottest first. Beside sampled code, a loop without samples is only margin."""
    sampled = any(body.share for body in bodies)
    loops = [
        CompiledLoop(body, cycle)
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
