"""Sorts instructions into useful work and overhead. What cannot be told stays "other"."""

from collections.abc import Iterable

from msgspec.structs import replace

from asmview.code.body import Body, Category, Op
from asmview.code.harness import is_plumbing, loop_control
from asmview.code.names import is_harness, is_jmh_stub
from asmview.code.sequences import is_poll, scattered_card_marks, sequences_for
from asmview.code.values import parked_integers

_BY_ROUTINE: dict[str | None, Category] = {
    "allocation": "allocation",
    "subtype-check": "type checks",
    "monitor": "locks",
    "gc-barrier": "GC barriers",
    "itable": "calls",
    "vtable": "calls",
}
_CERTAIN = ("harness", "safepoint polls", "GC barriers")
_GUARDED = ("bounds checks", "null checks")


def categorised(body: Body) -> list[Op]:
    ops = [replace(op, category=category_alone(body, op)) for op in body.ops]
    if not body.is_java:
        return ops
    whole: dict[Category, Iterable[Op]] = {
        "spills": parked_integers(body),
        "harness": loop_control(body),
        "GC barriers": scattered_card_marks(body),
    }
    for category, members in whole.items():
        for op in members:
            ops[op.position] = op.sorted_as(category)
    for op in body.ops:
        effect, is_relocated = op.effect, bool(op.instruction.comment.relocations)
        for category, sequence in sequences_for(
            effect.kind, effect.area, is_relocated, effect.shifts_right, effect.atomic
        ):
            if not (members := sequence(body, op)):
                continue
            guard = members[-1].position if category in _GUARDED else None
            for member in (ops[each.position] for each in members):
                if not member.routine and member.category not in _CERTAIN:
                    ops[member.position] = member.sorted_as(category, guard)
    return ops


def category_alone(body: Body, op: Op) -> Category:
    if whole := _BY_ROUTINE.get(body.owner.name) or _BY_ROUTINE.get(op.routine):
        return whole
    effect, comment = op.effect, op.instruction.comment
    if comment.relocations and is_poll(op):
        return "safepoint polls"
    if effect.atomic:
        return "allocation" if effect.fence and op.stack[-1].endswith("<init>") else "locks"
    # Any other code with the tag of JMH's stub may as well be the benchmark's.
    if is_harness(name := op.stack[-1]) and (
        is_plumbing(op) and op.scope is not None if is_jmh_stub(name) else op.frames
    ):
        return "harness"
    if not op.routine:
        if effect.kind in ("call", "return") or effect.keeps_frame:
            return "calls"
        if effect.area == "stack" and effect.kind == "move" and body.is_java:
            return "spills"
        if comment.bytecode and comment.bytecode.opcode in ("monitorenter", "monitorexit"):
            return "locks"
    if effect.vector_bits != 0:
        return "vector"
    if effect.kind == "float":
        return "floating point"
    if effect.kind in ("move", "prefetch") and effect.memory:
        return "memory"
    return "integer" if effect.kind in ("integer", "compare", "branch") else "other"
