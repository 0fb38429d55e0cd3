"""Tests of an object's class."""

from asmview.causes.case import Case
from asmview.causes.excess import Thing
from asmview.causes.facts import Answers
from asmview.causes.overhead import Overhead, find_overhead
from asmview.code.body import Op
from asmview.code.sequences import TYPE_TESTS, loads_class


def _may_test_class(op: Op) -> bool:
    return op.category == "type checks" or loads_class(op) or op.tag in (*TYPE_TESTS, "aastore")


_TYPE_CHECKS = Overhead(
    "type checks",
    Thing(lambda op: op.category == "type checks" and op.effect.jumps, _may_test_class, ("subtype-check",)),
    "tests the classes of objects",
    "has more class checks",
    "Casts, instanceof, stores into arrays of objects and inlined virtual calls need these tests.",
    "Give the variables and arrays their exact class, so that no cast or instanceof is needed.",
    "check",
)


def find(case: Case) -> Answers:
    return find_overhead(case, _TYPE_CHECKS)
