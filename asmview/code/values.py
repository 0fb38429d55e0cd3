"""Where the value in a register comes from, as far as the order of the addresses tells."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from asmview.code.body import Body, Op

_BITS = re.compile(r"To(?:Raw)?(?:Int|Long)Bits")  # The program asks for the bits of a float.
_MOST_MOVES = 4  # between a value's origin and its use


def has_fixed_operand(body: Body, op: Op) -> bool:
    """Whether its last operand is a constant, a field, or a value from before the loop around it."""
    cycle = next((each for each in body.cycles.values() if op.position in each.own), None)
    ops = body.inside(cycle) if cycle else body.ops
    for _ in range(_MOST_MOVES):
        register = op.effect.last_register
        if not register:
            return _reads_fixed_place(op, ops)
        writer = _last_write(ops, op, register)
        if not writer or writer.effect.kind != "move":
            return not writer
        op = writer
    return False


def parked_integers(body: Body) -> Iterator[Op]:
    """The moves that put an integer into a vector register and fetch it back, with no use of it there."""
    registers = {op.effect.last_register for op in body.ops if op.effect.crosses == "from vector"}
    if not registers:
        return
    uses: dict[str, list[Op]] = defaultdict(list)
    for op in body.ops:
        for register in registers.intersection([op.effect.writes, *op.effect.reads]):
            uses[register].append(op)
    for ops in uses.values():
        if all(op.effect.crosses for op in ops) and not any(_BITS.search(op.tag or "") for op in ops):
            yield from ops
            continue
        park = None
        for op in ops:
            if park and op.effect.crosses == "from vector":
                yield from (park, op)
            else:
                park = op if op.effect.crosses == "to vector" else None


def _reads_fixed_place(op: Op, ops: Sequence[Op]) -> bool:
    effect = op.effect
    if not effect.memory:
        return True
    is_stored = any(each.effect.stores and each.effect.memory == effect.memory for each in ops)
    return not effect.index_register and not is_stored


def _last_write(ops: Sequence[Op], user: Op, register: str) -> Op | None:
    """The nearest before `user`, or else the last after it, which a loop brings round."""
    writers = [op for op in ops if register in (op.effect.writes, op.effect.also_writes)]
    return next(reversed([op for op in writers if op.position < user.position] or writers), None)
