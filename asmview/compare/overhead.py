"""Findings of overhead that only one side pays."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from asmview.analysis.forks import Forks
from asmview.analysis.heat import heat, share_of
from asmview.analysis.results import Evidence, Sample
from asmview.code.body import WORK, Category, Op
from asmview.code.sequences import CLASS_WORD
from asmview.compare.inlining import matters
from asmview.compare.ledger import Charge, Draft, Ledger, Test, letter
from asmview.units import counted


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
_SKID_NOTE = "Samples land late, so this is an estimate."


def overhead_findings(ledger: Ledger) -> Iterator[Draft]:
    return filter(None, (_overhead_finding(ledger, overhead) for overhead in OVERHEADS))


def _overhead_finding(ledger: Ledger, overhead: Overhead) -> Draft | None:
    category, test = overhead.category, partial(_is_in, overhead.category)
    payer = sole_payer(ledger, test)
    if payer is None:
        return None
    # Where samples land varies, so the instructions themselves have to differ.
    most = _on_hot_paths(ledger.sides[payer], lambda op: op.category == category)
    fewest = _on_hot_paths(ledger.sides[1 - payer], lambda op: op.category == category or overhead.may_be(op))
    least_difference = _CLEARLY_MORE if fewest else overhead.fewest
    if len(most) < max(_TIMES_AS_MANY * len(fewest), len(fewest) + least_difference):
        return None
    evidence = [] if fewest else absence(ledger, 1 - payer, category)
    doubtful = {each.op for side in ledger.sides for each in side.first.parts if each.doubtful}
    for side, ops in ((payer, most), (1 - payer, fewest)):
        for op in sorted(ops, key=lambda op: (op in doubtful, -share_of(op)))[:1]:
            count = counted(len(ops), "such instruction")
            evidence.append(ledger.evidence(side, op.line, f"{op.instruction.text} ({count} on hot paths)"))
    other = f"{letter(1 - payer)} {'hardly does' if fewest else 'does not'}"
    headline = f"{letter(payer)} pays for {category}, and {other}"
    return ledger.draft(overhead.kind, None, headline, ledger.claim(test), evidence, "That", _SKID_NOTE)


def sole_payer(ledger: Ledger, test: Test) -> int | None:
    """The side that alone spends on something, even if the other's unprinted Java code were all that."""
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
        and amount(least, most) + amount(unprinted, most) <= amount(most, least) / 2
        else None
    )


def amount(charge: Charge, other: Charge) -> float:
    return charge.share if charge.cost is None or other.cost is None else charge.cost


def _is_in(category: Category, sample: Sample) -> bool:
    return sample.owner.kind == "java" and sample.category == category and not sample.doubtful


def _on_hot_paths(side: Forks, test: Callable[[Op], bool]) -> list[Op]:
    """The instructions that pass `test`, and have samples on them or just after them."""
    return [
        op
        for body in side.first.bodies
        for op in (body.ops if body.is_java else ())
        if test(op) and heat([op, *body.after(op, _REACH)]) >= _WARM
    ]


def absence(ledger: Ledger, side: int, what: str) -> list[Evidence]:
    java = [body for body in ledger.sides[side].first.bodies if body.is_java]
    hottest = sorted(java, key=lambda body: -body.share)[:1]
    return [
        ledger.evidence(side, body.ops[0].line, f"no {what} on the hot paths from here on")
        for body in hottest
    ]
