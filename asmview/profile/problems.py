"""What can be wrong with a run, whichever sampler it had, and the step that mends it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from asmview.code.names import Symbol
from asmview.code.threads import COMPILING, FIXTURE, PAGE_FAULTS, PRINTING
from asmview.model.log import Trial
from asmview.profile.advice import Step, step_from
from asmview.profile.costs import MATTERS, NOTABLE_BACKGROUND, why_unpriced
from asmview.profile.forks import two_speeds, unlike_forks
from asmview.profile.results import Capture, Problem, Sample
from asmview.profile.tiers import longer_warmup, tier_steps, unoptimised
from asmview.units import largest_first, listed, percent, sentences, totals

TROUBLING = 10.0  # percent of the samples. That much of the wrong code distorts a profile.
_LAST = ("off-cpu", "fragment", "columns-lost", "unread-lines")  # They only qualify the others.


def problems_of(trial: Trial, capture: Capture) -> list[Problem]:
    """Those of the trial, of the sampler and of the samples, with one message for each code."""
    failure = trial.failure and f"A fork failed: {trial.failure}. Its output follows line {trial.line}."
    found = [("failed", failure), ("unread-lines", _unread_results(trial)), ("two-speeds", two_speeds(trial))]
    found += [("unlike-forks", unlike_forks(trial)), *capture.problems]
    found += [(code, rule(trial, capture)) for code, rule in _RULES.items()]
    messages: dict[str, list[str]] = defaultdict(list)
    for code, message in found:
        if message:
            messages[code].append(message)
    codes = [code for code in messages if code not in _LAST] + [code for code in _LAST if code in messages]
    return [Problem(code, " ".join(messages[code])) for code in codes]


def notes_of(trial: Trial, capture: Capture) -> Iterator[str]:
    """The sampler's own, and how the costs were worked out."""
    yield from capture.notes
    reason = why_unpriced(trial, capture.event) or capture.unpriced
    if capture.samples and trial.score and reason:
        yield f"There are shares but no costs, because {reason}."
    if (
        not reason
        and NOTABLE_BACKGROUND <= (background := sum(_other_threads(capture.samples).values())) < TROUBLING
    ):
        yield f"Costs leave out the {percent(background)} of samples that background threads took."


def shares_by(samples: Sequence[Sample], key: Callable[[Symbol], str | None]) -> dict[str, float]:
    """Shares by the `key` of their owners, largest first."""
    return largest_first(totals((name, x.share) for x in samples if (name := key(x.owner))))


def _other_threads(samples: Sequence[Sample]) -> dict[str, float]:
    return shares_by(samples, lambda owner: owner.background if owner.background != FIXTURE else None)


def _not_top_tier(trial: Trial, capture: Capture) -> str | None:
    is_low = unoptimised(capture)
    shares = shares_by(
        capture.samples,
        lambda owner: ("C1 code" if owner.compiler else "the interpreter") if is_low(owner) else None,
    )
    if sum(shares.values()) < TROUBLING:
        return None
    places = listed(
        [f"{percent(x)} of the samples are in {name}" for name, x in shares.items() if x >= MATTERS]
    )
    return sentences(f"{places}, so this is not the optimised code.", step_from(tier_steps(trial), trial))


def _page_faults(trial: Trial, capture: Capture) -> str | None:
    share = sum(
        x.share for x in capture.samples if x.owner.kind == "kernel" and PAGE_FAULTS.search(x.owner.name)
    )
    if share < TROUBLING or "-XX:+AlwaysPreTouch" in (trial.setup.options or ""):
        return None
    return (
        f"{percent(share)} of the samples are in page faults, most likely because the heap is touched for "
        "the first time. That makes a short run noisy. Run with -XX:+AlwaysPreTouch, and with "
        "-Xms equal to -Xmx."
    )


def _background_work(trial: Trial, capture: Capture) -> str | None:
    shares = _other_threads(capture.samples)
    if sum(shares.values()) < TROUBLING:
        return None
    kinds = listed(
        [f"{name} ({percent(share)})" for name, share in shares.items() if share >= MATTERS] or list(shares)
    )
    largest = next(iter(shares))
    # The JVM refuses to start with two collectors.
    chosen = [flag for flag in (trial.setup.options or "").split() if re.fullmatch(r"-XX:\+Use\w+GC", flag)]
    change = f"replace {chosen[-1]} with" if chosen else "run with -jvmArgsAppend"
    steps = [
        Step(f"The JIT was still at work. {longer_warmup(trial)}", largest in (PRINTING, COMPILING)),
        Step(f"To be rid of it, {change} -XX:+UseParallelGC.", sets="-XX:+UseParallelGC"),
    ]
    return sentences(
        f"Other threads took {percent(sum(shares.values()))} of the samples: {kinds}.",
        "That is kept apart from the benchmark's own costs.",
        step_from(steps, trial),
    )


_RULES = {"not-top-tier": _not_top_tier, "background-work": _background_work, "page-faults": _page_faults}


def _unread_results(trial: Trial) -> str | None:
    if not trial.unread:
        return None
    lines: dict[str, list[str]] = defaultdict(list)
    for line, why in trial.unread:
        lines[why].append(str(line))
    sentences = []
    for why, (first, *others) in lines.items():
        sentences.append(f"Line {first} looks like a result and is not read, because {why}.")
        if others:
            sentences.append(f"The same goes for {'lines' if others[1:] else 'line'} {listed(others, 12)}.")
    return " ".join([*sentences, "JMH's own table, with its heading, is always read."])
