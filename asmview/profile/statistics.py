"""What chance can explain."""

import math
import sys
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean, pvariance, variance

from msgspec import Struct
from msgspec.structs import replace

from asmview.model.log import Score, Trial
from asmview.profile.costs import MATTERS, time_of

_Z_95 = 1.96
_TIMES_THE_ERROR = 2  # A share has to be this many times its error to stand on its own.

CONFIDENCE = 0.98  # of the interval of a gap
# Two forks of the same code differ by about this fraction. That weighs as much as three further forks.
_BETWEEN_FORKS, _PRIOR_FREEDOM = 0.03, 3
ENOUGH_FORKS = 3  # on each side, to establish a gap of a tenth
_SEVERAL_FORKS_FROM = 15  # iterations, in a table
_USUAL_ITERATIONS = 5  # JMH's default, for a score without its count
_JMH_CONFIDENCE = 0.999
_LAST_DECIMAL = 0.001  # of the scores that JMH prints
_IS_THE_MEAN = 0.02  # of a score. The mean of its iterations is this close, unless some are missing.
_NEARLY_NORMAL = 1000  # degrees of freedom
_WIDEST = math.log(1e6)  # An interval any wider says no more.


class Amount(Struct, frozen=True):
    """A share of the samples with its cost."""

    share: float | None = None
    cost: float | None = None
    noise: float = 0.0  # the sampling error of the cost


def sampling_error(share: float, samples: int | None) -> float | None:
    """Half the width of a share's 95% interval, in points."""
    fraction = min(share / 100, 1)
    return 100 * _Z_95 * math.sqrt(fraction * (1 - fraction) / samples) if samples else None


def within_sampling_error(a: Amount, b: Amount) -> bool:
    return abs((b.cost or 0) - (a.cost or 0)) <= math.hypot(a.noise, b.noise)


def matters(share: float, samples: int | None) -> bool:
    return share >= MATTERS and share > _TIMES_THE_ERROR * (sampling_error(share, samples) or 0)


class Forks(Struct, frozen=True):
    """What a score shows of its forks, in natural logarithms of the time, or of another result."""

    count: int
    mean: float
    squares: float  # the squared distances of the forks from their mean, summed
    noise: float  # the variance that a fork's mean has from its iterations
    iterations: int  # in a fork
    is_assumed: bool  # The forks are hidden, as in a table.


class Gap(Struct, frozen=True):
    """B against A, as the logarithm of their ratio with its standard error."""

    log_ratio: float
    error: float
    freedom: int  # degrees of it
    a: Forks
    b: Forks
    is_of_iterations: bool = False  # of two single forks, and so none of their code

    @property
    def ratio(self) -> float:
        return math.exp(self.log_ratio)

    @property
    def is_established(self) -> bool:
        low, high = self.interval()
        return not low <= 1 <= high

    def interval(self, confidence: float = CONFIDENCE) -> tuple[float, float]:
        """That of B's value ÷ A's."""
        reach = min(t_quantile((1 + confidence) / 2, self.freedom) * self.error, _WIDEST)
        return math.exp(self.log_ratio - reach), math.exp(self.log_ratio + reach)

    def confidence_over(self, ratio: float) -> float:
        """How sure it is that B's value ÷ A's is more than this."""
        return t_probability((self.log_ratio - math.log(ratio)) / self.error, self.freedom)


def gap_between(a: Trial, b: Trial) -> Gap | None:
    """That of their times, unless a score has no error."""
    first, second = _timed_forks(a), _timed_forks(b)
    if not first or not second:
        return None
    # Two forks that are picked from one log stand for themselves, and not for their code.
    return _of_iterations(first, second) if a.fork and b.fork else _of_forks(first, second)


def secondary_gap(a: Score, b: Score) -> Gap | None:
    """None unless both are above zero and have an error."""
    first, second = forks_of(a, a.forks), forks_of(b, b.forks)
    return _of_forks(first, second) if first and second else None


def forks_of(score: Score, iterations: Sequence[Sequence[float]]) -> Forks | None:
    if score.error is None or score.approximate or score.value <= 0:
        return None
    # A value with three decimals may be rounded, which adds the variance of an even spread.
    rounding = (_LAST_DECIMAL / score.value) ** 2 / 12 if score.value == round(score.value, 3) else 0.0
    if forks := whole_forks(score, iterations):
        means = [math.log(fmean(fork)) for fork in forks]
        noise = fmean(variance(map(math.log, fork)) / len(fork) if len(fork) > 1 else 0 for fork in forks)
        squares = pvariance(means) * len(means)
        return Forks(len(forks), fmean(means), squares, noise + rounding, min(map(len, forks)), False)
    count = max(score.count or _USUAL_ITERATIONS, 2)
    of_the_mean = (score.error / score.value / t_quantile((1 + _JMH_CONFIDENCE) / 2, count - 1)) ** 2
    if count < _SEVERAL_FORKS_FROM or score.mode == "sample":  # There the count is that of single calls.
        return Forks(1, math.log(score.value), 0.0, of_the_mean + rounding, count, True)
    # All the variance of the iterations may be that between their forks.
    squares, noise = of_the_mean * count * (ENOUGH_FORKS - 1), of_the_mean * ENOUGH_FORKS
    return Forks(ENOUGH_FORKS, math.log(score.value), squares, noise + rounding, count // ENOUGH_FORKS, True)


def jmh_error(values: Sequence[float]) -> float | None:
    """As JMH gives it for these iterations, and so only for three or more."""
    if len(values) < 3:
        return None
    return t_quantile((1 + _JMH_CONFIDENCE) / 2, len(values) - 1) * math.sqrt(variance(values) / len(values))


def whole_forks(score: Score, iterations: Sequence[Sequence[float]]) -> list[Sequence[float]]:
    """The iterations of each fork, if they are all there: their mean has to be the score."""
    forks, values = [fork for fork in iterations if fork], [value for fork in iterations for value in fork]
    is_whole = values and min(values) > 0 and math.isclose(fmean(values), score.value, rel_tol=_IS_THE_MEAN)
    return forks if is_whole else []


def _timed_forks(trial: Trial) -> Forks | None:
    time, forks = time_of(trial), forks_of(trial.score, trial.iterations) if trial.score else None
    if not time or not forks or not trial.score:
        return None
    shift = forks.mean - math.log(trial.score.value)
    return replace(forks, mean=math.log(time.value) + (shift if trial.score.unit.endswith("/op") else -shift))


def _of_forks(a: Forks, b: Forks) -> Gap:
    """A moderated t test: the variance between the forks is pooled with what forks are known to have."""
    prior = _BETWEEN_FORKS**2 + (a.noise + b.noise) / 2
    freedom = _PRIOR_FREEDOM + a.count + b.count - 2
    pooled = (_PRIOR_FREEDOM * prior + a.squares + b.squares) / freedom
    return Gap(b.mean - a.mean, math.sqrt(pooled * (1 / a.count + 1 / b.count)), freedom, a, b)


def _of_iterations(a: Forks, b: Forks) -> Gap:
    error = math.sqrt(a.noise + b.noise) or sys.float_info.epsilon
    return Gap(b.mean - a.mean, error, max(1, min(a.iterations, b.iterations) - 1), a, b, True)


def t_probability(t: float, freedom: int) -> float:
    """Student's distribution function, by its finite series. scipy takes a second to import."""
    freedom = min(freedom, _NEARLY_NORMAL)
    angle, is_odd = math.atan(t / math.sqrt(freedom)), freedom % 2
    term, total = math.cos(angle) if is_odd else 1.0, 0.0
    for power in range(is_odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    inside = (angle + math.sin(angle) * total) * 2 / math.pi if is_odd else math.sin(angle) * total
    return (1 + inside) / 2


@lru_cache(maxsize=256)
def t_quantile(probability: float, freedom: int) -> float:
    """For a probability from a half to 0.9995, found by bisection."""
    low, high = 0.0, 1000.0
    while high - low > 1e-9:
        middle = (low + high) / 2
        low, high = (middle, high) if t_probability(middle, freedom) < probability else (low, middle)
    return high


# A single run has no error of its own. Two runs of one program on a quiet machine differ by about this part.
ASSUMED_NOISE = 0.02
_STANDARD_ERRORS = 3  # With five runs, 95% of the means lie within 2.8 of them.


class Delta(Struct, frozen=True):
    """One counter on both sides."""

    a: float
    b: float
    noise: float | None  # None for single runs

    @property
    def change(self) -> float:
        return self.b - self.a

    @property
    def mean(self) -> float:
        return (self.a + self.b) / 2

    @property
    def is_noise(self) -> bool:
        return abs(self.change) <= (self.noise or 0)

    @property
    def is_real(self) -> bool:
        return not self.is_noise if self.noise is not None else abs(self.change) > ASSUMED_NOISE * self.mean


def noise_between(errors: list[float], are_intervals: bool) -> float | None:
    """How far chance can set two counts apart, from the error of one or of both.

    JMH prints whole intervals, which must not overlap. perf prints standard errors.
    """
    if not errors:
        return None
    first, last = errors[0], errors[-1]
    return first + last if are_intervals else _STANDARD_ERRORS * math.hypot(first, last)


def standard_error(values: list[float]) -> float | None:
    """That of their mean, in percent of it."""
    if len(values) < 2 or not (middle := fmean(values)):
        return None
    return 100 * math.sqrt(fmean((value - middle) ** 2 for value in values) / (len(values) - 1)) / middle
