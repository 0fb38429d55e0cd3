"""How much of the measured time a report's samples account for."""

from collections.abc import Sequence

from asmview.model.log import Report, Trial
from asmview.profile.costs import why_unpriced
from asmview.profile.results import Sample, background_share

SAMPLES_PER_SECOND = 1000  # JMH's default. A report does not give its own rate.


def coverage_of(trial: Trial, report: Report, samples: Sequence[Sample]) -> float | None:
    """The part of the measured time for which the benchmark's threads have samples, if that is known."""
    setup = trial.setup
    has_any_rate = "XCTrace" in setup.profilers  # Its template sets the rate.
    if not report.samples or not setup.seconds or has_any_rate or why_unpriced(trial, report.event):
        return None
    own = report.samples * (1 - background_share(samples) / 100)
    return max(own, 0) / (SAMPLES_PER_SECOND * setup.seconds * (setup.threads or 1))
