"""The samples of single instructions, and how far they can be trusted."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from math import fsum
from pathlib import PurePath

from asmview.code.body import WORK, Body, Op
from asmview.code.categories import category_alone
from asmview.code.names import Symbol
from asmview.isa.syntax import Syntax, spelled
from asmview.model.code import Listing
from asmview.units import percent

_NEARBY = 6  # instructions. A call that runs leaves samples this close to it.
SKID = 3  # instructions by which a sample can land late
_PLAIN_SKID = 5.0  # percent of all samples. A quick instruction does not earn so many itself.
_SKID_RATIO = 3  # It has this many times the samples of the slow one that it waits for.


class HotBody(Body, frozen=True, kw_only=True, dict=True):
    """A body as a report has it, from all the regions that hold some of it."""

    title: Symbol  # whom JMH's tables credit with its samples
    listing: Listing  # the first that holds some of it
    line: int  # of its header
    entry: int = 0  # the position where a direct call enters, past the check of the receiver's class

    @property
    def measured(self) -> bool:
        """Whether the samples of single instructions are known."""
        return self.listing.measured

    @cached_property
    def sampled(self) -> list[Op]:
        return [op for op in self.ops if op.instruction.share]

    @cached_property
    def share(self) -> float:
        return heat(self.sampled)


def share_of(op: Op) -> float:
    return op.instruction.share or 0.0


def line_of(op: Op) -> str:
    source = op.instruction.source
    return f"line {op.line}" + (f" of {PurePath(source).name}" if source else "")


def heat(ops: Iterable[Op]) -> float:
    return fsum([op.instruction.share or 0.0 for op in ops])  # exact, so a set gives it in any order


def dump_cells(ops: Iterable[Op]) -> float:
    """Their cells in a hex dump, where only an instruction that starts a line has one."""
    return sum(cell or 0.0 for op in ops for cell in op.instruction.cells[:1])


def without_common_failures(body: HotBody) -> HotBody:
    """A test whose failure has samples is an `if` of the program, and no check."""

    def fails(guard: int) -> bool:
        target = body.target(body.ops[guard])
        return target is not None and target.instruction.share is not None

    ops = list(body.ops)
    for op in [op for op in ops if op.guard is not None and fails(op.guard)]:
        ops[op.position] = op.sorted_as(category_alone(body, op), op.guard)
    return body.with_ops(ops)


def is_hot(body: Body, call: Op) -> bool:
    """Whether there are samples near a call, with no branch between that could avoid it."""
    near = [call]
    for op in body.before(call, _NEARBY):
        if op.effect.jumps or near[-1].reached_from is not None:
            break
        near.append(op)
    for op in body.after(call, _NEARBY):
        if op.reached_from is not None:
            break
        near.append(op)
        if op.effect.jumps:
            break
    return any(op.instruction.share is not None for op in near)


def slow_before(body: Body, op: Op) -> Op | None:
    """A sample lands on the instruction after the one that held the CPU up."""
    if (op.instruction.share or 0) < _PLAIN_SKID or op.effect.slow:
        return None
    for before in body.before(op, 1):
        loads = before.effect.loads and before.effect.area == "heap"
        waits = before.effect.slow or (loads and not op.effect.memory and op.reached_from is None)
        if waits and share_of(before) <= share_of(op) / _SKID_RATIO:
            return before
    return None


def skid_note(bodies: Sequence[HotBody], syntax: Syntax | None = None) -> str | None:
    skids = [(op, slow) for body in bodies for op in body.sampled if (slow := slow_before(body, op))]
    if not skids:
        return None
    op, slow = max(skids, key=lambda each: share_of(each[0]))
    late, early = (spelled(each.instruction, syntax) for each in (op, slow))
    return (
        f"The {percent(share_of(op))} on {late.mnemonic} at {line_of(op)} most likely "
        f"belongs to the instruction before it, since samples land late: {early.text}"
    )


def is_doubtful(body: Body, op: Op) -> bool:
    """Whether the samples on overhead may as well be those of a memory access or a call before it."""
    if op.category in WORK:
        return False
    return any(
        (each.effect.area == "heap" or each.effect.slow or each.category == "calls")
        and each.category != op.category
        for each in body.before(op, SKID)
    )
