"""More instructions for each element: less unrolling, less hoisting, or simply more to do."""

from collections.abc import Iterator

from asmview.causes.case import Case, is_java, places_of
from asmview.causes.facts import (
    Answers,
    CannotTell,
    Evidence,
    Facts,
    Found,
    Remedy,
    Words,
    cite,
    hottest,
    site_in,
    site_of,
)
from asmview.code.body import Op
from asmview.code.description import Description
from asmview.compare.places import Match
from asmview.compare.sides import contrast, letter
from asmview.profile.heat import heat
from asmview.profile.loops.places import runs_once
from asmview.units import counted, listed, percent

# Ratios of instructions. Which arms have samples varies a little between two runs of the same code.
_MORE_IN_LOOP, _MORE_OUTSIDE = 1.15, 1.5
_FEWEST_MORE = 4  # instructions outside a loop
_DOMINANT = 50.0  # percent of the samples
_LOOP_CONTROL = 3  # instructions: a step, a test and a jump
_INNER = 0.2  # of a loop's samples
_DETAILS = ("load", "store", "stack access", "call")
_SIMPLER = (
    "Help the compiler to unroll and to hoist: count with an int, and copy the fields that the loop reads "
    "into local variables before it."
)
_LOOK = "See what the extra instructions are for, with diff --asm, and do less of that for each operation."


class LongerTrip(Facts, frozen=True):
    descriptions: list[Description]
    is_same_source: bool  # Then it is the compiler that has made more of it.

    @property
    def is_less_unrolled(self) -> bool:
        """Whether the tests of the counter are a good part of the extra instructions."""
        slow, fast = self.descriptions[self.side], self.descriptions[1 - self.side]
        control = [_LOOP_CONTROL / (each.elements or 1) for each in (slow, fast)]
        means = [sum(each.lengths or ()) / 2 / (each.elements or 1) for each in (slow, fast)]
        return control[0] - control[1] >= (means[0] - means[1]) / 4

    def words(self) -> Words:
        side, other, unit = self.side, 1 - self.side, self.descriptions[self.side].unit
        elements = [each.elements or 1 for each in self.descriptions]
        spans = [
            " to ".join(dict.fromkeys(f"{round(length / n, 1):g}" for length in each.lengths or ()))
            for each, n in zip(self.descriptions, elements, strict=True)
        ]
        lengths = contrast(0, f"{spans[0]} instruction{'s' * (spans[0] != '1')}", spans[1])
        headline, reasons = f"For each {unit} the loop runs {lengths}", []
        if self.is_less_unrolled:
            trips = contrast(0, self.descriptions[0].trip, str(elements[1]))
            reasons.append(f"One trip handles {trips}, so {letter(side)} tests its counter more often.")
        counts = {x: [len(self.descriptions[at].having(x)) / elements[at] for at in (0, 1)] for x in _DETAILS}
        if more := [x for x in _DETAILS if counts[x][side] >= counts[x][other] + 1]:
            has = listed([counted(counts[x][side], x) for x in more])
            against = listed([f"{counts[x][other]:.3g}" for x in more])
            reasons.append(f"For each {unit}, {letter(side)} has {has}, where {letter(other)} has {against}.")
        reloads = [len(each.reloads) / n for each, n in zip(self.descriptions, elements, strict=True)]
        is_less_hoisted = 2 * (reloads[side] - reloads[other]) >= max(
            1, counts["load"][side] - counts["load"][other]
        )
        return Words(
            headline,
            list(map(_cite_trip, (0, 1), self.descriptions)),
            "The loop",
            " ".join(reasons),
            advice=_SIMPLER if self.is_same_source or self.is_less_unrolled or is_less_hoisted else _LOOK,
        )

    def remedies(self) -> Iterator[Remedy]:
        slow, fast = (self.descriptions[at].elements or 1 for at in (self.side, 1 - self.side))
        if slow == 1 < fast and (self.is_same_source or self.is_less_unrolled):
            yield Remedy(1 - self.side, ("-XX:LoopUnrollLimit=0",))


class LongerPath(Facts, frozen=True):
    ops: list[list[Op]]

    def words(self) -> Words:
        lengths = contrast(0, counted(len(self.ops[0]), "instruction"), str(len(self.ops[1])))
        evidence = [
            cite(side, hottest(ops), f"the hottest of {len(ops)}") for side, ops in enumerate(self.ops)
        ]
        return Words(f"Outside loops, the hot paths have {lengths}", evidence, "That code", advice=_LOOK)


class OnlyLoop(Facts, frozen=True):
    description: Description
    others: tuple[Op, ...]

    def words(self) -> Words:
        note = f"no hot loop among {counted(len(self.others), 'instruction')}"
        evidence = [_cite_trip(self.side, self.description), cite(1 - self.side, hottest(self.others), note)]
        return Words(
            f"{letter(self.side)} spends its time in a loop, and {letter(1 - self.side)}'s hot code has none",
            evidence,
            "The Java code",
            advice=_LOOK,
        )


class InnerLoop(Facts, frozen=True):
    inner: Op
    share: float
    straight: Description

    def words(self) -> Words:
        note = f"in an inner loop; those hold {percent(self.share)} of the samples"
        evidence = [cite(self.side, self.inner, note), _cite_trip(1 - self.side, self.straight)]
        headline = f"Each trip of the loop {contrast(self.side, 'runs an inner loop', 'is straight code')}"
        reason = "A short inner loop spends much of its time on starting and ending, unless it is unrolled."
        return Words(
            headline,
            evidence,
            "The loop",
            reason,
            advice="Give the inner loop a constant length, or write it out.",
        )


def find(case: Case) -> Answers:
    yield from case.unmeasured
    for match in case.matches:
        if match.is_loop:
            yield from _loop(case, match)
        elif not case.has_lead and case.slower is not None and case.is_printed(0) and case.is_printed(1):
            yield from _outside(case, match, case.slower)


def _loop(case: Case, match: Match) -> Answers:
    descriptions = [place.description for place in match.places]
    for side, place in enumerate(match.places):
        inner, straight = place.members & place.nested, descriptions[1 - side]
        if heat(inner) >= _INNER * place.share and straight.lengths and not straight.having("call"):
            yield Found(
                InnerLoop(side, None, hottest(inner), heat(inner), straight, site=site_in(place)),
                places_of(match),
            )
            return
    if not match.units:
        yield CannotTell("the step of a loop's counter is not known")
        return
    spans = [
        [match.per_unit(side, length) for length in each.lengths or ()]
        for side, each in enumerate(descriptions)
    ]
    side = int(sum(spans[1]) > sum(spans[0]))
    slow, fast = spans[side], spans[1 - side]
    ratio = sum(slow) / sum(fast)
    # Which paths are taken how often is not known, so they have to differ throughout, or through unrolling.
    throughout = slow[0] >= _MORE_IN_LOOP * fast[0] and slow[1] >= _MORE_IN_LOOP * fast[1]
    if throughout or (match.units[1 - side] > match.units[side] and ratio >= _MORE_IN_LOOP):
        facts = LongerTrip(side, None, descriptions, case.same_benchmark, site=site_in(match.places[side]))
        explains = case.within_reach(match, side, ratio) and not case.stalls(match, side)
        yield Found(facts, places_of(match), explains=explains)


def _outside(case: Case, match: Match, side: int) -> Answers:
    slow, fast = case.sides[side], case.sides[1 - side]
    ops = [list(place.description.ops) for place in match.places]
    more, fewer = len(ops[side]), len(ops[1 - side])
    if not fewer or not runs_once(fast, match.places[1 - side]):
        return
    if not fast.places and slow.places and slow.places[0].share >= _DOMINANT:
        loop = slow.places[0]
        facts = OnlyLoop(side, None, loop.description, tuple(ops[1 - side]), site=site_in(loop))
        # A loop in a stub or in native code is not among the instructions here.
        if (
            case.whole(1 - side, is_java)
            >= case.whole(
                1 - side, lambda x: x.owner.kind in ("runtime", "native") and not x.owner.background
            )
            * 4
        ):
            yield Found(facts, places_of(match))
    elif match.units and more >= max(_MORE_OUTSIDE * fewer, fewer + _FEWEST_MORE):
        longer = LongerPath(side, None, ops, site=site_of(hottest(ops[side])))
        yield Found(longer, places_of(match), explains=case.within_reach(match, side, more / fewer))


def _cite_trip(side: int, description: Description) -> Evidence:
    steps = [
        op
        for op in description.ops
        if abs(op.effect.step or 0) == description.elements and not op.effect.memory
    ]
    shortest, longest = description.lengths or (len(description.ops),) * 2
    length = (
        counted(longest, "instruction") if shortest == longest else f"{shortest} to {longest} instructions"
    )
    elements = f" for {description.trip}" if description.elements else " in the loop"
    return cite(side, steps[-1] if steps else hottest(description.ops), length + elements)
