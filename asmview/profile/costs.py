"""Scores to time per operation, and shares to costs."""

import math
from typing import NamedTuple

from asmview.model.events import event_of
from asmview.model.log import Trial
from asmview.units import NANOSECONDS

# Every run prints some assembly. Below this percent a correction would be smaller than the error of a score.
NOTABLE_BACKGROUND = 3.0
MATTERS = 1.0  # percent of the samples
# Of the measured time. JMH's window of samples is rough, so code that never waits can lack a sixth of them.
_COVERED = 0.8
_SMALLEST_SCORE = 1e-30  # in any unit. Ratios of smaller ones would not stay finite.


class Time(NamedTuple):
    """Nanoseconds per operation, and JMH's interval around them where it gave one."""

    value: float
    low: float | None = None
    high: float | None = None


def time_of(trial: Trial) -> Time | None:
    score = trial.score
    if not score or score.approximate or score.value < _SMALLEST_SCORE:
        return None
    top, _, bottom = score.unit.partition("/")
    ends = [score.value]
    if score.error is not None:
        ends += [score.value - score.error, score.value + score.error]
    if top in NANOSECONDS and bottom == "op":
        return Time(*(end * NANOSECONDS[top] for end in ends))
    if top == "ops" and bottom in NANOSECONDS:
        span = (trial.setup.threads or 1) * NANOSECONDS[bottom]
        times = [span / end if end > 0 else math.inf for end in ends]
        return Time(times[0], *reversed(times[1:]))
    return None


def why_unpriced(trial: Trial, event: str | None) -> str | None:
    if not time_of(trial):
        return "there is no exact score"
    if trial.mode == "ss":
        return "a single-shot run is sampled between its operations too"
    if trial.setup.grouped:
        return "the threads of a group run different operations"
    if event and not event_of(event).time_like:
        return f"{event} does not measure time"
    return None


def waiting_of(trial: Trial, coverage: float | None) -> float:
    """Nanoseconds per operation without samples, where they cover clearly less than the measured time."""
    time = time_of(trial)
    return time.value * (1 - (coverage or 0)) if time and not is_covered(coverage) else 0.0


def is_covered(coverage: float | None) -> bool:
    return coverage is None or coverage >= _COVERED


def price_of(trial: Trial, event: str | None, coverage: float | None, background: float) -> float | None:
    """Nanoseconds per operation for one percent of the samples. `background` is other threads' share."""
    time, own = time_of(trial), 100 - (background if background >= NOTABLE_BACKGROUND else 0)
    if not time or own < MATTERS or why_unpriced(trial, event):
        return None
    return (time.value - waiting_of(trial, coverage)) / own


def cost_of(share: float | None, price: float | None) -> float | None:
    return None if share is None or price is None else share * price
