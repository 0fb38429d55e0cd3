"""Asks every rule about every fork of A against every fork of B, then prices and ranks the answers."""

import math
from collections import defaultdict
from importlib import import_module
from itertools import product
from typing import NamedTuple

from asmview.compare.ledger import Charge, Ledger
from asmview.compare.sides import Both
from asmview.findings.facts import CannotTell, Facts
from asmview.findings.finding import PricedFinding
from asmview.findings.kinds import KINDS
from asmview.profile.costs import sampling_error
from asmview.profile.measurement import Measurement
from asmview.units import time_unit

ForkPair = tuple[int, ...]


class _Hit(NamedTuple):
    forks: ForkPair
    facts: Facts
    charges: tuple[Charge, Charge] | None


def search(sides: Both[Measurement], gap: float | None) -> tuple[list[PricedFinding], dict[str, str]]:
    """The findings by effect, and why each kind that no fork can tell is open. A real `gap` prices them."""
    hits: dict[tuple[str, str | None], list[_Hit]] = defaultdict(list)
    telling: dict[str, set[ForkPair]] = defaultdict(set)
    reasons: dict[str, str] = {}
    for forks in product(*(range(len(side.sampled)) for side in sides)):
        ledger = Ledger(sides.a.sampled[forks[0]], sides.b.sampled[forks[1]])
        for kind in KINDS:
            answers = import_module(f"asmview.findings.kinds.{kind.replace('-', '_')}").find(ledger)
            can_tell, found = True, False
            for answer in answers:
                if isinstance(answer, CannotTell):
                    can_tell, reasons[kind] = False, reasons.get(kind, answer.why)
                    continue
                charges = (
                    ledger.claim(0, answer.samples),
                    ledger.claim(1, answer.samples_in_b or answer.samples),
                )
                found = True
                hits[kind, answer.facts.routine].append(
                    _Hit(forks, answer.facts, charges if answer.priced else None)
                )
            telling[kind] |= {forks} if found or can_tell else set()
    findings = (_merged(kind, own, telling[kind], sides, gap) for (kind, _), own in hits.items())
    unknown = {kind: why for kind, why in reasons.items() if not telling[kind]}
    return sorted(filter(None, findings), key=_by_effect), unknown


def _merged(
    kind: str, hits: list[_Hit], telling: set[ForkPair], sides: Both[Measurement], gap: float | None
) -> PricedFinding | None:
    """Forks that show the same cause on opposite sides cancel out."""
    fewer, most = sorted(([hit for hit in hits if hit.facts.side == side] for side in (0, 1)), key=len)
    if len(fewer) == len(most):
        return None
    unpriced = sum(not hit.charges for hit in hits)
    charges = None
    if priced := [hit.charges for hit in hits if hit.charges]:
        shares = [sum(each[side].share for each in priced) / (len(telling) - unpriced) for side in (0, 1)]
        a, b = (
            Charge(share, side.price and share * side.price)
            for share, side in zip(shares, sides, strict=True)
        )
        charges = a, b
    cost, within_noise = None, False
    if gap and charges and a.cost is not None and b.cost is not None:
        errors = [
            (sampling_error(x.share, side.samples) or 0) * (side.price or 0)
            for x, side in zip(charges, sides, strict=True)
        ]
        within_noise = abs(b.cost - a.cost) <= math.hypot(*errors)
        cost = None if within_noise else b.cost - a.cost
    return PricedFinding(
        *(kind, most[0].facts, tuple(side.trial.source for side in sides), cost),
        part=100 * cost / gap if cost and gap else None,
        charges=charges,
        within_noise=within_noise,
        unit=time_unit(max(side.time or 0 for side in sides)),
        forks=[(len({hit.forks[at] for hit in most}), len({each[at] for each in telling})) for at in (0, 1)],
    )


def _by_effect(finding: PricedFinding) -> tuple[bool, float, str, str]:
    weight = 0.0
    if finding.charges and not finding.within_noise:
        a, b = finding.charges
        weight = max(a.share, b.share) if a.cost is None or b.cost is None else abs(b.cost - a.cost)
    return finding.cost is None, -weight, finding.kind, finding.routine or ""
