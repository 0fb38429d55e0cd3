"""Runs a few trips of a loop on paper, to find the step of its counter and the chain that it carries."""

from collections.abc import Hashable, Sequence
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct

from asmview.code.body import Op
from asmview.isa.effect import Effect
from asmview.isa.mnemonics import keeps_value
from asmview.isa.timing import FORWARDING_CYCLES, LOAD_CYCLES, latency
from asmview.model.code import Operand

# What an instruction waits for: a result, a store, an address to load from, or the rest of a register.
Dependence = Literal["register", "memory", "address", "partial"]
_TRIPS = 4  # that are simulated: two to settle, and two to measure
_FLAGS = "flags"


class Chain(Struct, frozen=True):
    """The longest run of instructions that each wait for the one before, from one trip into the next."""

    cycles: float  # for one trip, by rough latencies
    links: tuple[tuple[Op, Dependence], ...]

    @property
    def through(self) -> list[Dependence]:
        return sorted({link for _, link in self.links})

    @property
    def steps(self) -> list[Op]:
        """Without the moves between registers, which take no time."""
        return [op for op, link in self.links if latency(op.effect) or link in ("memory", "address")]


class InductionVariable(Struct, frozen=True):
    step: int
    indexes: bool  # an array


# These are plain tuples, since a long loop makes a great many.
# A value is something unknown, plus a constant. So a copy of the counter is known whatever register it is in.
_Value = tuple[int, int]
# What a register or an address holds, since when, and the event that made it.
_Cell = tuple[_Value, int, int | None]


class _Execution(Struct, frozen=True):
    done: int
    cause: int | None
    link: Dependence
    inputs: list[_Value]
    address: tuple[tuple[_Value, int], ...]  # its registers, each with its scale


class _Step(NamedTuple):
    """What is the same on every trip."""

    effect: Effect
    reads: list[str]
    waits: list[tuple[str, int, Dependence]]
    writes: list[str]
    offset: int
    scale: int
    cycles: int


class _Unknowns(dict[Hashable, _Value]):
    """The same operation on the same values gives the same unknown."""

    def __missing__(self, key: Hashable) -> _Value:
        self[key] = value = len(self), 0
        return value


class _Cells(dict[Hashable, _Cell]):
    def __init__(self, unknown: _Unknowns) -> None:
        self._unknown = unknown

    def __missing__(self, key: Hashable) -> _Cell:
        self[key] = cell = self._unknown[key], 0, None
        return cell


class Trips:
    def __init__(self, route: Sequence[Op]) -> None:
        self._route = route
        self._events = _run([_step(op.effect, op.instruction.args) for op in route] * _TRIPS)

    @cached_property
    def _last_two(self) -> list[tuple[Op, _Execution, _Execution]]:
        """Each op, with what it did on the last two trips."""
        length = len(self._route)
        return list(zip(self._route, self._events[-2 * length :], self._events[-length:], strict=False))

    @cached_property
    def counter(self) -> InductionVariable | None:
        """The value that is tested and moves on each trip, unless there is none, or it may count bytes."""
        steps, counters, last = set(), set(), self._last_two
        for (op, earlier, later), following in zip(last, [*self._route[1:], self._route[0]], strict=True):
            tests = op.effect.kind == "compare" or op.effect.zero_test
            if tests or (op.effect.step and op.effect.sets_flags and following.effect.kind == "branch"):
                for (root, before), (later_root, after) in zip(earlier.inputs, later.inputs, strict=True):
                    if root == later_root and before != after:
                        steps.add(abs(after - before))
                        counters.add(root)
        indexing = [
            (op, scale) for op, _, event in last for (root, _), scale in event.address if root in counters
        ]
        in_bytes = any(
            scale == 1 and op.effect.memory and (op.effect.bits != 8 or op.effect.vector_bits)
            for op, scale in indexing
        )
        return (
            InductionVariable(steps.pop(), any(scale > 1 or op.effect.memory for op, scale in indexing))
            if len(steps) == 1 and not in_bytes
            else None
        )

    @cached_property
    def chain(self) -> Chain | None:
        """None where a call hides part of it."""
        length, events = len(self._route), self._events
        if any(op.effect.kind == "call" for op in self._route):
            return None
        growth = {
            at: events[at].done - events[at - 2 * length].done
            for at in range(len(events) - length, len(events))
        }
        at: int | None = max(growth, key=growth.__getitem__)
        links = []
        while at is not None:
            if at // length == _TRIPS - 2:  # What ends the chain in the last trip need not be part of it.
                links.append((self._route[at % length], events[at].link))
            at = events[at].cause
        return Chain(max(growth.values()) / 2, tuple(reversed(links))) if links else None

    @cached_property
    def indirect(self) -> list[Op]:
        """The loads whose address comes from data that is read anew on each trip, as in rows[j][i]."""
        found = []
        data: set[str] = set()  # the registers that hold such data
        for op, earlier, later in self._last_two:
            effect = op.effect
            reads_heap = effect.loads and effect.area == "heap"
            if reads_heap and not data.isdisjoint((effect.base, effect.index_register)):
                found.append(op)
            if (reads_heap and earlier.address != later.address) or not data.isdisjoint(effect.reads):
                data.update(filter(None, (effect.writes, effect.also_writes)))
            else:
                data -= {effect.writes, effect.also_writes}
        return found

    @cached_property
    def reloads(self) -> list[Op]:
        """The loads that read the same address on each trip, and so might have been hoisted."""
        return [
            op
            for op, earlier, later in self._last_two
            if op.effect.loads and op.effect.area == "heap" and earlier.address == later.address
        ]


def _run(steps: list[_Step]) -> list[_Execution]:
    unknown = _Unknowns()
    cells, events, (nothing, _) = _Cells(unknown), [], unknown[""]
    for now, (effect, reads, waits, writes, offset, scale, cycles) in enumerate(steps):
        inputs = [cells[name][0] for name in reads]
        address = nothing, offset
        parts: tuple[tuple[_Value, int], ...] = ()
        if effect.base or effect.index_register:
            base, index = cells[effect.base][0], cells[effect.index_register][0]
            root = unknown[base[0], index[0], scale][0] if effect.index_register else base[0]
            address, parts = (root, base[1] + scale * index[1] + offset), ((base, 1), (index, scale))
        start, cause = -1, None
        link: Dependence = "register"
        for name, delay, how in waits:
            _, ready, maker = cells[address if how == "memory" else name]
            if ready + delay > start:
                start, cause, link = ready + delay, maker, how
        if effect.loads:
            inputs.append(cells[address][0])
        if effect.step is not None and len(inputs) == 1:
            value = inputs[0][0], inputs[0][1] + effect.step
        elif parts and not effect.memory:
            value = address
        elif len(inputs) == 1 and keeps_value(effect):
            value = inputs[0]
        else:
            value = unknown[effect.op, effect.constant, *inputs]
        done = cycles + start if start > 0 else cycles
        for name in writes:
            cells[name] = value, done, now
        if effect.stores:
            cells[address] = value, done, now
        if effect.also_writes:
            cells[effect.also_writes] = unknown[(value,)], done, now
        events.append(_Execution(done, cause, link, inputs, parts))
    return events


@lru_cache(maxsize=1 << 12)
def _step(effect: Effect, args: tuple[Operand, ...]) -> _Step:
    names = sorted(effect.reads - {effect.base, effect.index_register} if effect.memory else effect.reads)
    waits: list[tuple[str, int, Dependence]] = [
        (name, 0, "partial" if name == effect.keeps_rest_of else "register")
        for name in ([*names, _FLAGS] if effect.uses_flags else names)
    ]
    if effect.loads:
        waits += [(name, LOAD_CYCLES, "address") for name in (effect.base, effect.index_register)]
        waits.append(("", FORWARDING_CYCLES, "memory"))
    place = next((arg for arg in args if arg.kind == "memory"), None)
    shift = next((arg.value for arg in args if arg.kind == "shift"), 0)
    offset, scale = (place.value, place.scale) if place else (0, 1 << shift % 8)
    writes = [name for name in (effect.writes, _FLAGS if effect.sets_flags else "") if name]
    return _Step(effect, names, waits, writes, offset, scale, latency(effect))
