"""Findings of the kind `inlining`: what one side calls and the other inlines."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from asmview.analysis.costs import sampling_error
from asmview.analysis.forks import Forks
from asmview.analysis.heat import is_hot
from asmview.analysis.results import Evidence, Profile, Proof, Routine, Sample
from asmview.code.calls import bytecode_of
from asmview.code.catalogue import BY_NAME, describe
from asmview.code.names import is_harness, is_jmh_stub, method_part
from asmview.compare.ledger import Draft, Ledger, contrast
from asmview.model.code import Frame
from asmview.units import listed

MATTERS = 1.0  # percent of the samples
_TIMES_THE_ERROR = 2
_HOT_LOOP = 10.0
_MOST_PROOFS = 4
_STUBS = {"invokeinterface": "itable", "invokevirtual": "vtable"}


class _Change(NamedTuple):
    called: Routine
    inlined: Routine
    proof: Proof  # that it is inlined


def matters(share: float, side: Forks) -> bool:
    return share >= MATTERS and share > _TIMES_THE_ERROR * (sampling_error(share, side.samples) or 0)


def inlining_findings(ledger: Ledger) -> Iterator[Draft]:
    sites: dict[tuple[int, Frame | str], list[_Change]] = defaultdict(list)
    for side in (0, 1):
        for change in _changes(ledger.sides[side], ledger.sides[1 - side]):
            site = change.proof.site
            shared = site if site and site.bci >= 0 and change.called.kind == "java" else None
            sites[side, shared or change.called.name].append(change)
    changed = {change.called.name for changes in sites.values() for change in changes}
    for (side, _), changes in sites.items():
        yield _finding(ledger, side, changes, changed)


def place_of(frame: Frame) -> str:
    return f"{frame.method}, line {frame.line}" if frame.line else frame.method


def _changes(calling: Forks, inlining: Forks) -> Iterator[_Change]:
    for routine in calling.routines.values():
        other = inlining.routines.get(routine.name)
        if not other or not other.inline or not matters(routine.called_share, calling):
            continue
        if other.called_share >= min(MATTERS, routine.called_share / 5):
            continue
        if routine.kind == "java":
            changed = not _root_moved(routine.name, other.inline, inlining, calling)
        else:
            # A slow path with samples is still no sign that the fast path was a call.
            slow_path = routine.name in BY_NAME and BY_NAME[routine.name].slow_path
            changed = other.share != 0 and (
                not slow_path or (routine.state == "called" and routine.call is not None)
            )
        if changed:
            yield _Change(routine, other, other.inline)


def _root_moved(name: str, proof: Proof, inlining: Forks, calling: Forks) -> bool:
    """Which method around the hot loop is compiled as the root varies between runs of the same code."""
    method, site = method_part(name), proof.site
    in_stub = site and is_jmh_stub(site.method) and not is_harness(name)
    is_benchmark = (inlining.trial.benchmark or "").endswith(f".{method}") and not (site and site.bci >= 0)
    # Where the inlining side's loop is not printed whole, the same loop on the calling side has to tell.
    printed = any(fork.loops and (fork.loops[0].share or 0) >= _HOT_LOOP for fork in inlining.sampled)
    forks = [*inlining.sampled, *([] if printed else calling.sampled)]
    return bool(in_stub) or is_benchmark or any(_holds_hottest_loop(name, fork) for fork in forks)


def _holds_hottest_loop(name: str, profile: Profile) -> bool:
    loop = profile.loops[0] if profile.loops else None
    total = sum(sample.share for sample in profile.parts if name in sample.stack)
    return loop is not None and name in loop.holders and 3 * (loop.share or 0) >= total


def _finding(ledger: Ledger, side: int, changes: list[_Change], changed: set[str]) -> Draft:
    calling, first = ledger.sides[side], changes[0]
    names = [change.called.name for change in changes]
    stub = _dispatch_stub(calling, names) if first.called.kind == "java" else None

    def is_its(sample: Sample) -> bool:
        # What is inlined into a routine is its cost, unless that has a finding of its own.
        innermost = next((name for name in reversed(sample.stack) if name in changed), None)
        return innermost in names or (stub is not None and sample.stack == (stub.name,))

    charges = ledger.claim(is_its)
    evidence = [*_call_evidence(ledger, side, changes, stub)]
    evidence += [
        ledger.evidence(1 - side, each.proof.line, each.proof.text) for each in changes[:_MOST_PROOFS]
    ]
    one = len(names) == 1
    states = ("called" if first.called.state == "called" else "partly called", "inlined")
    subject = describe(names[0]) if one else f"{len(names)} implementations of {method_part(names[0])}"
    if len({method_part(name) for name in names}) > 1:
        subject = listed(names)
    site = first.proof.site
    return ledger.draft(
        "inlining",
        names[0],
        f"{subject} {'is' if one else 'are'} {contrast(side, *states)}",
        charges if all(change.inlined.share is not None for change in changes) else None,
        evidence,
        subject=f"With the {stub.name} stub, the call" if stub else "It" if one else "The call",
        remark=f"At {place_of(site)}." if site else "",
    )


def _call_evidence(
    ledger: Ledger, side: int, changes: list[_Change], stub: Routine | None
) -> Iterator[Evidence]:
    first = changes[0].called
    if first.call:
        target = first.row.text if first.row and first.kind != "java" else method_part(first.name)
        yield ledger.evidence(side, first.call.line, f"{first.call.text} → {target}")
    if stub and stub.row:
        yield ledger.evidence(side, stub.row.line, f"{stub.called_share:.1f}% in {stub.row.text}")
    for routine in (change.called for change in changes[:_MOST_PROOFS]):
        if routine.row and (routine.kind == "java" or not routine.call):
            yield ledger.evidence(
                side, routine.row.line, f"{routine.called_share:.1f}% in its own code: {routine.row.text}"
            )


def _dispatch_stub(calling: Forks, names: list[str]) -> Routine | None:
    """The stub in which a virtual call looks up these methods, unless other call sites share it."""
    sites = {
        (bytecode.opcode, bytecode.detail)
        for body in calling.first.bodies
        for op in body.ops
        if op.instruction.comment.relocation("virtual_call")
        and is_hot(body, op)
        and (bytecode := bytecode_of(body, op))
    }
    for opcode, name in _STUBS.items():
        methods = {method for each, method in sites if each == opcode}
        is_theirs = methods == {method_part(names[0])} if sites else len(names) > 1
        if is_theirs and name in calling.routines:
            return calling.routines[name]
    return None
