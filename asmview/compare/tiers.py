"""Findings of the kinds `tier` and `implementation`: the same routine, served by other code."""

from collections.abc import Iterator
from functools import partial

from asmview.analysis.forks import Forks
from asmview.analysis.problems import TROUBLING, is_low_tier
from asmview.analysis.profile import compiler_name
from asmview.analysis.results import Sample
from asmview.analysis.shares import rows_of
from asmview.code.catalogue import BY_NAME, describe
from asmview.code.names import symbol_of
from asmview.compare.ledger import Draft, Ledger, Test, contrast
from asmview.model.code import Row

_MOST = 2 / 3
_NATIVE, _STUB = "native code", "a generated stub"
_HOTSPOT_STUB, _GRAAL_STUB = "HotSpot's stub", "Graal's own stub"


def tier_findings(ledger: Ledger) -> Iterator[Draft]:
    low = [ledger.peek(side, is_low_tier).share for side in (0, 1)]
    side = int(low[1] > low[0])
    slow = next((row for row in _rows(ledger.sides[side]) if symbol_of(row).is_low_tier), None)
    optimised = [row for row in _rows(ledger.sides[1 - side]) if row.tier and not symbol_of(row).is_low_tier]
    if not slow or not optimised or low[side] < TROUBLING or low[1 - side] > low[side] / 3:
        return
    name = symbol_of(slow).name
    fast = next((row for row in optimised if symbol_of(row).name == name), optimised[0])
    test: Test
    # The interpreter's rows name no methods, and C1 inlines other ones, so then only all Java code compares.
    if low[side] >= _MOST * ledger.peek(side, _is_java).share:
        routine, what, subject, test = None, "The hot code", "Java code", _is_java
    elif not slow.tier:
        routine, what, subject, test = None, "Part of the hot code", "The interpreter", is_low_tier
    elif name in ledger.sides[1 - side].routines:
        routine, what, subject, test = name, name, "It", partial(_is_in, name)
    else:
        return
    below = "compiled by C1" if slow.tier else "interpreted"
    above = f"compiled by {compiler_name(symbol_of(fast).compiler or '')}"
    evidence = [
        ledger.evidence(each, row.line, _row_text(row)) for each, row in ((side, slow), (1 - side, fast))
    ]
    headline = f"{what} is {contrast(side, below, above)}"
    yield ledger.draft("tier", routine, headline, ledger.claim(test), evidence, subject)


def implementation_findings(ledger: Ledger) -> Iterator[Draft]:
    """A routine that is native code on one side and a generated stub on the other, or two makers' stubs."""
    for name, runtime in BY_NAME.items():
        routines = [side.routines[name] for side in ledger.sides if name in side.routines]
        rows = [routine.row for routine in routines if routine.row]
        if len(rows) < 2 or runtime.slow_path or max(each.called_share for each in routines) < TROUBLING:
            continue
        kinds = [_served_by(side, name, row.text) for side, row in zip(ledger.sides, rows, strict=True)]
        if _NATIVE in kinds and any(kind.endswith("stub") for kind in kinds):
            kinds = [kind if kind == _NATIVE else _STUB for kind in kinds]
        # Regions without a name may be more of the same stub.
        elif set(kinds) != {_HOTSPOT_STUB, _GRAAL_STUB} or _has_nameless_code(ledger):
            continue
        evidence = [ledger.evidence(side, row.line, row.text) for side, row in enumerate(rows)]
        headline = f"{describe(name)} is a call to {contrast(0, *kinds)}"
        yield ledger.draft("implementation", name, headline, ledger.claim(partial(_is_in, name)), evidence)


def _served_by(side: Forks, routine: str, row: str) -> str:
    if row.startswith("StubRoutines::"):
        return _HOTSPOT_STUB
    if " in " in row or row.startswith("SharedRuntime::"):
        return _NATIVE
    calls = (op.instruction.comment for body in side.first.bodies for op in body.ops if op.callee == routine)
    targets = [target.detail for call in calls if (target := call.relocation("runtime_call"))]
    if any("MathStub." in text for text in (row, *targets)):
        return _GRAAL_STUB
    return _STUB if row.startswith(("Stub", "<stub")) else ""


def _has_nameless_code(ledger: Ledger) -> bool:
    return any(ledger.peek(side, partial(_is_in, "<unknown>")).share >= TROUBLING for side in (0, 1))


def _is_in(name: str, sample: Sample) -> bool:
    return name in sample.stack


def _is_java(sample: Sample) -> bool:
    return sample.owner.kind in ("java", "interpreter")


def _rows(side: Forks) -> list[Row]:
    rows = [row for fork in side.sampled if fork.report for row in rows_of(fork.report)]
    return sorted(rows, key=lambda row: -(row.share or 0))


def _row_text(row: Row) -> str:
    return f"{row.share or 0:.1f}% in {' '.join(row.symbol.split())}" + (
        f" ({row.source})" if row.source else ""
    )
