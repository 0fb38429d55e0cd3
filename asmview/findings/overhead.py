"""Overhead that only one side pays. Several kinds are this rule, each for its own instructions."""

from collections.abc import Callable
from dataclasses import dataclass

from asmview.code.body import Category, Op
from asmview.compare.ledger import Ledger, Test
from asmview.compare.sides import letter
from asmview.findings.facts import (
    NO_ASSEMBLY,
    Answers,
    CannotTell,
    Evidence,
    Facts,
    Found,
    Words,
    cite,
)
from asmview.profile.costs import matters
from asmview.profile.heat import heat, share_of
from asmview.profile.results import Profile, Sample
from asmview.units import counted

_NOTABLE = 3.0  # percent of the samples
_WARM = 0.1
_REACH = 6  # instructions
_TIMES_AS_MANY = 3
_CLEARLY_MORE = 6


@dataclass(frozen=True)
class Pays(Facts):
    category: Category
    most: list[Op]  # the most telling first
    fewest: list[Op]
    start: Op | None  # of the other side's hot code

    def words(self) -> Words:
        evidence = [] if self.fewest else absence(1 - self.side, self.start, self.category)
        for side, ops in ((self.side, self.most), (1 - self.side, self.fewest)):
            count = counted(len(ops), "such instruction")
            evidence += [cite(side, op, f"{op.instruction.text} ({count} on hot paths)") for op in ops[:1]]
        other = f"{letter(1 - self.side)} {'hardly does' if self.fewest else 'does not'}"
        headline = f"{letter(self.side)} pays for {self.category}, and {other}"
        return Words(headline, evidence, "That", "Samples land late, so this is an estimate.")


def overhead(
    ledger: Ledger, category: Category, may_be: Callable[[Op], bool] = lambda _: False, least: int = 1
) -> Answers:
    """`may_be` is what could be this overhead in an unrecognised form, and so forbids "does not"."""

    def test(sample: Sample) -> bool:
        return sample.owner.kind == "java" and sample.category == category and not sample.doubtful

    payer = sole_payer(ledger, test)
    if payer is None:
        yield from why_unseen(ledger)
        return
    # Where samples land varies, so the instructions themselves have to differ.
    most = _on_hot_paths(ledger.sides[payer], lambda op: op.category == category)
    fewest = _on_hot_paths(ledger.sides[1 - payer], lambda op: op.category == category or may_be(op))
    if len(most) >= max(_TIMES_AS_MANY * len(fewest), len(fewest) + (_CLEARLY_MORE if fewest else least)):
        yield Found(Pays(payer, None, category, most, fewest, hottest_start(ledger.sides[1 - payer])), test)


def why_unseen(ledger: Ledger) -> list[CannotTell]:
    if all(any(body.is_java and body.share for body in side.bodies) for side in ledger.sides):
        return []
    listed = all(side.bodies for side in ledger.sides)
    return [CannotTell("a side has no samples for single instructions") if listed else NO_ASSEMBLY]


def sole_payer(ledger: Ledger, test: Test) -> int | None:
    """The side that alone spends on something, even if the other's unprinted Java code were all that."""
    charges = [ledger.peek(side, test) for side in (0, 1)]
    payer = int(charges[1].share > charges[0].share)
    most, least = charges[payer], charges[1 - payer]
    unprinted = ledger.peek(1 - payer, lambda x: not x.op and x.owner.kind in ("java", "interpreter"))
    notable = most.share >= _NOTABLE and matters(most.share, ledger.sides[payer].report)
    alone = (
        least.share <= most.share / 4
        and least.amount(most) + unprinted.amount(most) <= most.amount(least) / 2
    )
    return payer if notable and alone and not why_unseen(ledger) else None


def _on_hot_paths(side: Profile, test: Callable[[Op], bool]) -> list[Op]:
    """The instructions that pass `test`, and have samples on them or just after them."""
    doubtful = {sample.op for sample in side.parts if sample.doubtful}
    ops = ((body, op) for body in side.bodies if body.is_java for op in body.ops if test(op))
    warm = (op for body, op in ops if heat([op, *body.after(op, _REACH)]) >= _WARM)
    return sorted(warm, key=lambda op: (op in doubtful, -share_of(op)))


def hottest_start(side: Profile) -> Op | None:
    hottest = max((body for body in side.bodies if body.is_java), key=lambda body: body.share, default=None)
    return hottest.ops[0] if hottest else None


def absence(side: int, start: Op | None, what: str) -> list[Evidence]:
    return [cite(side, start, f"no {what} on the hot paths from here on")] if start else []
