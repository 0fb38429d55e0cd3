"""JMH's -rf json file, which holds scores and no assembly."""

import json
import re
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from asmview.errors import InputError
from asmview.model.log import Mode, Score, Setup
from asmview.parse.jmh.drafts import TrialDraft
from asmview.parse.jmh.lines import Value
from asmview.parse.jmh.trials import score_of, split_label
from asmview.text import printable

_Number = Annotated[float, Field(ge=-1e30, le=1e30)] | Literal["NaN", "+INF", "-INF"]


@dataclass(frozen=True, kw_only=True)
class _Metric:
    score: _Number
    scoreError: _Number = "NaN"
    scoreUnit: str
    rawData: list[list[_Number]] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class _Result:
    benchmark: str
    mode: Mode
    threads: Annotated[int, Field(ge=1, le=1 << 20)] = 1
    jdkVersion: str | None = None
    vmName: str | None = None
    vmVersion: str | None = None
    jvmArgs: list[str] = field(default_factory=list)
    params: dict[str, str] = field(default_factory=dict)
    primaryMetric: _Metric
    secondaryMetrics: dict[str, _Metric] = field(default_factory=dict)


def read_result_file(source: str, text: str) -> list[TrialDraft]:
    start = re.search(r"\[\s*+\{", text)
    position = start.start() if start else 0
    try:
        results = TypeAdapter(list[_Result]).validate_python(json.JSONDecoder().raw_decode(text, position)[0])
    except (ValueError, RecursionError) as error:
        cause = (
            f"breaks off at line {error.lineno}"
            if isinstance(error, json.JSONDecodeError)
            else "lacks fields"
        )
        raise InputError(
            f"{source}: this looks like JMH's -rf json file, but it {cause}. Pass the whole file."
        ) from None
    return [_trial(result, text.count("\n", 0, position) + 1) for result in results]


def _trial(result: _Result, line: int) -> TrialDraft:
    version = [result.jdkVersion and f"JDK {result.jdkVersion}", result.vmName, result.vmVersion]
    jvm = printable(", ".join(filter(None, version))) or None
    trial = TrialDraft(line, benchmark=printable(result.benchmark), mode=result.mode)
    trial.params = {printable(name): printable(value) for name, value in result.params.items()}
    trial.setup = Setup(jvm=jvm, options=printable(" ".join(result.jvmArgs)), threads=result.threads)
    trial.score = _score(result.primaryMetric, result.mode, line)
    trial.iterations = [x for fork in result.primaryMetric.rawData for x in fork if not isinstance(x, str)]
    for label, metric in result.secondaryMetrics.items():
        if score := _score(metric, result.mode, line):
            trial.secondary[printable(split_label(f":{label}")[1] or label)] = score
    return trial


def _score(metric: _Metric, mode: Mode, line: int) -> Score | None:
    value, error = (
        None if isinstance(number, str) else number for number in (metric.score, metric.scoreError)
    )
    return score_of(line, Value(value), error, printable(metric.scoreUnit), mode)
