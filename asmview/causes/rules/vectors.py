"""A loop that is vectorised on one side only, or to another width."""

from collections.abc import Iterator

from asmview.causes.case import Case, Match
from asmview.causes.facts import Answers, CannotTell, Facts, Found, Remedy, Words, cite, hottest, site_in
from asmview.causes.fork import SampleTest
from asmview.code.body import Op
from asmview.code.loops import packed_ops
from asmview.code.names import is_harness, is_jdk, is_vector_api
from asmview.compare.sides import Both, contrast
from asmview.profile.advice import Edit
from asmview.profile.loops.compiled import CompiledLoop
from asmview.profile.loops.innermost import weight
from asmview.profile.loops.places import HOT_PLACE
from asmview.profile.results import Profile
from asmview.units import sentences

_ARITHMETIC = ("vector", "float", "integer")
_SHORT_MOVES = ("vmovq", "vmovd", "movq", "movd")
_NARROWEST_LANE = 8  # bits


class Narrower(Facts, frozen=True):
    widths: Both[int]
    proofs: Both[tuple[Op, CompiledLoop | None]]
    subject: str

    def words(self) -> Words:
        narrow, wide = self.widths.of(self.side), f"{self.widths.of(self.side.other)}-bit"
        by_hand = _uses_vector_api(self.proofs.of(self.side)[1])
        states = contrast(
            self.side, *((f"{narrow}-bit", wide) if narrow else ("scalar", f"vectorised ({wide})"))
        )
        return Words(
            f"The loop{f' in {self.routine}' if self.routine else ''} is {states}",
            [cite(side, op, _shape(loop)) for side, (op, loop) in self.proofs.items()],
            self.subject,
            sentences(
                "One vector instruction works on several elements at once.",
                f"The loop uses the Vector API, which {self.side.letter} compiles to scalar code."
                if by_hand and not narrow
                else None,
            ),
            advice=[
                Edit(
                    "The compiler vectorises only simple loops: with an int counter, arrays read in order, "
                    "and no calls or branches.",
                    self.routine,
                    not narrow and not by_hand,
                    helps_compiler=True,
                )
            ],
        )

    def remedies(self) -> Iterator[Remedy]:
        if not self.widths.of(self.side) and not _uses_vector_api(self.proofs.of(self.side.other)[1]):
            yield Remedy(self.side.other, ("-XX:-UseSuperWord",))


def find(case: Case) -> Answers:
    matches = [match for match in case.matches if all(each.place.loops for each in match.both)]
    for match in matches:
        match = match.with_more(lambda each: -(each.place.loops[0].vector_bits or 0))
        yield from _narrower(match.case, match.own.place.loops, match.other.place.loops[0], match)
    if matches:
        return
    if any(each.vector_bits is None for each in case.profiles):
        yield from case.unmeasured or [CannotTell("a side's hot loop is not printed")]
    elif _hottest_correspond(case):
        for each in case.both_ways:
            if each.other.profile.loops:
                yield from _narrower(each, each.own.profile.loops, each.other.profile.loops[0], None)


def _narrower(case: Case, loops: list[CompiledLoop], wide: CompiledLoop, match: Match | None) -> Answers:
    """`loops` are the own side's, hottest first, and `wide` is the other's hottest."""
    (slow, fast), side = case.profiles, case.own.side
    narrow = loops[0] if loops else None
    fewer, more = narrow.vector_bits if narrow else 0, wide.vector_bits
    if fewer is None or more is None or fewer >= more or _has_such_loop(loops, wide):
        return
    if narrow and not fewer and any(map(_may_be_short_vector, narrow.ops)):
        return
    if not _is_about_java(slow, narrow) or not _is_about_java(fast, wide):
        return
    method = min(filter(None, [wide, narrow]), key=lambda x: (is_harness(x.method), is_jdk(x.method))).method
    named = None if method.startswith("<") or is_harness(method) else method
    widths, proofs = side.both(fewer, more), side.both(_proof(slow, narrow), _proof(fast, wide))
    if match:
        facts = Narrower(side, named, widths, proofs, "The loop", site=site_in(match.own.place))
        ratio = more / fewer if fewer else wide.lanes or more / _NARROWEST_LANE
        yield Found(facts, match.holds, explains=match.within_reach(ratio))
    else:
        decoded = not (slow.is_measured and fast.is_measured)
        facts = Narrower(side, named, widths, proofs, "The compiled code around it")
        yield Found(facts, case.on_each(_around(narrow, decoded), _around(wide, decoded)))


def _hottest_correspond(case: Case) -> bool:
    """Loops cannot be paired in a hex dump, in a fragment, or where one of them leaves the listing."""
    if not all(side.loops for side in case.profiles):
        # Another benchmark may have no such loop at all.
        return case.same_benchmark or not all(side.warm for side in case.profiles)
    a, b = (
        {op.stack[-1] for op in side.loops[0].ops if not is_harness(op.stack[-1])} for side in case.profiles
    )
    both_placed = all(side.places for side in case.profiles)
    return not both_placed and (not case.same_benchmark or not a or not b or bool(a & b))


def _may_be_short_vector(op: Op) -> bool:
    """Vectors of eight bytes or four are loaded like one integer, but into a vector register."""
    return op.effect.area == "heap" and op.effect.op in _SHORT_MOVES and "xmm" in op.instruction.text


def _is_about_java(profile: Profile, loop: CompiledLoop | None) -> bool:
    """A stub's loop, an inlined arraycopy or a zeroing says nothing of how the compiler treats a loop."""
    if not loop:
        return True
    sampled = any(body.share for body in profile.bodies) or (loop.share is None and loop.body.listing.share)
    is_hot = weight(loop) >= HOT_PLACE or not sampled
    return (
        loop.body.is_java
        and is_hot
        and not all(op.routine for op in loop.ops)
        and not any(op.routine for op in packed_ops(loop.ops))
    )


def _has_such_loop(loops: list[CompiledLoop], wide: CompiledLoop) -> bool:
    """With short arrays a scalar tail can be hotter than the vector loop before it."""
    return any(
        x.body.is_java and x.vector_bits == wide.vector_bits and x.method == wide.method for x in loops
    )


def _around(loop: CompiledLoop | None, whole_root: bool) -> SampleTest:
    name = loop and (loop.body.owner.name if whole_root else loop.method)
    return lambda sample: name in sample.stack if name else sample.owner.kind == "java"


def _proof(profile: Profile, loop: CompiledLoop | None) -> tuple[Op, CompiledLoop | None]:
    if not loop:
        return hottest(op for body in profile.bodies if body.is_java for op in body.ops), None
    ops = packed_ops(loop.ops) if loop.vector_bits else loop.ops
    return hottest(
        [op for op in ops if op.effect.kind in _ARITHMETIC and op.effect.step is None] or ops
    ), loop


def _uses_vector_api(loop: CompiledLoop | None) -> bool:
    return loop is not None and any(is_vector_api(name) for op in loop.ops for name in op.stack)


def _shape(loop: CompiledLoop | None) -> str:
    if not loop:
        return "no sampled instruction is packed"
    shape = f"{loop.lanes} lanes" if loop.lanes else "packed" if loop.vector_bits else "scalar"
    return f"{shape}, unrolled {loop.unroll}×" if loop.unroll and loop.unroll > 1 else shape
