"""Whether two scores differ, and whether the runs behind them can be compared."""

import math
from collections.abc import Callable, Iterator
from statistics import fmean

from msgspec import Struct

from asmview.compare.sides import Both
from asmview.model.events import event_of
from asmview.model.log import Score, Trial
from asmview.profile.costs import time_of
from asmview.profile.measurement import Measurement
from asmview.profile.vm_options import options_of, shown
from asmview.units import figure

# Below this ratio a percentage reads better than a factor.
FACTOR_FROM = 1.2
# JMH's 99.9% interval around three iterations is so wide that it hides any gap.
_FAR_APART = 2
_FEWEST_ITERATIONS = 3
_ROUNDING = 0.02

# What has to be alike on both sides, and what follows if it is not.
_SETTINGS: dict[str, tuple[Callable[[Measurement], object], str]] = {
    "blackhole mode": (
        lambda side: side.trial.setup.blackhole,
        "That alone can change a score of a few nanoseconds; set -Djmh.blackhole.mode alike",
    ),
    "thread count": (
        lambda side: side.trial.setup.threads,
        "Times are per thread, so they include any contention; set -t alike",
    ),
    "benchmark mode": (
        lambda side: side.trial.mode,
        "Times per operation are measured differently; set -bm alike",
    ),
    "batch size": (
        lambda side: side.trial.setup.batch,
        "A score is that of a whole batch of calls, so these do not compare; set -bs alike",
    ),
    "sampled event": (
        lambda side: event_of(side.clearest.event or "").name.replace("task-", "cpu-"),
        "Their shares measure different things; set events= alike",
    ),
    "architecture": (
        lambda side: next((body.architecture for body in side.clearest.bodies), None),
        "The machines differ, not only the code",
    ),
}


class Scores(Struct, frozen=True):
    a: Score | None
    b: Score | None
    speedup: float | None
    significant: bool | None


def compare_scores(a: Trial, b: Trial) -> Scores:
    first, second = time_of(a), time_of(b)
    speedup = significant = None
    batches = {a.setup.batch, b.setup.batch} - {None}
    if first and second and len(batches) < 2:
        speedup = first.value / second.value
        if first.high is not None and second.high is not None:
            significant = first.high < (second.low or 0) or second.high < (first.low or 0)
        times = _iteration_times(a, first.value), _iteration_times(b, second.value)
        if all(times) and any(min(slow) >= _FAR_APART * max(fast) for slow, fast in (times, times[::-1])):
            significant = True
    return Scores(a.score, b.score, speedup, significant)


def compare_secondary(a: Score | None, b: Score | None) -> Scores:
    """These need not be times, so there is no speed-up."""
    if not a or not b or a.unit != b.unit or a.error is None or b.error is None:
        return Scores(a, b, None, None)
    return Scores(a, b, None, abs(a.value - b.value) > a.error + b.error)


def _iteration_times(trial: Trial, time: float) -> list[float]:
    """None, unless they are all there: their mean has to be the score."""
    values, score = [value for fork in trial.iterations for value in fork], trial.score
    if not score or len(values) < _FEWEST_ITERATIONS or not all(values):
        return []
    if not math.isclose(fmean(values), score.value, rel_tol=_ROUNDING):
        return []
    return [
        time * (value / score.value if score.unit.endswith("/op") else score.value / value)
        for value in values
    ]


def options_apart(a: Trial, b: Trial) -> Both[list[str]]:
    """The VM options that only one side has. Without both headers nothing is known."""
    if a.setup.options is None or b.setup.options is None:
        return Both([], [])
    first, second = options_of(a.setup), options_of(b.setup)
    return Both([shown(x) for x in first if x not in second], [shown(x) for x in second if x not in first])


def change_words(speedup: float) -> str:
    """B against A, such as "2.28× faster". A percentage is one of A's time."""
    factor, word = (speedup, "faster") if speedup >= 1 else (1 / speedup, "slower")
    if factor >= FACTOR_FROM:
        return f"{figure(factor)}× {word}"
    return f"{100 * abs(1 / speedup - 1):.1f}% {word}"


def verdict_of(scores: Scores) -> str:
    if scores.speedup is None:
        return "the scores do not compare" if scores.a and scores.b else "no scores to compare"
    if scores.significant is False:
        return "inconclusive: the errors overlap"
    if scores.significant is None:
        return f"B seems {change_words(scores.speedup)}, error unknown"
    return f"B is {change_words(scores.speedup)}"


def warnings_of(a: Measurement, b: Measurement) -> Iterator[str]:
    for name, (setting, consequence) in _SETTINGS.items():
        first, second = setting(a), setting(b)
        if first and second and first != second:
            yield f"The {name} is {first} in A and {second} in B. {consequence}."
    if any(score and score.is_coarse for score in (a.trial.score, b.trial.score)):
        yield "JMH rounded a score to one digit or less, so the times are rough. Pick another unit with -tu."
