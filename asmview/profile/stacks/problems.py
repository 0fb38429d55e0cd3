"""What can be wrong with a recording of call stacks, and the step that mends it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from asmview.model.log import Report
from asmview.model.stacks import Stacks
from asmview.profile.costs import MATTERS, is_covered
from asmview.profile.problems import TROUBLING
from asmview.profile.results import Problem, Sample
from asmview.profile.stacks.samples import LOST
from asmview.profile.stacks.threads import OTHER_JAVA
from asmview.profile.stacks.weights import Weights
from asmview.units import counted, listed, percent

_ENOUGH_SAMPLES = 300  # Below this, a share of a tenth is uncertain by a third of itself.
# Of the time. Flight Recorder's thread is always somewhat late, so code that it sees well lacks a quarter.
_MOST_UNSEEN = 1 / 3


def why_no_costs(stacks: Stacks, weights: Weights) -> str | None:
    if stacks.sampler == "stack":
        return "-prof stack samples all threads, and only where they stop at a safepoint"
    if (weights.unseen or 0) > _MOST_UNSEEN:
        return "Flight Recorder has missed too much of the time"
    return None


def stack_problems(
    report: Report, stacks: Stacks, weights: Weights, samples: Sequence[Sample]
) -> list[Problem]:
    found = {
        "saved-files": " ".join(report.saved.troubles),
        "fixture": _fixtures(weights),
        "unseen-time": _unseen(weights),
        "few-samples": _few_samples(stacks, weights),
        "lost-callers": _lost_callers(stacks, samples),
        "off-cpu": _off_cpu(stacks, weights),
        "unread-lines": _unread_lines(stacks),
    }
    return [Problem(code, message) for code, message in found.items() if message]


def stack_notes(stacks: Stacks, weights: Weights) -> Iterator[str]:
    everything = sum(each.weight for each in weights.stacks if not each.wait)
    others: Counter[str] = Counter()
    for each in (each for each in weights.stacks if each.role.kind == "other"):
        others[each.role.name] += round(each.weight)
    if others and 100 * others.total() >= TROUBLING * everything:
        shares = ((name, 100 * weight / everything) for name, weight in others.most_common())
        kinds = listed([f"{name} ({percent(share)})" for name, share in shares if share >= MATTERS])
        handed = (
            " Work that the benchmark hands to them counts only as its waiting." if _is_much(others) else ""
        )
        yield f"Shares and costs leave out the samples of {kinds or 'other threads'}.{handed}"
    if stacks.sampler == "summary":
        yield "This summary lists only the hottest stacks. For all, run JMH with -prof async:output=jfr."


def _is_much(others: Counter[str]) -> bool:
    return others.most_common(1)[0][0] == OTHER_JAVA


def _fixtures(weights: Weights) -> str | None:
    fixtures: Counter[str] = Counter()
    for each in (each for each in weights.stacks if each.role.kind == "fixture"):
        fixtures[each.role.name] += round(each.weight)
    share = 100 * fixtures.total() / (fixtures.total() + weights.total or 1)
    if share < TROUBLING / 2:
        return None
    return (
        f"{percent(share)} of the benchmark's samples are in {listed(list(fixtures))}, which JMH runs around "
        "each call (Level.Invocation). That is no part of the score, so shares and costs leave it out."
    )


def _unseen(weights: Weights) -> str | None:
    if not weights.unseen or 100 * weights.unseen < TROUBLING:
        return None
    shares = (
        "Shares are those of the rest" if weights.unseen > _MOST_UNSEEN else "Costs include it in proportion"
    )
    return (
        f"Flight Recorder has no samples for {weights.unseen:.0%} of the time. It cannot see the JVM's stubs "
        f"and runtime, nor short waits, and it drops other samples too. {shares}. async-profiler sees it all."
    )


def _few_samples(stacks: Stacks, weights: Weights) -> str | None:
    if stacks.sampler == "stack" or not stacks.is_time or not 0 < weights.count < _ENOUGH_SAMPLES:
        return None
    return (
        f"The timed work has {counted(weights.count, 'sample')}, so small shares are noise. "
        "Measure longer with -r 10s, or sample more often, as asmview record does."
    )


def _lost_callers(stacks: Stacks, samples: Sequence[Sample]) -> str | None:
    share = sum(sample.share for sample in samples if sample.callers[:1] == (LOST,))
    if share < TROUBLING:
        return None
    is_cut = any(each.is_truncated for each in stacks.cpu)
    step = (
        " Run with -XX:FlightRecorderOptions:stackdepth=1024." if is_cut and stacks.sampler == "jfr" else ""
    )
    return f"The sampler lost the callers of {percent(share)} of the samples, so totals may be too low.{step}"


def _off_cpu(stacks: Stacks, weights: Weights) -> str | None:
    if is_covered(weights.coverage):
        return None
    if stacks.sampler == "jfr":
        why = "the thread waited briefly and often, or ran in the JVM's stubs. Flight Recorder sees neither"
    elif stacks.wall:
        why = "the thread was ready to run, so most likely the machine was busy"
    else:
        why = (
            "the thread waited, or the machine was busy. To tell which, "
            "add rawCommand=wall=10ms and output=jfr"
        )
    return (
        f"The stacks cover {weights.coverage:.0%} of the measured time. The rest is the row waiting: {why}."
    )


def _unread_lines(stacks: Stacks) -> str | None:
    if not stacks.unread:
        return None
    return (
        f"{counted(len(stacks.unread), 'line')} of {stacks.source} could not be read: "
        f"{listed(list(map(str, stacks.unread)), 6)}. Check for wrapped or clipped lines."
    )
