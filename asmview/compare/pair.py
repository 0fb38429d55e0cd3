"""Two measurements of one benchmark, before any cause is sought."""

from functools import cached_property

from msgspec import Struct

from asmview.compare.location import LEAST_PART, locate
from asmview.compare.routines import RoutinePair, rest_of, routine_pairs, undivided_side
from asmview.compare.scores import (
    Scores,
    compare_scores,
    compare_secondary,
    options_apart,
    verdict_of,
    warnings_of,
)
from asmview.compare.sides import Both, Side
from asmview.compare.sizes import predicted_by_size
from asmview.profile.measurement import Measurement
from asmview.units import time_unit


class Pair(Struct, frozen=True, dict=True):
    sides: Both[Measurement]
    mismatch: str | None  # how the two differ in what they ran, other than on purpose
    row: int | None  # the place of A among the measurements of its run

    @property
    def benchmark(self) -> str | None:
        """A's name, unless B has more of the same one."""
        a, b = (side.trial.benchmark for side in self.sides)
        return b if not a or (b and b.endswith(f".{a}")) else a

    @cached_property
    def score(self) -> Scores:
        return compare_scores(self.sides.a.trial, self.sides.b.trial)

    @property
    def verdict(self) -> str:
        return verdict_of(self.score)

    @property
    def gap(self) -> float | None:
        a, b = (side.time for side in self.sides)
        return b - a if a and b and self.score.speedup else None

    @property
    def slower(self) -> Side:
        return Side.B if (self.gap or 0) > 0 else Side.A

    @property
    def sampled_gap(self) -> float | None:
        """What findings take their parts of: the gap less the waiting, unless waiting is nearly all of it."""
        a, b = self.sides
        if not self.gap or a.is_idle or b.is_idle:
            return self.gap
        sampled = self.gap - (b.waiting - a.waiting)
        return sampled if sampled / self.gap >= LEAST_PART else self.gap

    @property
    def gap_words(self) -> str:
        return "the gap" if self.sampled_gap == self.gap else "the sampled gap"

    @property
    def unit(self) -> str:
        return time_unit(max(side.time or 0 for side in self.sides))

    @cached_property
    def routines(self) -> list[RoutinePair]:
        return routine_pairs(*self.sides)

    @cached_property
    def location(self) -> str | None:
        is_established = self.score.significant and not self.predicted
        return (
            locate(*self.sides, self.routines, self.gap, self.unit) if self.gap and is_established else None
        )

    @cached_property
    def predicted(self) -> str | None:
        """In words, if the gap is what a difference in size predicts."""
        a, b = self.sides
        is_same = a.trial.benchmark == b.trial.benchmark and self.score.significant
        return (
            predicted_by_size(a.trial.params, b.trial.params, 1 / self.score.speedup)
            if is_same and self.score.speedup
            else None
        )

    @property
    def undivided(self) -> list[str]:
        side = undivided_side(*self.sides)
        if not side:
            return []
        return [
            f"In {side.letter}, a method without sampled instructions includes what is inlined into it, "
            "so Java rows do not compare one by one."
        ]

    @property
    def rest(self) -> Both[float | None]:
        return self.sides.map(rest_of)

    @property
    def options(self) -> Both[list[str]]:
        return options_apart(self.sides.a.trial, self.sides.b.trial)

    @property
    def secondary(self) -> dict[str, Scores]:
        a, b = (side.trial.secondary for side in self.sides)
        return {name: compare_secondary(a.get(name), b.get(name)) for name in a | b}

    @property
    def warnings(self) -> list[str]:
        return list(warnings_of(*self.sides))
