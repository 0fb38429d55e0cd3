"""Sorts instructions into useful work and overhead. What cannot be told stays "other"."""

from asmview.analysis.code import WORK, Body, Category, Op
from asmview.analysis.names import is_harness
from asmview.analysis.sequences import SEQUENCES

_BY_ROUTINE: dict[str | None, Category] = {
    "allocation": "allocation",
    "subtype-check": "type checks",
    "monitor": "locks",
    "gc-barrier": "GC barriers",
    "itable": "calls",
    "vtable": "calls",
}
_SKID = 3  # instructions
_PLAIN_SKID = 5.0  # percent of all samples


def categorise(body: Body) -> None:
    whole = _BY_ROUTINE.get(body.owner.name)
    for op in body.ops:
        op.category = whole or _BY_ROUTINE.get(op.routine) or _alone(op, body.is_java)
        op.skid = _slow_before(body, op) if op.share >= _PLAIN_SKID else None
    for op in body.ops if body.is_java else ():
        for category, sequence in SEQUENCES.get(op.effect.kind, ()):
            for member in sequence(body, op):
                if not member.routine and member.category not in (
                    "harness",
                    "safepoint polls",
                    "GC barriers",
                ):
                    member.category = category
    for op in body.ops:
        if op.share and not op.skid and op.category not in WORK:
            op.doubtful = any(
                _may_stall(each) and each.category != op.category for each in body.before(op, _SKID)
            )


def _may_stall(op: Op) -> bool:
    return op.effect.area == "heap" or op.effect.slow or op.category == "calls"


def _alone(op: Op, in_java: bool) -> Category:
    effect, tag = op.effect, op.instruction.comment.bytecode
    if op.instruction.comment.relocation("poll", "poll_return"):
        return "safepoint polls"
    if effect.atomic:
        return "locks"
    # Untagged code in JMH's stub may as well be the benchmark's.
    if is_harness(op.stack[-1]) and (op.scope or len(op.stack) > 1):
        return "harness"
    if not op.routine:
        if effect.kind in ("call", "return") or effect.keeps_frame:
            return "calls"
        if in_java and effect.area == "stack" and effect.kind == "move":
            return "spills"
        if tag and tag.opcode in ("monitorenter", "monitorexit"):
            return "locks"
    if effect.vector_bits != 0:
        return "vector"
    if effect.kind == "float":
        return "floating point"
    if effect.kind in ("move", "prefetch") and effect.memory:
        return "memory"
    return "integer" if effect.kind in ("integer", "compare", "branch") else "other"


def _slow_before(body: Body, op: Op) -> Op | None:
    """A sample lands on the instruction after the one that held the CPU up."""
    if op.effect.slow:
        return None
    for before in body.before(op, 1):
        waits_for_load = (
            before.effect.loads and before.effect.area == "heap" and not op.effect.memory and not op.source
        )
        if (before.effect.slow or waits_for_load) and before.share <= op.share / 3:
            return before
    return None
