"""The samples of one fork on each side. Each is claimed once at most, so parts of the gap can be added."""

from collections.abc import Callable

from msgspec import Struct

from asmview.profile.costs import cost_of
from asmview.profile.results import Profile, Sample

Test = Callable[[Sample], bool]


class Charge(Struct, frozen=True):
    """What one side spends on something."""

    share: float
    cost: float | None

    def amount(self, other: "Charge") -> float:
        """Its cost, or its share where either side has no costs."""
        return self.share if self.cost is None or other.cost is None else self.cost


class Ledger:
    def __init__(self, a: Profile, b: Profile) -> None:
        self.sides = a, b
        self._open = [a.samples, b.samples]

    def unclaimed(self, side: int) -> list[Sample]:
        return self._open[side]

    def peek(self, side: int, test: Test) -> Charge:
        share = sum(sample.share for sample in self._open[side] if test(sample))
        return Charge(share, cost_of(share, self.sides[side].price))

    def claim(self, side: int, test: Test) -> Charge:
        charge = self.peek(side, test)
        self._open[side] = [sample for sample in self._open[side] if not test(sample)]
        return charge
