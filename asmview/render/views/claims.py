"""A finding as a block, with the lines of the listings that its evidence points at."""

from collections.abc import Sequence
from itertools import groupby, islice

from msgspec.structs import replace

from asmview.causes.facts import Evidence
from asmview.causes.finding import Finding, PricedFinding
from asmview.compare.sides import Side
from asmview.isa.syntax import Syntax
from asmview.profile.heat import HotBody
from asmview.profile.measurement import Measurement
from asmview.render.document import Block, Citation, Claim, Elastic, Key, Rank
from asmview.render.views.frame_links import stack_key
from asmview.render.views.lens import op_key
from asmview.units import percent, sentences

_FIRST_EVIDENCE = 2  # lines of each side. Further ones show more of the same.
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
            selects=[stack_key(site.method for site in finding.path)] if finding.path else (),
        )
        for number, finding in enumerate(findings, first)
    ]


def ranked(claims: Sequence[Claim]) -> list[Block]:
    return [
        Elastic("findings in full", [claim], [(rank, [x]) for rank, x in forms_of(claim)]) for claim in claims
    ]


def forms_of(claim: Claim) -> list[tuple[Rank, Claim]]:
    """A screen always has the first finding with evidence and advice, and of the others at least a line."""
    finding, by_side = claim.finding, groupby(claim.citations, lambda each: each.side)
    short = replace(claim, citations=[x for _, own in by_side for x in islice(own, _FIRST_EVIDENCE)])
    if claim.number > 1:
        return [(Rank.SUMMARY, replace(claim, summary=_summary(finding))), (Rank.FINDING, claim)]
    # The command of an experiment can fill half a screen.
    least = (
        short
        if finding.outcome or not finding.experiment
        else replace(short, finding=replace(finding, experiment=None))
    )
    return [(Rank.ALWAYS, least), (Rank.REMEDY, short), (Rank.FINDING, claim)]


def _summary(finding: Finding) -> str:
    if isinstance(finding, PricedFinding):
        text = finding.summary
    else:
        share = f" ({percent(finding.share)} of the samples)" if finding.share else ""
        text = f"{finding.words.headline}{share}."
    return sentences(text, finding.outcome)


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
