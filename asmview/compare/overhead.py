"""Findings of the kind `allocation`, and of overhead that only one side pays."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from asmview.analysis.breakdown import category_of
from asmview.analysis.categories import CLASS_WORD
from asmview.analysis.code import WORK, Body, Category, Op
from asmview.analysis.flow import on_every_trip
from asmview.analysis.forks import Forks
from asmview.analysis.results import Evidence, Sample
from asmview.compare.inlining import matters, place_of
from asmview.compare.ledger import Charge, Draft, Ledger, Test, contrast, letter
from asmview.units import counted, figure


class Overhead(NamedTuple):
    kind: str
    category: Category
    # What could be this overhead in a form that was not recognised, and so forbids "does not".
    may_be: Callable[[Op], bool] = lambda _: False
    fewest: int = 1  # instructions that make a finding


def _loads_class(op: Op) -> bool:
    memory = op.effect.memory
    return op.effect.loads and op.effect.area == "heap" and memory is not None and memory.value == CLASS_WORD


OVERHEADS = (
    Overhead("barriers", "GC barriers"),
    Overhead(
        "bounds-checks", "bounds checks", lambda op: op.effect.condition == "unsigned" and op.category in WORK
    ),
    Overhead("null-checks", "null checks", lambda op: op.effect.zero_test and op.category in WORK),
    Overhead("type-checks", "type checks", _loads_class),
    Overhead("safepoints", "safepoint polls"),
    Overhead("spills", "spills", fewest=5),
    Overhead("locks", "locks"),
)
_NOTABLE = 3.0  # percent of the samples
_WARM = 0.1
_REACH = 6  # instructions
_TIMES_AS_MANY = 3
_CLEARLY_MORE = 6
_ALLOCATED = "gc.alloc.rate.norm"
_SMALLEST_OBJECT = 16
_HOT_LOOP = 10.0
_SKID_NOTE = "Samples land late, so this is an estimate."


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
        headline = (
            f"The hot loop allocates {contrast(trips.index(True), 'on every trip', 'only on a side path')}"
        )
    elif (payer := _payer(ledger, _allocates)) is not None and sites[payer] and not sites[1 - payer]:
        headline = f"{letter(payer)} allocates in its hot code, and {letter(1 - payer)} does not"
    else:
        return
    for side, site in enumerate(sites):
        if site:
            place = f", at {place_of(site.op.frames[-1])}" if site.op.frames else ""
            evidence.append(ledger.evidence(side, site.op.line, f"allocates {site.allocated}{place}"))
        elif not volumes[side]:
            evidence += _absence(ledger, side, "allocation")
    measured = all(
        side.first.parts and all(body.measured for body in side.first.bodies) for side in ledger.sides
    )
    charges = ledger.claim(lambda sample: _allocates(sample) or sample.owner.kind == "gc")
    yield ledger.draft(
        "allocation", "allocation", headline, charges if measured else None, evidence, "With GC, allocation"
    )


def overhead_findings(ledger: Ledger) -> Iterator[Draft]:
    return filter(None, (_overhead_finding(ledger, overhead) for overhead in OVERHEADS))


def _overhead_finding(ledger: Ledger, overhead: Overhead) -> Draft | None:
    category, test = overhead.category, partial(_is_in, overhead.category)
    payer = _payer(ledger, test)
    if payer is None:
        return None
    # Where samples land varies, so the instructions themselves have to differ.
    most = _on_hot_paths(ledger.sides[payer], lambda op: op.category == category)
    fewest = _on_hot_paths(ledger.sides[1 - payer], lambda op: op.category == category or overhead.may_be(op))
    least_difference = _CLEARLY_MORE if fewest else overhead.fewest
    if len(most) < max(_TIMES_AS_MANY * len(fewest), len(fewest) + least_difference):
        return None
    evidence = [] if fewest else _absence(ledger, 1 - payer, category)
    for side, ops in ((payer, most), (1 - payer, fewest)):
        for op in sorted(ops, key=lambda op: (op.doubtful, -op.share))[:1]:
            count = counted(len(ops), "such instruction")
            evidence.append(ledger.evidence(side, op.line, f"{op.instruction.text} ({count} on hot paths)"))
    other = f"{letter(1 - payer)} {'hardly does' if fewest else 'does not'}"
    headline = f"{letter(payer)} pays for {category}, and {other}"
    return ledger.draft(overhead.kind, None, headline, ledger.claim(test), evidence, "That", _SKID_NOTE)


def _payer(ledger: Ledger, test: Test) -> int | None:
    """The side that alone spends notably on something, even if the other's unprinted Java code were all that."""
    if not all(any(body.is_java and body.share for body in side.first.bodies) for side in ledger.sides):
        return None
    charges = [ledger.peek(side, test) for side in (0, 1)]
    payer = int(charges[1].share > charges[0].share)
    most, least = charges[payer], charges[1 - payer]
    unprinted = ledger.peek(
        1 - payer, lambda sample: not sample.op and sample.owner.kind in ("java", "interpreter")
    )
    notable = most.share >= _NOTABLE and matters(most.share, ledger.sides[payer])
    return (
        payer
        if notable
        and least.share <= most.share / 4
        and _amount(least, most) + _amount(unprinted, most) <= _amount(most, least) / 2
        else None
    )


def _amount(charge: Charge, other: Charge) -> float:
    return charge.share if charge.cost is None or other.cost is None else charge.cost


def _is_in(category: Category, sample: Sample) -> bool:
    return (
        sample.owner.kind == "java"
        and category_of(sample) == category
        and not (sample.op and sample.op.doubtful)
    )


def _allocates(sample: Sample) -> bool:
    return sample.stack[-1] == "allocation"


def _on_hot_paths(side: Forks, test: Callable[[Op], bool]) -> list[Op]:
    """The instructions that pass `test`, and have samples on them or just after them."""
    return [
        op
        for body in side.first.bodies
        for op in (body.ops if body.is_java else ())
        if test(op) and sum(each.share for each in [op, *body.after(op, _REACH)]) >= _WARM
    ]


def _absence(ledger: Ledger, side: int, what: str) -> list[Evidence]:
    java = [body for body in ledger.sides[side].first.bodies if body.is_java]
    hottest = sorted(java, key=lambda body: -body.share)[:1]
    return [
        ledger.evidence(side, body.ops[0].line, f"no {what} on the hot paths from here on")
        for body in hottest
    ]


def _allocation_site(side: Forks) -> _Site | None:
    """The hottest allocation that has samples."""
    sites = [
        (
            sum(
                each.share
                for each in [*body.before(op, 4), *body.after(op, 8), op]
                if each.routine == "allocation"
            ),
            body,
            op,
        )
        for body in side.first.bodies
        for op in body.ops
        if op.proof and op.routine == "allocation"
    ]
    if not sites:
        return None
    share, body, op = max(sites, key=lambda site: site[0])
    return _Site(op, _on_every_trip(body, op), _allocated(body, op)) if share or not body.measured else None


def _on_every_trip(body: Body, op: Op) -> bool | None:
    cycle = next((cycle for cycle in body.loops if op in cycle.ops), None)
    ops = cycle.all_ops() if cycle else []
    if not cycle or sum(each.share for each in ops) < _HOT_LOOP:
        return None
    if not on_every_trip(body, cycle, {each for each in ops if each.proof and each.routine == "allocation"}):
        return False
    # One branch ends the loop. Any other that leaves the listing may come back past the allocation.
    leaving = [each for each in ops if each.effect.jumps and not each.target and each.category in WORK]
    return True if len(leaving) <= 1 else None


def _allocated(body: Body, op: Op) -> str:
    classes = (each.instruction.comment.relocation("metadata") for each in body.after(op, 8))
    name = next((re.search("'(.+)'", found.detail) for found in classes if found), None)
    return name[1].replace("/", ".") if name else "an object"
