"""Descends from the benchmark to where a gap arises."""

import math
from collections.abc import Iterator

from msgspec import Struct

from asmview.code.names import is_java_method, is_jdk
from asmview.code.threads import GC
from asmview.compare.calls import OWN_TIME, Branch, Stop, cost, key_of, share
from asmview.compare.location import LEAST_PART
from asmview.profile.statistics import Amount, sampling_error, within_sampling_error

_OF_ITS_CALLER = 0.6  # of a method's gap has to lie in one callee, for the gap to arise there
_OF_THE_WHOLE = 0.5  # and so much of the whole gap
# Of the whole gap. A callee that has lost its inlining needs less, since it slows its caller too. So do the
# callees among which a gap is divided.
_A_PART = 0.3
_MOSTLY = 0.8  # of the samples in a method's own code show that it is called, or that it is inlined
_ENOUGH_TO_TELL = 0.5  # percent of the samples, in a method's own code
_HARDLY = 0.05  # of the slower side's cost. What the faster side spends less on is new.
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
        elif shared and shared[0].gap >= least:
            yield from self._down(shared[0], whole)
        elif far := self._jump(branch, least):
            yield from self._down(far, whole)
        elif parts := self._parts(branch, shared, whole):
            for each in parts:
                yield from self._down(each, each.gap)
        else:
            yield branch

    def _enters(self, branch: Branch) -> bool:
        if not branch.slow or not branch.fast or not is_java_method(branch.method):
            return False
        return self.enters_jdk or not is_jdk(branch.method)

    def _jump(self, branch: Branch, least: float) -> Branch | None:
        """The shallowest method outside the JDK that holds as much, which crosses renames and wrappers."""
        holding = (each for each in branch.reached.values() if each.gap >= least and self._enters(each))
        return min((x for x in holding if not is_jdk(x.method) and not is_new(x)), key=_depth, default=None)

    def _parts(self, branch: Branch, shared: list[Branch], whole: float) -> list[Branch]:
        """The callees that hold the gap between them."""
        parts = [each for each in shared if each.gap >= _A_PART * whole]
        return parts if parts[1:] and sum(each.gap for each in parts) >= _OF_ITS_CALLER * branch.gap else []

    def _is_a_cause(self, branch: Branch) -> bool:
        """The descent ends somewhere even if all code is slower alike, as on a busier machine."""
        largest = max(branch.callees.values(), key=lambda each: each.gap)
        fresh = Branch(*(_stops(side) for side in (new_callees(branch), gone_callees(branch))))
        parts = [each for each in (branch, largest, fresh) if each.gap >= _OF_THE_WHOLE * branch.gap]
        is_other_work = _novel(branch) >= _OF_THE_WHOLE * branch.gap
        return branch.gap >= LEAST_PART * self.root.gap and (
            is_other_work or any(map(self._stands_out, parts))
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


def is_new(branch: Branch) -> bool:
    return cost(branch.fast) <= _HARDLY * cost(branch.slow)


def new_callees(branch: Branch) -> list[Branch]:
    """Those on which the faster side spends next to nothing by any path below this method, largest first."""
    callees = ((key, each) for key, each in branch.callees.items() if key != OWN_TIME and each.slow)
    new = [each for key, each in callees if is_new(Branch(each.slow, branch.reached[key].fast))]
    return sorted(new, key=lambda each: -cost(each.slow))


def gone_callees(branch: Branch) -> list[Branch]:
    """As the faster side sees them: their `slow` holds its stops."""
    return new_callees(Branch(branch.fast, branch.slow))


def new_gap(branch: Branch) -> float:
    """What its new callees cost, less those that they may have replaced."""
    return cost(_stops(new_callees(branch))) - cost(_stops(gone_callees(branch)))


def has_lost_inlining(branch: Branch) -> bool:
    """Whether the slower side calls the method and the faster one inlines it, with the same work inside.

    New work inside a method can be why it is no longer inlined, and is then the cause. Constructors are no
    new work, since inlining lets the compiler drop them.
    """
    (called, slow), (still_called, fast) = _called(branch.slow), _called(branch.fast)
    if slow < _ENOUGH_TO_TELL or called < _MOSTLY * slow or not fast or fast - still_called < _MOSTLY * fast:
        return False
    key, calls = key_of(branch.method), branch.where(lambda stop: not stop.keys[-1].endswith("::<init>"))
    elsewhere = calls.where(
        lambda x: x.path.sample.owner.kind == "java" and key not in map(key_of, x.path.sample.stack)
    )
    return max(_novel(calls), new_gap(calls), elsewhere.gap) < _OF_THE_WHOLE * branch.gap


def _novel(branch: Branch) -> float:
    """The cost of work that the faster side never does here. One unknown method could be a renamed one."""
    known = {key for stop in branch.fast for key in stop.keys}

    def is_novel(stop: Stop) -> bool:
        methods = [key for key in stop.keys[stop.at + 1 :] if is_java_method(key)]
        return len(set(methods) - known) > 1 and methods[-1] not in known

    return cost(filter(is_novel, branch.slow))


def _called(stops: list[Stop]) -> tuple[float, float]:
    """The share of the compiled code that is the method's own, and that of all code which holds the method.

    Only the top of a stack is counted, since a sampler may not know what is inlined further down.
    """
    called = whole = 0.0
    for stop in stops:
        sample, key = stop.path.sample, stop.keys[stop.at]
        if sample.owner.compiler != "c1" and sample.owner.kind == "java" and key in map(key_of, sample.stack):
            whole += sample.share
            called += sample.share if key_of(sample.owner.name) == key else 0
    return called, whole


def _stops(branches: list[Branch]) -> list[Stop]:
    return [stop for each in branches for stop in each.slow]


def _depth(branch: Branch) -> float:
    return sum(stop.at * stop.cost for stop in branch.slow) / cost(branch.slow)
