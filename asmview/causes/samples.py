"""Tests with which a rule picks the samples that it explains."""

from collections.abc import Container, Sequence

from msgspec import Struct
from msgspec.structs import replace

from asmview.causes.fork import SampleTest
from asmview.code.body import Op
from asmview.profile.loops.places import HOT_PLACE
from asmview.profile.results import Profile, Sample

_TAKEN = 0.1  # of a share. A reader who checks it against the table would miss that much.
_UNCERTAIN = 0.25  # of a share. JMH never prints the last few percent of a method.


class Widened(Struct, frozen=True):
    """A test that takes the code around a cause too, which the words of its cost then say."""

    test: SampleTest
    core: SampleTest  # the cause without that code

    def __call__(self, sample: Sample) -> bool:
        return self.test(sample)


def either(*tests: SampleTest) -> SampleTest:
    return lambda sample: any(test(sample) for test in tests)


def on_ops(ops: Container[Op | None]) -> SampleTest:
    return lambda sample: sample.op in ops


def in_code_of(routine: str) -> SampleTest:
    """Its own compilation, with all that is inlined there."""
    return lambda sample: sample.owner.name == routine


def under(*routines: str) -> SampleTest:
    """Any of these, called or inlined, with all that is inlined into it."""
    names = frozenset(routines)
    return lambda sample: not names.isdisjoint(sample.stack)


def is_java(sample: Sample) -> bool:
    return sample.owner.kind in ("java", "interpreter")


def is_unprinted(sample: Sample) -> bool:
    return sample.owner.kind == "java" and not sample.is_located


def is_timed(sample: Sample) -> bool:
    return not sample.owner.background


def is_outside_kernel(sample: Sample) -> bool:
    return is_timed(sample) and sample.owner.kind != "kernel"


def unprinted_beside(profile: Profile, samples: Sequence[Sample], test: SampleTest) -> float:
    """The share that may hold more of what passes: the unprinted code of the methods where that is found.

    `samples` are those still to be explained. A loop that passes as a whole has no more elsewhere.
    """
    passing = [sample for sample in samples if sample.owner.kind == "java" and test(sample)]
    failing = [sample for sample in samples if sample.owner.kind == "java" and not test(sample)]
    left = {sample.op for sample in failing}
    whole = {op for place in profile.places if place.members.isdisjoint(left) for op in place.members}
    hosts = {sample.owner.name: sample for sample in passing if sample.op and sample.op not in whole}

    def may_pass(sample: Sample, like: Sample) -> bool:
        """A listing can end before the comment that says which inlined method an instruction is of."""
        if sample.op and not sample.frames:
            return test(replace(sample, stack=like.stack, frames=like.frames))
        return not sample.is_located

    return sum(x.share for x in failing if x.owner.name in hosts and may_pass(x, hosts[x.owner.name]))


def is_bound(share: float, unprinted: float) -> bool:
    """Whether so much is unprinted beside a share that it is only the least that it can be."""
    return unprinted >= max(HOT_PLACE, _UNCERTAIN * share)


def is_remainder(left: float, whole: float) -> bool:
    """Whether earlier findings have taken so much of a share that its figure would seem wrong."""
    return whole - left >= max(HOT_PLACE, _TAKEN * whole)


def core_of(test: SampleTest) -> SampleTest:
    return core_of(test.core) if isinstance(test, Widened) else test
