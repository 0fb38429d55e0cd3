"""Names the target of each call, and the nameless regions that calls lead into."""

from bisect import bisect_right

from asmview.analysis.catalogue import BY_NAME, COLD_CALLS, RUNTIME
from asmview.analysis.code import Body, Op
from asmview.analysis.names import UNKNOWN, Symbol, native_symbol, symbol_of
from asmview.model.code import Bytecode, Row

_JAVA_CALLS = ("static_call", "virtual_call", "optimized virtual_call")
_BY_TAG = {tag: routine.name for routine in RUNTIME for tag in routine.tags}
_LARGEST_STUB_BYTES = 4096
_NEARBY = 6


def name_calls(bodies: list[Body]) -> None:
    calls = [(body, op, _address(body, op)) for body in bodies for op in body.ops if op.effect.kind == "call"]
    entries = {
        body.ops[0].instruction.address: body.owner.name
        for body in bodies
        if body.stub and body.line < body.ops[0].line
    }
    for body, op, address in calls:
        op.callee = _callee(body, op)
        if op.callee and address:
            entries[address] = op.callee
    entries.pop(None, None)
    for _, op, address in calls:
        # An unrolled loop tags only the last of its calls to one address.
        op.callee = op.callee or (None if is_java_call(op) else entries.get(address))
    hot = {address: op.callee for body, op, address in calls if address and op.callee and is_hot(body, op)}
    _name_stubs(bodies, {address: name for address, name in hot.items() if not COLD_CALLS.search(name)})


def stand_ins(rows: list[Row], bodies: list[Body]) -> dict[Symbol, Symbol]:
    """Rows that only serve another routine: fmod is frem's where nothing shows a % on doubles."""
    shown = {op.callee for body in bodies for op in body.ops}
    shown |= {symbol_of(row).name for row in rows if row.symbol.startswith("SharedRuntime::")}
    return {
        Symbol(routine.served_by, "runtime"): Symbol(routine.name, "runtime")
        for routine in RUNTIME
        if routine.served_by and routine.name in shown and routine.served_by not in shown
    }


def bytecode_of(body: Body, call: Op) -> Bytecode | None:
    """From JDK 21 the tag of a call stands on the nop after it."""
    tagged = [call, *(op for op in body.after(call, 1) if op.effect.kind == "nop")]
    return next(filter(None, (op.instruction.comment.bytecode for op in tagged)), None)


def is_java_call(call: Op) -> bool:
    return call.instruction.comment.relocation(*_JAVA_CALLS) is not None


def is_hot(body: Body, call: Op) -> bool:
    """Whether there are samples near a call, with no branch between that could avoid it."""
    near = [call]
    for op in body.before(call, _NEARBY):
        if op.effect.jumps or near[-1].source:
            break
        near.append(op)
    for op in body.after(call, _NEARBY):
        if op.source:
            break
        near.append(op)
        if op.effect.jumps:
            break
    return any(op.instruction.share is not None for op in near)


def _callee(body: Body, call: Op) -> str | None:
    if is_java_call(call):
        return None
    named, bytecode = _named_target(body, call), bytecode_of(body, call)
    if not bytecode:
        return named
    is_invoke = bytecode.opcode.startswith("invoke")
    tagged = _BY_TAG.get(bytecode.detail if is_invoke else bytecode.opcode)
    if tagged and named == BY_NAME[tagged].served_by and named:
        return tagged
    # An unnamed direct call with the tag of an invoke may be a trap, as before an arraycopy.
    return named or (None if is_invoke and call.destination is not None else tagged)


def _named_target(body: Body, call: Op) -> str | None:
    args = call.instruction.args
    if args and args[0].kind == "symbol" and "::" in args[0].name:
        return native_symbol(args[0].name).name
    for op in filter(None, (call, _loader(body, call))):
        relocation = op.instruction.comment.relocation("runtime_call")
        # "StubRoutines (final stubs)" names a group, not a routine.
        if relocation and relocation.detail and not relocation.detail.startswith("StubRoutines ("):
            return native_symbol(relocation.detail).name
    return None


def _loader(body: Body, call: Op) -> Op | None:
    """The instruction that puts the target of `call *%r10` into its register."""
    return next((op for op in body.before(call, 4) if op.effect.writes in call.effect.reads), None)


def _address(body: Body, call: Op) -> int | None:
    loader = _loader(body, call)
    loads_constant = loader and loader.effect.kind == "move" and not loader.effect.reads
    return loader.effect.constant if loader and loads_constant else call.destination


def _name_stubs(bodies: list[Body], hot_targets: dict[int, str]) -> None:
    """A nameless region belongs to the nearest entry below it, if a stub can be that long."""
    entries = dict(hot_targets)
    for body in bodies:
        if body.owner != UNKNOWN and body.stub and (start := body.ops[0].instruction.address):
            entries.setdefault(start, body.owner.name)
    starts = sorted(entries)
    for body in bodies:
        sampled = next((op for op in body.ops if op.share), body.ops[-1]).instruction.address
        place = bisect_right(starts, sampled or 0)
        if body.owner == UNKNOWN and sampled and place and sampled - starts[place - 1] < _LARGEST_STUB_BYTES:
            name = entries[starts[place - 1]]
            body.owner = Symbol(name, "runtime" if name in BY_NAME else "native")
