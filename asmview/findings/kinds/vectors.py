"""A loop that is vectorised on one side only, or to another width."""

from dataclasses import dataclass

from asmview.code.body import Op
from asmview.code.loops import packed_ops
from asmview.code.names import is_harness
from asmview.compare.ledger import Ledger, Test
from asmview.compare.sides import contrast
from asmview.findings.facts import (
    NO_ASSEMBLY,
    Answers,
    CannotTell,
    Facts,
    Found,
    Words,
    cite,
)
from asmview.profile.heat import share_of
from asmview.profile.loops import weight
from asmview.profile.results import Loop, Profile

_ARITHMETIC = ("vector", "float", "integer")
_HOT_LOOP = 5.0  # percent of the samples


@dataclass(frozen=True)
class Wider(Facts):
    widths: list[int]
    proofs: list[tuple[Op, Loop | None]]
    decoded: bool

    def words(self) -> Words:
        states = [f"{bits}-bit" if bits else "scalar" for bits in self.widths]
        if 0 in self.widths:
            states[self.side] = f"vectorised ({states[self.side]})"
        return Words(
            f"The hottest loop{f', in {self.routine},' if self.routine else ''} is {contrast(0, *states)}",
            [
                cite(side, op, op.instruction.text + _shape(loop))
                for side, (op, loop) in enumerate(self.proofs)
            ],
            "The compiled code around it" if self.decoded or not self.routine else "The method",
        )


def find(ledger: Ledger) -> Answers:
    profiles = ledger.sides
    widths = [side.vector_bits for side in profiles if side.vector_bits is not None]
    if len(widths) < 2:
        yield (
            CannotTell("a side's hot loop is not printed") if all(x.bodies for x in profiles) else NO_ASSEMBLY
        )
        return
    wider = int(widths[1] > widths[0])
    wide, narrow = profiles[wider], profiles[1 - wider]
    if widths[0] == widths[1] or not all(map(_is_about_java, profiles)):
        return
    if _same_work(wide, narrow) and not _has_such_loop(narrow, wide.loops[0]):
        method, decoded = (
            wide.loops[0].method,
            any(x.decoded for side in profiles for x in side.report.listings),
        )
        named = None if method.startswith("<") or is_harness(method) else method
        facts = Wider(wider, named, widths, list(map(_proof, profiles)), decoded)
        yield Found(facts, _its_samples(profiles[0], decoded), _its_samples(profiles[1], decoded))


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
    if (
        not narrow.loops
        or wide.trial.benchmark != narrow.trial.benchmark
        or wide.loops[0].source_line is None
    ):
        return True
    methods = [
        {name for op in profile.loops[0].ops for name in op.stack if not is_harness(name)}
        for profile in (wide, narrow)
    ]
    return bool(methods[0] & methods[1]) or not methods[0] & narrow.by_name.keys()


def _has_such_loop(profile: Profile, wide: Loop) -> bool:
    """With short arrays a scalar tail can be hotter than the vector loop before it."""
    return any(
        loop.body.is_java and loop.vector_bits == wide.vector_bits and loop.method == wide.method
        for loop in profile.loops
    )


def _its_samples(side: Profile, whole_root: bool) -> Test:
    """The method's, so that the scalar loops before and after a vector loop count too."""
    if not side.loops:
        return lambda sample: sample.owner.kind == "java"
    name = side.loops[0].body.owner.name if whole_root else side.loops[0].method
    return lambda sample: name in sample.stack


def _proof(profile: Profile) -> tuple[Op, Loop | None]:
    if not profile.loops:
        return max((op for body in profile.bodies if body.is_java for op in body.ops), key=share_of), None
    loop = profile.loops[0]
    ops = packed_ops(loop.ops) if loop.vector_bits else loop.ops
    return max(
        ops, key=lambda op: (op.effect.kind in _ARITHMETIC and op.effect.step is None, share_of(op))
    ), loop


def _shape(loop: Loop | None) -> str:
    if not loop:
        return ": no sampled instruction is packed"
    shape = f"{loop.lanes} lanes" if loop.lanes else "packed" if loop.vector_bits else "scalar"
    return f" ({shape}, unrolled {loop.unroll}×)" if loop.unroll and loop.unroll > 1 else f" ({shape})"
