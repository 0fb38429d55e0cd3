"""The answer of `diff` for three runs or more: each of them against a baseline."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from math import exp, log
from statistics import fmean

from msgspec import Struct
from msgspec.structs import replace

from asmview.answers.comparison import Comparison
from asmview.answers.diff import Diff
from asmview.causes.finding import PricedFinding
from asmview.compare.labels import Run
from asmview.compare.routines import Standing
from asmview.profile.measurement import Measurement
from asmview.profile.results import WAITING

_ROUTINES = 8  # of two lines each, which fit a screen
_IMPORTANT = 3.0  # percent of the samples, in any run


class SeriesRow(Struct, frozen=True):
    """One benchmark, by the position of each run that has it."""

    measurements: dict[int, Measurement]
    comparisons: dict[int, Comparison]

    @property
    def first(self) -> Measurement:
        return next(iter(self.measurements.values()))

    @property
    def shared_findings(self) -> list[dict[int, PricedFinding]]:
        """The leading ones. Runs share one that names the same cause on the same side."""
        groups: dict[object, dict[int, PricedFinding]] = defaultdict(dict)
        for position, comparison in self.comparisons.items():
            for each in comparison.leading:
                groups[type(each.facts), each.kind, each.routine, each.facts.side].setdefault(position, each)
        return sorted(groups.values(), key=lambda group: -max(abs(x.cost or 0) for x in group.values()))

    def routines(self, baseline: int) -> dict[str, dict[int, Standing]]:
        """The important ones, costliest first."""
        table: dict[str, dict[int, Standing]] = defaultdict(dict)
        for position, comparison in self.comparisons.items():
            for each in (each for each in comparison.routines if not each.background):
                table[each.name] |= {baseline: each.a, position: each.b}
        named = {
            WAITING,
            *(x.routine for comparison in self.comparisons.values() for x in comparison.leading),
        }
        hot = [x for x in table if x in named or max(y.share or 0 for y in table[x].values()) >= _IMPORTANT]
        hot.sort(key=lambda name: -max(x.cost or x.share or 0 for x in table[name].values()))
        return {name: table[name] for at, name in enumerate(hot) if at < _ROUTINES or name in named}


class Series(Struct, frozen=True, dict=True):
    runs: list[Run]
    baseline: list[Measurement]
    diffs: list[Diff]

    @property
    def base(self) -> Run:
        return self.diffs[0].runs.a

    @property
    def has_something(self) -> bool:
        """Whether each run has scores or counters to compare, unlike the fragments in an article."""
        return all(
            diff.counters
            or any(
                x.score.speedup and (not x.mismatch or diff.runs.a.source != diff.runs.b.source)
                for x in diff.comparisons
            )
            for diff in self.diffs
        )

    @cached_property
    def rows(self) -> list[SeriesRow]:
        """Those of the baseline, and then those that it lacks."""
        rows: dict[object, SeriesRow] = {
            at: SeriesRow({self.base.position: x}, {}) for at, x in enumerate(self.baseline) if x.forks
        }
        for diff in self.diffs:
            position = diff.runs.b.position
            for each in diff.comparisons:
                rows[each.row].measurements[position] = each.sides.b
                rows[each.row].comparisons[position] = each
            for own in (own for side, own in diff.unpaired if side == "b" and own.forks):
                key = own.title, own.trial.mode, own.trial.setup.threads
                rows.setdefault(key, SeriesRow({}, {})).measurements[position] = own
        return list(rows.values())


def complete_rows(diffs: list[Diff]) -> set[int | None]:
    """Those with a score in every run."""
    return set.intersection(*({x.row for x in diff.comparisons if x.score.speedup} for diff in diffs))


def mean_speedups(diffs: list[Diff]) -> dict[int, float]:
    """For the position of each run but the baseline, the geometric mean over the complete rows."""
    rows = complete_rows(diffs)
    return {
        diff.runs.b.position: exp(fmean(log(x.score.speedup or 1) for x in diff.comparisons if x.row in rows))
        for diff in diffs
        if rows
    }


def diffs_of(result: Diff | Series) -> list[Diff]:
    return result.diffs if isinstance(result, Series) else [result]


def with_comparisons(result: Diff | Series, change: Callable[[Comparison], Comparison]) -> Diff | Series:
    diffs = [replace(diff, comparisons=list(map(change, diff.comparisons))) for diff in diffs_of(result)]
    return replace(result, diffs=diffs) if isinstance(result, Series) else diffs[0]
