"""The shape of a loop: whose it is, and how often it is unrolled."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise, takewhile

from asmview.code.body import Op

_LOOP_CONTROL = ("if", "goto", "iinc")
_HELD = 0.85  # of a loop's tagged instructions lie in its method. The rest are stray tags.
_CANDIDATES = 5  # inline stacks, the shallowest first. Each costs a pass over all the others.


def packed_ops(ops: Sequence[Op]) -> list[Op]:
    """Saving a vector register, or clearing a new object with one, is no vectorised work."""
    return [op for op in ops if op.effect.vector_bits != 0 and op.category not in ("spills", "allocation")]


def holders_of(ops: Sequence[Op]) -> tuple[str, ...]:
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
        ) >= _HELD * len(tagged):
            return candidate
    return tuple(
        names[0] for names in takewhile(lambda names: len(set(names)) == 1, zip(*stacks, strict=False))
    )


def unroll_of(ops: Sequence[Op]) -> int | None:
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
