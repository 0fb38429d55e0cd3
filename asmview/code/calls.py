"""Names the target of each call."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from asmview.code.body import Body, Op
from asmview.code.catalogue import BY_NAME, RUNTIME
from asmview.code.names import is_stub_group, native_symbol
from asmview.code.scopes import INTRINSIC
from asmview.model.code import Bytecode, Frame

_JAVA_CALLS = ("static_call", "virtual_call", "optimized virtual_call")
_BY_TAG = {tag: routine.name for routine in RUNTIME for tag in routine.tags}

_LOADER_REACH = 4  # instructions. Arguments may be moved between the load of a target and its call.


def with_callees(bodies: Sequence[Body]) -> Iterator[list[Op]]:
    """The ops of each body. An unrolled loop tags only the last of its calls to one address."""
    entries = {body.ops[0].instruction.address: body.owner.name for body in bodies if body.stub}
    calls = [{op: _callee(body, op) for op in body.ops if op.effect.kind == "call"} for body in bodies]
    for body, named in zip(bodies, calls, strict=True):
        entries |= {address_called(body, op): callee for op, callee in named.items() if callee}
    entries.pop(None, None)
    for body, named in zip(bodies, calls, strict=True):
        ops = list(body.ops)
        for op, callee in named.items():
            if not is_java_call(op):
                ops[op.position] = replace(op, callee=callee or entries.get(address_called(body, op)))
        yield ops


def bytecode_of(body: Body, call: Op) -> Bytecode | None:
    """From JDK 21 the tag of a call stands on the nop after it."""
    tagged = [call, *(op for op in body.after(call, 1) if op.effect.kind == "nop")]
    return next(filter(None, (op.instruction.comment.bytecode for op in tagged)), None)


def frames_of_call(body: Body, call: Op) -> tuple[Frame, ...]:
    """Those of its own comment, or of the nop after it. An untagged call has none that can be trusted."""
    tagged = [call, *(op for op in body.after(call, 1) if op.effect.kind == "nop")]
    return next((op.frames for op in tagged if op.instruction.comment.frames), ())


def frames_of_intrinsic(body: Body, call: Op) -> tuple[Frame, ...]:
    """Graal leaves the call to an intrinsic's stub untagged, but tags the moves of its arguments."""
    tagged = next((op for op in body.before(call, _LOADER_REACH) if op.instruction.comment.frames), None)
    return tagged.frames if tagged and tagged.instruction.comment.frames[0].bci == INTRINSIC else ()


def is_java_call(call: Op) -> bool:
    return call.instruction.comment.relocation(*_JAVA_CALLS) is not None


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
        if relocation and relocation.detail and not is_stub_group(relocation.detail):
            return native_symbol(relocation.detail).name
    return None


def _loader(body: Body, call: Op) -> Op | None:
    """The instruction that puts the target of `call *%r10` into its register."""
    return next(
        (op for op in body.before(call, _LOADER_REACH) if op.effect.writes in call.effect.reads), None
    )


def address_called(body: Body, call: Op) -> int | None:
    loader = _loader(body, call)
    loads_constant = loader and loader.effect.kind == "move" and not loader.effect.reads
    return loader.effect.constant if loader and loads_constant else call.destination
