"""Plain words for what an instruction is part of."""

from asmview.code.body import Body, Category, Op
from asmview.code.sequences import finds_card
from asmview.isa.mnemonics import is_padding

_WORDS: dict[Category, str] = {
    "bounds checks": "bounds check",
    "null checks": "null check",
    "type checks": "type check",
    "allocation": "allocation",
    "safepoint polls": "safepoint poll",
}


def collector_in(body: Body, chosen: str | None) -> str:
    """Of the collectors that a JVM picks by itself, only G1 has both a flag in the thread and cards."""
    barriers = [op for op in body.ops if op.category == "GC barriers"]
    is_g1 = any(map(finds_card, barriers)) and any(op.effect.area == "thread" for op in barriers)
    return chosen or ("G1" if is_g1 else "GC")


def label_of(body: Body, op: Op, collector: str) -> str:
    effect = op.effect
    if op.callee:
        return f"→ {op.callee}"
    if effect.kind == "call" and op.scope == op.position and op.tag:
        return f"→ {op.tag}"
    if effect.kind == "nop" and any(each.effect.kind == "call" for each in body.before(op, 1)):
        return "the call returns here"
    if op.idiom and op.category != "allocation":
        return f"{op.routine}, inlined"
    match op.category:
        case "GC barriers":
            return f"{collector} barrier"
        case "spills":
            return "spill" if effect.stores or effect.crosses == "to vector" else "reload"
        case "locks":
            return "memory fence" if effect.fence else "atomic update" if effect.atomic else "locking"
        case "calls":
            return "stack frame" if effect.keeps_frame or effect.saves_frame_pointer else ""
        case "harness":
            return "JMH's own code"
    return _WORDS.get(op.category, "padding" if is_padding(effect) else "")
