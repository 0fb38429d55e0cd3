"""The printed code of one method or stub: each address once, with what is known of it."""

from collections.abc import Iterable, Iterator
from typing import Literal, Self

from msgspec import Struct, field
from msgspec.structs import replace

from asmview.code.names import Symbol
from asmview.isa.effect import ENDS, Effect
from asmview.model.code import Bytecode, Frame, Instruction

Category = Literal[
    "integer", "floating point", "vector", "memory",
    "bounds checks", "null checks", "type checks", "GC barriers", "allocation", "safepoint polls",
    "spills", "locks", "calls", "harness", "other",
]  # fmt: skip
WORK: tuple[Category, ...] = ("integer", "floating point", "vector", "memory")


class Op(Struct, frozen=True, order=True, gc=False):
    """One instruction. It refers to others by their positions in its body."""

    position: int
    instruction: Instruction
    effect: Effect
    follows: bool  # It comes straight after the op before it, with no gap.
    leads_to: int | None = None
    reached_from: int | None = None  # a jump to it
    switches: bool = False  # It jumps through a table of addresses.
    scope: int | None = None  # the op whose comment covers it
    bytecode: Bytecode | None = None  # from that comment
    frames: tuple[Frame, ...] = ()  # root first, with canonical names
    stack: tuple[str, ...] = ()  # the same methods, and then any runtime routine that is inlined here
    routine: str | None = None  # that runtime routine
    idiom: str | None = None  # its name, if this very instruction shows the routine inlined
    callee: str | None = None  # the routine that it calls
    category: Category = "other"
    guard: int | None = None  # It is of its category only if this branch is rarely taken.

    def __hash__(self) -> int:
        return self.position + self.instruction.line

    def sorted_as(self, category: Category, guard: int | None = None) -> "Op":
        return replace(self, category=category, guard=guard)

    @property
    def line(self) -> int:
        return self.instruction.line

    @property
    def tag(self) -> str | None:
        """The bytecode that covers it, or the method that an *invoke names."""
        if not self.bytecode:
            return None
        return self.bytecode.detail if self.bytecode.opcode.startswith("invoke") else self.bytecode.opcode

    @property
    def destination(self) -> int | None:
        """The address that it jumps to or calls."""
        args = self.instruction.args
        leaves = self.effect.jumps or self.effect.kind == "call"
        return args[-1].value % (1 << 64) if leaves and args and args[-1].kind == "immediate" else None


class Cycle(Struct, frozen=True):
    """A loop of the control flow graph. Its header is the position of an op that each trip passes."""

    header: int
    own: tuple[int, ...]  # in address order, without those of inner loops
    children: tuple[int, ...]


class Body(Struct, frozen=True):
    owner: Symbol
    architecture: str
    ops: tuple[Op, ...]
    lead: tuple[Frame, ...]  # the end of a comment just above its first instruction
    stub: str | None  # the header that names it, if that is printed
    cycles: dict[int, Cycle] = field(default_factory=dict)

    @property
    def is_java(self) -> bool:
        return self.owner.kind == "java"

    def with_ops(self, ops: Iterable[Op]) -> Self:
        return replace(self, ops=tuple(ops))

    def holds(self, op: Op) -> bool:
        return self.ops[op.position : op.position + 1] == (op,)

    def target(self, op: Op) -> Op | None:
        return None if op.leads_to is None else self.ops[op.leads_to]

    def before(self, op: Op, most: int) -> list[Op]:
        """The ops that fall through into `op`, nearest first."""
        found: list[Op] = []
        for earlier in reversed(self.ops[max(0, op.position - most) : op.position]):
            if not op.follows or earlier.effect.kind in ENDS:
                break
            found.append(op := earlier)
        return found

    def following(self, op: Op) -> Op | None:
        """The one that it falls through into."""
        ops, place = self.ops, op.position + 1
        return ops[place] if place < len(ops) and ops[place].follows and op.effect.kind not in ENDS else None

    def after(self, op: Op, most: int) -> list[Op]:
        """The ops that `op` falls through into."""
        found: list[Op] = []
        for following in self.ops[op.position + 1 : op.position + 1 + most]:
            if not following.follows or op.effect.kind in ENDS:
                break
            found.append(op := following)
        return found

    def inside(self, cycle: Cycle) -> list[Op]:
        """The ops of a loop, with those of its inner loops."""
        nest = [cycle]
        for each in nest:
            nest += [self.cycles[header] for header in each.children]
        return [self.ops[position] for position in sorted(place for each in nest for place in each.own)]

    def cycle_of(self, op: Op) -> Cycle | None:
        """The innermost loop that holds it."""
        return next((each for each in self.cycles.values() if op.position in each.own), None)

    def around(self, cycle: Cycle) -> Cycle | None:
        return next((each for each in self.cycles.values() if cycle.header in each.children), None)

    def innermost(self) -> Iterator[tuple[Cycle, list[Op]]]:
        return ((cycle, self.inside(cycle)) for cycle in self.cycles.values() if not cycle.children)
