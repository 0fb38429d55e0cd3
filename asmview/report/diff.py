"""The objects behind `diff --format json`."""

from pydantic import Field

from asmview.answers import comparison, diff
from asmview.answers.comparison import GateResult
from asmview.answers.series import Series, diffs_of, mean_speedups
from asmview.compare.align import Change
from asmview.compare.breakdown import breakdown
from asmview.compare.sides import Both
from asmview.model.log import Mode
from asmview.profile.breakdown import By
from asmview.profile.results import State
from asmview.report.common import Address, Answer, Finding, Model, Problem, Score, Side


class ForkCounts(Model):
    a: int
    b: int


class Scores(Model):
    a: Score | None
    b: Score | None
    speedup: float | None = Field(description="A's time ÷ B's")
    low: float | None = Field(description="of the 98% interval of speedup")
    high: float | None
    forks: ForkCounts | None = Field(description="null where a side hides them, as a table does")
    significant: bool | None = Field(
        description="false is inconclusive, never equal; null if a score has no error"
    )


class Secondary(Model):
    a: Score | None
    b: Score | None


class Amounts(Model):
    a: float | None
    b: float | None


class Widths(Model):
    a: int | None
    b: int | None


class Problems(Model):
    a: tuple[Problem, ...]
    b: tuple[Problem, ...]


class Options(Model):
    a: tuple[str, ...]
    b: tuple[str, ...]


class Standing(Model):
    state: State
    share: float | None
    cost: float | None
    error: float | None
    forks_differ: bool = Field(description="whether its state is another in some forks")


class RoutinePair(Model):
    name: str
    a: Standing
    b: Standing
    delta: float | None = Field(description="B's cost − A's, where an unseen routine counts as none")
    within_noise: bool = Field(description="whether delta is inside the sampling error")
    background: str | None
    counterpart: str | None = Field(description="B's name, where two benchmark methods share a row under A's")


class Aligned(Model):
    a: Address | None
    b: Address | None
    change: Change


class Amount(Model):
    share: float | None
    cost: float | None


class Part(Model):
    """A row of diff --by."""

    name: str = Field(description="a method or a category")
    line: int | None
    depth: int = Field(description="in the tree of inlined methods, where a row includes those below it")
    a: Amount
    b: Amount
    delta: float | None
    within_noise: bool


class Positions(Model):
    """In the list of runs, from 1."""

    a: int
    b: int


class Run(Model):
    label: str
    source: str
    jvm: str | None
    speedup: float | None = Field(
        description="against the baseline: the geometric mean over the benchmarks that all runs have"
    )


class Comparison(Model):
    runs: Positions
    benchmark: str | None
    params: dict[str, str]
    mode: Mode | None
    score: Scores
    secondary: dict[str, Secondary]
    verdict: str
    gate: GateResult | None = Field(description="with --fail-on")
    explanation: str | None = Field(description="what the findings leave open, and what to measure next")
    location: str | None = Field(description="the loop or the routines that hold the gap")
    options: Options = Field(description="the VM options that only that side has")
    routines: tuple[RoutinePair, ...]
    rest: Amounts
    vector_bits: Widths
    findings: tuple[Finding, ...]
    warnings: tuple[str, ...] = Field(description="ways in which the runs are not comparable")
    problems: Problems
    notes: tuple[str, ...] = Field(description="how far the routines compare one by one")
    alignment: tuple[Aligned, ...] | None
    breakdown: tuple[Part, ...] | None = Field(description="with --by")


class Term(Model):
    """One possible cause of a change in cycles or time."""

    kind: str
    name: str
    arithmetic: str
    amount: float = Field(description="B − A, in the comparison's unit")
    part: float | None = Field(description="percent of the change")
    estimate: bool


class CounterComparison(Model):
    runs: Positions
    benchmark: str | None
    params: dict[str, str]
    verdict: str
    speedup: float | None
    significant: bool | None
    explanation: str | None
    unit: str | None
    events: dict[str, Amounts]
    account: tuple[Term, ...]
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]


class Unpaired(Model):
    runs: Positions
    side: Side
    benchmark: str | None
    params: dict[str, str]
    problems: tuple[Problem, ...]


class Diff(Answer):
    runs: tuple[Run, ...]
    comparisons: tuple[Comparison, ...]
    unpaired: tuple[Unpaired, ...]
    counters: tuple[CounterComparison, ...]


def publish(result: diff.Diff | Series, by: By | None = None) -> Diff:
    diffs = [(each, Both(each.runs.a.position, each.runs.b.position)) for each in diffs_of(result)]
    means = mean_speedups(diffs_of(result))
    return Diff.of(
        runs=[Run.of(run, speedup=means.get(run.position)) for run in sorted(result.runs)],
        comparisons=[_comparison(pair, runs, by) for each, runs in diffs for pair in each.comparisons],
        unpaired=[
            Unpaired.of(x, x.trial, side=side, runs=runs) for each, runs in diffs for side, x in each.unpaired
        ],
        counters=[_counters(pair, runs) for each, runs in diffs for pair in each.counters],
    )


def _comparison(pair: comparison.Comparison, runs: Both[int], by: By | None) -> Comparison:
    a, b = pair.sides
    rows = (row for passage in pair.passages or () for row in passage.rows())
    addresses = ((row.change, *(op and op.instruction.address for op in row.ops)) for row in rows)
    return Comparison.of(
        pair,
        runs=runs,
        params=a.trial.params,
        mode=a.trial.mode or b.trial.mode,
        vector_bits=Both(a.vector_bits, b.vector_bits),
        problems=Both(a.problems, b.problems),
        breakdown=by and breakdown(pair.sides, by),
        alignment=None
        if pair.passages is None
        else [{"a": x, "b": y, "change": change} for change, x, y in addresses],
    )


def _counters(pair: comparison.CounterComparison, runs: Both[int]) -> CounterComparison:
    a, b = pair.sides
    return CounterComparison.of(
        pair,
        runs=runs,
        benchmark=a.trial.benchmark or b.trial.benchmark,
        params=a.trial.params,
        events={name: Both(*(count and count.value for count in both)) for name, both in pair.events.items()},
        account=[Term.of(term, term.cause) for term in pair.account],
    )
