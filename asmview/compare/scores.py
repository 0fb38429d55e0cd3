"""Whether two scores differ, and whether the runs behind them can be compared."""

import math
from collections.abc import Callable, Iterator

from msgspec import Struct

from asmview.compare.sides import Both
from asmview.model.events import event_of
from asmview.model.log import Score, Trial
from asmview.profile.costs import time_of
from asmview.profile.measurement import Measurement
from asmview.profile.statistics import CONFIDENCE, ENOUGH_FORKS, Gap, gap_between, secondary_gap
from asmview.profile.vm_options import options_of, shown
from asmview.units import counted, figure

# Below this ratio a percentage reads better than a factor.
FACTOR_FROM = 1.2
_NO_CHANGE = 0.005  # of the time. Less would be printed as 0%.
HIDDEN_FORKS = "A table hides its forks, so under 15 iterations are taken for one fork, and more for three."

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
    gap: Gap | None = None

    @property
    def low(self) -> float | None:
        """One end of the speed-up's interval. A few very slow iterations can take that past the test's."""
        return min(1 / self.gap.interval()[1], self.speedup) if self.gap and self.speedup else None

    @property
    def high(self) -> float | None:
        return max(1 / self.gap.interval()[0], self.speedup) if self.gap and self.speedup else None

    @property
    def forks(self) -> Both[int] | None:
        """None where a side hides them."""
        is_known = self.gap and not self.gap.a.is_assumed and not self.gap.b.is_assumed
        return Both(self.gap.a.count, self.gap.b.count) if self.gap and is_known else None


def compare_scores(a: Trial, b: Trial) -> Scores:
    first, second = time_of(a), time_of(b)
    if not first or not second or len({a.setup.batch, b.setup.batch} - {None}) > 1:
        return Scores(a.score, b.score, None, None)
    gap = gap_between(a, b)
    return Scores(a.score, b.score, first.value / second.value, gap.is_established if gap else None, gap)


def compare_secondary(a: Score | None, b: Score | None) -> Scores:
    """These need not be times, so there is no speed-up."""
    if not a or not b or a.unit != b.unit or a.error is None or b.error is None:
        return Scores(a, b, None, None)
    if gap := secondary_gap(a, b):
        return Scores(a, b, None, gap.is_established, gap)
    return Scores(a, b, None, abs(a.value - b.value) > a.error + b.error)  # Zero has no ratio.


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


def interval_words(scores: Scores) -> str:
    """Such as "1.84× to 2.83× faster", or nothing."""
    if not scores.low or not scores.high:
        return ""
    near, far = sorted((scores.low, scores.high), key=lambda speedup: abs(math.log(speedup)))
    if scores.low <= 1 <= scores.high:
        return f"{change_words(scores.high)} to {change_words(scores.low)}"
    return f"{change_words(near).partition(' ')[0]} to {change_words(far)}"


def basis_words(scores: Scores) -> str | None:
    """The interval in a sentence, with the forks that it rests on."""
    if not scores.gap:
        return None
    a, b = scores.gap.a, scores.gap.b
    forks = f"{counted(a.count, 'fork')} of A and {b.count} of B"
    if a.count == b.count:
        forks = f"{counted(a.count, 'fork')} on each side"
    if scores.gap.is_of_iterations:
        forks = "the iterations of these two forks"
    basis = f"by {forks}" if scores.forks else f"taking {forks}, since the text does not show them"
    return f"The {CONFIDENCE:.0%} interval runs from {interval_words(scores)}, {basis}."


def what_would_tell(scores: Scores) -> str:
    """For scores that establish no gap."""
    if scores.gap and scores.gap.is_of_iterations:
        return "These iterations cannot establish a gap."
    if scores.gap and (fewest := min(scores.gap.a.count, scores.gap.b.count)) < ENOUGH_FORKS:
        few = "One fork" if fewest == 1 else counted(fewest, "fork")
        return (
            f"{few} cannot establish this gap, since forks of the same code differ. Use three or more (-f 3)."
        )
    return "The scores do not show that either side is faster. More forks (-f) would narrow the interval."


def verdict_of(scores: Scores) -> str:
    if scores.speedup is None:
        return "the scores do not compare" if scores.a and scores.b else "no scores to compare"
    if scores.significant is False:
        is_none = abs(scores.speedup - 1) < _NO_CHANGE
        return "inconclusive: " + ("no gap is seen" if is_none else f"B seems {change_words(scores.speedup)}")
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
