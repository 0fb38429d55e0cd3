"""Names the regions that have no name of their own, from the calls that lead into them."""

from bisect import bisect_right
from collections.abc import Iterator

from msgspec.structs import replace

from asmview.code.calls import address_called
from asmview.code.catalogue import BY_NAME, COLD_CALLS
from asmview.code.names import UNKNOWN, Symbol
from asmview.code.sequences import loads_class
from asmview.profile.heat import HotBody, is_hot, share_of

_LARGEST_STUB_BYTES = 4096  # Further from an entry, the code is more likely another stub's.
_LONGEST_DISPATCH = 48  # instructions
_METHOD_ENTRY = range(0x38, 0x58)  # where JDK 8 to 25 keep the address of a method's code


def named_stubs(bodies: list[HotBody]) -> Iterator[HotBody]:
    """A nameless region belongs to the nearest entry below it, if a stub can be that long."""
    entries = {body.ops[0].instruction.address or 0: body.owner.name for body in bodies if body.stub}
    for body in bodies:
        for op in body.ops:
            if op.callee and not COLD_CALLS.search(op.callee) and is_hot(body, op):
                entries[address_called(body, op) or 0] = op.callee
    starts = sorted(filter(None, entries))
    for body in bodies:
        sampled = next(filter(share_of, body.ops), body.ops[-1]).instruction.address
        place = bisect_right(starts, sampled or 0)
        if body.owner == UNKNOWN and sampled and place and sampled - starts[place - 1] < _LARGEST_STUB_BYTES:
            name = entries[starts[place - 1]]
            body = replace(body, owner=Symbol(name, "runtime" if name in BY_NAME else "native"))
        elif body.owner == UNKNOWN and (stub := _dispatch(body)):
            body = replace(body, owner=Symbol(stub, "runtime"))
        yield body


def _dispatch(body: HotBody) -> str | None:
    """A dispatch stub reads the receiver's class and jumps to one of its methods. An itable's searches."""
    end = next((op.position for op in body.ops if op.effect.kind == "jump" and op.destination is None), 0)
    ops = [op for op in body.ops[:end] if op.effect.kind != "stop"]
    if (
        not ops
        or len(ops) > _LONGEST_DISPATCH
        or any(op.effect.stores or op.effect.kind == "call" for op in ops)
    ):
        return None
    last = body.ops[end].effect.memory or ops[-1].effect.memory
    if not any(map(loads_class, ops)) or not last or last.value not in _METHOD_ENTRY:
        return None
    return "itable" if any(op.effect.kind == "branch" for op in ops) else "vtable"
