"""The answer of `diff` for three runs or more: each of them against a baseline."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from math import exp, log
from statistics import fmean, median_low

from msgspec import Struct
from msgspec.structs import replace

from asmview.answers.comparison import Comparison
from asmview.answers.diff import Diff
from asmview.causes.finding import PricedFinding
from asmview.compare.labels import Run
from asmview.compare.routines import Standing
from asmview.compare.scores import Scores, compare_scores
from asmview.profile.measurement import Measurement
from asmview.profile.results import WAITING
from asmview.profile.statistics import gap_between

_ROUTINES = 8  # of two lines each
_NOISY = 1.5  # times the error of the middle run. It takes over twice the forks to make up for that.
_IMPORTANT = 3.0  # percent of the samples, in any run


class Ranking(Struct, frozen=True):
    """The runs of one benchmark against each other, whichever is the baseline."""

    fastest: int  # by its score
    is_established: bool  # against each of the others
    noisy: list[int]  # those whose scores are much less certain than the others'
    reference: int  # the fastest that is not noisy
    against: dict[int, Scores]  # each other run as B, with that one as A


class SeriesRow(Struct, frozen=True, dict=True):
    """One benchmark, by the position of each run that has it."""

    measurements: dict[int, Measurement]
    comparisons: dict[int, Comparison]

    @property
    def first(self) -> Measurement:
        return next(iter(self.measurements.values()))

    @cached_property
    def ranking(self) -> Ranking | None:
        """None unless all the scores compare, and there are two."""
        timed = sorted((x.time, at) for at, x in self.measurements.items() if x.time)
        trials = {at: self.measurements[at].trial for _, at in timed}
        if len(trials) < 2:
            return None

        def against(own: int) -> dict[int, Scores]:
            return {at: compare_scores(trials[own], trial) for at, trial in trials.items() if at != own}

        fastest = timed[0][1]
        gaps = against(fastest).values()
        if not all(each.speedup for each in gaps):
            return None
        errors = {at: gap.error for at, trial in trials.items() if (gap := gap_between(trial, trial))}
        noisy = [at for at, error in errors.items() if error >= _NOISY * median_low(errors.values())]
        reference = next((at for at in errors if at not in noisy), fastest)
        is_established = all(each.significant and (each.speedup or 1) < 1 for each in gaps)
        return Ranking(fastest, is_established, noisy, reference, against(reference))

    @property
    def has_gap(self) -> bool:
        """Whether one is established against the baseline."""
        return any(each.score.significant for each in self.comparisons.values())

    @property
    def shared_findings(self) -> list[dict[int, PricedFinding]]:
        """The leading ones. Runs share one that names the same cause on the same side."""
        groups: dict[object, dict[int, PricedFinding]] = defaultdict(dict)
        for position, comparison in self.comparisons.items():
            for each in comparison.leading:
                groups[type(each.facts), each.kind, each.routine, each.facts.side].setdefault(position, each)
        return sorted(groups.values(), key=lambda group: -max(abs(x.cost or 0) for x in group.values()))

    def routines(self, baseline: int, most: int | None = None) -> dict[str, dict[int, Standing]]:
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
        return {
            name: table[name]
            for at, name in enumerate(hot)
            if at < min(most or _ROUTINES, _ROUTINES) or name in named
        }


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
