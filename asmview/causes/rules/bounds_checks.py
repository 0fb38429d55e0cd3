"""Tests that an index is inside its array."""

from asmview.causes.case import Case
from asmview.causes.excess import Thing
from asmview.causes.facts import Answers
from asmview.causes.overhead import Overhead, find_overhead
from asmview.code.body import WORK

_BOUNDS_CHECKS = Overhead(
    "bounds checks",
    Thing(
        lambda op: op.category == "bounds checks" and op.effect.jumps,
        lambda op: op.effect.condition == "unsigned" and op.category in WORK,
    ),
    "checks array bounds",
    "has more bounds checks",
    "Java tests every index, unless the compiler can prove that it is inside the array.",
    "Index the array with the loop's own int counter, and let the loop run to the array's length.",
    "check",
)


def find(case: Case) -> Answers:
    return find_overhead(case, _BOUNDS_CHECKS)
