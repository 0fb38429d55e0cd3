"""Aligns the hot code of two sides, instruction by instruction."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Literal, NamedTuple

from asmview.code.body import Cycle, Op
from asmview.code.names import is_harness
from asmview.model.code import Operand
from asmview.profile.heat import HotBody, heat, share_of
from asmview.profile.results import Profile

Change = Literal["same", "operands", "changed", "added", "removed"]
Key = Callable[[Op], Hashable]
Row = tuple[Op | None, Op | None]
# Aligning is quadratic, so long code is aligned one window at a time.
_WINDOW = 2000
# Above this a constant is an address or a class pointer, which changes with every run.
_POINTER = 1 << 32


class Aligned(NamedTuple):
    ops: Row
    change: Change
    registers_only: bool


class Passage(NamedTuple):
    """Aligned rows that are shown together."""

    title: str
    bodies: tuple[HotBody, HotBody]
    rows: list[Aligned]
    whole: bool  # A row without samples is not cold here: it is in the hottest loop, or samples are unknown.


def align(a: Profile, b: Profile) -> list[Passage]:
    passages = []
    for first, second in _matching_bodies(a.bodies, b.bodies):
        same_compiler = (
            first.owner.compiler == second.owner.compiler and first.architecture == second.architecture
        )
        keys = (_shape, _anything) if same_compiler else _anchors(first, second)
        names = " and ".join(dict.fromkeys([first.owner.name, second.owner.name]))
        spans = _loop_spans(a, first, b, second)
        if not spans:
            parts = {names: (slice(None), slice(None))}
        else:
            parts = {
                f"Hottest loop of {names}": spans,
                "Before that loop": (slice(spans[0].start), slice(spans[1].start)),
                "After that loop": (slice(spans[0].stop, None), slice(spans[1].stop, None)),
            }
        for title, part in parts.items():
            rows = [_aligned(*row) for row in _rows(first.ops[part[0]], second.ops[part[1]], keys)]
            passages.append(
                Passage(
                    title, (first, second), rows, whole=part is spans or not first.share or not second.share
                )
            )
    return [passage for passage in passages if passage.rows]


def _matching_bodies(in_a: list[HotBody], in_b: list[HotBody]) -> list[tuple[HotBody, HotBody]]:
    """By the methods that they share, since a compilation's root can move. Hottest first."""
    weights_a, weights_b = ([_weights(body) for body in bodies] for bodies in (in_a, in_b))
    holders: dict[str, list[int]] = defaultdict(list)
    for index, weights in enumerate(weights_b):
        for name in weights:
            holders[name].append(index)
    overlaps: dict[tuple[int, int], float] = defaultdict(float)
    for index, weights in enumerate(weights_a):
        for name, weight in weights.items():
            for other in holders[name][:50]:
                overlaps[index, other] += min(weight, weights_b[other][name])
    partners: dict[int, int] = {}
    for index, other in sorted(overlaps, key=lambda both: -overlaps[both]):
        if index not in partners and other not in partners.values():
            partners[index] = other
    pairs = [(in_a[index], in_b[other]) for index, other in partners.items()]
    if not any(
        first.is_java for first, _ in pairs
    ):  # Two different benchmarks: their hottest code corresponds.
        hottest = [
            max((body for body in bodies if body.is_java), key=_heat, default=None) for bodies in (in_a, in_b)
        ]
        pairs += [(hottest[0], hottest[1])] if hottest[0] and hottest[1] else []
    return sorted(pairs, key=lambda both: -_heat(both[0]) - _heat(both[1]))


def _heat(body: HotBody) -> float:
    return body.share or body.listing.share or 0


def _weights(body: HotBody) -> dict[str, float]:
    weights: dict[str, float] = defaultdict(float)
    for op in body.ops:
        method = next((name for name in reversed(op.stack) if name != op.routine), body.owner.name)
        weights[method] += share_of(op) / (10 if is_harness(method) else 1) + 0.01
    return weights


def _loop_spans(a: Profile, first: HotBody, b: Profile, second: HotBody) -> tuple[slice, slice] | None:
    cycles = _hottest_cycle(a, first), _hottest_cycle(b, second)
    if not cycles[0] or not cycles[1]:
        return None
    in_a, in_b = first.inside(cycles[0]), second.inside(cycles[1])
    return slice(in_a[0].position, in_a[-1].position + 1), slice(in_b[0].position, in_b[-1].position + 1)


def _hottest_cycle(profile: Profile, body: HotBody) -> Cycle | None:
    """The loop of the source: one inside an inlined routine, such as fprem's, has no counterpart."""
    cycle = next((loop.cycle for loop in profile.loops if loop.body is body), None)
    return body.around(cycle) if cycle and all(op.routine for op in body.inside(cycle)) else cycle


def _rows(a: Sequence[Op], b: Sequence[Op], keys: tuple[Key, ...]) -> Iterator[Row]:
    """Match by the first key, and what lies between two matches by the others."""
    if not keys or not a or not b:
        yield from ((op, None) for op in a)
        yield from ((None, op) for op in b)
        return
    next_a = next_b = 0
    for index_a, index_b in _matches(list(map(keys[0], a)), list(map(keys[0], b))):
        yield from _rows(a[next_a:index_a], b[next_b:index_b], keys[1:])
        yield a[index_a], b[index_b]
        next_a, next_b = index_a + 1, index_b + 1
    yield from _rows(a[next_a:], b[next_b:], keys[1:])


def _matches(a: list[Hashable], b: list[Hashable]) -> Iterator[tuple[int, int]]:
    """The longest common subsequence of the keys that are not None."""
    from rapidfuzz.distance import Indel  # It is slow to import.

    numbers: dict[Hashable, int] = {}
    places = [[index for index, key in enumerate(keys) if key is not None] for keys in (a, b)]
    left, right = (
        [numbers.setdefault(keys[index], len(numbers)) for index in kept]
        for keys, kept in zip((a, b), places, strict=True)
    )
    start_a = start_b = 0
    while start_a < len(left) and start_b < len(right):
        blocks = Indel.editops(
            left[start_a : start_a + _WINDOW], right[start_b : start_b + _WINDOW]
        ).as_matching_blocks()
        found = [
            (start_a + block.a + step, start_b + block.b + step)
            for block in blocks
            for step in range(block.size)
        ]
        is_last = start_a + _WINDOW >= len(left) and start_b + _WINDOW >= len(right)
        # The end of a window is matched blind to what follows, so the next window does it again.
        sure = found if is_last else found[: len(found) // 2 + 1]
        yield from ((places[0][index_a], places[1][index_b]) for index_a, index_b in sure)
        if is_last:
            return
        start_a, start_b = (
            (sure[-1][0] + 1, sure[-1][1] + 1) if sure else (start_a + _WINDOW, start_b + _WINDOW)
        )


def _anchors(*bodies: HotBody) -> tuple[Key, ...]:
    """Keys for code of different compilers. Slow paths repeat the same tags, so they anchor nothing."""
    warm = {
        op
        for body in bodies
        for op in body.ops
        if not body.share or heat([*body.before(op, 2), op, *body.after(op, 2)])
    }

    def if_warm(key: Key) -> Key:
        return lambda op: key(op) if op in warm else None

    return (*map(if_warm, (_runtime_routine, _bytecode, _op_of_line, _source_line, _shape)), _shape)


def _runtime_routine(op: Op) -> Hashable:
    return op.routine if op.idiom and op.routine != "allocation" else op.callee


def _bytecode(op: Op) -> Hashable:
    return op.frames[-2:] if op.instruction.comment.frames and op.frames and not op.routine else None


def _op_of_line(op: Op) -> Hashable:
    return _source_line(op), op.effect.op


def _source_line(op: Op) -> Hashable:
    return (op.frames[-1].method, op.frames[-1].line) if op.frames else None


def _anything(_op: Op) -> Hashable:
    return True


def _shape(op: Op) -> Hashable:
    return op.effect.op, op.effect.area, op.effect.stores


def _aligned(a: Op | None, b: Op | None) -> Aligned:
    change: Change = "removed" if not b else "added" if not a else "changed"
    registers_only = False
    if a and b and a.effect.op == b.effect.op and a.callee == b.callee:
        first, second = _operands(a), _operands(b)
        change = "same" if first == second else "operands"
        registers_only = list(map(_without_registers, first)) == list(map(_without_registers, second))
    return Aligned((a, b), change, registers_only)


def _operands(op: Op) -> list[Operand]:
    """Less what changes with the run or the syntax: addresses, pointers, widths and signs."""
    if op.effect.kind == "nop":
        return []
    args = op.instruction.args[: -1 if op.destination is not None else None]
    is_pointer = op.instruction.comment.relocation(
        "metadata", "oop", "internal_word", "external_word", "runtime_call"
    )
    plain = []
    for arg in args:
        moves = (
            op.effect.area == "constants" if arg.kind == "memory" else is_pointer or _is_address(arg.value)
        )
        plain.append(arg._replace(value=0 if moves else arg.value % _POINTER, bits=0))
    return plain


def _is_address(value: int) -> bool:
    return _POINTER <= value < 1 << 48


def _without_registers(operand: Operand) -> Operand:
    """A stack slot is a register that did not fit. A vector register's width is more than its name."""
    if operand.kind not in ("register", "memory"):
        return operand
    on_stack = operand.kind == "memory" and operand.name in ("rsp", "sp")
    bank = operand.name[:3] if operand.name[1:3] == "mm" else operand.name.partition(".")[2]
    return operand._replace(name=bank, index_register="", value=0 if on_stack else operand.value)
