"""A loop that is vectorised on one side only, or to another width."""

from collections.abc import Iterator, Sequence

from asmview.causes.case import Case, places_of
from asmview.causes.facts import Answers, CannotTell, Facts, Found, Remedy, Words, cite, hottest, site_in
from asmview.code.body import Op
from asmview.code.loops import packed_ops
from asmview.code.names import is_harness, is_jdk
from asmview.compare.ledger import Test
from asmview.compare.places import Match
from asmview.compare.sides import contrast
from asmview.profile.loops.innermost import weight
from asmview.profile.loops.places import HOT_PLACE
from asmview.profile.results import Loop, Profile

_ARITHMETIC = ("vector", "float", "integer")
_NARROWEST_LANE = 8  # bits


class Narrower(Facts, frozen=True):
    widths: list[int]
    proofs: list[tuple[Op, Loop | None]]
    subject: str

    def words(self) -> Words:
        states = [f"{bits}-bit" if bits else "scalar" for bits in self.widths]
        if 0 in self.widths:
            states[1 - self.side] = f"vectorised ({states[1 - self.side]})"
        return Words(
            f"The loop{f' in {self.routine}' if self.routine else ''} is {contrast(0, *states)}",
            [cite(side, op, _shape(loop)) for side, (op, loop) in enumerate(self.proofs)],
            self.subject,
            "One vector instruction works on several elements at once.",
            advice="Keep the loop simple enough to vectorise: an int counter, arrays read in order, and no "
            "calls or branches. The Vector API does not depend on the compiler's choice.",
        )

    def remedies(self) -> Iterator[Remedy]:
        yield from [] if self.widths[self.side] else [Remedy(1 - self.side, ("-XX:-UseSuperWord",))]


def find(case: Case) -> Answers:
    loops = [match for match in case.matches if all(place.loops for place in match.places)]
    for match in loops:
        yield from _compare(case, [place.loops[0] for place in match.places], match)
    if any(side.vector_bits is None for side in case.sides) and not loops:
        yield from case.unmeasured or [CannotTell("a side's hot loop is not printed")]
    elif not loops and _hottest_correspond(case):
        yield from _compare(case, [side.loops[0] if side.loops else None for side in case.sides], None)


def _compare(case: Case, loops: Sequence[Loop | None], match: Match | None) -> Answers:
    widths = [bits for loop in loops if (bits := loop.vector_bits if loop else 0) is not None]
    if len(set(widths)) < 2 or not all(map(_is_about_java, case.sides, loops)):
        return
    side = int(widths[1] < widths[0])
    wide = loops[1 - side]
    if not wide or _has_such_loop(match.places[side].loops if match else case.sides[side].loops, wide):
        return
    method = min(
        filter(None, loops), key=lambda loop: (is_harness(loop.method), is_jdk(loop.method), loop is not wide)
    ).method
    named = None if method.startswith("<") or is_harness(method) else method
    decoded = any(not listing.measured for each in case.sides for listing in each.report.listings)
    tests = places_of(match) if match else (_around(loops[0], decoded), _around(loops[1], decoded))
    lanes = wide.lanes or widths[1 - side] / _NARROWEST_LANE
    explains = not match or case.within_reach(
        match, side, widths[1 - side] / widths[side] if widths[side] else lanes
    )
    subject = "The loop" if match else "The compiled code around it"
    site = site_in(match.places[side]) if match else None
    facts = Narrower(side, named, widths, list(map(_proof, case.sides, loops)), subject, site=site)
    yield Found(facts, tests, explains=explains)


def _hottest_correspond(case: Case) -> bool:
    """Loops cannot be paired in a hex dump, in a fragment, or where one of them leaves the listing."""
    if not all(side.loops for side in case.sides):
        return True
    a, b = ({x for op in side.loops[0].ops for x in op.stack if not is_harness(x)} for side in case.sides)
    both_placed = all(side.places for side in case.sides)
    return not both_placed and (not case.same_benchmark or not a or not b or bool(a & b))


def _is_about_java(profile: Profile, loop: Loop | None) -> bool:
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


def _has_such_loop(loops: list[Loop], wide: Loop) -> bool:
    """With short arrays a scalar tail can be hotter than the vector loop before it."""
    return any(
        x.body.is_java and x.vector_bits == wide.vector_bits and x.method == wide.method for x in loops
    )


def _around(loop: Loop | None, whole_root: bool) -> Test:
    name = loop and (loop.body.owner.name if whole_root else loop.method)
    return lambda sample: name in sample.stack if name else sample.owner.kind == "java"


def _proof(profile: Profile, loop: Loop | None) -> tuple[Op, Loop | None]:
    if not loop:
        return hottest(op for body in profile.bodies if body.is_java for op in body.ops), None
    ops = packed_ops(loop.ops) if loop.vector_bits else loop.ops
    return hottest(
        [op for op in ops if op.effect.kind in _ARITHMETIC and op.effect.step is None] or ops
    ), loop


def _shape(loop: Loop | None) -> str:
    if not loop:
        return "no sampled instruction is packed"
    shape = f"{loop.lanes} lanes" if loop.lanes else "packed" if loop.vector_bits else "scalar"
    return f"{shape}, unrolled {loop.unroll}×" if loop.unroll and loop.unroll > 1 else shape
