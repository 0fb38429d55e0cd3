"""Runs a few trips of a loop on paper, to find the step of its counter and the chain that it carries."""

from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

from asmview.code.body import Op
from asmview.isa.timing import FORWARDING_CYCLES, LOAD_CYCLES, latency

# What an instruction waits for: a result, a store, an address to load from, or the rest of a register.
Link = Literal["register", "memory", "address", "partial"]
_TRIPS = 4
_FLAGS = "flags"


class Chain(NamedTuple):
    """The longest run of instructions that each wait for the one before, from one trip into the next."""

    cycles: float  # for one trip, by rough latencies
    links: tuple[tuple[Op, Link], ...]

    @property
    def steps(self) -> list[Op]:
        """Without the moves between registers, which take no time."""
        return [op for op, link in self.links if latency(op.effect) or link in ("memory", "address")]


class Counter(NamedTuple):
    step: int
    indexes: bool  # an array


class _Value(NamedTuple):
    """Something unknown, plus a constant. So a copy of the counter is known whatever register it is in."""

    root: int
    offset: int = 0


class _Cell(NamedTuple):
    value: _Value
    ready: int = 0
    maker: int | None = None


class _Event(NamedTuple):
    done: int
    cause: int | None
    link: Link
    inputs: list[_Value]
    address: tuple[tuple[_Value, int], ...]  # its registers, each with its scale


class Trips:
    def __init__(self, route: Sequence[Op]) -> None:
        self._route = route
        self._roots: dict[Hashable, int] = {}
        self._cells: dict[Hashable, _Cell] = {}  # by register or by address
        self._events: list[_Event] = []
        for op in [*route] * _TRIPS:
            self._run(op)

    @property
    def counter(self) -> Counter | None:
        """The value that is tested and moves on each trip, unless there is none, or it may count bytes."""
        steps, counters, length = set(), set(), len(self._route)
        last = list(zip(self._route, self._events[-2 * length :], self._events[-length:], strict=False))
        for (op, earlier, later), following in zip(last, [*self._route[1:], self._route[0]], strict=True):
            tests = op.effect.kind == "compare" or op.effect.zero_test
            if tests or (op.effect.step and op.effect.sets_flags and following.effect.kind == "branch"):
                for before, after in zip(earlier.inputs, later.inputs, strict=True):
                    if before.root == after.root and before != after:
                        steps.add(abs(after.offset - before.offset))
                        counters.add(after.root)
        indexing = [
            (op, scale) for op, _, event in last for part, scale in event.address if part.root in counters
        ]
        in_bytes = any(
            scale == 1 and op.effect.memory and (op.effect.bits != 8 or op.effect.vector_bits)
            for op, scale in indexing
        )
        return (
            Counter(steps.pop(), any(scale > 1 or op.effect.memory for op, scale in indexing))
            if len(steps) == 1 and not in_bytes
            else None
        )

    @property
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

    def _run(self, op: Op) -> None:
        effect = op.effect
        names = sorted(effect.reads - {effect.base, effect.index_register} if effect.memory else effect.reads)
        inputs = [self._cell(name).value for name in names]
        waits: list[tuple[_Cell, int, Link]] = [
            (self._cell(name), 0, "partial" if name == effect.keeps_rest_of else "register")
            for name in ([*names, _FLAGS] if effect.uses_flags else names)
        ]
        address, parts = self._address(op)
        if effect.loads:
            inputs.append(self._cell(address).value)
            waits += [
                (self._cell(name), LOAD_CYCLES, "address") for name in (effect.base, effect.index_register)
            ]
            waits.append((self._cell(address), FORWARDING_CYCLES, "memory"))
        cell, delay, link = max(
            waits, key=lambda x: x[0].ready + x[1], default=(_Cell(address), 0, "register")
        )
        if effect.step is not None and len(inputs) == 1:
            value = _Value(inputs[0].root, inputs[0].offset + effect.step)
        elif (effect.base or effect.index_register) and not effect.memory:
            value = address
        elif len(inputs) == 1 and (effect.op == "sxtw" or (effect.kind == "move" and effect.op != "movk")):
            value = inputs[0]
        else:
            value = self._unknown((effect.op, effect.constant, *inputs))
        result = _Cell(value, cell.ready + delay + latency(effect), len(self._events))
        for key in (effect.writes, effect.stores and address, effect.sets_flags and _FLAGS):
            if key:
                self._cells[key] = result
        if effect.also_writes:
            self._cells[effect.also_writes] = result._replace(value=self._unknown((value,)))
        self._events.append(_Event(result.ready, cell.maker, link, inputs, parts))

    def _address(self, op: Op) -> tuple[_Value, tuple[tuple[_Value, int], ...]]:
        effect, args = op.effect, op.instruction.args
        place = next((arg for arg in args if arg.kind == "memory"), None)
        shift = next((arg.value for arg in args if arg.kind == "shift"), 0)
        offset, scale = (place.value, place.scale) if place else (0, 1 << shift % 8)
        base, index = self._cell(effect.base).value, self._cell(effect.index_register).value
        root = self._unknown((base.root, index.root, scale)).root if effect.index_register else base.root
        return _Value(root, base.offset + scale * index.offset + offset), ((base, 1), (index, scale))

    def _cell(self, key: Hashable) -> _Cell:
        return self._cells.get(key) or _Cell(self._unknown(key))

    def _unknown(self, key: Hashable) -> _Value:
        return _Value(self._roots.setdefault(key, len(self._roots)))
