"""Compares the profiles of one benchmark: scores, routines, findings, and what they leave open."""

import math

from asmview.analysis.costs import cost_of
from asmview.analysis.forks import Forks
from asmview.analysis.results import Finding, Routine
from asmview.compare.allocation import allocation_findings
from asmview.compare.inlining import inlining_findings
from asmview.compare.ledger import Ledger
from asmview.compare.overhead import OVERHEADS, overhead_findings
from asmview.compare.results import (
    SIDES,
    Amounts,
    Comparison,
    Passage,
    Problems,
    RoutinePair,
    Side,
    Standing,
    Widths,
)
from asmview.compare.scores import compare_scores, rounding_warnings, verdict_of, warnings_of
from asmview.compare.tiers import implementation_findings, tier_findings
from asmview.compare.vectors import vector_findings
from asmview.units import duration, listed

# In the order in which they take their samples: a cause comes before its symptoms.
_RULES = (
    tier_findings,
    inlining_findings,
    implementation_findings,
    vector_findings,
    allocation_findings,
    overhead_findings,
)
FINDING_KINDS = (
    "tier",
    "inlining",
    "implementation",
    "vectors",
    "allocation",
    *(each.kind for each in OVERHEADS),
)
_UNSEEN = Standing(state="unseen")
_EXPLAINED = 50.0  # percent of the gap
_UNEVEN = 15.0  # percent of the samples
_NOTABLE = 0.1  # of the gap


def compare_profiles(a: Forks, b: Forks, asm: bool) -> Comparison:
    scores = compare_scores(a.trial, b.trial)
    ledger = Ledger((a, b), scores)
    drafts = [draft for rule in _RULES for draft in rule(ledger)]
    drafts.sort(
        key=lambda draft: (
            draft.finding.cost is None,
            -draft.weight,
            draft.finding.kind,
            draft.finding.routine or "",
        )
    )
    findings = [draft.finding for draft in drafts]
    routines = _routines(a, b)
    passages: list[Passage] = []
    if asm:
        from asmview.compare.align import align  # rapidfuzz is slow to import.

        passages = align(a.first, b.first)
    return Comparison(
        benchmark=_benchmark(a.trial.benchmark, b.trial.benchmark),
        params=a.trial.params,
        mode=a.trial.mode or b.trial.mode,
        score=scores,
        verdict=verdict_of(scores),
        explanation=_explanation(ledger, findings, routines),
        routines=tuple(routines),
        rest=Amounts(a=_rest(a), b=_rest(b)),
        vector_bits=Widths(a=a.vector_bits, b=b.vector_bits),
        findings=tuple(findings),
        warnings=(*warnings_of(a, b), *rounding_warnings(scores)),
        problems=Problems(a=a.problems, b=b.problems),
        alignment=tuple(row for passage in passages for row in passage.rows) if asm else None,
        sides=(a, b),
        passages=passages,
        undivided=_undivided(a, b),
    )


def _benchmark(a: str | None, b: str | None) -> str | None:
    """A's name, unless B has more of the same one."""
    return b if not a or (b and b.endswith(f".{a}")) else a


def _routines(a: Forks, b: Forks) -> list[RoutinePair]:
    """Largest difference in cost first, or failing that the largest share."""
    pairs = []
    for name in a.routines | b.routines:
        first, second = a.routines.get(name), b.routines.get(name)
        background = next(filter(None, (each.background for each in (first, second) if each)), None)
        unknown = (
            any(each and each.share is None for each in (first, second)) or a.price is None or b.price is None
        )
        costs = [each.cost or 0 if each else 0 for each in (first, second)]
        delta = (
            None
            if unknown or not any(each and each.cost is not None for each in (first, second))
            else costs[1] - costs[0]
        )
        noise = math.hypot(
            *(cost_of(each.error, side.price) or 0 for each, side in ((first, a), (second, b)) if each)
        )
        within_noise = delta is not None and abs(delta) <= noise
        pairs.append(
            RoutinePair(
                name=name,
                a=_standing(first),
                b=_standing(second),
                delta=delta,
                within_noise=within_noise,
                background=background,
            )
        )
    return sorted(
        pairs, key=lambda each: (-abs(each.delta or 0), -max(each.a.share or 0, each.b.share or 0), each.name)
    )


def _undivided(a: Forks, b: Forks) -> Side | None:
    for name, side, other in zip(SIDES, (a, b), (b, a), strict=True):
        inlined = sum(
            each.share or 0 for each in other.routines.values() if each.kind == "java" and each.inline
        )
        if min(side.undivided - other.undivided, inlined) >= _UNEVEN:
            return name
    return None


def _standing(routine: Routine | None) -> Standing:
    return (
        Standing(state=routine.state, share=routine.share, cost=routine.cost, error=routine.error)
        if routine
        else _UNSEEN
    )


def _rest(side: Forks) -> float | None:
    time = side.first.time
    return time and time - sum(routine.cost or 0 for routine in side.routines.values())


def _explanation(ledger: Ledger, findings: list[Finding], routines: list[RoutinePair]) -> str | None:
    scores, gap = ledger.scores, ledger.gap
    profiled = all(side.first.parts or side.first.bodies for side in ledger.sides)
    code = (
        ""
        if not profiled
        else " The code differs all the same:"
        if findings
        else " The code gives no finding."
    )
    if scores.significant is False:
        return (
            "The scores do not show that either side is faster; "
            f"more iterations (-i) or forks (-f) would tell.{code}"
        )
    if gap is None:
        return "Without both scores there are no costs, and shares alone cannot say which side is faster." + (
            code if not findings else ""
        )
    unsure = (
        "A score has no error, so the gap may be noise; three iterations or more give one."
        if scores.significant is None
        else ""
    )
    explained = sum(finding.part or 0 for finding in findings)
    if explained >= _EXPLAINED or not gap:
        return unsure or None
    if not profiled:
        return f"{unsure} To see why, run both sides with -prof perfasm.".strip()
    if any(finding.cost is None for finding in findings[:1]):
        opening = "The findings' part of the gap is not established."
    else:
        opening = (
            f"The findings explain only {explained:.0f}% of the gap."
            if explained >= 1
            else "No finding explains the gap."
        )
    java = {name for side in ledger.sides for name, each in side.routines.items() if each.kind == "java"}
    incomparable = java if _undivided(*ledger.sides) else set()
    largest = [
        f"{each.name} ({duration(each.delta, ledger.unit, signed=True)}/op)"
        for each in routines
        if each.delta
        and not each.within_noise
        and each.delta / gap >= _NOTABLE
        and each.name not in incomparable
    ][:3]
    leads = (
        f"The largest {'difference in cost is' if len(largest) == 1 else 'differences in cost are'} "
        f"in {listed(largest)}."
        if largest
        else ""
    )
    advice = "Next, compare the code with diff --asm, and the counters with -prof perfnorm."
    return " ".join(filter(None, [unsure, opening, leads, advice]))
