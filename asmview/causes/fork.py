"""One side of a case: a profile, and which of its samples are still to be explained."""

from collections.abc import Callable
from functools import cached_property

from asmview.code.body import Op
from asmview.compare.sides import Side
from asmview.profile.loops.places import HOT_PLACE, is_printed
from asmview.profile.results import Profile, Sample

SampleTest = Callable[[Sample], bool]
_LEFT = 1 / 3  # of its samples have to be unclaimed, for a finding to be one of its own
_NEARLY_ALL = 0.9  # of its Java samples are in listings, for a side to be said to lack something


class Fork:
    """Each sample is claimed once at most, so parts of the gap can be added."""

    def __init__(self, side: Side, profile: Profile, gap: float | None, is_priced: bool) -> None:
        self.side, self.letter, self.profile = side, side.letter, profile
        self.gap = gap  # its time less the other side's, where the scores establish that
        self.is_priced = is_priced  # whether both sides have costs
        self.has_lead = False  # whether a rule has explained enough of its being slower to lead
        self.unclaimed = profile.samples

    @property
    def is_slower(self) -> bool:
        return (self.gap or 0) > 0

    @cached_property
    def is_printed(self) -> bool:
        return is_printed(self.profile)

    def share(self, test: SampleTest) -> float:
        """That of the unclaimed samples that pass."""
        return sum(sample.share for sample in self.unclaimed if test(sample))

    def amount(self, test: SampleTest) -> float:
        """Their cost, or their share where a side has no costs."""
        return self.share(test) * (self.profile.price or 1) if self.is_priced else self.share(test)

    def whole_share(self, test: SampleTest) -> float:
        """That of all the samples that pass, claimed or not."""
        return sum(sample.share for sample in self.profile.samples if test(sample))

    def whole_amount(self, test: SampleTest) -> float:
        return self.whole_share(test) * (self.profile.price or 1)

    def claim(self, test: SampleTest) -> None:
        self.unclaimed = [sample for sample in self.unclaimed if not test(sample)]

    def is_taken(self, test: SampleTest) -> bool:
        """Whether these samples belong to an earlier finding, of which this would be a consequence."""
        return self.share(test) < min(_LEFT * self.whole_share(test), HOT_PLACE)

    def lacks(self, clue: Callable[[Op], bool], routines: tuple[str, ...] = ()) -> bool:
        """Proof of absence: the hot code is printed, and no clue is in it, sampled or not."""
        ops = (op for body in self.profile.bodies if body.is_java for op in body.ops)
        return (
            is_printed(self.profile, _NEARLY_ALL)
            and self.profile.by_name.keys().isdisjoint(routines)
            and not any(map(clue, ops))
        )
