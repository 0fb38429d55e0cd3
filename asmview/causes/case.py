"""All that a rule may ask about one fork on each side, with the rules of truth that rules share."""

from collections.abc import Callable, Collection
from typing import Generic, Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from asmview.causes.facts import CannotTell
from asmview.causes.fork import Fork, SampleTest
from asmview.causes.samples import Widened, either, on_ops
from asmview.code.body import Op
from asmview.code.description import Description
from asmview.compare.places import pair_places
from asmview.compare.sides import Both, Side
from asmview.profile.results import Place, Profile, Sample

T = TypeVar("T")
# A cause that holds about a third of a place takes its whole difference, since samples land all over it.
HOLDS_PLACE = 0.3
# Counts and latencies are rough, so a mechanism is allowed this many times the ratio that it predicts.
_SLACK = 2.5
# It also has to show a twentieth of its effect: eight lanes against one are not why a loop is 2% faster.
_LEAST_EFFECT = 0.05
_SATURATION = 4  # times. Memory rarely keeps up with a larger gain.


class Opposed(Struct, Generic[T], frozen=True):
    """Two sides, as one of them sees it. A rule turns this so that `own` is the side that it speaks of."""

    own: T
    other: T

    @property
    def both(self) -> tuple[T, T]:
        return self.own, self.other

    @property
    def turned(self) -> Self:
        return replace(self, own=self.other, other=self.own)

    @property
    def both_ways(self) -> tuple[Self, Self]:
        return self, self.turned

    def with_more(self, measure: Callable[[T], float]) -> Self:
        """As the side with more of something sees it."""
        return self.turned if measure(self.other) > measure(self.own) else self


class Stretch(Struct, frozen=True):
    """One place of one fork."""

    fork: Fork
    place: Place
    unit: int  # what a count is divided by, to compare with the other side's: the elements of a trip, or 1

    @property
    def side(self) -> Side:
        return self.fork.side

    @property
    def profile(self) -> Profile:
        return self.fork.profile

    @property
    def description(self) -> Description:
        return self.place.description

    @property
    def ops(self) -> tuple[Op, ...]:
        """Those that run."""
        return self.place.description.ops

    @property
    def amount(self) -> float:
        """Its cost or else its share, claimed or not."""
        return self.fork.whole_amount(self.place.holds)

    def per_unit(self, count: float) -> float:
        return count / self.unit

    def rate(self, ops: Collection[Op]) -> float:
        """How many of these run for each unit."""
        return len(ops) / self.unit


class Match(Opposed[Stretch], frozen=True):
    """The same place on both sides."""

    counts_compare: bool  # whether it is known how often each side runs it for the same work

    @property
    def is_loop(self) -> bool:
        return self.own.place.method is not None

    @property
    def is_split(self) -> bool:
        """Whether one side does in several loops what the other does in one."""
        return any(each.place.siblings for each in self.both)

    @property
    def case(self) -> "Case":
        """Seen from the same side, and with no other place."""
        return Case(self.own.fork, self.other.fork, [self])

    def holds(self, sample: Sample) -> bool:
        return self.own.place.holds(sample) or self.other.place.holds(sample)

    def within_reach(self, ratio: float) -> bool:
        """Whether a mechanism that predicts this ratio can explain how much more the own side costs here."""
        least = 1 + _LEAST_EFFECT * (min(ratio, _SATURATION) - 1)
        slow, fast = self.own.amount, self.other.amount
        return not self.own.fork.gap or least * fast <= slow <= _SLACK * ratio * fast

    def stalls(self, slack: float = _SLACK) -> bool:
        """Whether the own loop is slower by far more than its instructions and its chain allow for."""
        own, other = self.own.description.pace, self.other.description.pace
        if not self.own.fork.gap or not self.counts_compare or not own or not other:
            return False
        predicted = max(1, self.own.per_unit(own) / self.other.per_unit(other))
        return self.own.amount > slack * self.other.amount * predicted

    def with_consequences(self, cause: SampleTest, holds: float = HOLDS_PLACE) -> SampleTest:
        """A cause's own samples, with this place if it holds enough of that, or both sides wait there."""
        fork, members = self.own.fork, self.own.place.members
        printed = fork.share(on_ops(members))
        held = fork.share(lambda sample: sample.op in members and cause(sample))
        wide = Widened(either(cause, self.holds), cause)
        return wide if held >= holds * printed or self.case.excess(cause) > self.case.excess(wide) else cause


class Case(Opposed[Fork], frozen=True):
    pairs: list[Match]  # seen from either side

    @property
    def matches(self) -> list[Match]:
        """The loops that both sides have and last all other Java code, as the own side sees them."""
        return [each if each.own.fork is self.own else each.turned for each in self.pairs]

    @property
    def loops(self) -> list[Match]:
        return [each for each in self.matches if each.is_loop]

    @property
    def profiles(self) -> tuple[Profile, Profile]:
        return self.own.profile, self.other.profile

    @property
    def from_slower(self) -> "Case | None":
        """As the slower side sees it, if there is a gap."""
        return next((each for each in self.both_ways if each.own.is_slower), None)

    @property
    def same_benchmark(self) -> bool:
        """Its class may have moved to another package."""
        own, other = ((each.trial.benchmark or "").split(".")[-2:] for each in self.profiles)
        return own == other

    @property
    def is_printed(self) -> bool:
        return self.own.is_printed and self.other.is_printed

    @property
    def unsampled(self) -> list[CannotTell]:
        """Why routines cannot be weighed, if so."""
        return [] if all(each.samples for each in self.profiles) else [CannotTell("a side has no samples")]

    @property
    def unmeasured(self) -> list[CannotTell]:
        """Why instructions cannot be weighed, if so."""
        if all(each.warm for each in self.profiles):
            return []
        if all(each.bodies for each in self.profiles):
            return [CannotTell("a side has no samples for single instructions")]
        return [CannotTell("a side has no assembly")]

    def excess(self, test: SampleTest) -> float:
        """How much more the own side spends on the unclaimed samples that pass."""
        return self.own.amount(test) - self.other.amount(test)

    def on_each(self, own: SampleTest, other: SampleTest) -> SampleTest:
        """One test from one for each side."""
        tests = zip((own, other), self.profiles, strict=True)
        passing = {id(sample) for test, profile in tests for sample in profile.samples if test(sample)}
        return lambda sample: id(sample) in passing


def open_case(profiles: Both[Profile], gap: float | None) -> Case:
    """As A sees it. `gap` is B's time less A's, where the scores establish that."""
    is_priced = all(each.price is not None for each in profiles)
    a, b = Fork(Side.A, profiles.a, gap and -gap, is_priced), Fork(Side.B, profiles.b, gap, is_priced)
    if not all(each.warm for each in profiles):
        return Case(a, b, [])
    matches = []
    for places, counts_compare in pair_places(*profiles):
        has_steps = all(place.description.elements for place in places)
        units = places.map(lambda place: place.description.elements or 1) if has_steps else Both(1, 1)
        matches.append(Match(Stretch(a, places.a, units.a), Stretch(b, places.b, units.b), counts_compare))
    return Case(a, b, matches)
