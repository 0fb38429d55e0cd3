"""All that a rule may ask about one fork on each side, with the rules of truth that rules share."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from asmview.causes.facts import CannotTell
from asmview.code.body import Op
from asmview.compare.ledger import Ledger, Test
from asmview.compare.places import Match, match_places
from asmview.profile.loops.places import HOT_PLACE, is_printed
from asmview.profile.results import Profile, Sample

Tests = tuple[Test, Test]
# A cause that holds about a third of a place takes its whole difference, since samples land all over it.
HOLDS_PLACE = 0.3
_LEFT = 1 / 3  # of its samples, for a finding to be one of its own
_NEARLY_ALL = 0.9  # of its Java samples are in listings, for a side to be said to lack something
# Counts and latencies are rough, so a mechanism is allowed this many times the ratio that it predicts.
_SLACK = 2.5
# It also has to show a twentieth of its effect: eight lanes against one are not why a loop is 2% faster.
_LEAST_EFFECT, _SATURATION = 0.05, 4


class Widened(NamedTuple):
    """Tests that take the code around a cause too, which the words of its cost then say."""

    a: Test
    b: Test


class Case(Ledger):
    def __init__(self, a: Profile, b: Profile, gap: float | None) -> None:
        super().__init__(a, b)
        self.gap = gap  # B − A, where the scores establish it
        self.has_lead = False  # whether an earlier rule has explained enough to lead

    @property
    def slower(self) -> int | None:
        return int(self.gap > 0) if self.gap else None

    @property
    def same_benchmark(self) -> bool:
        return self.sides[0].trial.benchmark == self.sides[1].trial.benchmark

    @cached_property
    def matches(self) -> list[Match]:
        return [] if self.unmeasured else match_places(*self.sides)

    @cached_property
    def unmeasured(self) -> list[CannotTell]:
        """Why instructions cannot be weighed, if so."""
        if all(side.warm for side in self.sides):
            return []
        listed = all(side.bodies for side in self.sides)
        return [
            CannotTell(
                "a side has no samples for single instructions" if listed else "a side has no assembly"
            )
        ]

    def amount(self, side: int, test: Test) -> float:
        """The cost of the unclaimed samples that pass, or their share where a side has no costs."""
        return self.peek(side, test).amount(self.peek(1 - side, lambda _: False))

    def excess(self, side: int, tests: Tests) -> float:
        return self.amount(side, tests[side]) - self.amount(1 - side, tests[1 - side])

    def within_reach(self, match: Match, side: int, ratio: float) -> bool:
        """Whether a mechanism that predicts this ratio can explain how much more a place costs on a side."""
        slow, fast = (self.whole(each, match.places[each].holds) for each in (side, 1 - side))
        least = 1 + _LEAST_EFFECT * (min(ratio, _SATURATION) - 1)
        return not self.gap or least * fast <= slow <= _SLACK * ratio * fast

    def stalls(self, match: Match, side: int, slack: float = _SLACK) -> bool:
        """Whether a loop is slower on a side by far more than its instructions and its chain allow for."""
        sides = side, 1 - side
        own, other = (match.places[each].description.pace for each in sides)
        if not self.gap or not match.units or not own or not other:
            return False
        slow, fast = (self.whole(each, match.places[each].holds) for each in sides)
        return slow > slack * fast * max(1, match.per_unit(side, own) / match.per_unit(1 - side, other))

    def whole(self, side: int, test: Test) -> float:
        """As `amount`, but claimed or not."""
        profile = self.sides[side]
        return sum(sample.share for sample in profile.samples if test(sample)) * (profile.price or 1)

    def is_taken(self, side: int, test: Test) -> bool:
        """Whether these samples belong to an earlier finding, of which this would be a consequence."""
        whole = sum(sample.share for sample in self.sides[side].samples if test(sample))
        return self.peek(side, test).share < min(_LEFT * whole, HOT_PLACE)

    def with_consequences(self, match: Match, side: int, own: Tests, holds: float = HOLDS_PLACE) -> Tests:
        """A cause's own samples, with its place if it holds enough of that, or both sides wait there."""
        place, whole = match.places[side], places_of(match)
        printed = self.peek(side, lambda x: x.op in place.members).share
        held = self.peek(side, lambda x: x.op in place.members and own[side](x)).share
        both = Widened(*either(own, whole))
        return both if held >= holds * printed or self.excess(side, own) > self.excess(side, both) else own

    def is_printed(self, side: int) -> bool:
        return is_printed(self.sides[side])

    def lacks(self, side: int, clue: Callable[[Op], bool], routines: tuple[str, ...] = ()) -> bool:
        """Proof of absence: the hot code is printed, and no clue is in it, sampled or not."""
        profile = self.sides[side]
        ops = (op for body in profile.bodies if body.is_java for op in body.ops)
        return (
            is_printed(profile, _NEARLY_ALL)
            and profile.by_name.keys().isdisjoint(routines)
            and not any(map(clue, ops))
        )


def places_of(match: Match) -> Tests:
    return match.places[0].holds, match.places[1].holds


def either(first: Tests, second: Tests) -> Tests:
    return (lambda x: first[0](x) or second[0](x)), (lambda x: first[1](x) or second[1](x))


def on_both(test: Test) -> Tests:
    return test, test


def is_java(sample: Sample) -> bool:
    return sample.owner.kind in ("java", "interpreter")
