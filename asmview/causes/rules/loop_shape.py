"""More instructions for each element: less unrolling, less hoisting, or simply more to do."""

from collections.abc import Iterator
from statistics import fmean

from asmview.causes.case import Case, Match, Stretch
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
from asmview.causes.samples import is_java, is_timed
from asmview.code.body import Op
from asmview.code.description import Description
from asmview.compare.sides import Both, Side, contrast
from asmview.profile.advice import Advice, Edit, Step
from asmview.profile.heat import heat
from asmview.profile.loops.places import runs_once
from asmview.units import counted, listed, percent

# Ratios of instructions. Which arms have samples varies a little between two runs of the same code.
_MORE_IN_LOOP, _MORE_OUTSIDE = 1.15, 1.5
_FEWEST_MORE = 4  # instructions outside a loop
_DOMINANT = 50.0  # percent of the samples
_LOOP_CONTROL = 3  # instructions: a step, a test and a jump
_INNER = 0.2  # of a loop's samples
_OF_CONTROL, _OF_RELOADS = 0.25, 0.5  # of the extra instructions or loads, to be worth naming
_LITTLE_NATIVE = 0.25  # of the time in Java code
_DETAILS = ("load", "store", "stack access", "call")
_LOOK = Step("See what the extra instructions are for, with diff --asm.")


class LongerTrip(Facts, frozen=True):
    slow: Description
    fast: Description
    is_same_source: bool  # Then it is the compiler that has made more of it.

    @property
    def is_less_unrolled(self) -> bool:
        """Whether the tests of the counter are a good part of the extra instructions."""
        control = _each(self.slow, _LOOP_CONTROL) - _each(self.fast, _LOOP_CONTROL)
        slow, fast = (_each(each, fmean(each.lengths or [0])) for each in (self.slow, self.fast))
        return control >= _OF_CONTROL * (slow - fast)

    @property
    def is_less_hoisted(self) -> bool:
        reloads = _each(self.slow, len(self.slow.reloads)) - _each(self.fast, len(self.fast.reloads))
        return reloads >= _OF_RELOADS * max(1, _count(self.slow, "load") - _count(self.fast, "load"))

    def words(self) -> Words:
        slow, fast, unit, both = self.slow, self.fast, self.slow.unit, self.side.both(self.slow, self.fast)
        own, other = self.side.letter, self.side.other.letter
        spans = both.map(_span)
        lengths = contrast(
            Side.A, f"{spans.a} {'instruction' if spans.a == '1' else 'instructions'}", spans.b
        )
        reasons = []
        if self.is_less_unrolled:
            trips = contrast(Side.A, both.a.trip, str(both.b.elements or 1))
            reasons.append(f"One trip handles {trips}, so {own} tests its counter more often.")
        if more := [each for each in _DETAILS if _count(slow, each) >= _count(fast, each) + 1]:
            has = listed([counted(_count(slow, each), each) for each in more])
            against = listed([f"{_count(fast, each):.3g}" for each in more])
            paths = ", on all paths together" if slow.has_arms or fast.has_arms else ""
            reasons.append(f"For each {unit}{paths}, {own} has {has}, where {other} has {against}.")
        return Words(
            f"For each {unit} the loop runs {lengths}",
            [_cite_trip(side, each) for side, each in both.items()],
            "The loop",
            " ".join(reasons),
            advice=list(self._advice()),
        )

    def _advice(self) -> Iterator[Advice]:
        # What a call may change has to be read again.
        if self.is_less_hoisted and not self.slow.having("call"):
            text = "Copy the fields that the loop reads into local variables before it."
            yield from (Edit(text, op, op.tag in ("getfield", "getstatic")) for op in self.slow.reloads)
        if self.is_less_unrolled:
            text = "Count the loop with an int, which helps the compiler to unroll it."
            yield from (
                Edit(text, op) for op in self.slow.ops if op.effect.step and op.tag in ("ladd", "lsub")
            )
        yield _LOOK

    def remedies(self) -> Iterator[Remedy]:
        if (self.slow.elements or 1) == 1 < (self.fast.elements or 1) and (
            self.is_same_source or self.is_less_unrolled
        ):
            yield Remedy(self.side.other, ("-XX:LoopUnrollLimit=0",))


def _each(loop: Description, count: float) -> float:
    """For each element."""
    return count / (loop.elements or 1)


def _count(loop: Description, feature: str) -> float:
    return _each(loop, len(loop.having(feature)))


def _span(loop: Description) -> str:
    return " to ".join(dict.fromkeys(f"{round(_each(loop, length), 1):g}" for length in loop.lengths or ()))


class LongerPath(Facts, frozen=True):
    ops: Both[tuple[Op, ...]]

    def words(self) -> Words:
        lengths = contrast(Side.A, counted(len(self.ops.a), "instruction"), str(len(self.ops.b)))
        evidence = [cite(side, hottest(ops), f"the hottest of {len(ops)}") for side, ops in self.ops.items()]
        return Words(f"Outside loops, the hot paths have {lengths}", evidence, "That code", advice=[_LOOK])


class OnlyLoop(Facts, frozen=True):
    description: Description
    others: tuple[Op, ...]

    def words(self) -> Words:
        note = f"no hot loop among {counted(len(self.others), 'instruction')}"
        evidence = [
            _cite_trip(self.side, self.description),
            cite(self.side.other, hottest(self.others), note),
        ]
        return Words(
            f"{self.side.letter} spends its time in a loop, and {self.side.other.letter}'s hot code has none",
            evidence,
            "The Java code",
            advice=[_LOOK],
        )


class InnerLoop(Facts, frozen=True):
    inner: Op
    share: float
    straight: Description
    is_counted: bool  # The source shows no other kind of loop, such as that of a switch on patterns.

    def words(self) -> Words:
        note = f"in an inner loop; those hold {percent(self.share)} of the samples"
        evidence = [cite(self.side, self.inner, note), _cite_trip(self.side.other, self.straight)]
        headline = f"Each trip of the loop {contrast(self.side, 'runs an inner loop', 'is straight code')}"
        reason = "A short inner loop spends much of its time on starting and ending, unless it is unrolled."
        return Words(
            headline,
            evidence,
            "The loop",
            reason if self.is_counted else "",
            advice=[
                Edit(
                    "Give the inner loop a constant length, or write it out.",
                    self.inner,
                    self.is_counted,
                    helps_compiler=True,
                )
            ],
        )


def find(case: Case) -> Answers:
    yield from case.unmeasured
    for match in case.loops:
        yield from _inner_loop(match) or _inner_loop(match.turned) or _longer_trip(match)
    slower = case.from_slower
    if slower and slower.matches and not slower.own.has_lead and case.is_printed:
        yield from _outside(slower.matches[-1])


def _inner_loop(match: Match) -> list[Found]:
    place, straight = match.own.place, match.other.description
    inner = place.members & place.nested
    if heat(inner) < _INNER * place.share or not straight.lengths or straight.having("call"):
        return []
    is_counted = any(op.effect.step for op in inner)
    facts = InnerLoop(
        match.own.side, None, hottest(inner), heat(inner), straight, is_counted, site=site_in(place)
    )
    return [Found(facts, match.holds)]


def _lengths(loop: Stretch) -> list[float]:
    return [loop.per_unit(length) for length in loop.description.lengths or ()]


def _longer_trip(match: Match) -> Answers:
    if not match.counts_compare:
        why = "a side splits the loop" if match.is_split else "the step of a loop's counter is not known"
        yield CannotTell(why)
        return
    match = match.with_more(lambda loop: sum(_lengths(loop)))
    slow, fast = match.both
    ratio = sum(_lengths(slow)) / sum(_lengths(fast))
    # Which paths are taken how often is not known, so they have to differ throughout, or through unrolling.
    throughout = all(x >= _MORE_IN_LOOP * y for x, y in zip(_lengths(slow), _lengths(fast), strict=True))
    if throughout or (fast.unit > slow.unit and ratio >= _MORE_IN_LOOP):
        is_same_source, site = match.case.same_benchmark, site_in(slow.place)
        facts = LongerTrip(slow.side, None, slow.description, fast.description, is_same_source, site=site)
        yield Found(facts, match.holds, explains=match.within_reach(ratio) and not match.stalls())


def _outside(match: Match) -> Answers:
    slow, fast = match.both
    more, fewer, loops = len(slow.ops), len(fast.ops), slow.profile.places
    if not fewer or not runs_once(fast.profile, fast.place):
        return
    if not fast.profile.places and loops and loops[0].share >= _DOMINANT:
        # A loop in a stub or in native code is not among the instructions here.
        native = fast.fork.whole_amount(lambda x: x.owner.kind in ("runtime", "native") and is_timed(x))
        if native <= _LITTLE_NATIVE * fast.fork.whole_amount(is_java):
            yield Found(
                OnlyLoop(slow.side, None, loops[0].description, fast.ops, site=site_in(loops[0])), match.holds
            )
    elif match.counts_compare and more >= max(_MORE_OUTSIDE * fewer, fewer + _FEWEST_MORE):
        facts = LongerPath(
            slow.side, None, slow.side.both(slow.ops, fast.ops), site=site_of(hottest(slow.ops))
        )
        yield Found(facts, match.holds, explains=match.within_reach(more / fewer))


def _cite_trip(side: Side, description: Description) -> Evidence:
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
