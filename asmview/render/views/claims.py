"""A finding as a block, with the lines of the listings that its evidence points at."""

from collections.abc import Sequence

from asmview.causes.facts import Evidence
from asmview.causes.finding import Finding
from asmview.compare.sides import Side
from asmview.isa.syntax import Syntax
from asmview.profile.heat import HotBody
from asmview.profile.measurement import Measurement
from asmview.render.document import Citation, Claim, Key
from asmview.render.views.lens import op_key

_NEIGHBOURS = 8  # instructions on either side, about one short inlined routine


def claims_of(
    findings: Sequence[Finding],
    sides: Sequence[Measurement] = (),
    syntax: Syntax | None = None,
    first: int = 1,
) -> list[Claim]:
    return [
        Claim(
            number,
            finding,
            [
                Citation(x.side, x.text_in(syntax), x.source, x.line, _keys(sides, x))
                for x in finding.evidence
            ],
        )
        for number, finding in enumerate(findings, first)
    ]


def body_of(sides: Sequence[Measurement], evidence: Evidence) -> HotBody:
    """`sides` has one measurement, or those of A and B."""
    forks = (sides[-1] if evidence.side == Side.B else sides[0]).sampled
    return next(body for fork in forks for body in fork.bodies if evidence.op and body.holds(evidence.op))


def _keys(sides: Sequence[Measurement], evidence: Evidence) -> list[Key]:
    """An instruction of an inlined routine lights up with its neighbours."""
    op = evidence.op
    if not op:
        return [("row", evidence.routine)] if evidence.routine else []
    body = body_of(sides, evidence)
    around = [*body.before(op, _NEIGHBOURS), *body.after(op, _NEIGHBOURS)]
    near = [each for each in around if op.routine and each.routine == op.routine]
    return [op_key(evidence.side or "", each) for each in [op, *near]]
