"""Rows that only serve another routine. The rest of the report tells which."""

from collections.abc import Sequence

from msgspec.structs import replace

from asmview.code.body import Body
from asmview.code.catalogue import RUNTIME
from asmview.code.names import GC_PAUSE, Symbol, symbol_of
from asmview.code.threads import CONCURRENT_GC, GC, GC_HELPERS, SPINNING
from asmview.model.code import Row
from asmview.units import totals


def stand_ins(rows: list[Row], bodies: Sequence[Body]) -> dict[Symbol, Symbol]:
    symbols = list(map(symbol_of, rows))
    shares = totals((x.background or x.name, row.share or 0) for row, x in zip(rows, symbols, strict=True))
    served = _remainders(rows, bodies)
    for symbol in (symbol for symbol in symbols if symbol.kind == "native"):
        spins = SPINNING.fullmatch(symbol.name)
        if spins and shares["monitor"] > shares[GC] + shares[CONCURRENT_GC]:
            served[symbol] = Symbol("monitor", "runtime")
        elif not symbol.background and (
            GC_HELPERS.search(symbol.name) or (spins and shares[GC] + shares[CONCURRENT_GC])
        ):
            concurrent = shares[CONCURRENT_GC] > shares[GC]
            served[symbol] = replace(symbol, background=CONCURRENT_GC) if concurrent else GC_PAUSE
    return served


def _remainders(rows: list[Row], bodies: Sequence[Body]) -> dict[Symbol, Symbol]:
    """fmod is frem's where nothing shows a % on doubles."""
    shown = {op.callee for body in bodies for op in body.ops}
    shown |= {symbol_of(row).name for row in rows if row.symbol.startswith("SharedRuntime::")}
    return {
        Symbol(routine.served_by, "runtime"): Symbol(routine.name, "runtime")
        for routine in RUNTIME
        if routine.served_by and routine.name in shown and routine.served_by not in shown
    }
