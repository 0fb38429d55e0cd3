"""Listings: heat, jump arrows and the inlined method beside the code, with cold stretches folded."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby

from asmview.code.body import WORK, Op
from asmview.compare.align import Aligned, Passage
from asmview.profile.heat import HotBody, heat, line_of, share_of, slow_before
from asmview.profile.passes import compiler_name
from asmview.render.document import Code, CodeLine, CodePair, Key, SideBySide
from asmview.render.views.common import SourceLine
from asmview.units import counted, percent

_CONTEXT = 2
_SHORTEST_FOLD = 5
_WARM = 0.1  # percent of the samples
_LANES = 5
_ADDRESS_DIGITS = 4
_MNEMONIC = 7


def listing(
    body: HotBody,
    side: str = "",
    source_line: SourceLine | None = None,
    wanted: Callable[[Op], bool] | None = None,
    keep: Collection[Op] = (),
) -> Code:
    """`wanted` picks the instructions to show. By default, the sampled ones, their loops and `keep`."""
    ops = body.ops
    in_hot_loops = {op for _, inside in body.innermost() if heat(inside) for op in inside}
    is_wanted = wanted or (
        lambda op: not body.share or op.instruction.share is not None or op in in_hot_loops or op in keep
    )
    shown = _unfolded(list(map(is_wanted, ops)))
    arrows = _arrows(ops, shown)
    describe = _Describer(
        side,
        max(
            _ADDRESS_DIGITS,
            len(f"{(ops[-1].instruction.address or 0) - (ops[0].instruction.address or 0):x}"),
        ),
    )
    lines = []
    for is_shown, stretch in groupby(ops, key=lambda op: shown[op.position]):
        if not is_shown:
            folded = list(stretch)
            through = "".join("│" if char in "│╭↗" else " " for char in arrows[folded[-1].position])
            lines.append(
                _gap(
                    f"{counted(len(folded), 'other instruction' if wanted else 'cold instruction')}", through
                )
            )
            continue
        for op in stretch:
            if op.position and not op.follows:
                lines.append(_gap("not in the report"))
            line = describe(body, op)._replace(arrows=arrows[op.position])
            if source_line and line.place and (text := source_line(op.frames[-1].method, op.frames[-1].line)):
                lines.append(
                    CodeLine(
                        f"// {text}",
                        arrows="".join("│" if char in "│╰↘" else " " for char in line.arrows),
                        is_gap=True,
                    )
                )
            lines.append(line)
    return Code(_title(body), lines)


def side_by_side(passage: Passage, keep: Collection[Op] = ()) -> SideBySide:
    rows = passage.rows
    shown = _unfolded(
        [passage.whole or any(op and (share_of(op) >= _WARM or op in keep) for op in row.ops) for row in rows]
    )
    describers = _Describer("a", _ADDRESS_DIGITS), _Describer("b", _ADDRESS_DIGITS)
    pairs = []
    for is_shown, stretch in groupby(zip(rows, shown, strict=True), key=lambda each: each[1]):
        group = [row for row, _ in stretch]
        if is_shown:
            pairs += [_pair(row, passage, describers) for row in group]
        else:
            counts = [sum(1 for row in group if row.ops[side]) for side in (0, 1)]
            gaps = [_gap(counted(count, "cold instruction")) if count else None for count in counts]
            pairs.append(CodePair(gaps[0], gaps[1], " "))
    return SideBySide(passage.title, pairs)


def op_key(side: str, op: Op) -> Key:
    return ("at", side, op.line, op.instruction.address)


class _Describer:
    """Makes lines of consecutive ops, naming the method and line only where they change."""

    def __init__(self, side: str, digits: int) -> None:
        self._side, self._digits = side, digits
        self._place: Key | None = None

    def __call__(self, body: HotBody, op: Op) -> CodeLine:
        instruction, frame = op.instruction, op.frames[-1] if op.frames else None
        place = ("line", frame.method, frame.line) if frame else None
        changed, self._place = place != self._place, place
        operands = instruction.operands.expandtabs(1)
        if op.destination is not None and op.effect.jumps and instruction.address is not None:
            operands = (
                " ".join([*operands.split()[:-1], self._short(op.destination)])
                if "," in operands
                else self._short(op.destination)
            )
        return CodeLine(
            text=f"{instruction.mnemonic:{_MNEMONIC}} {operands}".rstrip(),
            share=instruction.share,
            others=instruction.cells[1:]
            if instruction.share is not None or instruction.cells[:1] == (None,)
            else (),
            address="" if instruction.address is None else self._short(instruction.address),
            place=(f"{frame.method}:{frame.line}" if frame.line else frame.method)
            if frame and changed
            else "",
            remark=_remark(body, op),
            keys=(
                op_key(self._side, op),
                *(("method", name) for name in dict.fromkeys([*op.stack, op.callee]) if name),
                *([place] if place else []),
            ),
            selects=place,
        )

    def _short(self, address: int) -> str:
        return f"{address:0{self._digits}x}"[-self._digits :]


def _remark(body: HotBody, op: Op) -> str:
    if slow := slow_before(body, op):
        return f"↑ skid: {slow.instruction.mnemonic} above"
    if op.callee:
        return f"→ {op.callee}"
    if op.effect.kind == "call" and op.scope == op.position and op.tag:
        return f"→ {op.tag}"
    if op.idiom:
        return f"{op.routine}, inlined"
    return "" if op.category in (*WORK, "other", "calls", "harness") else op.category.removesuffix("s")


def _pair(row: Aligned, passage: Passage, describers: tuple[_Describer, _Describer]) -> CodePair:
    a, b = (
        describe(body, op) if op else None
        for describe, body, op in zip(describers, passage.bodies, row.ops, strict=True)
    )
    if row.change == "same":
        return CodePair(a, b, " ")
    return CodePair(a, b, "<" if not b else ">" if not a else "~" if row.registers_only else "|")


def _title(body: HotBody) -> str:
    facts = [
        compiler_name(body.owner.compiler) if body.owner.compiler else None,
        percent(body.share or body.listing.share or 0) if body.share or body.listing.share else None,
        "decoded from a hex dump" if body.listing.decoded else None,
        f"from {line_of(body.ops[0])}",
    ]
    return f"{body.owner.name} ({', '.join(filter(None, facts))})"


def _gap(text: str, arrows: str = "") -> CodeLine:
    return CodeLine(f"⋮ {text}", arrows=arrows, is_gap=True)


def _unfolded(wanted: list[bool]) -> list[bool]:
    near = [any(wanted[max(0, index - _CONTEXT) : index + _CONTEXT + 1]) for index in range(len(wanted))]
    runs = ((is_near, len(list(run))) for is_near, run in groupby(near))
    return [is_near or length < _SHORTEST_FOLD for is_near, length in runs for _ in range(length)]


def _arrows(ops: Sequence[Op], shown: list[bool]) -> list[str]:
    """JMH's arrows in a few lanes. Loops get one first, and then the shortest jumps."""
    lanes: list[list[str]] = []
    taken: list[bytearray] = []
    for source, target in sorted(
        _jumps(ops, shown), key=lambda jump: (jump[1] > jump[0], abs(jump[1] - jump[0]))
    ):
        top, bottom = sorted((source, target))
        lane = next(
            (lane for lane, used in enumerate(taken) if used.find(1, top, bottom + 1) < 0), len(lanes)
        )
        if lane == _LANES:
            continue
        if lane == len(lanes):
            lanes.append([" "] * len(ops))
            taken.append(bytearray(len(ops)))
        taken[lane][top : bottom + 1] = b"\1" * (bottom + 1 - top)
        lanes[lane][top : bottom + 1] = "│" * (bottom + 1 - top)
        lanes[lane][top], lanes[lane][bottom] = "╭↘" if target > source else "↗╰"
    return list(map("".join, zip(*reversed(lanes), strict=True))) or [""] * len(ops)


def _jumps(ops: Sequence[Op], shown: list[bool]) -> Iterator[tuple[int, int]]:
    return (
        (op.position, to)
        for op in ops
        if (to := op.leads_to) is not None and shown[op.position] and shown[to]
    )
