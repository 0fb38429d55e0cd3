"""What to measure after the counters have pointed at a cause, unless that has been measured."""

from collections.abc import Sequence
from typing import NamedTuple

from asmview.model.log import Trial
from asmview.profile.advice import Step, countable, step_from


class NextStep(NamedTuple):
    text: str = ""
    commands: tuple[str, ...] = ()


class _Option(NamedTuple):
    step: Step
    commands: tuple[str, ...] = ()  # beside the one that counts the step's events


def _has_no_profile(trial: Trial) -> bool:
    return not trial.reports


def _lacks_missed_jumps(trial: Trial) -> bool:
    return all(column.event != "branch-misses" for report in trial.reports for column in report.columns)


_HUGE_PAGES = ("cat /sys/kernel/mm/transparent_hugepage/enabled",)
_COMPARE_PAGES = _Option(Step("Next, see whether transparent huge pages are on:"), _HUGE_PAGES)
_MEMORY_EVENTS = ("cache-references", "cache-misses", "L1-dcache-load-misses", "dTLB-load-misses")
_BROAD_EVENTS = (
    *("cycles", "instructions", "stalled-cycles-frontend", "stalled-cycles-backend"),
    *("branch-misses", "cache-misses"),
)
# By the event that shows the cause, or else by its kind.
_OPTIONS = {
    "more-work": [
        _Option(
            Step("Next, see which code does it, with -prof perfasm or:", when=_has_no_profile),
            ("perf record -e instructions COMMAND",),
        )
    ],
    "memory": [
        _Option(
            Step(
                "Next, count the cache and dTLB events, and see whether transparent huge pages are on:",
                counts=_MEMORY_EVENTS,
            ),
            _HUGE_PAGES,
        ),
        _COMPARE_PAGES,
    ],
    "execution": [_Option(Step("Next, see which, with -prof perfasm.", when=_has_no_profile))],
    "frontend": [
        _Option(
            Step(
                "Next, count its misses:",
                counts=("L1-icache-load-misses", "iTLB-load-misses", "branch-misses"),
            )
        )
    ],
    "branches": [
        _Option(
            Step(
                "Next, see which branches, with -prof perfasm:events=branch-misses or:",
                when=_lacks_missed_jumps,
            ),
            ("perf record -e branch-misses COMMAND",),
        )
    ],
    "paging": [
        _Option(
            Step(
                "Next, count the faults and the misses, and see whether transparent huge pages are on:",
                counts=("dTLB-load-misses", "minor-faults", "major-faults"),
            ),
            _HUGE_PAGES,
        ),
        _COMPARE_PAGES,
    ],
    "major-faults": [
        _Option(
            Step("Next, look at the free memory, and run with the file cache in a known state:"), ("free -h",)
        )
    ],
    "back-end bound": [
        _Option(Step("Next, tell memory from arithmetic:"), ("perf stat -M TopdownL2 COMMAND",))
    ],
}


def next_step(kind: str, event: str, trials: Sequence[Trial]) -> NextStep:
    for step, commands in _OPTIONS.get(event) or _OPTIONS.get(kind, []):
        if text := step_from([step], *trials):
            events = _open_events(step.counts, trials)
            return NextStep(text, (f"perf stat -e {events} COMMAND", *commands) if events else commands)
    return NextStep()


def broader_count(trials: Sequence[Trial]) -> str | None:
    """The step where no counter explains a change."""
    events = ",".join(_BROAD_EVENTS)
    steps = [
        Step(f"Next, run perf stat -e {events} on both sides.", counts=_BROAD_EVENTS),
        Step("Next, profile both sides, with asmview record or perf record.", when=_has_no_profile),
    ]
    return step_from(steps, *trials)


def _open_events(events: Sequence[str], trials: Sequence[Trial]) -> str:
    return ",".join(dict.fromkeys(event for trial in trials for event in countable(events, trial)))
