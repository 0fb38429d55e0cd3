"""Aligns the hot code of two sides, instruction by instruction."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from asmview.code.body import Op
from asmview.code.names import is_harness
from asmview.compare.sides import Both
from asmview.isa.mnemonics import is_stack_slot, vector_shape
from asmview.model.code import Operand
from asmview.profile.heat import HotBody, heat, share_of
from asmview.profile.loops.focus import cited_loop, rank_of, source_loop, span_of
from asmview.profile.results import Profile

Change = Literal["same", "operands", "changed", "added", "removed"]
OpKey = Callable[[Op], Hashable]
# Aligning is quadratic, so long code is aligned one window at a time.
_WINDOW = 2000
# Above this a constant is an address or a class pointer, which changes with every run.
_POINTER = 1 << 32
_MOST_HOLDERS = 50  # bodies that are tried for each method, which bounds the work on a long report
_HARNESS_DISCOUNT = (
    10  # times. JMH's own code is in most bodies, and so says little about which belong together.
)
_UNSAMPLED = 0.01  # percent of the samples for each instruction, so that code without samples pairs too


class Aligned(Struct, frozen=True):
    ops: Both[Op | None]
    change: Change
    registers_only: bool


class Passage(Struct, frozen=True):
    """Code of both sides that is shown together."""

    part: Literal["all", "loop", "before", "after"]  # of the bodies
    bodies: Both[HotBody]
    ops: Both[Sequence[Op]]

    def rows(self, without: Container[Op] = ()) -> list[Aligned]:
        first, second = self.bodies
        alike = first.owner.compiler == second.owner.compiler and first.architecture == second.architecture
        a, b = ([op for op in own if op not in without] for own in self.ops)
        return [
            _aligned(*row) for row in _rows(a, b, (_shape, _anything) if alike else _anchors(*self.bodies))
        ]


def align(a: Profile, b: Profile, cited: Sequence[Op] = ()) -> list[Passage]:
    """The code that is cited comes first, and then the hottest."""
    passages = []
    pairs = _matching_bodies(a.bodies, b.bodies)
    for bodies in sorted(pairs, key=lambda both: min(rank_of(body, cited) for body in both)):
        first, second = bodies
        if spans := _loop_spans(a, first, b, second, cited):
            in_a, in_b = spans
            passages += [
                Passage("loop", bodies, Both(first.ops[in_a], second.ops[in_b])),
                Passage("before", bodies, Both(first.ops[: in_a.start], second.ops[: in_b.start])),
                Passage("after", bodies, Both(first.ops[in_a.stop :], second.ops[in_b.stop :])),
            ]
        else:
            passages.append(Passage("all", bodies, Both(first.ops, second.ops)))
    return [passage for passage in passages if any(passage.ops)]


def _matching_bodies(in_a: Sequence[HotBody], in_b: Sequence[HotBody]) -> list[Both[HotBody]]:
    """By the methods that they share, since a compilation's root can move. Hottest first."""
    weights_a, weights_b = ([_weights(body) for body in bodies] for bodies in (in_a, in_b))
    holders: dict[str, list[int]] = defaultdict(list)
    for index, weights in enumerate(weights_b):
        for name in weights:
            holders[name].append(index)
    overlaps: dict[tuple[int, int], float] = defaultdict(float)
    for index, weights in enumerate(weights_a):
        for name, weight in weights.items():
            for other in holders[name][:_MOST_HOLDERS]:
                overlaps[index, other] += min(weight, weights_b[other][name])
    partners: dict[int, int] = {}
    for index, other in sorted(overlaps, key=lambda both: -overlaps[both]):
        if index not in partners and other not in partners.values():
            partners[index] = other
    pairs = [Both(in_a[index], in_b[other]) for index, other in partners.items()]
    if not any(each.a.is_java for each in pairs):  # Two different benchmarks: their hottest code corresponds.
        a, b = (max((x for x in bodies if x.is_java), key=_heat, default=None) for bodies in (in_a, in_b))
        if a and b:
            pairs.append(Both(a, b))
    return sorted(pairs, key=lambda both: -_heat(both.a) - _heat(both.b))


def _heat(body: HotBody) -> float:
    return body.share or body.listing.share or 0


def _weights(body: HotBody) -> dict[str, float]:
    weights: dict[str, float] = defaultdict(float)
    for op in body.ops:
        method = next((name for name in reversed(op.stack) if name != op.routine), body.owner.name)
        weights[method] += share_of(op) / (_HARNESS_DISCOUNT if is_harness(method) else 1) + _UNSAMPLED
    return weights


def _loop_spans(
    a: Profile, first: HotBody, b: Profile, second: HotBody, cited: Sequence[Op]
) -> tuple[slice, slice] | None:
    """Where only one side is cited, the other gets its loop over the same lines."""
    in_a, in_b = cited_loop(first, cited), cited_loop(second, cited)
    in_a, in_b = in_a or _closest_loop(a, first, in_b), in_b or _closest_loop(b, second, in_a)
    return (span_of(in_a), span_of(in_b)) if in_a and in_b else None


def _closest_loop(profile: Profile, body: HotBody, other: list[Op]) -> list[Op]:
    lines = set(map(_source_line, other)) - {None}
    loops = (loop for loop in profile.loops if loop.body is body)
    loop = min(loops, key=lambda each: lines.isdisjoint(map(_source_line, each.ops)), default=None)
    return source_loop(body, loop.cycle) if loop else []


def _rows(a: Sequence[Op], b: Sequence[Op], keys: tuple[OpKey, ...]) -> Iterator[tuple[Op | None, Op | None]]:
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


def _anchors(*bodies: HotBody) -> tuple[OpKey, ...]:
    """Keys for code of different compilers. Slow paths repeat the same tags, so they anchor nothing."""
    warm = {
        op
        for body in bodies
        for op in body.ops
        if not body.share or heat([*body.before(op, 2), op, *body.after(op, 2)])
    }

    def if_warm(key: OpKey) -> OpKey:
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
    return Aligned(Both(a, b), change, registers_only)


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
        plain.append(replace(arg, value=0 if moves else arg.value % _POINTER, bits=0, segment=""))
    return plain


def _is_address(value: int) -> bool:
    return _POINTER <= value < 1 << 48


def _without_registers(operand: Operand) -> Operand:
    """A stack slot is a register that did not fit. A vector register's width is more than its name."""
    if operand.kind not in ("register", "memory"):
        return operand
    return replace(
        operand,
        name=vector_shape(operand.name),
        index_register="",
        value=0 if is_stack_slot(operand) else operand.value,
    )
