"""Where a reader should start: the code that a finding cites."""

from collections.abc import Sequence

from asmview.code.body import Cycle, Op
from asmview.code.harness import loads_is_done
from asmview.profile.heat import HotBody, heat


def rank_of(body: HotBody, cited: Sequence[Op]) -> int:
    return next((place for place, op in enumerate(cited) if body.holds(op)), len(cited))


def cited_loop(body: HotBody, cited: Sequence[Op]) -> list[Op]:
    """That of the first cited instruction that is in one. JMH's own loop yields to a hotter one inside."""
    for op in filter(body.holds, cited):
        if cycle := body.cycle_of(op):
            own, ops = [body.ops[at] for at in cycle.own], source_loop(body, cycle)
            if 2 * heat(own) >= heat(ops) or not any(loads_is_done(body, each) for each in own):
                return ops
    return []


def source_loop(body: HotBody, cycle: Cycle) -> list[Op]:
    """A loop inside an inlined routine, such as fprem's, is none of the source: the one around it is."""
    ops = body.inside(cycle)
    if not all(op.routine for op in ops):
        return ops
    around = body.around(cycle)
    return body.inside(around) if around else []


def span_of(loop: list[Op]) -> slice:
    return slice(loop[0].position, loop[-1].position + 1)
