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
    totals,
    vector_api,
    vectors,
    work_removed,
)
from asmview.causes.sums import summed
from asmview.profile.results import WAITING, Profile


class Rule(Struct, frozen=True):
    kind: str
    find: Callable[[Case], Answers]
    find_alone: Callable[[Profile], Iterable[Seen]] = lambda _: ()


def _in_turn(*finds: Callable[[Case], Answers]) -> Callable[[Case], Answers]:
    """Each is asked about the samples that those before it have left."""
    return lambda case: (answer for find in finds for answer in find(case))


# In the order in which they claim samples: a cause comes before its symptoms.
RULES = (
    Rule("tier", tier.find, tier.find_alone),
    Rule("same-code", same_code.find),
    Rule("exceptions", exceptions.find, exceptions.find_alone),
    Rule("work-removed", work_removed.find, work_removed.find_alone),
    Rule("intrinsic", _in_turn(vector_api.find, intrinsic.find), vector_api.find_alone),
    Rule("inlining", _in_turn(inlining.find, totals.CALLS.find), inlining.find_alone),
    Rule("implementation", implementation.find),
    Rule("allocation", allocation.find, allocation.find_alone),
    Rule("locks", _in_turn(summed(locks.find), totals.LOCKS.find), locks.find_alone),
    Rule("slow-instruction", summed(slow_instruction.find), slow_instruction.find_alone),
    Rule("vectors", summed(vectors.find)),
    Rule("branching", summed(branching.find)),
    Rule("dependency", summed(dependency.find)),
    Rule(
        "spills",
        _in_turn(summed(overhead.SPILLS.find), summed(overhead.PARKING.find), totals.SPILLS.find),
        totals.SPILLS.find_alone,
    ),
    Rule("extra-work", extra_work.find),
    Rule("barriers", _in_turn(summed(overhead.BARRIERS.find), totals.BARRIERS.find)),
    Rule("bounds-checks", _in_turn(summed(overhead.BOUNDS_CHECKS.find), totals.BOUNDS_CHECKS.find)),
    Rule("null-checks", summed(overhead.NULL_CHECKS.find)),
    Rule("type-checks", _in_turn(summed(overhead.TYPE_CHECKS.find), totals.TYPE_CHECKS.find)),
    Rule("safepoints", summed(overhead.SAFEPOINTS.find)),
    Rule("loop-shape", summed(loop_shape.find)),
)
KINDS = (*(rule.kind for rule in RULES), WAITING)
