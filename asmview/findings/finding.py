"""A finding: a rule's facts with their price. Its words are made last, and nothing reads them back."""

from dataclasses import dataclass
from functools import cached_property

from asmview.compare.ledger import Charge
from asmview.findings.facts import Evidence, Facts, Words
from asmview.units import NANOSECONDS, duration, figure, listed, percent


@dataclass(frozen=True)
class Finding:
    kind: str
    facts: Facts
    sources: tuple[str, ...]
    cost: float | None = None
    part: float | None = None

    @cached_property
    def words(self) -> Words:
        return self.facts.words()

    @property
    def routine(self) -> str | None:
        return self.facts.routine

    @property
    def detail(self) -> str:
        return self.words.remark

    @property
    def message(self) -> str:
        return " ".join(
            filter(None, [f"{self.words.headline}.", self.detail, "; ".join(self.words.commands)])
        )

    @property
    def evidence(self) -> list[Evidence]:
        ordered = sorted(self.words.evidence, key=lambda each: each.side or "")
        return [each._replace(source=self.sources[each.side == "b"]) for each in ordered]


@dataclass(frozen=True, kw_only=True)
class PricedFinding(Finding):
    charges: tuple[Charge, Charge] | None
    within_noise: bool
    unit: str
    forks: list[tuple[int, int]]  # on each side: in how many it holds, and how many can tell

    @property
    def detail(self) -> str:
        some = [f"{k} of {n} forks of {side}" for side, (k, n) in zip("AB", self.forks, strict=True) if k < n]
        forks = f"This holds in {listed(some)}." if some else ""
        return " ".join(filter(None, [self._price(), forks, self.words.remark]))

    def _price(self) -> str:
        if not self.charges:
            return "What that costs is unknown without the samples of single instructions."
        (a, b), cost, part, subject = self.charges, self.cost, self.part, self.words.subject
        if cost is None or part is None:
            noise = "; the difference in cost is inside the sampling error" if self.within_noise else ""
            return f"{subject} has {percent(a.share)} of the samples in A and {percent(b.share)} in B{noise}."
        before, after = (figure((each.cost or 0) / NANOSECONDS[self.unit]) for each in (a, b))
        words = (
            f"{duration(abs(cost), self.unit)}/op {'more' if cost > 0 else 'less'} in B ({before} → {after})"
        )
        if part < 0:
            words += ", which runs against the gap"
        else:
            words += f", {part:,.0f}% of the gap" if part >= 1 else ", under 1% of the gap"
            words += " (other costs offset it)" if part > 105 else ""
        if (b.share - a.share) * cost < 0 and abs(b.share - a.share) >= 3:
            turn = "rises" if cost < 0 else "falls"
            words += f", although its share {turn} from {a.share:.0f}% to {b.share:.0f}%"
        return f"{subject} costs {words}."
