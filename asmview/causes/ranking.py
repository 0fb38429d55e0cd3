"""Sets every fork of A against every fork of B, then merges, prices and ranks what the rules found."""

import math
from collections import defaultdict
from itertools import product

from msgspec.structs import replace

from asmview.causes.case import Case
from asmview.causes.experiment import experiment_of
from asmview.causes.finding import PricedFinding
from asmview.causes.rules import KINDS
from asmview.causes.search import LEAST_PART, MOST_PART, Hit, search
from asmview.causes.waiting import waiting_between
from asmview.compare.ledger import Charge
from asmview.compare.pair import Pair
from asmview.profile.costs import sampling_error

ForkPair = tuple[int, ...]
# Percent of the samples. Without a part of the gap, a finding that holds less on both sides is minor.
_LEAST_SHARE = 10.0


def findings_of(pair: Pair) -> tuple[list[PricedFinding], dict[str, str]]:
    """Those that lead first, each part by effect; and why each kind that no fork can tell is open."""
    hits: dict[tuple[str, str | None, int], dict[ForkPair, Hit]] = defaultdict(dict)
    telling: dict[str, set[ForkPair]] = defaultdict(set)
    reasons: dict[str, str] = {}
    a, b = (side.sampled for side in pair.sides)
    for forks in product(range(len(a)), range(len(b))):
        for kind, found, doubt in search(
            Case(a[forks[0]], b[forks[1]], pair.sampled_gap if pair.score.significant else None)
        ):
            for place, hit in enumerate(found):
                earlier = sum(each.facts.routine == hit.facts.routine for each in found[:place])
                hits[kind, hit.facts.routine, earlier][forks] = hit
            if doubt:
                reasons.setdefault(kind, doubt.why)
            else:
                telling[kind].add(forks)
    findings = (_merged(pair, kind, own, telling[kind]) for (kind, *_), own in hits.items())
    ranked = [*waiting_between(pair), *sorted(filter(None, findings), key=_by_effect)]
    return ranked, {x: reasons[x] for x in reasons if not telling[x]}


def _merged(pair: Pair, kind: str, hits: dict[ForkPair, Hit], telling: set[ForkPair]) -> PricedFinding | None:
    """Forks that show the same cause on opposite sides cancel out."""
    fewer, most = sorted(([x for x in hits if hits[x].facts.side == side] for side in (0, 1)), key=len)
    if len(fewer) == len(most):
        return None
    # The pairs that can price it speak for it.
    first = min(
        (hits[forks] for forks in most), key=lambda hit: (hit.unpriced is not None, not hit.facts.refusal)
    )
    refusal = next(filter(None, (hits[forks].facts.refusal for forks in most)), None)
    alike = [hit for hit in hits.values() if hit.unpriced == first.unpriced]
    count = len(telling) - sum(hit.unpriced == "unmeasured" != first.unpriced for hit in hits.values())
    shares = [sum(hit.charges[side].share for hit in alike) / count for side in (0, 1)]
    a, b = (
        Charge(share, side.price and share * side.price)
        for share, side in zip(shares, pair.sides, strict=True)
    )
    cost, part, unpriced = None, None, first.unpriced
    if (
        (gap := pair.sampled_gap)
        and pair.score.significant is not False
        and not unpriced
        and a.cost is not None
        and b.cost is not None
    ):
        errors = (
            (sampling_error(x, side.sample_count) or 0) * (side.price or 0)
            for x, side in zip(shares, pair.sides, strict=True)
        )
        if abs(b.cost - a.cost) <= math.hypot(*errors):
            unpriced = "noise"
        else:
            cost = b.cost - a.cost
            part = cost / gap if pair.score.significant and cost / gap <= MOST_PART else None
    if part is not None:
        minor = part < LEAST_PART
    elif pair.score.significant and (
        unpriced in ("noise", "no cause") or first.facts.side != (int((pair.gap or 0) > 0))
    ):
        minor = True
    else:
        minor = unpriced == "no cause" or (
            max(shares) < _LEAST_SHARE and all(x.clearest.samples for x in pair.sides)
        )
    facts = replace(first.facts, refusal=refusal)
    return PricedFinding(
        *(
            kind,
            facts,
            tuple(side.trial.source for side in pair.sides),
            cost,
            part and 100 * part,
            minor,
        ),
        experiment=None if minor else experiment_of(facts, pair.sides),
        charges=(a, b),
        unpriced=unpriced,
        widened=first.widened,
        unit=pair.unit,
        gap_words=pair.gap_words,
        forks=[(len({each[at] for each in most}), len({each[at] for each in telling})) for at in (0, 1)],
    )


def _by_effect(finding: PricedFinding) -> tuple[bool, bool, float, int, str]:
    a, b = finding.charges
    weight = max(a.share, b.share) if finding.cost is None else abs(finding.cost)
    return finding.minor, finding.cost is None, -weight, KINDS.index(finding.kind), finding.routine or ""
