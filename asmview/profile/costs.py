"""Scores to time per operation, and shares to costs."""

import math
from typing import NamedTuple

from asmview.model.events import event_of
from asmview.model.log import Report, Trial
from asmview.profile.results import Sample
from asmview.units import NANOSECONDS

# Every run prints some assembly. Below this percent a correction would be smaller than the error of a score.
NOTABLE_BACKGROUND = 3.0
MATTERS = 1.0  # percent of the samples
_TIMES_THE_ERROR = 2
_Z_95 = 1.96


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


def price_of(trial: Trial, report: Report, samples: list[Sample]) -> float | None:
    """Nanoseconds per operation for one percent of the samples."""
    time, background = time_of(trial), background_share(samples)
    own = 100 - (background if background >= NOTABLE_BACKGROUND else 0)
    return time.value / own if time and samples and own >= 1 and not why_unpriced(trial, report) else None


def cost_of(share: float | None, price: float | None) -> float | None:
    return None if share is None or price is None else share * price


def sampling_error(share: float, samples: int | None) -> float | None:
    """Half the width of a share's 95% interval, in points."""
    fraction = min(share / 100, 1)
    return 100 * _Z_95 * math.sqrt(fraction * (1 - fraction) / samples) if samples else None


def matters(share: float, report: Report) -> bool:
    return share >= MATTERS and share > _TIMES_THE_ERROR * (sampling_error(share, report.samples) or 0)
