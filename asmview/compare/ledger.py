"""Prices findings. A sample is charged to one finding at most, so their parts of the gap can be added."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from asmview.analysis.costs import cost_of, sampling_error
from asmview.analysis.forks import Forks
from asmview.analysis.results import Evidence, Finding, Sample
from asmview.compare.results import SIDES, Scores
from asmview.units import NANOSECONDS, duration, figure, percent, time_unit

Test = Callable[[Sample], bool]


class Charge(NamedTuple):
    """What one side spends on something."""

    share: float
    cost: float | None
    error: float | None  # the sampling error of the share
    price: float | None

    @property
    def cost_error(self) -> float:
        return cost_of(self.error, self.price) or 0.0


class Draft(NamedTuple):
    finding: Finding
    weight: float  # orders findings, also where they have no cost


def is_noise(a: Charge, b: Charge) -> bool:
    if a.cost is not None and b.cost is not None:
        return abs(b.cost - a.cost) <= math.hypot(a.cost_error, b.cost_error)
    return abs(b.share - a.share) <= math.hypot(a.error or 0, b.error or 0)


def letter(side: int) -> str:
    return SIDES[side].upper()


def contrast(side: int, there: str, elsewhere: str) -> str:
    """Two states in words, with A's first whichever side `there` describes."""
    first, second = (there, elsewhere) if side == 0 else (elsewhere, there)
    return f"{first} in A and {second} in B"


class Ledger:
    def __init__(self, sides: tuple[Forks, Forks], scores: Scores) -> None:
        self.sides, self.scores = sides, scores
        times = [side.first.time for side in sides]
        self.gap = times[1] - times[0] if times[0] and times[1] else None
        self.unit = time_unit(max(filter(None, times), default=0))
        self._open = [
            [(sample, fork.price) for fork in side.sampled for sample in fork.parts] for side in sides
        ]

    def peek(self, side: int, test: Test) -> Charge:
        forks = self.sides[side]
        chosen = [(sample.share, price or 0) for sample, price in self._open[side] if test(sample)]
        share = sum(share for share, _ in chosen) / len(forks.sampled)
        cost = (
            None
            if forks.price is None
            else sum(share * price for share, price in chosen) / len(forks.sampled)
        )
        return Charge(share, cost, sampling_error(share, forks.samples), forks.price)

    def claim(self, in_a: Test, in_b: Test | None = None) -> tuple[Charge, Charge]:
        tests = (in_a, in_b or in_a)
        charges = self.peek(0, tests[0]), self.peek(1, tests[1])
        self._open = [
            [entry for entry in entries if not test(entry[0])]
            for entries, test in zip(self._open, tests, strict=True)
        ]
        return charges

    def evidence(self, side: int, line: int, text: str) -> Evidence:
        return Evidence(source=self.sides[side].first.source, line=line, side=SIDES[side], text=text)

    def draft(
        self,
        kind: str,
        routine: str | None,
        headline: str,
        charges: tuple[Charge, Charge] | None,
        evidence: Iterable[Evidence],
        subject: str = "It",
        remark: str = "",
    ) -> Draft:
        """`charges` is None where a side has no samples for single instructions."""
        cost = part = None
        weight, sentence = 0.0, "What that costs is unknown without the samples of single instructions."
        if charges:
            a, b = charges
            delta = b.cost - a.cost if a.cost is not None and b.cost is not None else None
            weight = max(a.share, b.share) if delta is None else abs(delta)
            shares = f"{percent(a.share)} of the samples in A and {percent(b.share)} in B"
            if delta is None or self.scores.significant is False or not self.gap:
                sentence = f"{subject} has {shares}."
            elif is_noise(a, b):
                sentence, weight = (
                    f"{subject} has {shares}; the difference in cost is inside the sampling error.",
                    0.0,
                )
            else:
                cost, part = delta, 100 * delta / self.gap
                sentence = f"{subject} {self._cost_words(a, b, cost, part)}."
        finding = Finding(
            kind=kind,
            routine=routine,
            cost=cost,
            part=part,
            detail=f"{sentence} {remark}".strip(),
            evidence=tuple(sorted(evidence, key=lambda each: each.side or "")),
            headline=headline,
        )
        return Draft(finding, weight)

    def _cost_words(self, a: Charge, b: Charge, cost: float, part: float) -> str:
        before, after = (figure((each.cost or 0) / NANOSECONDS[self.unit]) for each in (a, b))
        words = (
            f"costs {duration(abs(cost), self.unit)}/op {'more' if cost > 0 else 'less'} "
            f"in B ({before} → {after})"
        )
        if part < 0:
            words += ", which runs against the gap"
        else:
            words += f", {part:,.0f}% of the gap" if part >= 1 else ", under 1% of the gap"
            words += " (other costs offset it)" if part > 105 else ""
        if (b.share - a.share) * cost < 0 and abs(b.share - a.share) >= 3:
            words += (
                f", although its share {'rises' if cost < 0 else 'falls'} "
                f"from {a.share:.0f}% to {b.share:.0f}%"
            )
        return words
