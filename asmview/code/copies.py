"""Finds the copies that unrolling makes of each instruction, however the compiler has ordered them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from asmview.code.body import Body, Op
from asmview.code.description import describe_loop
from asmview.code.loops import unroll_of

_REPEATED = 0.7  # of the instructions. The rest count the trips, or are shared by the copies.
_MOST_COPIES = 128  # of one instruction. It bounds the counts that are tried.
# From here on, a count is no chance, and one copy in this many may lack an instruction or have another.
_MANY_COPIES = 4

Copies = dict[Op, list[Op]]


def copies_in(body: Body, running: frozenset[Op]) -> Copies:
    """From the first copy of each repeated instruction of a loop to all its copies."""
    found: Copies = {}
    for cycle in body.cycles.values():
        ops = [body.ops[position] for position in cycle.own]
        control = _control(ops)
        alike = list(_alike([op for op in ops if op not in control]))
        if any(len(group) > 1 for group in alike):
            step = None if cycle.children else describe_loop(body, cycle, running).elements
            count = _count(ops, alike, step or unroll_of(ops))
            found |= _copies(ops, alike, count) if count > 1 else {}
    return found


def _control(ops: list[Op]) -> set[Op]:
    """The jump that closes a loop, its test, and the step of what it tests."""
    inside = {op.position for op in ops}
    exits = [op for op in ops if op.effect.kind == "branch" and not op.guard]
    backward = [op for op in exits if op.leads_to in inside and (op.leads_to or 0) <= op.position]
    if not (jump := next(iter(backward[-1:] or exits[:1]), None)):
        return set()
    test = next((op for op in reversed(ops) if op.position < jump.position and op.effect.sets_flags), jump)
    steps = [op for op in ops if op.effect.step and op.effect.writes in test.effect.reads]
    return {jump, test, *steps[-1:]}


def _copies(ops: list[Op], alike: list[list[Op]], count: int) -> Copies:
    first: dict[Op, Op] = {}
    for group in (group for group in alike if len(group) % count == 0 and not _is_filler(group[0])):
        first |= {op: group[place % (len(group) // count)] for place, op in enumerate(group)}
    # The others vary in number from copy to copy. Each joins the one that follows the same instruction.
    phases, phase = {}, next((first[op].position for op in reversed(ops) if op in first), 0)
    for op in ops:
        phases[op] = phase = first[op].position if op in first else phase
    for group in (group for group in alike if group[0] not in first and 2 * len(group) > count):
        loads = Counter(dict.fromkeys(group[: max(1, round(len(group) / count))], 0))
        for op in group:
            first[op] = (
                op if op in loads else min(loads, key=lambda x: (abs(phases[x] - phases[op]), loads[x]))
            )
            loads[first[op]] += 1
    copies: Copies = defaultdict(list)
    for op in (op for op in ops if op in first):
        copies[first[op]].append(op)
    return {op: own for op, own in copies.items() if len(own) > 1}


def _count(ops: list[Op], alike: list[list[Op]], step: int | None) -> int:
    """The most copies that nearly all instructions have, if the counter's step or a bytecode agrees."""
    repeats = Counter(op.frames for op in ops if op.instruction.comment.frames and op.frames).values()
    sizes = [len(group) for group in alike if not _is_filler(group[0])]

    def is_plausible(count: int) -> bool:
        slack = count // _MANY_COPIES
        fitting = (x for x in sizes if x >= count - slack and min(x % count, -x % count) <= slack)
        confirmed = step % count == 0 if step else count >= _MANY_COPIES and count in repeats
        return confirmed and sum(fitting) >= _REPEATED * sum(sizes) > 0

    return max(filter(is_plausible, range(2, min(len(ops), _MOST_COPIES) + 1)), default=1)


def _alike(ops: Sequence[Op]) -> Iterator[list[Op]]:
    """A constant or an array tells two instructions apart, unless it is another one in each copy."""
    exact: dict[Hashable, list[Op]] = defaultdict(list)
    for op in ops:
        memory = op.effect.memory
        array = memory.name if memory and memory.index_register else ""
        exact[_shape(op), op.effect.constant if op.destination is None else None, array].append(op)
    singles: dict[Hashable, list[Op]] = defaultdict(list)
    for group in exact.values():
        if len(group) == 1:
            singles[_shape(group[0])] += group
        else:
            yield group
    yield from singles.values()


def _shape(op: Op) -> Hashable:
    effect, kinds = op.effect, tuple(arg.kind for arg in op.instruction.args)
    return "nop" if effect.kind == "nop" else (effect.op, kinds, effect.bits, effect.area, op.callee)


def _is_filler(op: Op) -> bool:
    """Padding, and the moves that the register allocator adds wherever it has to."""
    return (
        op.effect.kind == "nop"
        or (op.effect.kind == "move" and not op.effect.memory)
        or op.category == "spills"
    )
