"""Joins the JMH processes that `record` ran for one benchmark into one trial."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from msgspec.structs import replace

from asmview.model.log import ByFork, Score, Trial
from asmview.profile.statistics import jmh_error

_DECIMALS = 3  # as JMH prints a score
_ROUNDING = 0.02  # of a score. The sum of its printed iterations is at least this close.
_EXTREMES = {"p0.00": min, "p1.00": max}  # of sample mode

Identity = tuple[str | None, str | None, tuple[tuple[str, str], ...]]


def identity_of(trial: Trial) -> Identity:
    return trial.benchmark, trial.mode, tuple(sorted(trial.params.items()))


def merged(trials: Iterable[Trial]) -> list[Trial]:
    """One for each benchmark of a recording, in the place of its first fork. Other trials are unchanged."""
    groups: dict[object, list[Trial]] = defaultdict(list)
    for place, trial in enumerate(trials):
        groups[(trial.recording, identity_of(trial)) if trial.recording else place].append(trial)
    return [joined(group) for group in groups.values()]


def joined(trials: Sequence[Trial]) -> Trial:
    """The measured forks give the results, and the profiled runs the reports and their callers."""
    profiled = [trial for trial in trials if _is_profiled(trial)]
    measured = [trial for trial in trials if not _is_profiled(trial)]
    if not measured:
        return profiled[-1]
    trial = _of_forks(measured) if len(measured) > 1 else measured[0]
    if not (profile := next((each for each in reversed(profiled) if each.reports), None)):
        return trial
    reports = [replace(report, score=profile.score) for report in profile.reports]
    if callers := next((x.reports[-1] for x in profiled if x is not profile and _has_callers(x)), None):
        own = reports[-1].saved
        saved = replace(own, troubles=(*own.troubles, *callers.saved.troubles))
        reports[-1] = replace(reports[-1], stacks=reports[-1].stacks or callers.stacks, saved=saved)
    return replace(
        trial,
        # Time without samples is judged against the seconds that were sampled. The sampler's flags are no
        # part of what is compared.
        setup=replace(profile.setup, options=trial.setup.options),
        reports=tuple(reports),
        decisions=profile.decisions or trial.decisions,
    )


def _is_profiled(trial: Trial) -> bool:
    return bool(trial.reports) or "Asm" in trial.setup.profilers


def _has_callers(trial: Trial) -> bool:
    """Whether a sampler of call stacks ran in it alone."""
    return bool(trial.reports) and "Asm" not in trial.setup.profilers


def _of_forks(trials: Sequence[Trial]) -> Trial:
    scored = [trial for trial in trials if trial.score]
    scores = [replace(trial.score, forks=trial.iterations) for trial in scored if trial.score]
    secondary: dict[str, list[Score]] = defaultdict(list)
    for trial in scored:
        for label, score in trial.secondary.items():
            secondary[label].append(score)
    return replace(
        trials[0],
        score=replace(_mean(scores), forks=()) if scores else None,
        iterations=_forks(scores),
        warmups=tuple(fork for trial in scored for fork in trial.warmups or [()]),
        secondary={label: _secondary(label, own) for label, own in secondary.items()},
        counters=tuple(block for trial in trials for block in trial.counters),
        failure=next((trial.failure for trial in trials if trial.failure), None),
        unread=tuple(line for trial in trials for line in trial.unread),
    )


def _forks(scores: Sequence[Score]) -> ByFork:
    """A fork whose iterations are not printed has its score as the only one."""
    return tuple(fork for score in scores for fork in score.forks or [(score.value,)])


def _mean(scores: Sequence[Score]) -> Score:
    forks, value = _forks(scores), fmean(score.value for score in scores)
    is_approximate = all(score.approximate for score in scores)
    return replace(
        scores[0],
        value=value if is_approximate else round(value, _DECIMALS),
        error=None if is_approximate else jmh_error([each for fork in forks for each in fork]),
        approximate=is_approximate,
        count=sum(score.count or 0 for score in scores) or None,
        forks=forks,
    )


def _secondary(label: str, scores: Sequence[Score]) -> Score:
    """JMH adds some results up, such as the number of collections."""
    combine = sum if any(map(_is_total, scores)) else _EXTREMES.get(label)
    mean = _mean(scores)
    return replace(mean, value=combine([score.value for score in scores]), error=None) if combine else mean


def _is_total(score: Score) -> bool:
    values = [value for fork in score.forks for value in fork]
    if score.approximate or score.error is not None or max(len(values), score.count or 0) < 2:
        return False
    return score.value > 0 and math.isclose(sum(values), score.value, rel_tol=_ROUNDING)
