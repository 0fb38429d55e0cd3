"""Names the regions that have no name of their own, from the calls that lead into them."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

from asmview.code.calls import address_called
from asmview.code.catalogue import BY_NAME, COLD_CALLS, RUNTIME
from asmview.code.names import UNKNOWN, Symbol, symbol_of
from asmview.model.code import Row
from asmview.profile.heat import HotBody, is_hot, share_of

_LARGEST_STUB_BYTES = 4096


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
        yield body


def stand_ins(rows: list[Row], bodies: list[HotBody]) -> dict[Symbol, Symbol]:
    """Rows that only serve another routine: fmod is frem's where nothing shows a % on doubles."""
    shown = {op.callee for body in bodies for op in body.ops}
    shown |= {symbol_of(row).name for row in rows if row.symbol.startswith("SharedRuntime::")}
    return {
        Symbol(routine.served_by, "runtime"): Symbol(routine.name, "runtime")
        for routine in RUNTIME
        if routine.served_by and routine.name in shown and routine.served_by not in shown
    }
