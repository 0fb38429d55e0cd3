"""The printed code as the analysis sees it: each address once, with its owner and what is known of it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from asmview.analysis.names import Symbol
from asmview.isa.effect import Architecture, Effect
from asmview.model.code import Frame, Instruction, Listing

Category = Literal[
    "integer", "floating point", "vector", "memory",
    "bounds checks", "null checks", "type checks", "GC barriers", "allocation", "safepoint polls",
    "spills", "locks", "calls", "harness", "other",
]  # fmt: skip
WORK: tuple[Category, ...] = ("integer", "floating point", "vector", "memory")


@dataclass(slots=True, eq=False, repr=False)
class Op:
    """One instruction. The passes of the analysis fill in the fields after `effect`."""

    instruction: Instruction
    effect: Effect
    share: float = 0.0
    index: int = 0  # in its body
    follows: bool = False  # It comes straight after the op before it, with no gap.
    target: "Op | None" = None
    source: "Op | None" = None  # a jump to it
    scope: Instruction | None = None  # whose comment covers it
    frames: tuple[Frame, ...] = ()  # root first, with canonical names
    stack: tuple[str, ...] = ()  # the same methods, and then any runtime routine that is inlined here
    routine: str | None = None  # that runtime routine
    proof: str | None = None  # in words, if this very instruction shows it inlined
    callee: str | None = None  # the routine that it calls
    category: Category = "other"
    skid: "Op | None" = None  # the slow instruction that its samples belong to
    doubtful: bool = False  # Its samples may as well be those of a memory access or a call before it.

    @property
    def line(self) -> int:
        return self.instruction.line

    @property
    def sliver(self) -> float:
        """Its cell in a hex dump, where only an instruction that starts a line has one."""
        cells = self.instruction.cells
        return (cells[0] if cells else None) or 0.0

    @property
    def tag(self) -> str | None:
        """The bytecode that covers it, or the method that an *invoke names."""
        bytecode = self.scope and self.scope.comment.bytecode
        if not bytecode:
            return None
        return bytecode.detail if bytecode.opcode.startswith("invoke") else bytecode.opcode

    @property
    def destination(self) -> int | None:
        """The address that it jumps to or calls."""
        args = self.instruction.args
        leaves = self.effect.jumps or self.effect.kind == "call"
        return args[-1].value % (1 << 64) if leaves and args and args[-1].kind == "immediate" else None


@dataclass(eq=False, repr=False)
class Body:
    """The printed code of one compilation or stub, from all the regions that hold some of it."""

    owner: Symbol
    title: Symbol  # whom JMH's tables credit with its samples
    architecture: Architecture
    listing: Listing  # the first that holds some of it
    ops: list[Op]
    stub: str | None = None  # the header that names it
    line: int = 0  # of that header
    loops: list["Cycle"] = field(default_factory=list)

    @property
    def measured(self) -> bool:
        """Whether the samples of single instructions are known."""
        return not self.listing.decoded

    @property
    def is_java(self) -> bool:
        return self.owner.kind == "java"

    @cached_property
    def share(self) -> float:
        return sum(op.share for op in self.ops)

    @cached_property
    def sliver(self) -> float:
        return sum(op.sliver for op in self.ops)

    def before(self, op: Op, most: int) -> list[Op]:
        """The ops that fall through into `op`, nearest first."""
        found: list[Op] = []
        while len(found) < most and op.follows and self.ops[op.index - 1].effect.falls_through:
            op = self.ops[op.index - 1]
            found.append(op)
        return found

    def after(self, op: Op, most: int) -> list[Op]:
        """The ops that `op` falls through into."""
        found: list[Op] = []
        for following in self.ops[op.index + 1 : op.index + 1 + most]:
            if not following.follows or not op.effect.falls_through:
                break
            found.append(op := following)
        return found


@dataclass(eq=False, repr=False)
class Cycle:
    """A loop of the control flow graph."""

    header: Op
    ops: list[Op]  # in address order, without those of inner loops
    parent: "Cycle | None" = None
    children: list["Cycle"] = field(default_factory=list)

    def all_ops(self) -> list[Op]:
        ops, waiting = [], [self]
        while waiting:
            cycle = waiting.pop()
            ops += cycle.ops
            waiting += cycle.children
        return sorted(ops, key=lambda op: op.index)
