"""One side allocates more, or more often."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from asmview.code.body import WORK, Op
from asmview.code.flow import on_every_trip
from asmview.compare.ledger import Ledger
from asmview.compare.sides import SIDES, contrast, letter
from asmview.findings.facts import (
    Answers,
    Evidence,
    Facts,
    Found,
    Words,
    cite,
)
from asmview.findings.overhead import absence, hottest_start, sole_payer, why_unseen
from asmview.model.log import Score
from asmview.profile.heat import HotBody, heat
from asmview.profile.results import Profile, Sample
from asmview.units import figure

_ALLOCATED = "gc.alloc.rate.norm"
_SMALLEST_OBJECT = 16
_HOT_LOOP = 10.0


class _Site(NamedTuple):
    op: Op
    every_trip: bool | None  # None outside a hot loop
    allocated: str


@dataclass(frozen=True)
class Allocates(Facts):
    volumes: list[Score | None]
    sites: list[_Site | None]
    starts: list[Op | None]
    rarely: bool | None  # on the other side, where that allocates on some trips of the loop

    def words(self) -> Words:
        evidence = []
        for side, (volume, site) in enumerate(zip(self.volumes, self.sites, strict=True)):
            if volume:
                evidence.append(
                    Evidence(SIDES[side], volume.line, f"{figure(volume.value)} bytes per operation")
                )
            if site:
                place = f" in {site.op.frames[-1].method}" if site.op.frames else ""
                evidence.append(cite(side, site.op, f"allocates {site.allocated}{place}"))
            elif not volume:
                evidence += absence(side, self.starts[side], "allocation")
        headline = f"{letter(self.side)} allocates in its hot code, and {letter(1 - self.side)} does not"
        if all(self.volumes):
            sizes = (f"{round(each.value):,} bytes" for each in self.volumes if each)
            headline = f"Each operation allocates {contrast(0, *sizes)}"
        elif self.rarely is not None:
            path = "only on a rare path" if self.rarely else "only on some paths"
            headline = f"The hot loop allocates {contrast(self.side, 'on every trip', path)}"
        return Words(headline, evidence, "With GC, allocation")


def find(ledger: Ledger) -> Answers:
    sites = [_allocation_site(side) for side in ledger.sides]
    trips = [site and site.every_trip for site in sites]
    volumes, rarely = [side.trial.secondary.get(_ALLOCATED) for side in ledger.sides], None
    if len(sizes := [each.value for each in volumes if each]) == 2:
        if abs(sizes[1] - sizes[0]) < max(_SMALLEST_OBJECT / 2, max(sizes) / 10):
            return
        side = int(sizes[1] > sizes[0])
    elif set(trips) == {True, False}:
        side = trips.index(True)
        most, least = ledger.peek(side, _allocates), ledger.peek(1 - side, _allocates)
        rarely = least.amount(most) <= most.amount(least) / 4
    elif (payer := sole_payer(ledger, _allocates)) is not None and sites[payer] and not sites[1 - payer]:
        side = payer
    else:
        yield from why_unseen(ledger)
        return
    facts = Allocates(side, "allocation", volumes, sites, list(map(hottest_start, ledger.sides)), rarely)
    measured = all(side.parts and all(body.measured for body in side.bodies) for side in ledger.sides)
    yield Found(facts, lambda sample: _allocates(sample) or sample.owner.kind == "gc", priced=measured)


def _allocates(sample: Sample) -> bool:
    return sample.stack[-1] == "allocation"


def _allocation_site(side: Profile) -> _Site | None:
    """The hottest allocation that has samples."""
    sites = [
        (
            heat(x for x in [*body.before(op, 4), *body.after(op, 8), op] if x.routine == "allocation"),
            body,
            op,
        )
        for body in side.bodies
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
