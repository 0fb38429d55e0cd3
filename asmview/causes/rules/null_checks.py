"""Tests that a reference is not null."""

from asmview.causes.case import Case
from asmview.causes.excess import Thing
from asmview.causes.facts import Answers
from asmview.causes.overhead import Overhead, find_overhead
from asmview.code.body import WORK

_NULL_CHECKS = Overhead(
    "null checks",
    Thing(
        lambda op: op.category == "null checks" and op.effect.jumps,
        lambda op: op.effect.zero_test and op.category in WORK,
        provable=False,  # Any load is also a null check, which the hardware makes.
    ),
    "tests references for null",
    "has more null checks",
    "The compiler can usually leave these tests to the hardware, or prove them needless.",
    "Test for null once before the loop, or use an empty object in place of null.",
    "check",
)


def find(case: Case) -> Answers:
    return find_overhead(case, _NULL_CHECKS)
