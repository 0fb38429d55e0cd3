"""Tests of whether the JVM wants the thread to stop."""

from asmview.causes.case import Case
from asmview.causes.excess import Thing
from asmview.causes.facts import Answers
from asmview.causes.overhead import Overhead, find_overhead
from asmview.code.sequences import is_poll

_SAFEPOINTS = Overhead(
    "safepoint polls",
    Thing(is_poll, lambda op: op.category == "safepoint polls", provable=False),
    "polls for safepoints",
    "polls for safepoints more often",
    "A poll lets the JVM stop the thread. A simple loop with an int counter needs none on most trips.",
    "Count the loop with an int, in constant steps, and keep calls out of it.",
    "poll",
    # Outside loops, they are JMH's own and those of returns.
    in_loops_only=True,
)


def find(case: Case) -> Answers:
    return find_overhead(case, _SAFEPOINTS)
