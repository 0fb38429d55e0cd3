"""What a loop or a stretch of code does, in terms that can be counted and compared."""

from collections.abc import Callable, Iterable
from typing import Literal

from msgspec import Struct

from asmview.code.body import Body, Cycle, Op
from asmview.code.calls import bytecode_of, is_java_call
from asmview.code.flow import routes
from asmview.code.idioms import BUMP
from asmview.code.names import method_part
from asmview.code.trips import Chain, Trips
from asmview.isa.timing import INSTRUCTIONS_PER_CYCLE
from asmview.units import counted

FEATURES: dict[str, Callable[[Op], bool]] = {
    "load": lambda op: op.effect.loads and op.effect.area == "heap",
    "store": lambda op: op.effect.stores and op.effect.area == "heap",
    "stack access": lambda op: (
        op.effect.area == "stack"
        and op.category not in ("calls", "harness", "locks")
        and not op.effect.atomic
    ),
    "conditional jump": lambda op: op.effect.kind == "branch",
    "conditional move": lambda op: op.effect.selects,
    "call": lambda op: op.effect.kind == "call",
    "atomic instruction": lambda op: op.effect.atomic,
    "allocation": lambda op: op.idiom == BUMP,
}


class Description(Struct, frozen=True):
    ops: tuple[Op, ...]  # those that run, on any path, without padding
    elements: int | None = None  # the step of a loop's counter; None is unknown
    lengths: tuple[int, int] | None = None  # the fewest and the most instructions on one trip
    chain: Chain | None = None
    unit: Literal["element", "counter step"] = "element"  # the latter where the counter indexes no array
    indirect: tuple[Op, ...] = ()  # loads whose address is itself data
    reloads: tuple[Op, ...] = ()  # loads from the same address on each trip
    longest: tuple[Op, ...] = ()  # those of the longest trip

    @property
    def trip(self) -> str:
        """What one trip handles."""
        return counted(self.elements, self.unit) if self.elements else "one trip"

    @property
    def has_arms(self) -> bool:
        """Whether no single trip runs all of its instructions."""
        return self.lengths is not None and min(self.lengths) < len(self.ops)

    @property
    def pace(self) -> float | None:
        """The cycles that one trip needs if it never waits for a cache or a mispredicted jump."""
        if not self.chain or not self.lengths:
            return None
        return max(self.chain.cycles, self.lengths[1] / INSTRUCTIONS_PER_CYCLE)

    @property
    def counts(self) -> dict[str, int]:
        return {feature: len(self.having(feature)) for feature in FEATURES}

    def having(self, feature: str) -> list[Op]:
        return list(filter(FEATURES[feature], self.ops))


def describe_stretch(ops: Iterable[Op]) -> Description:
    return Description(tuple(op for op in sorted(ops, key=lambda op: op.line) if op.effect.kind != "nop"))


def describe_loop(body: Body, cycle: Cycle, running: frozenset[Op]) -> Description:
    """`running` are the ops that are taken to run. A loop around a running one has no steady trip."""
    inside = [op for op in body.inside(cycle) if op in running]
    stretch, positions = describe_stretch(inside), {op.position for op in inside}
    ways = routes(body, cycle, positions) if positions.issubset(cycle.own) else None
    if not ways or not ways[0]:
        return stretch
    longest = Trips(ways[1])
    shortest = longest if ways[0] == ways[1] else Trips(ways[0])
    counter = longest.counter
    step = counter.step if counter and shortest.counter and shortest.counter.step == counter.step else None
    chains = [shortest.chain, longest.chain]
    chain = min(filter(None, chains), key=lambda each: each.cycles) if all(chains) else None
    return Description(
        stretch.ops,
        step,
        (len(ways[0]), len(ways[1])),
        chain,
        "element" if not counter or counter.indexes else "counter step",
        tuple(longest.indirect),
        tuple(longest.reloads),
        tuple(ways[1]),
    )


def recursion_depth(body: Body, call: Op) -> int:
    """How many levels of a method one compilation holds before this call to itself; 0 for any other op."""
    bytecode = bytecode_of(body, call) if call.effect.kind == "call" and is_java_call(call) else None
    tagged = next((op for op in [call, *body.after(call, 1)] if op.instruction.comment.frames), None)
    if not bytecode or not tagged or bytecode.detail != method_part(body.owner.name):
        return 0
    return tagged.stack.count(body.owner.name) if tagged.stack[-1] == body.owner.name else 0
