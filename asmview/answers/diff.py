"""The answer of `diff`."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import asdict

from asmview.answers.comparison import Comparison, CounterComparison
from asmview.causes.ranking import findings_of
from asmview.compare.labels import Run
from asmview.compare.pair import Pair
from asmview.compare.pairing import Partners
from asmview.compare.scores import compare_scores
from asmview.compare.sides import Both, Side
from asmview.counters.causes import causes_of
from asmview.counters.change import compare_counters
from asmview.counters.forks import averaged
from asmview.model.log import Trial
from asmview.profile.measurement import Measurement


class Diff(Struct, frozen=True):
    comparisons: list[Comparison]
    counters_alone: list[CounterComparison]
    unpaired: list[tuple[Side, Measurement]]
    runs: Both[Run]

    @property
    def counters(self) -> list[CounterComparison]:
        return [*(each for pair in self.comparisons for each in pair.counters), *self.counters_alone]

    @property
    def has_something(self) -> bool:
        return bool(self.comparisons or self.counters)

    @property
    def by_change(self) -> list[Comparison]:
        """Established changes first, the largest of them first."""
        return sorted(
            self.comparisons,
            key=lambda x: (x.score.significant is False, -abs(math.log(x.score.speedup or 1))),
        )

    @property
    def sweeps(self) -> list[list[Comparison]]:
        """The comparisons of each benchmark that has parameters, in the order of the log."""
        groups: dict[tuple[str, object], list[Comparison]] = defaultdict(list)
        for each in self.comparisons:
            if each.benchmark and each.sides.a.trial.params:
                groups[each.benchmark, each.sides.a.trial.mode].append(each)
        return list(groups.values())


def explain(matches: list[Partners], runs: Both[Run], asm: bool, progress: Callable[[str], None]) -> Diff:
    comparisons, alone, unpaired = [], [], []
    for place, (a, b, mismatch, row) in enumerate(matches, 1):
        progress(f"Comparing benchmark {place} of {len(matches)}")
        counters = list(_counters(a.trial, b.trial)) if a and b else []
        if a and b and a.forks and b.forks:
            found = findings_of(Pair(Both(a, b), mismatch, row))
            comparisons.append(Comparison(Both(a, b), mismatch, row, *found, counters, asm))
        else:
            alone += counters
            sides = Both(a, b).items()
            unpaired += [(name, side) for name, side in sides if side and (side.forks or not counters)]
    return Diff(comparisons, alone, sorted(unpaired, key=lambda each: each[0]), runs)


def _counters(a: Trial, b: Trial) -> Iterator[CounterComparison]:
    """Blocks pair by their origin, unless each side has only one."""
    first, second = averaged(a), averaged(b)
    origins = (
        [(*first, *second)] if len(first) == len(second) == 1 else [(x, x) for x in first if x in second]
    )
    for in_a, in_b in origins:
        change = compare_counters(first[in_a], second[in_b], compare_scores(a, b).significant)
        yield CounterComparison(**asdict(change), findings=list(causes_of(change)))
