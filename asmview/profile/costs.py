"""Scores to time per operation, and shares to costs."""

import math
from typing import NamedTuple

from asmview.model.events import event_of
from asmview.model.log import Report, Trial
from asmview.profile.results import Sample
from asmview.units import NANOSECONDS

# Every run prints some assembly. Below this percent a correction would be smaller than the error of a score.
NOTABLE_BACKGROUND = 3.0
SAMPLES_PER_SECOND = 1000  # JMH's default. A report does not give its own rate.
# Of the measured time. JMH's window of samples is rough, so code that never waits can lack a sixth of them.
_COVERED = 0.8


class Time(NamedTuple):
    """Nanoseconds per operation, and JMH's interval around them where it gave one."""

    value: float
    low: float | None = None
    high: float | None = None


def time_of(trial: Trial) -> Time | None:
    score = trial.score
    if not score or score.approximate or score.value < 1e-30:
        return None
    top, _, bottom = score.unit.partition("/")
    ends = (
        [score.value]
        if score.error is None
        else [score.value, score.value - score.error, score.value + score.error]
    )
    if top in NANOSECONDS and bottom == "op":
        return Time(*(end * NANOSECONDS[top] for end in ends))
    if top == "ops" and bottom in NANOSECONDS:
        span = (trial.setup.threads or 1) * NANOSECONDS[bottom]
        times = [span / end if end > 0 else math.inf for end in ends]
        return Time(times[0], *reversed(times[1:]))
    return None


def why_unpriced(trial: Trial, report: Report) -> str | None:
    if not time_of(trial):
        return "there is no exact score"
    if trial.mode == "ss":
        return "a single-shot run is sampled between its operations too"
    if trial.setup.grouped:
        return "the threads of a group run different operations"
    if report.columns and not event_of(report.columns[0].event).time_like:
        return f"{report.columns[0].event} does not measure time"
    return None


def background_share(samples: list[Sample]) -> float:
    return sum(sample.share for sample in samples if sample.owner.background)


def coverage_of(trial: Trial, report: Report, samples: list[Sample]) -> float | None:
    """The part of the measured time for which the benchmark's threads have samples, if that is known."""
    setup = trial.setup
    # A template of xctrace can sample at any rate.
    if not report.samples or not setup.seconds or "XCTrace" in setup.profilers or why_unpriced(trial, report):
        return None
    own = report.samples * (1 - background_share(samples) / 100)
    return max(own, 0) / (SAMPLES_PER_SECOND * setup.seconds * (setup.threads or 1))


def waiting_of(trial: Trial, report: Report, samples: list[Sample]) -> float:
    """Nanoseconds per operation without samples, where they cover clearly less than the measured time."""
    time, coverage = time_of(trial), coverage_of(trial, report, samples)
    return time.value * (1 - coverage) if time and coverage is not None and coverage < _COVERED else 0.0


def price_of(trial: Trial, report: Report, samples: list[Sample]) -> float | None:
    """Nanoseconds per operation for one percent of the samples."""
    time, background = time_of(trial), background_share(samples)
    own = 100 - (background if background >= NOTABLE_BACKGROUND else 0)
    if not time or not samples or own < 1 or why_unpriced(trial, report):
        return None
    return (time.value - waiting_of(trial, report, samples)) / own


def cost_of(share: float | None, price: float | None) -> float | None:
    return None if share is None or price is None else share * price
