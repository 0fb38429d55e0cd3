"""JMH's -rf json file, which holds scores and no assembly."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Literal

from msgspec.structs import replace
from pydantic import Field, TypeAdapter

from asmview.errors import InputError
from asmview.model.log import Mode, Score, Setup, Unread
from asmview.parse.jmh.drafts import TrialDraft
from asmview.parse.jmh.lines import Value
from asmview.parse.jmh.names import method_of, split_label
from asmview.parse.jmh.summary import agree
from asmview.parse.jmh.trials import score_of
from asmview.parse.outline import Outline
from asmview.parse.paste.labels import label_of
from asmview.startup import regex
from asmview.text import LONGEST_LINE, printable

_OBJECT = regex(r'\{(?=\s*+"(?:jmhVersion|benchmark|mode|forks|params|primaryMetric)")')
_PERCENTILES = {"50.0": "p0.50", "90.0": "p0.90", "99.0": "p0.99", "99.9": "p0.999", "100.0": "p1.00"}
_MOST_FAILURES = 100  # Each costs a pass over the text.
_Number = Annotated[float, Field(ge=-1e30, le=1e30)] | Literal["NaN", "+INF", "-INF"]


@dataclass(frozen=True, kw_only=True)
class _Metric:
    score: _Number
    scoreError: _Number = "NaN"
    scoreUnit: str
    scorePercentiles: dict[str, _Number] = field(default_factory=dict)
    rawData: list[list[_Number]] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class _Result:
    benchmark: str
    mode: Mode
    threads: Annotated[int, Field(ge=1, le=1 << 20)] | None = None
    measurementBatchSize: Annotated[int, Field(ge=1, le=1 << 31)] = 1
    jdkVersion: str | None = None
    vmName: str | None = None
    vmVersion: str | None = None
    jvmArgs: list[str] = field(default_factory=list)
    params: dict[str, str] = field(default_factory=dict)
    primaryMetric: _Metric
    secondaryMetrics: dict[str, _Metric] = field(default_factory=dict)


_RESULT = TypeAdapter(_Result)


def with_result_files(source: str, lines: list[str], outline: Callable[[list[str]], Outline]) -> Outline:
    """Each result is read by itself, so a file may hold several arrays, be cut, or have text around it."""
    text, results, rest = "\n".join(lines), [], []
    position, line, failures, broken = 0, 1, 0, "lacks fields"
    for start in _OBJECT.finditer(text):
        if start.start() < position or failures > _MOST_FAILURES:
            continue
        try:
            value, end = json.JSONDecoder().raw_decode(text, start.start())
            result = _RESULT.validate_python(value)
        except (ValueError, RecursionError) as error:
            failures += 1
            broken = (
                f"breaks off at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else broken
            )
            continue
        before, breaks = text[position : start.start()], text.count("\n", start.start(), end)
        line += before.count("\n")
        results.append(_trial(result, line))
        results[-1].label = label_of(before.rstrip("[ \n\t").rpartition("\n")[2]) if "[" in before else None
        rest += [before, "\n" * breaks]
        position, line = end, line + breaks
    others = ("".join(rest) + text[position:]).split("\n")
    trials, counters, unread = outline([each if len(each) <= LONGEST_LINE else "" for each in others])
    if not results and not trials:
        raise InputError(
            f"{source}: this looks like JMH's -rf json file, but it {broken}. Pass the whole file."
        )
    unread += [
        Unread(at, "this result is cut short or lacks fields")
        for at, x in enumerate(others, 1)
        if '"benchmark"' in x
    ]
    # The file may follow the log of the same run.
    logged = {(x.benchmark, x.mode, *sorted(x.params.items())): x.score for x in trials}
    for each in results:
        score = logged.get((each.benchmark, each.mode, *sorted(each.params.items())))
        trials += [] if score and each.score and agree(score, each.score) else [each]
    return Outline(sorted(trials, key=lambda trial: trial.line), counters, unread)


def _trial(result: _Result, line: int) -> TrialDraft:
    version = [result.jdkVersion and f"JDK {result.jdkVersion}", result.vmName, result.vmVersion]
    jvm = printable(", ".join(filter(None, version))) or None
    trial = TrialDraft(line, benchmark=printable(result.benchmark), mode=result.mode)
    trial.params = {printable(name): printable(value) for name, value in result.params.items()}
    trial.setup = Setup(
        jvm=jvm,
        options=printable(" ".join(result.jvmArgs)),
        threads=result.threads,
        batch=result.measurementBatchSize,
    )
    trial.score = _score(result.primaryMetric, result.mode, line)
    trial.iterations = [x for fork in result.primaryMetric.rawData for x in fork if not isinstance(x, str)]
    if result.mode == "sample" and trial.score:
        for percent, value in result.primaryMetric.scorePercentiles.items():
            if percent in _PERCENTILES and not isinstance(value, str):
                trial.secondary[_PERCENTILES[percent]] = replace(trial.score, value=value, error=None)
    for label, metric in result.secondaryMetrics.items():
        if score := _score(metric, result.mode, line):
            trial.secondary[printable(split_label(f"{method_of(result.benchmark)}:{label}")[1] or label)] = (
                score
            )
    return trial


def _score(metric: _Metric, mode: Mode, line: int) -> Score | None:
    value, error = (
        None if isinstance(number, str) else number for number in (metric.score, metric.scoreError)
    )
    return score_of(line, Value(value), error, printable(metric.scoreUnit), mode)
