"""How far two stretches of code are the same instructions, whatever their registers and their order."""

from collections import Counter
from collections.abc import Hashable, Sequence

from asmview.code.body import Op
from asmview.isa.timing import without_encoding


def signature(op: Op) -> tuple[Hashable, ...]:
    """Which way a jump is worded depends only on how the blocks are laid out."""
    effect = op.effect
    name = "branch" if effect.kind == "branch" else without_encoding(effect.op)
    return name, effect.area, effect.stores, effect.vector_bits, op.callee


def likeness(first: Sequence[Op], second: Sequence[Op]) -> float:
    """The part of the shorter one that the other has too, since either may be printed in part."""
    a, b = (Counter(signature(op)[0] for op in ops if op.effect.kind != "nop") for ops in (first, second))
    return (a & b).total() / max(1, min(a.total(), b.total()))
