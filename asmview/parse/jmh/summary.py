"""Joins the results of a table to the trials above it, or makes trials of them."""

import math
from collections import defaultdict
from statistics import fmean

from msgspec.structs import replace

from asmview.model.log import JMH_DECIMALS, Score
from asmview.parse.jmh.drafts import TrialDraft
from asmview.parse.jmh.names import method_of, same_benchmark
from asmview.parse.jmh.trials import Trials
from asmview.parse.scores.results import Result, TableRun

_PRINTED_ROUNDING = 0.0006  # in the unit of the score, which JMH rounds to three decimals
_HAND_ROUNDING = 0.005  # a fraction of the score: people keep three digits of it


class Summary:
    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._joined = 0  # the trials before this one belong to earlier tables
        self._keys: set[tuple[object, ...]] = set()  # of the last run of a table

    def take(self, runs: list[TableRun], line: int, is_headed: bool) -> None:
        if not runs:
            return
        trials = self._trials
        above = trials.drafts[self._joined :] if len(runs) == 1 else []
        for run in runs:
            groups: dict[tuple[object, ...], list[Result]] = defaultdict(list)
            for result in run.results:
                groups[result.key].append(result)
            if len(groups) == len(above) == 1 and not above[0].benchmark:
                # A fragment with its score below it.
                above[0].benchmark = run.results[0].benchmark
            owners = _owners(groups, above)
            _drop_remains(above, [result for result in run.results if result.secondary])
            # Rows that go on after a remark are of the same run, unless one of them is there already.
            goes_on = (
                self._keys
                and not is_headed
                and not above
                and len(runs) == 1
                and self._keys.isdisjoint(groups)
            )
            opens_run = not owners and not goes_on
            self._keys = self._keys | set(groups) if goes_on else set(groups)
            for key, results in groups.items():
                if not (trial := owners.get(key)):
                    trial = trials.begin(line if opens_run else results[0].score.line)
                    trial.opens_run, trial.label = opens_run, run.label if opens_run else None
                    opens_run = False
                _fill(trial, results)
        self._joined = len(trials.drafts)
        last = trials.drafts[-1]
        trials.run_complete(last.line)
        if len(self._keys) == 1 and not last.reports and not last.settings:
            trials.current = last  # A fragment may follow its score.


def agree(one: Score, other: Score) -> bool:
    close = math.isclose(one.value, other.value, rel_tol=_HAND_ROUNDING, abs_tol=_PRINTED_ROUNDING)
    return one.unit == other.unit and (close or one.approximate or other.approximate)


def _owners(
    groups: dict[tuple[object, ...], list[Result]], above: list[TrialDraft]
) -> dict[tuple[object, ...], TrialDraft]:
    """By parameters, and then by score: where a log is cut, a header may stand above another's result."""
    owners: dict[tuple[object, ...], TrialDraft] = {}
    for mark in (_by_params, _by_score, _by_lost_header):
        waiting: dict[tuple[object, ...], list[TrialDraft]] = defaultdict(list)
        for trial in (each for each in above if each.benchmark and not each.summarised):
            waiting[method_of(trial.benchmark or ""), mark(trial.params, trial.score)].append(trial)
        for key, results in ((key, x) for key, x in groups.items() if key not in owners):
            result = min(results, key=lambda each: each.secondary is not None)
            score = None if result.secondary else result.score
            wanted = mark({}, None) if mark is _by_lost_header else mark(result.params, score)
            candidates = waiting[method_of(result.benchmark), wanted] if wanted is not None else []
            if owner := next(
                (each for each in candidates if _fits(each, result, mark is _by_lost_header)), None
            ):
                if mark is not _by_params:
                    if owner.params:  # The header and the iterations below it are another trial's.
                        owner.forks = []
                    owner.params = result.params
                owners[key], owner.summarised = owner, True
                candidates[:] = [each for each in candidates if each is not owner]
    return owners


def _by_params(params: dict[str, str], _score: Score | None) -> object:
    return " ".join(word for value in params.values() if value != "N/A" for word in value.split())


def _by_score(_params: dict[str, str], score: Score | None) -> object:
    return score and round(score.value, JMH_DECIMALS)


def _by_lost_header(params: dict[str, str], score: Score | None) -> object:
    return not params and not score


def _fits(trial: TrialDraft, result: Result, needs_no_header: bool) -> bool:
    return (
        same_benchmark(trial.benchmark or "", result.benchmark)
        and (trial.mode is None or result.score.mode in (None, trial.mode))
        and (not trial.score or result.secondary is not None or agree(trial.score, result.score))
        and not (needs_no_header and trial.settings)
    )


def _is_mean(score: Score, iterations: list[float]) -> bool:
    return agree(score, replace(score, value=fmean(iterations)))


def _drop_remains(above: list[TrialDraft], results: list[Result]) -> None:
    """A cut leaves secondary results without their header and score. The table has them in their place."""
    listed = {method_of(result.benchmark) for result in results}
    for trial in above:
        is_remains = not (trial.summarised or trial.score or trial.reports or trial.params)
        if is_remains and method_of(trial.benchmark or "") in listed:
            trial.secondary, trial.forks = {}, []


def _fill(trial: TrialDraft, results: list[Result]) -> None:
    first = results[0]
    trial.benchmark = max(trial.benchmark or "", first.benchmark, key=len)
    trial.params, trial.mode = trial.params or first.params, trial.mode or first.score.mode
    trial.started = True
    trial.setup = replace(trial.setup, threads=trial.setup.threads or first.threads)
    for result in results:
        if result.secondary is not None:
            logged = trial.secondary.get(result.secondary)
            if logged and agree(logged, result.score):
                trial.secondary[result.secondary] = replace(logged, count=result.score.count)
            else:  # Past a cut, the logged one is another benchmark's.
                trial.secondary[result.secondary] = result.score
        elif not trial.score or not trial.score.mode:
            if not trial.score and trial.iterations and not _is_mean(result.score, trial.iterations):
                trial.forks = []
            trial.score = result.score
        else:
            trial.score = replace(trial.score, count=result.score.count)
