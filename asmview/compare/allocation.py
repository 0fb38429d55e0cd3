"""Findings of the kind `allocation`: one side allocates more, or more often."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from asmview.analysis.forks import Forks
from asmview.analysis.heat import HotBody, heat
from asmview.analysis.results import Sample
from asmview.code.body import WORK, Op
from asmview.code.flow import on_every_trip
from asmview.compare.ledger import Draft, Ledger, contrast, letter
from asmview.compare.overhead import absence, amount, sole_payer
from asmview.units import figure

_ALLOCATED = "gc.alloc.rate.norm"
_SMALLEST_OBJECT = 16
_HOT_LOOP = 10.0


class _Site(NamedTuple):
    op: Op
    every_trip: bool | None  # None outside a hot loop
    allocated: str


def allocation_findings(ledger: Ledger) -> Iterator[Draft]:
    sites = [_allocation_site(side) for side in ledger.sides]
    trips = [site and site.every_trip for site in sites]
    volumes = [side.trial.secondary.get(_ALLOCATED) for side in ledger.sides]
    evidence = [
        ledger.evidence(side, each.line, f"{figure(each.value)} bytes per operation")
        for side, each in enumerate(volumes)
        if each
    ]
    if volumes[0] and volumes[1]:
        sizes = volumes[0].value, volumes[1].value
        if abs(sizes[1] - sizes[0]) < max(_SMALLEST_OBJECT / 2, max(sizes) / 10):
            return
        headline = f"Each operation allocates {contrast(0, *(f'{round(size):,} bytes' for size in sizes))}"
    elif set(trips) == {True, False}:
        always = trips.index(True)
        most, least = ledger.peek(always, _allocates), ledger.peek(1 - always, _allocates)
        path = "a rare path" if amount(least, most) <= amount(most, least) / 4 else "some paths"
        headline = f"The hot loop allocates {contrast(always, 'on every trip', f'only on {path}')}"
    elif (payer := sole_payer(ledger, _allocates)) is not None and sites[payer] and not sites[1 - payer]:
        headline = f"{letter(payer)} allocates in its hot code, and {letter(1 - payer)} does not"
    else:
        return
    for side, site in enumerate(sites):
        if site:
            place = f" in {site.op.frames[-1].method}" if site.op.frames else ""
            evidence.append(ledger.evidence(side, site.op.line, f"allocates {site.allocated}{place}"))
        elif not volumes[side]:
            evidence += absence(ledger, side, "allocation")
    measured = all(
        side.first.parts and all(body.measured for body in side.first.bodies) for side in ledger.sides
    )
    charges = ledger.claim(lambda sample: _allocates(sample) or sample.owner.kind == "gc")
    yield ledger.draft(
        "allocation", "allocation", headline, charges if measured else None, evidence, "With GC, allocation"
    )


def _allocates(sample: Sample) -> bool:
    return sample.stack[-1] == "allocation"


def _allocation_site(side: Forks) -> _Site | None:
    """The hottest allocation that has samples."""
    sites = [
        (
            heat(
                each for each in [*body.before(op, 4), *body.after(op, 8), op] if each.routine == "allocation"
            ),
            body,
            op,
        )
        for body in side.first.bodies
        for op in body.ops
        if op.idiom and op.routine == "allocation"
    ]
    if not sites:
        return None
    share, body, op = max(sites, key=lambda site: site[0])
    return _Site(op, _on_every_trip(body, op), _allocated(body, op)) if share or not body.measured else None


def _on_every_trip(body: HotBody, op: Op) -> bool | None:
    cycle = next((cycle for cycle in body.cycles.values() if op.position in cycle.own), None)
    ops = body.inside(cycle) if cycle else []
    if not cycle or heat(ops) < _HOT_LOOP:
        return None
    if not on_every_trip(body, cycle, {each for each in ops if each.idiom and each.routine == "allocation"}):
        return False
    # One branch ends the loop. Any other that leaves the listing may come back past the allocation.
    leaving = [each for each in ops if each.effect.jumps and each.leads_to is None and each.category in WORK]
    return True if len(leaving) <= 1 else None


def _allocated(body: HotBody, op: Op) -> str:
    classes = (each.instruction.comment.relocation("metadata") for each in body.after(op, 8))
    name = next((re.search("'(.+)'", found.detail) for found in classes if found), None)
    return name[1].replace("/", ".") if name else "an object"
