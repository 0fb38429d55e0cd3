"""Finds the instructions that a line of evidence points at."""

from asmview.analysis.forks import Forks
from asmview.analysis.heat import HotBody
from asmview.analysis.results import Evidence, Finding
from asmview.code.body import Op
from asmview.compare.results import Comparison
from asmview.render.document import (
    Key,
)
from asmview.render.views.code import op_key


def _side(comparison: Comparison, evidence: Evidence) -> Forks:
    return comparison.sides[evidence.side == "b"]


def located(comparison: Comparison, evidence: Evidence) -> tuple[str, HotBody, Op] | None:
    """The instruction that a line of evidence is, or is the comment of."""
    bodies = [body for fork in _side(comparison, evidence).sampled for body in fork.bodies]
    found = [
        (body, op)
        for body in bodies
        for op in body.ops
        if op.line == evidence.line or evidence.line in op.instruction.comment.frame_lines
    ]
    found = found or [(body, body.ops[0]) for body in bodies if body.line == evidence.line]
    # A line of a hex dump holds many instructions.
    best = max(
        found,
        key=lambda each: evidence.text.startswith(each[1].instruction.text) or bool(each[1].idiom),
        default=None,
    )
    return (evidence.side or "", *best) if best else None


def proof_keys(comparison: Comparison, finding: Finding, evidence: Evidence) -> list[Key]:
    found = located(comparison, evidence)
    if not found:
        named = [
            each.name
            for each in comparison.routines
            if each.name in evidence.text or each.name == finding.routine
        ]
        return [("row", name) for name in sorted(named, key=lambda name: name not in evidence.text)[:1]]
    side, body, op = found
    idiom = [
        each
        for each in [*body.before(op, 8), *body.after(op, 8)]
        if op.routine and each.routine == op.routine
    ]
    return [op_key(side, each) for each in [op, *idiom]]
