"""What a comparison finds. These are the objects behind `diff --format json`."""

from typing import Literal, NamedTuple

from pydantic import Field

from asmview.analysis.forks import Forks
from asmview.analysis.heat import HotBody
from asmview.analysis.results import Counters, Finding, Problem, State
from asmview.code.body import Op
from asmview.model.base import Address, Internal, Model
from asmview.model.log import Mode, Score

Side = Literal["a", "b"]
SIDES: tuple[Side, Side] = ("a", "b")
Change = Literal["same", "operands", "changed", "added", "removed"]


class Scores(Model):
    a: Score | None
    b: Score | None
    speedup: float | None = Field(description="A's time ÷ B's")
    significant: bool | None = Field(
        description="false is inconclusive, never equal; null if a score has no error"
    )


class Amounts(Model):
    a: float | None
    b: float | None


class Widths(Model):
    a: int | None
    b: int | None


class Problems(Model):
    a: tuple[Problem, ...]
    b: tuple[Problem, ...]


class Standing(Model):
    state: State
    share: float | None = None
    cost: float | None = None
    error: float | None = None


class RoutinePair(Model):
    name: str
    a: Standing
    b: Standing
    delta: float | None = Field(description="B's cost − A's, where an unseen routine counts as none")
    within_noise: bool = Field(description="whether delta is inside the sampling error")
    background: str | None


class Aligned(Model):
    a: Address | None
    b: Address | None
    change: Change
    ops: Internal[tuple[Op | None, Op | None]]
    registers_only: Internal[bool]


class Passage(NamedTuple):
    """Aligned rows that are shown together."""

    title: str
    bodies: tuple[HotBody, HotBody]
    rows: list[Aligned]
    whole: bool  # A row without samples is not cold here: it is in the hottest loop, or samples are unknown.


class Comparison(Model):
    benchmark: str | None
    params: dict[str, str]
    mode: Mode | None
    score: Scores
    verdict: str
    explanation: str | None = Field(description="what the findings leave open, and what to measure next")
    routines: tuple[RoutinePair, ...]
    rest: Amounts
    vector_bits: Widths
    findings: tuple[Finding, ...]
    warnings: tuple[str, ...] = Field(description="ways in which the runs are not comparable")
    problems: Problems
    alignment: tuple[Aligned, ...] | None
    sides: Internal[tuple[Forks, Forks]]
    passages: Internal[list[Passage]]
    undivided: Internal[Side | None]  # the side on which roots hold what the other shows method by method


class Term(Model):
    """One possible cause of a change in cycles or time."""

    kind: str
    name: str
    arithmetic: str
    amount: float = Field(description="B − A, in the comparison's unit")
    part: float | None = Field(description="percent of the change")
    estimate: bool


class CounterComparison(Model):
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
    alike: Internal[bool]  # whether both counted the same modes on the same kind of core
    sides: Internal[tuple[Counters, Counters]]


class Unpaired(Model):
    side: Side
    benchmark: str | None
    params: dict[str, str]


class Diff(Model):
    schema_version: Literal[1] = Field(default=1, serialization_alias="schema")
    comparisons: tuple[Comparison, ...]
    unpaired: tuple[Unpaired, ...]
    counters: tuple[CounterComparison, ...]
