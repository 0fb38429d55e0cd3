"""Tests with which a rule picks the samples that it explains."""

from collections.abc import Container

from msgspec import Struct

from asmview.causes.fork import SampleTest
from asmview.code.body import Op
from asmview.profile.results import Sample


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


def is_timed(sample: Sample) -> bool:
    return not sample.owner.background


def is_outside_kernel(sample: Sample) -> bool:
    return is_timed(sample) and sample.owner.kind != "kernel"


def core_of(test: SampleTest) -> SampleTest:
    return core_of(test.core) if isinstance(test, Widened) else test
