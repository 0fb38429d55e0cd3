"""Asks every rule about one fork on each side, and holds each answer to the rules of truth."""

from collections.abc import Iterator

from msgspec import Struct

from asmview.causes.case import Case, Widened, either, is_java, on_both
from asmview.causes.facts import CannotTell, Facts, Found
from asmview.causes.finding import Unpriced
from asmview.causes.rules import KINDS, rule_of
from asmview.compare.ledger import Charge
from asmview.profile.loops.places import HOT_PLACE

# Of the gap. A finding that explains less is minor, and one that explains more has only moved time about.
LEAST_PART, MOST_PART = 0.2, 1.5


class Hit(Struct, frozen=True):
    facts: Facts
    charges: tuple[Charge, Charge]
    unpriced: Unpriced | None
    widened: bool = False


def search(case: Case) -> Iterator[tuple[str, list[Hit], CannotTell | None]]:
    """For each kind: what it found, or else why it cannot tell."""
    is_over = False
    for kind in KINDS:
        hits, doubts = [], []
        for answer in () if is_over else rule_of(kind).find(case):
            if isinstance(answer, CannotTell):
                doubts.append(answer)
            elif hit := _settle(case, answer):
                hits.append(hit)
                is_over |= answer.ends_search
        yield kind, hits, doubts[0] if doubts and not hits else None


def _settle(case: Case, found: Found) -> Hit | None:
    side, tests = found.facts.side, found.samples
    other = sum(sample.share for sample in case.sides[1 - side].samples if tests[1 - side](sample))
    if case.is_taken(side, tests[side]) or (other >= HOT_PLACE and case.is_taken(1 - side, tests[1 - side])):
        return None
    priced = found.priced and case.gap and all(each.price for each in case.sides)
    if priced and case.gap:
        for wider in (is_java, lambda sample: not sample.owner.background):
            if case.excess(1, tests) / case.gap > MOST_PART:
                tests = Widened(*either(tests, on_both(wider)))
        case.has_lead |= (
            found.explains and case.slower == side and case.excess(1, tests) / case.gap >= LEAST_PART
        )
    # A cause cannot explain why the side that has it is the faster one. Those samples stay open.
    if not found.explains or (priced and case.excess(side, tests) < 0):
        return Hit(found.facts, (case.peek(0, found.samples[0]), case.peek(1, found.samples[1])), "no cause")
    charges = case.claim(0, tests[0]), case.claim(1, tests[1])
    return Hit(found.facts, charges, None if found.priced else "unmeasured", isinstance(tests, Widened))
