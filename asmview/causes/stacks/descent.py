"""Descends from the benchmark to where a gap arises."""

import math
from collections.abc import Iterator

from msgspec import Struct

from asmview.causes.stacks.signs import (
    gone_callees,
    has_lost_inlining,
    has_moved_into,
    is_hardly_paid,
    is_scaled,
    new_callees,
    novel_stops,
    slow_stops,
)
from asmview.code.names import is_java_method, is_jdk
from asmview.code.threads import GC
from asmview.compare.calls import OWN_TIME, Branch, cost, share
from asmview.compare.location import LEAST_PART
from asmview.profile.statistics import Amount, sampling_error, within_sampling_error

_OF_ITS_CALLER = 0.6  # of a method's gap has to lie in one callee, for the gap to arise there
_OF_THE_WHOLE = 0.5  # and so much of the whole gap
# Of the whole gap. A callee that has lost its inlining needs less, since it slows its caller too. So do the
# callees among which a gap is divided.
_A_PART = 0.3
# Times as slow. A machine that had become busy made the same code 1.6 times as slow, and never this much.
_BEYOND_DRIFT = 3.0
# Of the gap above it. A method with more has taken over work that the faster side does by another way.
_MORE_THAN_ALL = 1.1
_MOST_PLACES = 3
_SURE = 1.5  # times the 95% sampling error, since the best of many methods is picked


class Descent(Struct, frozen=True):
    root: Branch
    counts: tuple[int | None, int | None]  # of the samples of the slower side and of the faster one
    enters_jdk: bool  # Under one JVM the JDK has not changed.

    def places(self) -> Iterator[Branch]:
        """Those that stand out from the rest of the code. No sample is in two of them."""
        left, found = self.root, 0
        while left.gap >= LEAST_PART * self.root.gap and found < _MOST_PLACES:
            places = list(self._down(left, left.gap))
            yield from (each for each in places if self._is_a_cause(each))
            if any(map(has_lost_inlining, places)):  # What is left is its effect on the code around it.
                return
            found += len(places)
            for each in places:
                left = left.without(each)

    def _down(self, branch: Branch, whole: float) -> Iterator[Branch]:
        least = max(_OF_ITS_CALLER * branch.gap, _OF_THE_WHOLE * whole)
        shared = [each for key, each in branch.callees.items() if key != OWN_TIME and self._enters(each)]
        shared.sort(key=lambda each: -each.gap)
        if called := next((x for x in shared if x.gap >= _A_PART * whole and has_lost_inlining(x)), None):
            yield called
            return
        nearest = shared[0] if shared and shared[0].gap >= least else None
        if not nearest or nearest.gap > _MORE_THAN_ALL * branch.gap:
            nearest = self._jump(branch, least) or nearest
        below = [nearest] if nearest else self._parts(branch, shared, whole)
        # Nothing inside a call is to blame if all of it is slower alike.
        if all(is_scaled(each) or has_moved_into(branch, each) for each in below):
            yield branch
            return
        for each in below:
            yield from self._down(each, whole if nearest else each.gap)

    def _enters(self, branch: Branch) -> bool:
        if not branch.slow or not branch.fast or not is_java_method(branch.method):
            return False
        return self.enters_jdk or not is_jdk(branch.method)

    def _jump(self, branch: Branch, least: float) -> Branch | None:
        """The shallowest method outside the JDK that holds as much, which crosses renames and wrappers."""
        holding = (each for each in branch.costing(least) if each.gap >= least and self._enters(each))
        return min(
            (x for x in holding if not is_jdk(x.method) and not is_hardly_paid(x)),
            key=lambda each: (each.gap > _MORE_THAN_ALL * branch.gap, _depth(each)),
            default=None,
        )

    def _parts(self, branch: Branch, shared: list[Branch], whole: float) -> list[Branch]:
        """The callees that hold the gap between them."""
        parts = [each for each in shared if each.gap >= _A_PART * whole]
        return parts if parts[1:] and sum(each.gap for each in parts) >= _OF_ITS_CALLER * branch.gap else []

    def _is_a_cause(self, branch: Branch) -> bool:
        """The descent ends somewhere even if all code is slower alike, as on a busier machine."""
        largest = max(branch.callees.values(), key=lambda each: each.gap)
        fresh = Branch(*(slow_stops(side) for side in (new_callees(branch), gone_callees(branch))))
        parts = [each for each in (branch, largest, fresh) if each.gap >= _OF_THE_WHOLE * branch.gap]
        is_other_work = cost(novel_stops(branch)) >= _OF_THE_WHOLE * branch.gap
        is_far_slower = cost(branch.slow) >= _BEYOND_DRIFT * cost(branch.fast)
        return branch.gap >= LEAST_PART * self.root.gap and (
            is_other_work or is_far_slower or any(map(self._stands_out, parts))
        )

    def _stands_out(self, part: Branch) -> bool:
        """Whether its share has risen, and the rest of the code is slower by much less than it is."""
        slow, fast = (
            Amount(each, each, _SURE * (sampling_error(each, count) or 0))
            for each, count in zip((share(part.slow), share(part.fast)), self.counts, strict=True)
        )
        if (slow.share or 0) <= (fast.share or 0) or within_sampling_error(slow, fast):
            return False
        # The collector's pauses grow with whatever allocates.
        rest = self.root.without(part).where(lambda stop: stop.keys[-1] != GC)
        if not cost(part.fast) or not cost(rest.fast):
            return True
        return cost(rest.slow) / cost(rest.fast) <= math.sqrt(cost(part.slow) / cost(part.fast))


def _depth(branch: Branch) -> float:
    return sum(stop.at * stop.cost for stop in branch.slow) / cost(branch.slow)
