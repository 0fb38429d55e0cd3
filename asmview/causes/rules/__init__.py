"""The kinds of cause. A rule says what it finds in a case, and some also what they find in one run."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from asmview.causes.case import Case
from asmview.causes.facts import Answers, Seen
from asmview.causes.rules import (
    allocation,
    branching,
    dependency,
    exceptions,
    extra_work,
    implementation,
    inlining,
    intrinsic,
    locks,
    loop_shape,
    overhead,
    same_code,
    slow_instruction,
    tier,
    vectors,
    work_removed,
)
from asmview.profile.results import Profile


class Rule(Struct, frozen=True):
    kind: str
    find: Callable[[Case], Answers]
    find_alone: Callable[[Profile], Iterable[Seen]] = lambda _: ()


# In the order in which they claim samples: a cause comes before its symptoms.
RULES = (
    Rule("tier", tier.find, tier.find_alone),
    Rule("same-code", same_code.find),
    Rule("exceptions", exceptions.find, exceptions.find_alone),
    Rule("work-removed", work_removed.find, work_removed.find_alone),
    Rule("inlining", inlining.find, inlining.find_alone),
    Rule("intrinsic", intrinsic.find),
    Rule("implementation", implementation.find),
    Rule("allocation", allocation.find, allocation.find_alone),
    Rule("locks", locks.find, locks.find_alone),
    Rule("slow-instruction", slow_instruction.find, slow_instruction.find_alone),
    Rule("vectors", vectors.find),
    Rule("branching", branching.find),
    Rule("dependency", dependency.find),
    Rule("spills", overhead.SPILLS.find),
    Rule("extra-work", extra_work.find),
    Rule("barriers", overhead.BARRIERS.find),
    Rule("bounds-checks", overhead.BOUNDS_CHECKS.find),
    Rule("null-checks", overhead.NULL_CHECKS.find),
    Rule("type-checks", overhead.TYPE_CHECKS.find),
    Rule("safepoints", overhead.SAFEPOINTS.find),
    Rule("loop-shape", loop_shape.find),
)
KINDS = tuple(rule.kind for rule in RULES)
