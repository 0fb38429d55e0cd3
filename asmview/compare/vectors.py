"""Findings of the kind `vectors`: a loop that is vectorised on one side only, or to another width."""

from collections.abc import Iterator

from asmview.analysis.forks import Forks
from asmview.analysis.heat import share_of
from asmview.analysis.loops import weight
from asmview.analysis.results import Evidence, Loop, Profile
from asmview.code.loops import packed_ops
from asmview.code.names import is_harness
from asmview.compare.ledger import Draft, Ledger, Test, contrast

_ARITHMETIC = ("vector", "float", "integer")
_HOT_LOOP = 5.0  # percent of the samples


def vector_findings(ledger: Ledger) -> Iterator[Draft]:
    widths = [side.vector_bits for side in ledger.sides]
    if widths[0] is None or widths[1] is None or widths[0] == widths[1]:
        return
    profiles = [next(fork for fork in side.sampled if fork.vector_bits is not None) for side in ledger.sides]
    wider = int(widths[1] > widths[0])
    wide, narrow = profiles[wider], profiles[1 - wider]
    if (
        not all(map(_is_about_java, profiles))
        or not _same_work(wide, narrow)
        or _has_such_loop(narrow, wide.loops[0])
    ):
        return
    method = wide.loops[0].method
    decoded = any(listing.decoded for profile in profiles for listing in profile.listings)
    words = [f"{bits}-bit" if bits else "scalar" for bits in widths]
    if 0 in widths:
        words[wider] = f"vectorised ({words[wider]})"
    named = not method.startswith("<") and not is_harness(method)
    yield ledger.draft(
        "vectors",
        method if named else None,
        f"The hottest loop{f', in {method},' if named else ''} is {contrast(0, *words)}",
        ledger.claim(*(_its_samples(side, decoded) for side in ledger.sides)),
        [_evidence(ledger, side, profile) for side, profile in enumerate(profiles)],
        subject="The compiled code around it" if decoded or not named else "The method",
    )


def _is_about_java(profile: Profile) -> bool:
    """A stub's loop, or an inlined arraycopy, says nothing of how the compiler treats a loop."""
    if not profile.loops:
        return True
    loop = profile.loops[0]
    sampled = any(body.share for body in profile.bodies) or (loop.share is None and loop.body.listing.share)
    is_hot = weight(loop) >= _HOT_LOOP or not sampled
    return loop.body.is_java and is_hot and not all(op.routine for op in loop.ops)


def _same_work(wide: Profile, narrow: Profile) -> bool:
    """In one benchmark, the loops have a method in common, unless the hottest loop is simply another one."""
    if not narrow.loops or wide.benchmark != narrow.benchmark or wide.loops[0].source_line is None:
        return True
    methods = [
        {name for op in profile.loops[0].ops for name in op.stack if not is_harness(name)}
        for profile in (wide, narrow)
    ]
    names = {routine.name for routine in narrow.routines}
    return bool(methods[0] & methods[1]) or not methods[0] & names


def _has_such_loop(profile: Profile, wide: Loop) -> bool:
    """With short arrays a scalar tail can be hotter than the vector loop before it."""
    return any(
        loop.body.is_java and loop.vector_bits == wide.vector_bits and loop.method == wide.method
        for loop in profile.loops
    )


def _its_samples(side: Forks, whole_root: bool) -> Test:
    """The method's, so that the scalar loops before and after a vector loop count too."""
    loops = [fork.loops[0] for fork in side.sampled if fork.loops]
    if not loops:
        return lambda sample: sample.owner.kind == "java"
    names = {loop.body.owner.name if whole_root else loop.method for loop in loops}
    return lambda sample: not names.isdisjoint(sample.stack)


def _evidence(ledger: Ledger, side: int, profile: Profile) -> Evidence:
    if not profile.loops:
        op = max((op for body in profile.bodies if body.is_java for op in body.ops), key=share_of)
        return ledger.evidence(side, op.line, f"{op.instruction.text}: no sampled instruction is packed")
    loop = profile.loops[0]
    ops = packed_ops(loop.ops) if loop.vector_bits else loop.ops
    op = max(ops, key=lambda op: (op.effect.kind in _ARITHMETIC and op.effect.step is None, share_of(op)))
    shape = f"{loop.lanes} lanes" if loop.lanes else "packed" if loop.vector_bits else "scalar"
    unrolled = f", unrolled {loop.unroll}×" if loop.unroll and loop.unroll > 1 else ""
    return ledger.evidence(side, op.line, f"{op.instruction.text} ({shape}{unrolled})")
