"""Judges an experiment, by the same rules that made its finding."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from asmview.answers.analysis import Analysis, Examined
from asmview.answers.comparison import Comparison
from asmview.answers.diff import Diff
from asmview.answers.series import Series, diffs_of, with_comparisons
from asmview.causes.experiment import Experiment
from asmview.causes.finding import Finding
from asmview.causes.ranking import findings_in_code, findings_of
from asmview.compare.pair import Pair
from asmview.compare.scores import change_words
from asmview.compare.sides import Both, Side
from asmview.profile.costs import time_of
from asmview.profile.measurement import Measurement

MOST_EXPERIMENTS = 3  # for one benchmark
_OF_THE_COST = 0.5
_WORTHWHILE_GAIN = 0.1  # of one run's time

# Runs a benchmark again, as it was and with further flags. A text says why there are no measurements.
Rerun = Callable[[Measurement, tuple[str, ...]], Both[Measurement] | str]


def experiments_in(result: Analysis | Diff | Series) -> Iterator[tuple[Measurement, Experiment]]:
    """Each with the side that is run again."""
    owners: Sequence[Examined | Comparison]
    owners = (
        result.measurements
        if isinstance(result, Analysis)
        else [x for y in diffs_of(result) for x in y.comparisons]
    )
    for owner in owners:
        yield from ((side, experiment) for _, side, experiment in _testable(owner))


def why_untestable(result: Analysis | Diff | Series) -> str:
    pairs = [] if isinstance(result, Analysis) else [x for y in diffs_of(result) for x in y.comparisons]
    if pairs and not any(pair.score.significant for pair in pairs):
        return "the scores show no gap"
    return "no leading finding has a flag that would undo its cause"


def tested(result: Analysis | Diff | Series, rerun: Rerun) -> Analysis | Diff | Series:
    def tried(owner: Examined | Comparison) -> dict[Experiment, Experiment]:
        return {each: judged(x, rerun(side, each.flags)) for x, side, each in _testable(owner)}

    if isinstance(result, Analysis):
        return Analysis([replace(each, tried=tuple(tried(each).values())) for each in result.measurements])

    def settled(pair: Comparison) -> Comparison:
        done = tried(pair)
        findings = [
            replace(x, experiment=x.experiment and done.get(x.experiment, x.experiment))
            for x in pair.findings
        ]
        return replace(pair, findings=findings)

    return with_comparisons(result, settled)


def _testable(owner: Examined | Comparison) -> list[tuple[Finding, Measurement, Experiment]]:
    """In a diff, there is nothing to prove without an established gap."""
    findings: Sequence[Finding]
    sides: Sequence[Measurement]
    if isinstance(owner, Examined):
        findings, sides = owner.findings[owner.shown.fork] if owner.forks else [], [owner]
    else:
        findings, sides = [each for each in owner.leading if each.cost], owner.sides
    runnable = ((x, x.experiment) for x in findings if x.experiment and x.experiment.command)
    return [(x, sides[-1 if each.side is Side.B else 0], each) for x, each in runnable][:MOST_EXPERIMENTS]


def judged(finding: Finding, sides: Both[Measurement] | str) -> Experiment:
    experiment = finding.experiment
    assert experiment  # Only such findings are tested.
    if isinstance(sides, str):
        return replace(experiment, outcome=f"Not tested: {sides}.")
    before, after = sides
    pair, experiment = Pair(sides, None, None), replace(experiment, score=after.trial.score)
    flags, subject = " ".join(experiment.flags), (experiment.side or "").upper() or "it"
    first, second = time_of(before.trial), time_of(after.trial)
    if not first or not second:
        return replace(experiment, outcome=f"Not tested: with {flags} there is no score.")
    # The run with the cause has to be told from the other by the very rule that found it.
    with_cause = Side.A if experiment.helps else Side.B
    if not any(
        x.kind == finding.kind and x.facts.side == with_cause and _is_about(x, finding)
        for search in (findings_in_code, findings_of)
        for x in search(pair)[0]
    ):
        return replace(experiment, outcome=f"Not proved: {flags} did not change the code as predicted.")
    slow, fast = (first, second) if experiment.helps else (second, first)
    needed = _OF_THE_COST * abs(finding.cost) if finding.cost else _WORTHWHILE_GAIN * first.value
    change = change_words(first.value / second.value)
    if pair.score.significant and slow.value - fast.value >= (needed if finding.cost else 0):
        return replace(experiment, verdict="proved", outcome=f"Proved: with {flags} {subject} is {change}.")
    low, high = pair.score.low, pair.score.high
    if low and high and first.value * (1 - 1 / high if experiment.helps else 1 / low - 1) < needed:
        effect = f"is {change}" if pair.score.significant else "takes about as long"
        if pair.score.significant and slow.value > fast.value:
            effect = f"is only {change}, which is under half of this cost"
        return replace(
            experiment,
            verdict="refuted",
            outcome=f"Refuted: {flags} changed the code as predicted, but {subject} {effect}.",
        )
    faults = any(problem.code == "page-faults" for side in pair.sides for problem in side.problems)
    remedy = (
        "Page faults take much of the time, so add -XX:+AlwaysPreTouch."
        if faults
        else "Use more forks, or a larger --budget."
    )
    return replace(
        experiment,
        outcome=f"Not proved: {flags} changed the code as predicted, but the scores are too noisy. {remedy}",
    )


def _is_about(found: Finding, finding: Finding) -> bool:
    return None in (found.routine, finding.routine) or finding.routine in found.facts.routines
