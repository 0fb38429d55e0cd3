"""Forks that run at two speeds, and one fork on its own."""

import math
from statistics import fmean

from msgspec.structs import replace

from asmview.model.log import Score, Trial
from asmview.profile.costs import time_of
from asmview.profile.statistics import forks_of, jmh_error
from asmview.units import duration, listed

FAR_FROM_FORKS = 1.25  # times. A sampler itself costs up to about a tenth.
_LEAST_STEP = 0.08  # between two groups, as a logarithm. Forks of one speed rarely differ by more.
_LEAST_STEP_OF_TWO = 0.2  # Two forks show no range, and one pair in twenty differs by this much anyway.
_STEP_TO_RANGE = 3  # The step is this many times the range inside either group,
_STEP_TO_ERROR = 4  # and this many times the error of a fork's mean.


def one_fork(trial: Trial, number: int) -> Trial | None:
    """The trial as if that fork were all of it. Forks are counted from 1."""
    if (
        not trial.score
        or not 0 < number <= len(trial.iterations)
        or not (values := trial.iterations[number - 1])
    ):
        return None
    score = replace(
        trial.score, value=fmean(values), error=jmh_error(values), count=len(values), approximate=False
    )
    reports = trial.reports[number - 1 : number] if len(trial.reports) == len(trial.iterations) else ()
    return replace(
        trial,
        fork=number,
        label=f"fork {number}",
        score=score,
        iterations=(values,),
        reports=reports,
        secondary={},
        counters=(),
    )


def two_speeds(trial: Trial) -> str | None:
    """In words, if the forks fall into a fast and a slow group."""
    if not (score := trial.score):
        return None
    times = {
        number: time.value
        for number, values in enumerate(trial.iterations, 1)
        if values and (time := time_of(replace(trial, score=replace(score, value=fmean(values)))))
    }
    order = sorted(times, key=times.__getitem__)
    if len(order) < 2:
        return None
    split = max(range(1, len(order)), key=lambda at: times[order[at]] / times[order[at - 1]])
    fast, slow = order[:split], order[split:]
    step = math.log(times[slow[0]] / times[fast[-1]])
    widest = max(math.log(times[group[-1]] / times[group[0]]) for group in (fast, slow))
    least = _LEAST_STEP if order[2:] else _LEAST_STEP_OF_TWO
    if step < max(least, _STEP_TO_RANGE * widest):
        return None
    forks = forks_of(score, trial.iterations)
    if not forks or forks.is_assumed or step < _STEP_TO_ERROR * math.sqrt(forks.noise):
        return None

    def words(group: list[int]) -> str:
        numbers = listed(list(map(str, sorted(group))), 6)
        return (
            f"{duration(fmean(times[each] for each in group))}/op in {'forks' if group[1:] else 'fork'} "
            f"{numbers}"
        )

    return (
        f"The forks fall into a fast and a slow group: {words(fast)}, and {words(slow)}. The score is "
        "their mean. "
        f"Compare two of them with diff LOG --a fork={fast[0]} --b fork={slow[-1]}."
    )


def beyond_forks(score: Score | None, trial: Trial) -> float:
    """The time of a score ÷ that of the trial's nearest fork, or 1 if it lies among them."""
    if not score or not trial.score or score.unit != trial.score.unit:
        return 1
    means = [fmean(fork) for fork in trial.iterations if fork] or [trial.score.value]
    if min(score.value, *means) <= 0:
        return 1
    ratio = score.value / min(max(score.value, min(means)), max(means))
    return 1 / ratio if score.unit.startswith("ops/") else ratio


def unlike_forks(trial: Trial) -> str | None:
    """Where the profile is of other forks than the score, and they ran at another speed."""
    ratio = beyond_forks(trial.reports[-1].score if trial.reports else None, trial)
    if (distance := max(ratio, 1 / ratio)) < FAR_FROM_FORKS:
        return None
    return (
        f"The profiled fork was {distance:.2f}× {'slower' if ratio > 1 else 'faster'} than any measured one, "
        "so its shares may not be theirs. Record again on a quiet machine, with a longer warm-up."
    )
